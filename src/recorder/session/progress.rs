//! What a session's file keeps for the recorder. The journal has the last word on how far it has come.

use serde::{Deserialize, Serialize};

use crate::format::journal::{Cursor, Ending, UnknownRecords};
use crate::format::{Time, ZonePath};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RecordingProgress {
    /// Where to read next. It passes the committed cursor over records that hold no step.
    pub next: Option<Cursor>,
    /// The order of the last entry, as far as this file knows.
    pub entry: Option<i64>,
    /// The folder that it is recorded in.
    pub folder: Option<ZonePath>,
    /// The id of the agent's line that the card in that folder leads to.
    pub agents_line: Option<String>,
    /// What that card says of its end.
    pub end: Option<Ending>,
    /// The id and the description of each call that the journal has without its outcome.
    pub open: Vec<(String, String)>,
    /// When a turn first ended without a transcript, while there still is none.
    pub awaited: Option<Time>,
    /// The records that were not understood, until the card has them.
    pub unknown: UnknownRecords,
    /// The session that its transcript says it is a fork of.
    pub origin: Option<String>,
}

impl RecordingProgress {
    pub fn has_started(&self) -> bool {
        self.next.is_some()
    }

    /// The id of its folder in the record, once it has one.
    pub fn recorded_as(&self) -> Option<&str> {
        self.folder.as_ref().map(ZonePath::file_name)
    }
}

impl From<u64> for RecordingProgress {
    fn from(offset: u64) -> Self {
        Self { next: Some(Cursor { offset, ..Cursor::default() }), ..Self::default() }
    }
}
