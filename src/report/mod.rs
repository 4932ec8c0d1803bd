//! One self-contained HTML page about a period of the team's work.
//!
//! `gather` reads the history into a [`Report`], and `page` lays that out.

mod gather;
mod page;

use chrono::NaiveDate;

pub use self::gather::{end, gather};
pub use self::page::render;
use crate::audit::Ruling;
use crate::audit::compare::SectionDiff;
use crate::model::{Kind, Time, When};
use crate::store::Oid;
use crate::zone::lists::promises::Owed;
use crate::zone::mail::Letter;

/// What a report is to cover.
pub struct Period {
    pub since: When,
    pub until: Option<When>,
    /// Puts a time in the reader's zone, which decides where a day ends.
    pub local: fn(Time) -> Time,
}

/// Everything on the page. Times are local, and agents go by the names that they have today.
pub struct Report {
    pub project: String,
    pub start: Time,
    pub end: Time,
    /// Where all but the decisions begin, when the period holds too much for one page.
    pub shortened_to: Option<Time>,
    pub commit: Option<Oid>,
    lanes: Vec<Lane>,
    /// Oldest first.
    events: Vec<Event>,
    /// Newest first.
    decisions: Vec<Decided>,
    /// Each agent's days are together, newest first.
    checkpoints: Vec<CheckpointDay>,
    /// Unfinished ones first.
    threads: Vec<Thread>,
    promises: Vec<(String, Owed)>,
}

struct Lane {
    name: String,
    is_teammate: bool,
    /// What the agent is working on, or else what it is for.
    remark: String,
}

struct Event {
    commit: Oid,
    time: Time,
    agent: String,
    kind: Kind,
    summary: String,
    decisions: Vec<String>,
    documents: Vec<String>,
}

struct Decided {
    agent: String,
    ruling: Ruling,
    /// The id and the text of the decision that this one replaced, and of those that replaced it.
    replaces: Vec<(String, String)>,
    replaced_by: Vec<(String, String)>,
}

/// How an agent's checkpoint changed in one day.
struct CheckpointDay {
    agent: String,
    day: NaiveDate,
    saved: Time,
    /// When the earlier side was saved, if there is one.
    previous: Option<Time>,
    commits: Vec<Oid>,
    headline: String,
    sections: Vec<SectionDiff>,
}

/// A document and its replies, oldest first.
struct Thread {
    first: Letter,
    replies: Vec<Letter>,
    agents: Vec<String>,
}

impl Thread {
    fn letters(&self) -> impl Iterator<Item = &Letter> {
        std::iter::once(&self.first).chain(&self.replies)
    }

    fn is_open(&self) -> bool {
        !self.first.archived && !self.first.is_finished()
    }
}
