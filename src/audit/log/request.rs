//! The team's story, and its decisions.

use std::ops::Range;
use std::rc::Rc;

use anyhow::Result;
use serde::ser::{Error, SerializeSeq};
use serde::{Serialize, Serializer};

use crate::audit::decisions::IndexedDecision;
use crate::audit::finder::Finder;
use crate::audit::{FilePatch, Filter, LogItem, LogRef, Subject};
use crate::caller::Caller;
use crate::format::time::Edge;
use crate::format::{Agent, Kind};
use crate::store::Store;
use crate::work::Work;
use crate::zone::Zone;

/// How much of a story is read at a time.
pub const BATCH: usize = 200;

/// A part of history. `since` and `until` are WHENs.
#[derive(Default)]
pub struct FilterOptions {
    pub kinds: Vec<Kind>,
    pub since: Option<String>,
    pub until: Option<String>,
}

pub struct LogRequest {
    /// An agent, a session, a team's folder, a path or a document's id.
    pub subject: Option<String>,
    pub options: FilterOptions,
    pub limit: Option<usize>,
    pub patch: bool,
    /// Whether the recorder's entries are listed too.
    pub all: bool,
}

/// Commits that are read only as they are wanted: there may be a hundred thousand.
pub struct Log {
    zone: Rc<Zone>,
    events: Vec<LogRef>,
    patch: bool,
    /// Whether each plain session is there once, by its first entry.
    folded: bool,
}

/// A commit and, if they were asked for, its changes.
#[derive(Serialize)]
pub struct Told {
    #[serde(flatten)]
    pub entry: LogItem,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub patches: Option<Vec<FilePatch>>,
    /// Of the plain session that this entry stands for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
}

impl Told {
    pub fn read(store: &Store, logged: &LogRef, patch: bool) -> Result<Self> {
        let (entry, patches) = logged.read(store, patch)?;
        Ok(Self { entry, patches, title: None })
    }

    fn titled(self, work: &Work) -> Result<Self> {
        let Some(id) = self.entry.action.session.as_ref().filter(|_| self.entry.action.kind == Kind::Journal)
        else {
            return Ok(self);
        };
        let outline = work.outline(&work.line(id)?)?;
        Ok(Self { title: outline.map(|outline| outline.title).filter(|title| !title.is_empty()), ..self })
    }
}

pub fn log(caller: &Caller, request: LogRequest) -> Result<Log> {
    let (zone, patch) = (caller.zone()?, request.patch);
    let (events, folded) = {
        let finder = Finder::open(caller, &zone)?;
        let filter = request.filter(&finder)?;
        (finder.history.log(&filter)?, filter.kinds.is_empty() && !filter.routine)
    };
    Ok(Log { zone, events, patch, folded })
}

pub fn decisions(caller: &Caller, request: LogRequest) -> Result<Vec<IndexedDecision>> {
    let zone = caller.zone()?;
    let finder = Finder::open(caller, &zone)?;
    finder.history.decisions(&request.filter(&finder)?)
}

impl FilterOptions {
    pub fn filter(self, caller: &Caller) -> Result<Filter> {
        Ok(Filter {
            kinds: self.kinds,
            since: self.since.map(|when| caller.when(&when, Edge::Start)).transpose()?,
            until: self.until.map(|when| caller.when(&when, Edge::End)).transpose()?,
            ..Filter::default()
        })
    }
}

impl LogRequest {
    fn filter(self, finder: &Finder) -> Result<Filter> {
        let filter = self.options.filter(finder.caller)?;
        let subject = self.subject.map(|typed| {
            finder.or_session(&typed, finder.subject(&typed)).map(|subject| match subject {
                Subject::Agent(Agent::Lead(team)) if team.to_string() == typed => Subject::Path(team.dir()),
                subject => subject,
            })
        });
        let subject = subject.transpose()?;
        // Whoever asks about a journal wants its entries.
        let is_journal = match &subject {
            Some(Subject::Path(path)) => Work::names_a_journal(path),
            Some(Subject::Line(_)) => true,
            _ => false,
        };
        Ok(Filter { subject, limit: self.limit, routine: self.all || is_journal, ..filter })
    }
}

impl Log {
    pub fn len(&self) -> usize {
        self.events.len()
    }

    /// Reads a stretch of it.
    pub fn read(&self, stretch: Range<usize>) -> Result<Vec<Told>> {
        let (store, tree) = (self.zone.store(), self.zone.snapshot()?);
        let events = &self.events[stretch.start..stretch.end.min(self.len())];
        let has_titles = self.folded && events.iter().any(|logged| matches!(logged, LogRef::Entry(_)));
        let work = has_titles.then(|| Work::open(&tree)).transpose()?;
        let read = |logged| {
            let told = Told::read(store, logged, self.patch)?;
            match &work {
                Some(work) => told.titled(work),
                None => Ok(told),
            }
        };
        events.iter().map(read).collect()
    }
}

impl Serialize for Log {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(Some(self.len()))?;
        for start in (0..self.len()).step_by(BATCH) {
            self.read(start..start + BATCH)
                .map_err(S::Error::custom)?
                .iter()
                .try_for_each(|told| list.serialize_element(told))?;
        }
        list.end()
    }
}
