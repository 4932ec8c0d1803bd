//! How the recorder reads a conversation, whichever client keeps it.

use std::io;
use std::path::Path;

use super::search::Search;
use super::step::{Activity, Step};
use crate::format::journal::{UnknownRecords, Verb};

/// A client's transcripts.
pub trait Transcripts {
    /// The steps of the session `session` that follow `from`.
    ///
    /// A client that has no offsets may give every step each time, and the default position.
    fn read(&self, session: &str, path: &Path, from: Position) -> io::Result<Excerpt>;

    /// The offset of the message that began the current turn.
    fn turn_start(&self, _path: &Path) -> io::Result<u64> {
        Ok(0)
    }

    /// The newest version of the client whose records the reader was written for.
    fn newest_known_version(&self) -> &'static str;

    /// Offers the search every session that the client keeps, in any order.
    fn find(&self, search: &mut Search);
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Position {
    pub offset: u64,
    /// A checksum of the bytes before the offset, which shows that they are still there.
    pub check: Option<u32>,
}

#[derive(Debug, Default)]
pub struct Excerpt {
    pub steps: Vec<Step>,
    pub next: Position,
    /// Whether it stops short of the end, to keep memory bounded.
    pub more: bool,
    /// Whether it begins at the start, because the transcript no longer has the position that was asked for.
    pub rewritten: bool,
    pub unknown: UnknownRecords,
    /// The version of the client that wrote it, if the transcript says.
    pub version: Option<String>,
}

impl Excerpt {
    /// Whether the agent said anything.
    pub fn has_speech(&self) -> bool {
        self.steps
            .iter()
            .any(|step| matches!(&step.activity, Activity::Line(line) if line.verb == Verb::Said))
    }
}
