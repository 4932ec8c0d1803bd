//! The ids of the steps that this clone has recorded, for when a client writes them again, and the links
//! between those that are requests.
//!
//! It is a cache: if it fails, a step counts as new, and the journal's cursor finds the place. A rewind to a
//! request that it has lost goes unnoticed.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, TransactionBehavior};
use sha2::{Digest, Sha256};

use crate::os;
use crate::state::LocalFile;
use crate::store::Location;

const PATIENCE: Duration = Duration::from_millis(200);

/// Release 0.2 made the first table, with no owners.
const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS steps (id INTEGER PRIMARY KEY);
    ALTER TABLE steps ADD COLUMN owner INTEGER;
    CREATE TABLE requests (id INTEGER PRIMARY KEY, session TEXT NOT NULL, previous INTEGER, folder TEXT, entry INTEGER);
    CREATE TABLE request_names (name INTEGER PRIMARY KEY, request INTEGER NOT NULL);
    PRAGMA user_version = 1";

/// A digest of a step's id.
pub type StepKey = i64;

/// A digest of the key of the session that first had a step.
pub type StepOwner = u32;

pub fn key(id: &str) -> StepKey {
    Sha256::digest(id).first_chunk().copied().map_or(0, StepKey::from_be_bytes)
}

pub fn owner(session: &str) -> StepOwner {
    crc32fast::hash(session.as_bytes())
}

/// A request of the user's, without its words.
#[derive(Clone)]
pub struct Request {
    pub session: String,
    /// The request that stood before it.
    pub previous: Option<StepKey>,
    /// The id of the folder that has it, and the order of its entry. `None` if it was not recorded.
    pub entry: Option<(String, i64)>,
}

#[derive(Clone, Default)]
pub struct RequestLinks {
    pub requests: HashMap<StepKey, Request>,
    /// The request that each name stands for.
    pub names: HashMap<StepKey, StepKey>,
}

pub struct SeenSteps {
    file: PathBuf,
    db: Option<Connection>,
    unsaved: BTreeMap<StepKey, StepOwner>,
    unsaved_links: RequestLinks,
}

impl SeenSteps {
    pub fn open(location: &Location) -> Self {
        let file = location.file(LocalFile::RecordedSteps);
        let db = connect(&file).inspect_err(|error| discard_if_damaged(&file, error)).ok();
        Self { file, db, unsaved: BTreeMap::new(), unsaved_links: RequestLinks::default() }
    }

    /// Those of `keys` that were seen, each with its owner if that is known.
    pub fn among(&self, keys: &[StepKey]) -> HashMap<StepKey, Option<StepOwner>> {
        let saved = |db: &Connection| -> rusqlite::Result<HashMap<StepKey, Option<StepOwner>>> {
            let sql = "SELECT steps.id, owner FROM json_each(?) CROSS JOIN steps ON steps.id = value";
            let mut query = db.prepare_cached(sql)?;
            let keys = serde_json::Value::from(keys).to_string();
            query.query_map([keys], |row| row.try_into())?.collect()
        };
        let mut found = self.db.as_ref().and_then(|db| saved(db).ok()).unwrap_or_default();
        found.extend(keys.iter().filter_map(|key| Some((*key, Some(*self.unsaved.get(key)?)))));
        found
    }

    pub fn add(&mut self, keys: impl IntoIterator<Item = StepKey>, session: &str) {
        let owner = owner(session);
        self.unsaved.extend(keys.into_iter().map(|key| (key, owner)));
    }

    /// Whether the step was added since the last `save`.
    pub fn was_just_added(&self, key: StepKey) -> bool {
        self.unsaved.contains_key(&key)
    }

    /// Notes steps that are off the record, so that no copy of their transcript brings them in.
    pub fn withhold(&mut self, keys: &[StepKey], session: &str) {
        self.add(keys.iter().flat_map(|key| [*key, !key]), session);
    }

    pub fn withheld_among(&self, keys: &[StepKey]) -> HashSet<StepKey> {
        let shadows: Vec<StepKey> = keys.iter().map(|key| !key).collect();
        self.among(&shadows).into_keys().map(|shadow| !shadow).collect()
    }

    pub fn request(&self, key: StepKey) -> Option<Request> {
        if let Some(request) = self.unsaved_links.requests.get(&key) {
            return Some(request.clone());
        }
        let sql = "SELECT session, previous, folder, entry FROM requests WHERE id = ?";
        let mut query = self.db.as_ref()?.prepare_cached(sql).ok()?;
        let read = |row: &rusqlite::Row| {
            let (session, previous, folder, order): (_, _, Option<String>, Option<i64>) = row.try_into()?;
            Ok(Request { session, previous, entry: folder.zip(order) })
        };
        query.query_row([key], read).ok()
    }

    pub fn request_named(&self, name: StepKey) -> Option<StepKey> {
        if let Some(request) = self.unsaved_links.names.get(&name) {
            return Some(*request);
        }
        let sql = "SELECT request FROM request_names WHERE name = ?";
        self.db.as_ref()?.prepare_cached(sql).ok()?.query_row([name], |row| row.get(0)).ok()
    }

    pub fn link(&mut self, links: RequestLinks) {
        self.unsaved_links.requests.extend(links.requests);
        self.unsaved_links.names.extend(links.names);
    }

    /// For when the steps are in the record, and no sooner.
    pub fn save(&mut self) {
        if self.unsaved.is_empty() && self.unsaved_links.names.is_empty() {
            return;
        }
        match self.write_unsaved() {
            Ok(()) => (self.unsaved, self.unsaved_links) = Default::default(),
            Err(error) => discard_if_damaged(&self.file, &error),
        }
    }

    fn write_unsaved(&self) -> rusqlite::Result<()> {
        let writing = self.db.as_ref().ok_or(rusqlite::Error::InvalidQuery)?.unchecked_transaction()?;
        let sql =
            "INSERT INTO steps VALUES (?1, ?2) ON CONFLICT DO UPDATE SET owner = ?2 WHERE owner IS NULL";
        let mut insert = writing.prepare(sql)?;
        self.unsaved.iter().try_for_each(|step| insert.execute(step).map(drop))?;
        insert = writing.prepare("REPLACE INTO requests VALUES (?, ?, ?, ?, ?)")?;
        for (key, Request { session, previous, entry }) in &self.unsaved_links.requests {
            let (folder, order) = entry.clone().unzip();
            insert.execute((key, session, previous, folder, order))?;
        }
        insert = writing.prepare("REPLACE INTO request_names VALUES (?, ?)")?;
        self.unsaved_links.names.iter().try_for_each(|name| insert.execute(name).map(drop))?;
        drop(insert);
        writing.commit()
    }
}

fn connect(file: &Path) -> rusqlite::Result<Connection> {
    let mut db = Connection::open(file)?;
    db.busy_timeout(PATIENCE)?;
    db.execute_batch("PRAGMA synchronous = OFF")?;
    let is_bare =
        |db: &Connection| db.query_row("PRAGMA user_version", [], |row| Ok(row.get::<_, u32>(0)? == 0));
    if is_bare(&db)? {
        let writing = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if is_bare(&writing)? {
            writing.execute_batch(SCHEMA)?;
        }
        writing.commit()?;
    }
    Ok(db)
}

fn discard_if_damaged(file: &Path, error: &rusqlite::Error) {
    if matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)) {
        let _ = os::disk::remove(file);
    }
}
