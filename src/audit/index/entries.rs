//! The recorded entries of journals, in the index: each once, wherever it is stored, and dated by when it happened.

use std::collections::HashSet;

use anyhow::{Context, Result};
use rusqlite::Row;

use super::steps::{self, JournalStep};
use crate::audit::contribution::{Revision, head, legible};
use crate::audit::terms;
use crate::format::journal::{self, Card, Owner};
use crate::format::{Agent, SessionDir, Time, ZonePath, text, time};
use crate::store::{Oid, Store};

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
    let (owner, mut recorded, mut written) = (Owner::of_page(page), Vec::new(), String::new());
    for entry in &entries {
        let (mark, Ok(id)) = (entry.mark(), entry.id().parse()) else { continue };
        let (session, agent) = match (owner.clone(), entry.conversation()) {
            (Some(Owner::Session(dir)), Some(_)) => {
                (dir.id().to_owned(), mark.agent.as_ref().and_then(Agent::of_dir))
            }
            (Some(Owner::Agent(agent)), Some(conversation)) => (conversation, Some(agent)),
            (Some(Owner::Agent(agent)), None) if entry.lines().next().is_some() => {
                (String::new(), Some(agent))
            }
            _ => {
                written += &legible(&entry.render());
                continue;
            }
        };
        let person = mark.person.unwrap_or_else(|| person.to_owned());
        let at =
            IndexedEntry { id, session, agent, time: entry.at, person, page: page.clone(), blob, is_private };
        let (terms, steps) = (
            terms::spaced(&legible(entry.text())),
            steps::of_entry(entry, at.agent.as_ref(), &at.session, &at.person),
        );
        recorded.push(NewEntry { at, order: mark.order, terms, steps });
    }
    (recorded, if entries.is_empty() { revision.added.clone() } else { written })
}

/// A session whose entries up to an order no longer count, since an import has read it again.
pub struct ReplacedEntries {
    pub session: String,
    pub order: i64,
}

impl ReplacedEntries {
    /// What the file says of that, if it is a session's card.
    pub fn in_file(store: &Store, path: &ZonePath, blob: Option<Oid>) -> Result<Option<Self>> {
        let Some(blob) = blob.filter(|_| path.file_name() == SessionDir::CARD) else { return Ok(None) };
        let file = text::decode(&store.blob(blob)?).into_owned();
        // Few cards have the field, and parsing them all would cost more than reading their journals.
        let order =
            if file.contains("replaced") { Card::parse(&file).and_then(|card| card.replaced) } else { None };
        Ok(SessionDir::of(&path.parent())
            .zip(order)
            .map(|(dir, order)| Self { session: dir.id().to_owned(), order }))
    }
}

pub fn read(row: &Row) -> rusqlite::Result<IndexedEntry> {
    Ok(IndexedEntry {
        id: row.get(0)?,
        session: row.get(1)?,
        agent: row.get(2)?,
        time: time::of_seconds(row.get(3)?),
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

    /// The page that names it: an agent's is in the workstation, as it would be if it were shared.
    pub fn path(&self) -> ZonePath {
        match self.agent.as_ref().filter(|_| self.is_private) {
            Some(agent) => Owner::from(agent).pages_at(self.time.timestamp())[0].clone(),
            None => self.page.clone(),
        }
    }
}
