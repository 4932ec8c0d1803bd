//! One self-contained HTML page about a period of the team's work.
//!
//! `gather` reads the history into a [`Report`], and `html` lays that out.

mod gather;
mod html;
pub mod write;

use chrono::NaiveDate;

use crate::audit::decisions::IndexedDecision;
use crate::audit::diff::compare::SectionDiff;
use crate::audit::lines::recap::Recap;
use crate::documents::Document;
use crate::format::{Kind, Time};
use crate::status::remarks::Remark;
use crate::status::{AgentStatus, LineStatus};
use crate::store::Oid;
use crate::work::{LineOfWork, Sources};
use crate::zone::workstation::promises::OwedPromise;

/// Everything on the page. Times are local, and agents go by the names that they have today.
pub struct Report {
    pub project: String,
    pub start: Time,
    pub end: Time,
    /// Where all but the decisions begin, when the period holds too much for one page.
    pub shortened_to: Option<Time>,
    pub commit: Option<Oid>,
    /// Whether the period was given an end.
    is_of_the_past: bool,
    sources: Sources,
    now: Now,
    lanes: Vec<Lane>,
    /// The lines that were at work in the period, the latest first.
    lines: Vec<LineRow>,
    /// The commits of the branch, oldest first.
    events: Vec<Event>,
    /// Newest first.
    decisions: Vec<DecisionRow>,
    /// Each agent's days are together, newest first.
    checkpoints: Vec<CheckpointDay>,
    /// Unfinished ones first.
    threads: Vec<Thread>,
    promises: Vec<PromiseRow>,
}

impl Report {
    /// How many lines of work on the page have something that only the user's record holds.
    pub fn private_lines(&self) -> usize {
        let is_unlisted = |it: &&SessionRow| self.lines.iter().all(|row| row.recap.line != it.line);
        let only_in_now = self.now.sessions.iter().filter(is_unlisted).filter(|it| it.status.whose.is_none());
        let only_in_now = if self.sources == Sources::Branch { 0 } else { only_in_now.count() };
        self.lines.iter().filter(|row| row.is_private).count() + only_in_now
    }

    /// A retraction is listed with the decisions, but is none.
    fn decisions_made(&self) -> usize {
        self.decisions.iter().filter(|row| !row.decision.retraction).count()
    }
}

struct Now {
    agents: Vec<AgentRow>,
    sessions: Vec<SessionRow>,
    for_user: Vec<DocumentRow>,
    overdue_documents: Vec<DocumentRow>,
    overdue_promises: Vec<PromiseRow>,
    warnings: Vec<Warning>,
    /// What is saved and pushed, which is unknown of the past.
    machine: Vec<Remark>,
}

struct Warning {
    remark: Remark,
    /// Whose filter shows it.
    agents: Vec<String>,
}

struct AgentRow {
    name: String,
    key: String,
    flags: Vec<String>,
    condition: AgentStatus,
}

/// A plain line of work that the status lists.
struct SessionRow {
    line: LineOfWork,
    person: String,
    status: LineStatus,
}

struct LineRow {
    recap: Recap,
    /// Its agent, or else its person.
    lane: String,
    /// When it began, if that was before the period.
    began_earlier: Option<Time>,
    is_private: bool,
    /// So many of its first turns found no room on the page, and have at most the start of their request.
    cut_turns: usize,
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
    kind: Kind,
    summary: String,
    decisions: Vec<String>,
    documents: Vec<String>,
}

struct DecisionRow {
    agent: String,
    decision: IndexedDecision,
    /// The decision that this one replaced, and those that had replaced it by the period's end.
    replaces: Vec<QuotedDecision>,
    replaced_by: Vec<QuotedDecision>,
}

struct QuotedDecision {
    id: String,
    text: String,
    is_retraction: bool,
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
