//! The team's story, and its decisions.

use std::rc::Rc;

use anyhow::Result;
use serde::ser::{Error, SerializeSeq};
use serde::{Serialize, Serializer};

use super::Caller;
use super::target::Finder;
use crate::audit::{Entry, Filter, Patch, Ruling, Subject};
use crate::model::time::Edge;
use crate::model::{Agent, Kind, SessionDir, WorkFile};
use crate::store::{Oid, Store};
use crate::zone::{Zone, sessions};

/// A part of history. `since` and `until` are WHENs.
#[derive(Default)]
pub struct Narrowing {
    pub kinds: Vec<Kind>,
    pub since: Option<String>,
    pub until: Option<String>,
}

pub struct Request {
    /// An agent, a session, a team's folder, a path or a document's id.
    pub subject: Option<String>,
    pub narrowing: Narrowing,
    pub limit: Option<usize>,
    pub patch: bool,
    /// Whether the recorder's entries are listed too.
    pub all: bool,
}

/// Commits that are read only as they are wanted: there may be a hundred thousand.
pub struct Story {
    zone: Rc<Zone>,
    commits: Vec<Oid>,
    patch: bool,
    /// Whether each plain session is there once, by its first entry.
    folded: bool,
}

/// A commit and, if they were asked for, its changes.
#[derive(Serialize)]
pub struct Told {
    #[serde(flatten)]
    pub entry: Entry,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub patches: Option<Vec<Patch>>,
    /// Of the plain session that this entry stands for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
}

impl Told {
    pub fn read(store: &Store, commit: Oid, patch: bool) -> Result<Self> {
        let entry = Entry::read(store, commit)?;
        Ok(Self { patches: patch.then(|| entry.patches(store)).transpose()?, entry, title: None })
    }

    fn titled(self, store: &Store) -> Result<Self> {
        let Some(id) = &self.entry.action.session else { return Ok(self) };
        let tree = store.snapshot(Some(self.entry.commit))?;
        let card = sessions::find(&tree, id)?.map(|dir| sessions::card(&tree, &dir)).transpose()?.flatten();
        Ok(Self { title: card.map(|card| card.title).filter(|title| !title.is_empty()), ..self })
    }
}

pub fn log(caller: &Caller, request: Request) -> Result<Story> {
    let (zone, patch) = (caller.zone()?, request.patch);
    let (commits, folded) = {
        let finder = Finder::open(caller, &zone)?;
        let filter = request.filter(&finder)?;
        (finder.history.log(&filter)?, filter.kinds.is_empty() && !filter.routine)
    };
    Ok(Story { zone, commits, patch, folded })
}

pub fn decisions(caller: &Caller, request: Request) -> Result<Vec<Ruling>> {
    let zone = caller.zone()?;
    let finder = Finder::open(caller, &zone)?;
    finder.history.decisions(&request.filter(&finder)?)
}

impl Narrowing {
    pub(super) fn filter(self, caller: &Caller) -> Result<Filter> {
        Ok(Filter {
            kinds: self.kinds,
            since: self.since.map(|when| caller.when(&when, Edge::Start)).transpose()?,
            until: self.until.map(|when| caller.when(&when, Edge::End)).transpose()?,
            ..Filter::default()
        })
    }
}

impl Request {
    fn filter(self, finder: &Finder) -> Result<Filter> {
        let filter = self.narrowing.filter(finder.caller)?;
        let subject = self.subject.map(|typed| {
            finder.or_session(&typed, finder.subject(&typed)).map(|subject| match subject {
                Subject::Agent(Agent::Lead(team)) if team.to_string() == typed => Subject::Path(team.dir()),
                subject => subject,
            })
        });
        let subject = subject.transpose()?;
        // Whoever asks about a journal wants its entries.
        let is_journal = matches!(&subject, Some(Subject::Path(path)) if path.segments().any(|part| part == WorkFile::JOURNAL) || path.is_within(&SessionDir::root()));
        Ok(Filter { subject, limit: self.limit, routine: self.all || is_journal, ..filter })
    }
}

impl Story {
    pub fn commits(&self) -> impl ExactSizeIterator<Item = Result<Told>> {
        self.commits.iter().map(|&commit| {
            let told = Told::read(self.zone.store(), commit, self.patch)?;
            if self.folded { told.titled(self.zone.store()) } else { Ok(told) }
        })
    }
}

impl Serialize for Story {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(Some(self.commits.len()))?;
        for told in self.commits() {
            list.serialize_element(&told.map_err(S::Error::custom)?)?;
        }
        list.end()
    }
}
