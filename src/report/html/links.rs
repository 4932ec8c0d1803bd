//! The anchor of each item, and where an event leads.
//!
//! Anchors derive from ids, so a link into one report also works in the next.

use std::collections::{HashMap, HashSet};

use chrono::NaiveDate;

use crate::audit::lines::text::titled;
use crate::format::{Kind, Time, text};
use crate::report::{CheckpointDay, DecisionRow, Event, LineRow, PromiseRow, Report};
use crate::store::Oid;
use crate::work::LineOfWork;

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

pub fn line(line: &LineOfWork) -> String {
    format!("session-{}", text::short_id(&[line.id()]))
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
    decisions: HashMap<&'a str, &'a DecisionRow>,
    documents: HashSet<&'a str>,
    checkpoints: HashMap<Oid, &'a CheckpointDay>,
    promises: HashSet<String>,
}

/// One thing that an event did. A checkpoint that brings two decisions did three.
pub struct Marker<'a> {
    pub mark: Shape,
    pub time: Time,
    pub kind: &'static str,
    pub summary: &'a str,
    pub anchor: String,
}

impl<'a> Marker<'a> {
    /// A line of work is marked at its first turn in the period.
    pub fn of_line(LineRow { recap, .. }: &'a LineRow) -> Self {
        let (summary, anchor) = (titled(&recap.title), line(&recap.line));
        Self { mark: Shape::Session, time: recap.first, kind: "session", summary, anchor }
    }
}

impl<'a> Links<'a> {
    pub fn new(report: &'a Report) -> Self {
        let days = report.checkpoints.iter();
        Self {
            promises: report.promises.iter().map(promise).collect(),
            decisions: report.decisions.iter().map(|one| (one.decision.id.as_str(), one)).collect(),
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

    /// The event itself comes first.
    pub fn markers(&self, event: &'a Event) -> Vec<Marker<'a>> {
        let time = event.time;
        let decided = event.decisions.iter().filter_map(|id| {
            let made = &self.decisions.get(id.as_str())?.decision;
            let (mark, kind) =
                if made.retraction { (Shape::Other, "retraction") } else { (Shape::Decision, "decision") };
            Some(Marker { mark, time, kind, summary: &made.text, anchor: decision(id) })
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
        markers.insert(0, Marker { mark, time, kind: event.kind.as_str(), summary: &event.summary, anchor });
        markers
    }
}
