//! How far a transcript has been recorded.
//!
//! Each entry ends with its cursor, so the two are committed together and a crash can neither lose
//! nor repeat a step. A session's file only caches it.

use serde::{Deserialize, Serialize};

use crate::model::journal::{self, Entry};
use crate::model::{Time, text};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cursor {
    pub offset: u64,
    /// A digest of the last answer recorded, or nothing.
    pub answer: String,
    /// Whether that answer came from a hook's payload, and has yet to show up in the transcript.
    pub ahead: bool,
}

impl Cursor {
    pub fn render(&self, session: &str) -> String {
        let Self { offset, answer, ahead } = self;
        format!("{}{offset} {answer}{} -->", opening(session), if *ahead { '+' } else { '.' })
    }

    /// The cursor that ends `entry`, if the entry was recorded from this session.
    pub fn of(entry: &Entry, session: &str) -> Option<Self> {
        let fields = entry.body.lines().next_back()?.strip_prefix(&opening(session))?.strip_suffix(" -->")?;
        let (offset, answer) = fields.split_once(' ')?;
        Some(Self {
            offset: offset.parse().ok()?,
            answer: answer.strip_suffix(['+', '.'])?.to_owned(),
            ahead: answer.ends_with('+'),
        })
    }
}

fn opening(session: &str) -> String {
    format!("{} {} ", journal::OWN_LINE, text::short_id(&[session]))
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// Where to read next. It passes the committed cursor over records that hold no step.
    pub(super) next: Option<Cursor>,
    /// The last entry's time and cursor, as far as this file knows.
    pub(super) committed: Option<(Time, Cursor)>,
    /// When a turn first ended without a transcript, while there still is none.
    pub(super) awaited: Option<Time>,
}

impl Progress {
    pub fn has_started(&self) -> bool {
        self.next.is_some()
    }
}

impl From<u64> for Progress {
    fn from(offset: u64) -> Self {
        Self { next: Some(Cursor { offset, ..Cursor::default() }), ..Self::default() }
    }
}
