//! The little that a journal keeps of what a shell command printed and did. The rest is dropped here.

pub mod commit;
pub mod edits;
pub mod error;

use std::path::Path;

use crate::format::Time;
use crate::format::journal::Outcome;

/// A command that is over.
pub struct FinishedCommand<'a> {
    pub line: &'a str,
    pub outcome: Outcome,
    pub output: &'a str,
    pub folder: &'a Path,
    pub began: Time,
    pub ended: Time,
}
