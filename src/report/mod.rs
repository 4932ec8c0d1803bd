//! One self-contained HTML page about a period of the team's work.
//!
//! `gather` reads the history into a [`Report`], and `page` lays that out.

mod gather;
mod html;
pub mod write;

use chrono::NaiveDate;

pub use self::gather::{end, gather};
use crate::audit::decisions::IndexedDecision;
use crate::audit::diff::compare::SectionDiff;
use crate::documents::Document;
use crate::format::journal::Card;
use crate::format::journal::digest::UserRequest;
use crate::format::{Agent, Kind, Time, When, ZonePath};
use crate::status::{AgentStatus, LineStatus, Overview};
use crate::store::Oid;
use crate::sync::Unpushed;
use crate::zone::workstation::promises::OwedPromise;

/// What a report is to cover.
pub struct Period {
    pub since: When,
    pub until: Option<When>,
    /// Puts a time in the reader's zone, which decides where a day ends.
    pub local: fn(Time) -> Time,
}

/// What `atwz status` says of the period's end.
pub struct Situation {
    pub overview: Overview,
    pub sessions: Vec<LineStatus>,
    pub unconfirmed: Vec<Agent>,
    /// Unknown of the past.
    pub unsynced: Option<Unsynced>,
}

/// The work that is only on this machine.
pub struct Unsynced {
    pub unsaved: Vec<ZonePath>,
    pub unpushed: Option<Unpushed>,
    pub since: Option<Time>,
    pub sync_failure: Option<String>,
    pub snapshot_trouble: Option<String>,
}

/// Everything on the page. Times are local, and agents go by the names that they have today.
pub struct Report {
    pub project: String,
    pub start: Time,
    pub end: Time,
    /// Where all but the decisions begin, when the period holds too much for one page.
    pub shortened_to: Option<Time>,
    pub commit: Option<Oid>,
    now: Now,
    lanes: Vec<Lane>,
    /// The plain sessions that were at work in the period, the latest first.
    sessions: Vec<SessionRow>,
    /// Oldest first.
    events: Vec<Event>,
    /// Newest first.
    decisions: Vec<DecisionRow>,
    /// Each agent's days are together, newest first.
    checkpoints: Vec<CheckpointDay>,
    /// Unfinished ones first.
    threads: Vec<Thread>,
    promises: Vec<PromiseRow>,
}

struct Now {
    agents: Vec<AgentRow>,
    /// Each with its next step.
    sessions: Vec<(SessionRow, Option<String>)>,
    for_user: Vec<DocumentRow>,
    overdue_documents: Vec<DocumentRow>,
    overdue_promises: Vec<PromiseRow>,
    unsynced: Option<Unsynced>,
}

struct AgentRow {
    name: String,
    key: String,
    is_awaited: bool,
    condition: AgentStatus,
}

struct SessionRow {
    name: String,
    person: String,
    card: Card,
    /// What the user said, oldest first.
    requests: Vec<UserRequest>,
}

struct PromiseRow {
    agent: String,
    /// Stands for the agent in anchors, and outlasts its name.
    key: String,
    to: Option<String>,
    /// Whose filter shows it.
    agents: Vec<String>,
    owed: OwedPromise,
}

/// A document, with its parties by name.
struct DocumentRow {
    document: Document,
    date: Option<Time>,
    from: String,
    to: Vec<String>,
    copied: Vec<String>,
    waiting_on: Vec<String>,
    /// Whose filter shows it.
    agents: Vec<String>,
    overdue: bool,
}

impl DocumentRow {
    fn is_open(&self) -> bool {
        !self.document.archived && !self.document.is_finished()
    }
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
    /// The agent, or else the person.
    agent: String,
    is_person: bool,
    /// The plain session whose turn this is.
    session: Option<String>,
    kind: Kind,
    summary: String,
    decisions: Vec<String>,
    documents: Vec<String>,
}

struct DecisionRow {
    agent: String,
    decision: IndexedDecision,
    /// The id and the text of the decision that this one replaced, and of those that replaced it.
    replaces: Vec<(String, String)>,
    replaced_by: Vec<(String, String)>,
}

/// How an agent's checkpoint changed in one day.
struct CheckpointDay {
    agent: String,
    key: String,
    day: NaiveDate,
    saved: Time,
    /// When the earlier side was saved, if there is one.
    previous: Option<Time>,
    commits: Vec<Oid>,
    headline: String,
    sections: Vec<SectionDiff>,
    /// The two files that were compared.
    before: String,
    after: String,
}

/// A document and its replies, oldest first.
struct Thread {
    first: DocumentRow,
    replies: Vec<DocumentRow>,
}

impl Thread {
    fn documents(&self) -> impl Iterator<Item = &DocumentRow> {
        std::iter::once(&self.first).chain(&self.replies)
    }

    fn is_open(&self) -> bool {
        self.documents().any(DocumentRow::is_open)
    }
}

/// The name in a git identity.
fn person(identity: &str) -> &str {
    identity.split(" <").next().unwrap_or(identity)
}
