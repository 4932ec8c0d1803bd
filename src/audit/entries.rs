//! The recorded entries of journals, in the index: each once, wherever it is stored, and dated by when it happened.

use std::collections::HashSet;

use anyhow::{Context, Result};
use rusqlite::Row;

use super::contribution::{Revision, head, legible};
use super::filter::Selection;
use super::index::Index;
use super::log::{Entry, Patch};
use super::moment::Point;
use super::steps::{self, JournalStep};
use super::{Filter, History, Subject, ledger, terms};
use crate::model::journal::{self, Owner};
use crate::model::{Action, Actor, Agent, Kind, SessionDir, Time, When, ZonePath, text};
use crate::store::{Oid, Snapshot, Store};
use crate::work::Work;

/// The columns that [`read`] takes.
pub const COLUMNS: &str = "entries.id, entries.session, entries.agent, entries.time, entries.person, page, blob, entries.seq IS NULL";

/// An entry, and where its text is.
#[derive(Clone, Debug)]
pub struct IndexedEntry {
    /// It reads like a commit's id, and `show` takes it for one.
    pub id: Oid,
    /// The id of its session's folder or, in an agent's journal on the branch, its conversation.
    pub session: String,
    pub agent: Option<Agent>,
    pub time: Time,
    pub person: String,
    pub page: ZonePath,
    pub blob: Oid,
    /// Whether that blob is the record's.
    pub is_private: bool,
}

/// An entry on its way into the index.
pub struct NewEntry {
    pub at: IndexedEntry,
    pub order: i64,
    pub terms: String,
    pub steps: Vec<JournalStep>,
}

/// The entries that a page has gained: those of the recorder, and the text of the others.
/// `person` stands in where an entry names nobody.
pub fn added(
    page: &ZonePath,
    blob: Oid,
    is_private: bool,
    revision: &Revision,
    person: &str,
) -> (Vec<NewEntry>, String) {
    let entries = match revision.new.strip_prefix(&revision.old) {
        Some(appended) => journal::entries(head(appended)),
        None => {
            let known: HashSet<journal::Entry> = journal::entries(head(&revision.old)).into_iter().collect();
            journal::entries(head(&revision.new)).into_iter().filter(|entry| !known.contains(entry)).collect()
        }
    };
    let (mut recorded, mut written) = (Vec::new(), String::new());
    for entry in &entries {
        let (mark, Ok(id)) = (entry.mark(), entry.id().parse()) else { continue };
        let (session, agent) = match (Owner::of_page(page), entry.conversation()) {
            (Some(Owner::Session(dir)), Some(_)) => {
                (dir.id().to_owned(), mark.agent.as_ref().and_then(Agent::of_dir))
            }
            (Some(Owner::Agent(agent)), Some(conversation)) => (conversation, Some(agent)),
            _ => {
                written += &legible(&entry.render());
                continue;
            }
        };
        let person = mark.person.unwrap_or_else(|| person.to_owned());
        let at =
            IndexedEntry { id, session, agent, time: entry.at, person, page: page.clone(), blob, is_private };
        let (terms, steps) = (terms::spaced(&legible(entry.text())), steps::of_entry(&at, entry));
        recorded.push(NewEntry { at, order: mark.order, terms, steps });
    }
    (recorded, if entries.is_empty() { revision.added.clone() } else { written })
}

pub fn read(row: &Row) -> rusqlite::Result<IndexedEntry> {
    Ok(IndexedEntry {
        id: row.get(0)?,
        session: row.get(1)?,
        agent: row.get(2)?,
        time: ledger::instant(row.get(3)?),
        person: row.get(4)?,
        page: row.get(5)?,
        blob: row.get(6)?,
        is_private: row.get(7)?,
    })
}

impl IndexedEntry {
    /// The entry itself, from its page.
    pub fn load(&self, zone: &Store) -> Result<journal::Entry> {
        let store = if self.is_private { zone.created_record()? } else { zone };
        let entries = journal::entries(&text::decode(&store.blob(self.blob)?));
        let is_it = |entry: &journal::Entry| {
            entry.at.timestamp() == self.time.timestamp() && entry.id() == self.id.to_string()
        };
        entries
            .into_iter()
            .find(is_it)
            .with_context(|| format!("{} lacks the entry {}", self.page, self.id.short()))
    }

    /// As `log` tells it, without its words.
    pub fn outline(&self) -> Entry {
        let actor = self.agent.clone().map_or(Actor::User, Actor::Agent);
        let author = self
            .agent
            .as_ref()
            .map_or_else(|| self.person.split(" <").next().unwrap_or_default().to_owned(), Agent::to_string);
        let session = self.agent.is_none().then(|| SessionDir::conversation(&self.session).to_owned());
        let action = Action { session, ..Action::new(actor, Kind::Journal, "") };
        Entry { commit: self.id, time: self.time, author, person: self.person.clone(), action }
    }

    /// The same with its words, and with all its steps as a patch.
    pub fn told(&self, zone: &Store) -> Result<(Entry, Patch)> {
        let (entry, mut told) = (self.load(zone)?, self.outline());
        let mark = entry.mark();
        told.action.summary = text::cut(&text::one_line(&entry.summary()), Action::SUMMARY_LENGTH);
        told.action.trigger = entry.trigger().map(str::to_owned);
        told.action.machine =
            mark.place.as_deref().map(|place| crate::model::worktree::machine_of(place).to_owned());
        told.action.code = mark.code;
        let hunks = legible(entry.render().trim_end()).lines().map(|line| format!("+{line}\n")).collect();
        Ok((told, Patch { path: self.path(), change: "changed", hunks }))
    }

    /// The page that names it: an agent's is in the workstation, as it would be if it were shared.
    pub fn path(&self) -> ZonePath {
        match self.agent.as_ref().filter(|_| self.is_private) {
            Some(agent) => Owner::from(agent).pages_at(self.time.timestamp())[0].clone(),
            None => self.page.clone(),
        }
    }
}

impl<'s> History<'s> {
    /// Asks something of the lines of work as they are now.
    pub fn with_work<T>(&self, question: impl FnOnce(&Work<'_, 's>) -> Result<T>) -> Result<T> {
        question(&Work::open(&self.store.snapshot(self.store.tip()?)?)?)
    }

    /// The zone with the journal that `path` names, as it was at `when`, if it then had that path.
    pub fn with_journal(&self, path: &ZonePath, when: Option<&When>) -> Result<Option<Snapshot<'s>>> {
        if !Work::names_a_journal(path) {
            return Ok(None);
        }
        let tree = when
            .and_then(|when| self.at(when).ok())
            .map_or_else(|| self.store.snapshot(self.store.tip()?), Ok)?;
        let until = when.map(|when| Point::of(self.store, when)).transpose()?;
        Work::open(&tree)?.until(until.map(|point| ledger::instant(point.time()))).with_journal(path)
    }

    pub fn entries_with_id(&self, digits: &str) -> Result<Vec<IndexedEntry>> {
        self.ask(|index| {
            let mut selection = Selection::new(self.store, index);
            selection.starting_with("entries.id", digits);
            selection.rows(&format!("SELECT {COLUMNS} FROM entries"), "", read)
        })
    }

    /// The entries that a log lists, newest first. Unless the filter asks for all, each plain line of work
    /// is there once, by its first.
    pub(super) fn entries(&self, index: &Index, filter: &Filter) -> Result<Vec<IndexedEntry>> {
        let wants_all = filter.routine || filter.kinds.contains(&Kind::Journal);
        let (table, from) = match wants_all {
            true => ("entries", "entries"),
            false => ("openings", "openings CROSS JOIN entries USING (entry)"),
        };
        let Some(selection) = self.select_entries(index, filter, table)? else { return Ok(Vec::new()) };
        let order = format!("ORDER BY {table}.time DESC, {table}.place DESC {}", filter.limit_clause());
        selection.rows(&format!("SELECT {COLUMNS} FROM {from}"), &order, read)
    }

    /// Keeps the rows of `entries` that pass the filter. `None` if no entry can. `dated` is the table whose time counts.
    pub(super) fn select_entries<'a>(
        &'a self,
        index: &'a Index,
        filter: &Filter,
        dated: &str,
    ) -> Result<Option<Selection<'a>>> {
        if !filter.kinds.is_empty() && !filter.kinds.contains(&Kind::Journal) {
            return Ok(None);
        }
        let mut selection = Selection::new(self.store, index);
        selection.by_the_clock(filter, &format!("{dated}.time"))?;
        let Some(subject) = &filter.subject else { return Ok(Some(selection)) };
        let sessions = selection.bind(serde_json::to_string(&self.sessions_of(subject)?)?);
        let mut ways = vec![format!("entries.session IN (SELECT value FROM json_each({sessions}))")];
        match subject {
            // The path names some of a journal's pages.
            Subject::Path(path)
                if path.parent().segments().any(|name| name == crate::model::WorkFile::JOURNAL) =>
            {
                let (tree, mut ids) = (self.with_journal(path, None)?, Vec::new());
                for (page, blob) in
                    tree.iter().map(|tree| tree.files(&path.parent())).collect::<Result<Vec<_>>>()?.concat()
                {
                    let content = if page.is_within(path) { self.store.blob(blob)? } else { Vec::new() };
                    ids.extend(journal::entries(&text::decode(&content)).iter().map(journal::Entry::id));
                }
                ways = vec![format!(
                    "entries.id IN (SELECT value FROM json_each({}))",
                    selection.bind(serde_json::to_string(&ids)?)
                )];
            }
            // An agent's sessions that formats 1 and 2 recorded have no card, and are known by where they lie.
            Subject::Agent(_) | Subject::Path(_) => {
                let own = selection.at_home(subject, |home| home.file())?;
                ways.push(format!(
                    "entries.entry IN (SELECT entry FROM files CROSS JOIN entries ON page = path CROSS JOIN commits USING (seq) WHERE {own})"
                ));
            }
            Subject::Line(_) => {}
        }
        selection.require(format!("({})", ways.join(" OR ")));
        Ok(Some(selection))
    }

    /// The ids of the folders of the subject's sessions.
    pub(super) fn sessions_of(&self, subject: &Subject) -> Result<Vec<String>> {
        let sessions = self.with_work(|work| match subject {
            Subject::Agent(agent) => work.sessions(&work.line_of_agent(agent)?),
            Subject::Line(line) => work.sessions(line),
            Subject::Path(path) => {
                Ok(work.sessions_at(path)?.into_iter().map(|(session, _)| session).collect())
            }
        })?;
        Ok(sessions.into_iter().map(|session| session.card.id).collect())
    }
}
