//! How the recorder reads a conversation, whichever client keeps it.

use std::io;
use std::path::{Path, PathBuf};

use super::step::{Activity, Step};
use crate::format::journal::Verb;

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

    /// The transcripts of the sessions that ran in these worktrees, in any order.
    fn transcripts(&self, _worktrees: &[PathBuf]) -> Vec<Transcript> {
        Vec::new()
    }
}

#[derive(Clone, Debug)]
pub struct Transcript {
    pub session: String,
    pub path: PathBuf,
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
}

impl Excerpt {
    /// Whether the agent said anything.
    pub fn has_speech(&self) -> bool {
        self.steps
            .iter()
            .any(|step| matches!(&step.activity, Activity::Line(line) if line.verb == Verb::Said))
    }
}
