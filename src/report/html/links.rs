//! The anchor of each item, and where an event leads.
//!
//! Anchors derive from ids, so a link into one report also works in the next.

use std::collections::{HashMap, HashSet};

use chrono::NaiveDate;

use crate::format::{Kind, text};
use crate::report::{CheckpointDay, Event, PromiseRow, Report, SessionRow};
use crate::store::Oid;

pub fn decision(id: &str) -> String {
    format!("decision-{id}")
}

pub fn document(id: &str) -> String {
    format!("document-{id}")
}

pub fn commit(commit: Oid) -> String {
    format!("commit-{:.12}", commit.to_string())
}

pub fn day(day: NaiveDate) -> String {
    format!("day-{day}")
}

pub fn checkpoint(day: &CheckpointDay) -> String {
    format!("checkpoint-{}-{}", day.key, day.day)
}

pub fn session(id: &str) -> String {
    format!("session-{}", text::short_id(&[id]))
}

/// A promise's own id changes with the names of its parties, so it is no part of this.
pub fn promise(PromiseRow { key, owed, .. }: &PromiseRow) -> String {
    let (line, text) = (owed.promise.line.to_string(), &owed.promise.text);
    format!("promise-{}", text::short_id(&[key, &line, text]))
}

/// An event's shape on the timeline. When room is short, the earlier ones here are shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shape {
    Decision,
    Document,
    Checkpoint,
    Session,
    Other,
}

impl Shape {
    pub const ALL: [Self; 5] = [Self::Decision, Self::Checkpoint, Self::Document, Self::Session, Self::Other];

    pub fn class(self) -> &'static str {
        match self {
            Self::Decision => "decision",
            Self::Document => "document",
            Self::Checkpoint => "checkpoint",
            Self::Session => "session",
            Self::Other => "other",
        }
    }
}

/// The items that are on this page, so that no link leads nowhere.
pub struct Links<'a> {
    decisions: HashMap<&'a str, &'a str>,
    documents: HashSet<&'a str>,
    checkpoints: HashMap<Oid, &'a CheckpointDay>,
    /// Each session by its first turn in the period.
    sessions: HashMap<Oid, &'a SessionRow>,
    promises: HashSet<String>,
}

/// One thing that an event did. A checkpoint that brings two decisions did three.
pub struct Marker<'a> {
    pub mark: Shape,
    pub kind: Kind,
    pub summary: &'a str,
    pub anchor: String,
}

impl<'a> Links<'a> {
    pub fn new(report: &'a Report) -> Self {
        let days = report.checkpoints.iter();
        let mut unseen: HashMap<&String, &SessionRow> =
            report.sessions.iter().map(|one| (&one.card.id, one)).collect();
        let opened = |event: &Event| Some((event.commit, unseen.remove(event.session.as_ref()?)?));
        Self {
            sessions: report.events.iter().filter_map(opened).collect(),
            promises: report.promises.iter().map(promise).collect(),
            decisions: report
                .decisions
                .iter()
                .map(|one| (one.decision.id.as_str(), one.decision.text.as_str()))
                .collect(),
            documents: report
                .threads
                .iter()
                .flat_map(|thread| thread.documents())
                .map(|row| row.document.id.as_str())
                .collect(),
            checkpoints: days.flat_map(|day| day.commits.iter().map(move |&commit| (commit, day))).collect(),
        }
    }

    pub fn to_decision(&self, id: &str) -> Option<String> {
        self.decisions.contains_key(id).then(|| decision(id))
    }

    pub fn to_document(&self, id: &str) -> Option<String> {
        self.documents.contains(id).then(|| document(id))
    }

    pub fn to_promise(&self, row: &PromiseRow) -> Option<String> {
        Some(promise(row)).filter(|anchor| self.promises.contains(anchor))
    }

    /// The event itself comes first. A recorded turn is a deed only where it opens a session.
    pub fn markers(&self, event: &'a Event) -> Vec<Marker<'a>> {
        if event.kind == Kind::Journal {
            let marker = |&SessionRow { card, .. }: &&'a SessionRow| Marker {
                mark: Shape::Session,
                kind: event.kind,
                summary: &card.title,
                anchor: session(&card.id),
            };
            return self.sessions.get(&event.commit).map(marker).into_iter().collect();
        }
        let decided = event.decisions.iter().filter_map(|id| {
            let summary = self.decisions.get(id.as_str())?;
            Some(Marker { mark: Shape::Decision, kind: Kind::Decision, summary, anchor: decision(id) })
        });
        let mut markers: Vec<Marker> = decided.collect();
        if event.kind == Kind::Decision && !markers.is_empty() {
            return markers;
        }
        let mark = match event.kind {
            Kind::Checkpoint => Shape::Checkpoint,
            Kind::Send | Kind::Reply | Kind::Handoff => Shape::Document,
            _ => Shape::Other,
        };
        let document = event.documents.iter().find_map(|id| self.to_document(id));
        let item = document.or_else(|| self.checkpoints.get(&event.commit).map(|day| checkpoint(day)));
        let anchor = item.unwrap_or_else(|| commit(event.commit));
        markers.insert(0, Marker { mark, kind: event.kind, summary: &event.summary, anchor });
        markers
    }
}
