//! How the recorder reads a conversation, whichever client keeps it.

use std::io;
use std::path::Path;

use super::step::Steps;
use crate::model::Time;
use crate::model::redact::Redactor;

/// A client's transcripts.
pub trait Transcripts {
    /// Paths below `root` are given relative to it.
    fn read(&self, path: &Path, offset: u64, root: &Path, redactor: &Redactor) -> io::Result<Excerpt>;

    /// The offset of the message that began the current turn.
    fn turn_start(&self, path: &Path) -> io::Result<u64>;
}

/// Everything from an offset to the last whole record.
#[derive(Debug, Default)]
pub struct Excerpt {
    pub steps: Steps,
    pub end: u64,
    /// When the last work was done that no checkpoint followed.
    pub worked_at: Option<Time>,
    /// Whether the agent wrote any text.
    pub spoke: bool,
}
