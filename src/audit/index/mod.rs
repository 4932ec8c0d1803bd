//! The disposable SQLite index of the branch: opening it, catching it up, and replacing it.
//!
//! It describes exactly the commits that lead to one tip, and the record's entries. Readers and the background
//! worker update it, one at a time.

mod checkpoints;
mod commit;
pub mod entries;
pub mod facts;
mod graph;
pub mod steps;
mod update;
mod values;
pub mod walk;
mod writer;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use rusqlite::{Connection, OpenFlags};
use tempfile::TempDir;

pub use self::graph::{Ancestry, ParentTable};
use self::update::PATIENCE;
use crate::caller::IndexProgress;
use crate::format::text;
use crate::os::disk;
use crate::state::{LocalFile, Lock, Queries};
use crate::store::{Oid, Store};

/// Another process usually has a few commits to add, which is not worth a word.
const QUIET_WAIT: Duration = Duration::from_millis(950);

/// In bytes. It keeps a plain `doctor` from slowing down as the index grows.
const LARGEST_READ_WHOLE: u64 = 2 << 20;

pub struct Index {
    db: Connection,
    tip: Oid,
    /// Holds a private copy, where the repository cannot be written to.
    _scratch: Option<TempDir>,
}

/// Whether an existing index may be caught up, or has shown that it is damaged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Existing {
    Keep,
    Discard,
}

impl Index {
    /// The index, if it describes `tip` and can be read this instant.
    pub fn if_current(store: &Store, tip: Oid) -> Option<Self> {
        Self::read(store, &path(store)).ok().filter(|index| index.tip == tip)
    }

    pub fn has_all_of_record(&self, store: &Store) -> bool {
        update::covered_record(&self.db)
            .is_ok_and(|covered| update::current_record(store).is_ok_and(|current| current == covered))
    }

    /// The index of the branch as it is now.
    pub fn updated(store: &Store, existing: Existing, progress: &dyn Fn(IndexProgress)) -> Result<Self> {
        let shared = path(store);
        Self::update_shared(store, &shared, existing, progress).or_else(|error| {
            let unwritable =
                error.chain().any(|cause| cause.is::<std::io::Error>() || cause.is::<rusqlite::Error>());
            if !unwritable {
                return Err(error);
            }
            let scratch = disk::scratch_dir(&std::env::temp_dir())
                .context("cannot make a temporary folder for the index")?;
            let private = scratch.path().join(LocalFile::Index.name());
            if let Ok(mut original) = fs::File::open(&shared) {
                std::io::copy(&mut original, &mut fs::File::create(&private)?)?;
            }
            Ok(Self { _scratch: Some(scratch), ..Self::update(store, &private, existing, progress)? })
        })
    }

    fn update_shared(
        store: &Store,
        path: &Path,
        existing: Existing,
        progress: &dyn Fn(IndexProgress),
    ) -> Result<Self> {
        let _lock = store.lock_within(Lock::Index, QUIET_WAIT).or_else(|error| {
            if crate::error::ErrorKind::of(&error) != crate::error::ErrorKind::Busy {
                return Err(error);
            }
            progress(IndexProgress::Waiting);
            store.lock_within(Lock::Index, Duration::MAX)
        })?;
        store.location().created_private_dir()?;
        Self::update(store, path, existing, progress)
    }

    fn update(
        store: &Store,
        path: &Path,
        existing: Existing,
        progress: &dyn Fn(IndexProgress),
    ) -> Result<Self> {
        // Read under the lock: with an older tip, a newer index would pass for a rewritten branch.
        let tip = store.tip()?.context("the zone has no history yet")?;
        let caught_up =
            existing == Existing::Keep && update::catch_up(store, path, tip, progress).unwrap_or(false);
        if !caught_up {
            // Readers never see a half-built index, and one that was killed leaves only its draft.
            let draft = path.with_extension("draft");
            disk::remove(&draft)?;
            update::build(store, &draft, tip, progress)?;
            disk::sync([&fs::File::options().write(true).open(&draft)?])?;
            disk::remove(&path.with_extension("sqlite-journal"))?;
            disk::rename(&draft, path)?;
        }
        Self::read(store, path)
    }

    fn read(store: &Store, path: &Path) -> Result<Self> {
        let db = Connection::open_with_flags(
            path,
            OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX,
        )?;
        db.busy_timeout(Duration::ZERO)?;
        let tip = update::coverage(store, &db)?.context("the clone has been deepened")?;
        db.busy_timeout(PATIENCE)?;
        Ok(Self { db, tip, _scratch: None })
    }

    /// Runs several queries under one lock, so that they see one state and pay for locking once.
    pub fn consistently<T>(&self, queries: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let _reading = self.db.unchecked_transaction()?;
        queries(self)
    }

    pub fn tip(&self) -> Oid {
        self.tip
    }
}

impl Queries for Index {
    fn connection(&self) -> &Connection {
        &self.db
    }
}

fn path(store: &Store) -> PathBuf {
    store.location().file(LocalFile::Index)
}

/// What is wrong with the index, if anything. One that is missing or behind the branch is fine.
///
/// A large one is only opened, unless the check is `thorough`: a query that meets damage builds it again anyway.
pub fn check_index(store: &Store, thorough: bool) -> Result<Option<String>> {
    let path = path(store);
    let Ok(file) = fs::metadata(&path) else { return Ok(None) };
    let verdict = || -> rusqlite::Result<String> {
        let db = Connection::open_with_flags(&path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        db.busy_timeout(PATIENCE)?;
        db.query_row("SELECT tip FROM coverage", [], |row| row.get::<_, Oid>(0))?;
        if !thorough && file.len() > LARGEST_READ_WHOLE {
            return Ok("ok".into());
        }
        db.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))
    };
    let verdict = verdict().unwrap_or_else(|error| error.to_string());
    Ok((verdict != "ok").then(|| format!("the search index is damaged: {}", text::one_line(&verdict))))
}

/// Builds the index again from nothing.
pub fn rebuild_index(store: &Store, progress: &dyn Fn(IndexProgress)) -> Result<()> {
    Index::update_shared(store, &path(store), Existing::Discard, progress).map(drop)
}

/// Builds the index, or catches it up. It is the work of [`Job::Index`](crate::state::Job::Index).
pub fn update_index(store: &Store) -> Result<()> {
    Index::update_shared(store, &path(store), Existing::Keep, &|_| {}).map(drop)
}
