//! What a session's file keeps for the recorder. The journal has the last word on how far it has come.

use serde::{Deserialize, Serialize};

use crate::model::journal::Cursor;
use crate::model::{Time, ZonePath};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// Where to read next. It passes the committed cursor over records that hold no step.
    pub(super) next: Option<Cursor>,
    /// The order of the last entry, as far as this file knows.
    pub(super) entry: Option<i64>,
    /// The folder that it is recorded in, until it is bound to an agent.
    pub(super) folder: Option<ZonePath>,
    /// The id and the description of each call that the journal has without its outcome.
    pub(super) open: Vec<(String, String)>,
    /// When a turn first ended without a transcript, while there still is none.
    pub(super) awaited: Option<Time>,
}

impl Progress {
    pub fn has_started(&self) -> bool {
        self.next.is_some()
    }

    pub fn folder(&self) -> Option<&ZonePath> {
        self.folder.as_ref()
    }

    /// Whether it has a journal as a plain session, which an agent has yet to take over.
    pub fn is_plain(&self) -> bool {
        self.folder.is_some()
    }
}

impl From<u64> for Progress {
    fn from(offset: u64) -> Self {
        Self { next: Some(Cursor { offset, ..Cursor::default() }), ..Self::default() }
    }
}
