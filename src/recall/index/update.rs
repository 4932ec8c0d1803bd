//! Brings the index up to date, in steps of about a second.
//!
//! A step holds [`Lock::Index`] from before it reads git until after it commits. So `forget`, which deletes
//! the index under that lock, waits for one step at most, and no step writes what it read before.

use std::collections::HashSet;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use log::debug;
use rusqlite::{Connection, ErrorCode};
use serde::{Deserialize, Serialize};

use super::coverage::Coverage;
use super::writer::IndexWriter;
use crate::format::{SessionDir, ZonePath};
use crate::os::disk;
use crate::recall::{branch, conversation};
use crate::state::{LocalFile, Lock, Queries};
use crate::store::{Graph, Oid, Store};
use crate::work::Work;

const STEP: Duration = Duration::from_secs(1);

/// How long a writer waits for readers, and a command for a writer.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// The cache, in KiB, holds all that a step writes, so that readers are locked out only while it commits.
const SETTINGS: &str = "PRAGMA synchronous = NORMAL; PRAGMA cache_size = -64000; PRAGMA page_size = 16384";

/// Something that has changed, and has yet to be read.
#[derive(Serialize, Deserialize)]
enum Pending {
    /// By the id of its folder.
    Session(String),
    Commit(Oid),
    /// A page of an agent's journal, and the git identity of who changed it.
    Page(ZonePath, String),
}

/// Takes one step with the clone's index. Returns how many things are left to read.
pub fn update_some(store: &Store) -> Result<usize> {
    let lock = store.lock_within(Lock::Index, Duration::MAX)?;
    store.location().created_private_dir()?;
    let file = store.location().file(LocalFile::RecallIndex);
    let left = match step(store, &file) {
        Err(error) if is_damage(&error) => remove(&file).and_then(|()| step(store, &file))?,
        stepped => stepped?,
    };
    drop(lock);
    if left > 0 {
        // Whoever waits for the lock needs a moment to take it.
        std::thread::sleep(Duration::from_millis(5));
    }
    Ok(left)
}

/// The same for the index in any file, which nobody else may be writing to.
pub fn step(store: &Store, file: &Path) -> Result<usize> {
    let now = Coverage::of_store(store)?;
    let (db, covered) = match reopen(store, file, &now) {
        Ok(opened) => opened,
        Err(error) if is_busy(&error) => return Err(error),
        Err(why) => {
            debug!("the index of recall is started anew: {why:#}");
            (create(file)?, Coverage::of_nothing())
        }
    };
    if covered != now {
        note_changes(store, &db, &covered, &now)?;
        now.save(&db)?;
    }
    let left = read_pending(store, &db)?;
    db.execute_batch("COMMIT")?;
    Ok(left)
}

/// Deletes the clone's index, which has shown that it is damaged.
pub fn discard(store: &Store) -> Result<()> {
    let _lock = store.lock_within(Lock::Index, Duration::MAX)?;
    remove(&store.location().file(LocalFile::RecallIndex))
}

pub fn is_damage(error: &anyhow::Error) -> bool {
    let is_corrupt = matches!(sqlite_code(error), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase));
    is_corrupt || error.is::<serde_json::Error>()
}

fn is_busy(error: &anyhow::Error) -> bool {
    sqlite_code(error) == Some(ErrorCode::DatabaseBusy)
}

fn sqlite_code(error: &anyhow::Error) -> Option<ErrorCode> {
    error.downcast_ref::<rusqlite::Error>()?.sqlite_error_code()
}

fn reopen(store: &Store, file: &Path, now: &Coverage) -> Result<(Connection, Coverage)> {
    let db = begin(file)?;
    let covered = Coverage::of_index(&db)?;
    anyhow::ensure!(covered.leads_to(now, store)?, "history was rewritten, or another release made it");
    Ok((db, covered))
}

fn create(file: &Path) -> Result<Connection> {
    remove(file)?;
    let db = begin(file)?;
    db.execute_batch(include_str!("schema.sql"))?;
    db.execute("INSERT INTO coverage VALUES (?, 0, 0)", [serde_json::to_string(&Coverage::of_nothing())?])?;
    Ok(db)
}

fn begin(file: &Path) -> Result<Connection> {
    let db = Connection::open(file)?;
    db.busy_timeout(PATIENCE)?;
    db.execute_batch(SETTINGS)?;
    db.execute_batch("BEGIN IMMEDIATE")?;
    Ok(db)
}

fn remove(file: &Path) -> Result<()> {
    disk::remove(file)?;
    Ok(disk::remove(&file.with_extension("sqlite-journal"))?)
}

fn note_changes(store: &Store, db: &Connection, covered: &Coverage, now: &Coverage) -> Result<()> {
    let mut changes = store.tree_changes(covered.shared_sessions, now.shared_sessions)?;
    if let Some(record) = store.record()? {
        changes.extend(record.tree_changes(covered.private_sessions, now.private_sessions)?);
    }
    for change in changes {
        if let Some(dir) = SessionDir::around(&SessionDir::root().join(change.path.as_str()).parent()) {
            add_pending(db, &Pending::Session(dir.id().to_owned()))?;
        }
    }
    let tips = now.tip.as_slice();
    let commits = match covered.tip {
        Some(known) => {
            let new: HashSet<Oid> = Graph::new(store).only_in(tips, &[known])?.into_iter().collect();
            store.ancestry(tips, |id| new.contains(&id))?
        }
        None => store.ancestry(tips, |id| store.has_commit(id))?,
    };
    commits.iter().try_for_each(|commit| add_pending(db, &Pending::Commit(commit.id)))
}

fn add_pending(db: &Connection, pending: &Pending) -> Result<()> {
    let mut add = db.prepare_cached("INSERT OR IGNORE INTO pending (what) VALUES (?)")?;
    add.execute([serde_json::to_string(pending)?])?;
    Ok(())
}

/// Reads for as long as a step lasts, and returns how much is left.
fn read_pending(store: &Store, db: &Connection) -> Result<usize> {
    let zone = store.snapshot(store.tip()?)?;
    let (work, mut writer, began) = (Work::open(&zone)?, IndexWriter::new(db), Instant::now());
    let first = "SELECT number, what FROM pending ORDER BY number LIMIT 1";
    while began.elapsed() < STEP
        && let Some((number, what)) = db.row(first, [], |row| <(i64, String)>::try_from(row))?
    {
        match serde_json::from_str(&what)? {
            Pending::Session(id) => {
                writer.put(&format!("session {id}"), conversation::of_session(&work, &id)?)?
            }
            Pending::Page(path, person) => {
                writer.put(&format!("page {path}"), conversation::of_page(&work, &path, &person)?)?;
            }
            Pending::Commit(id) => add_commit(db, &mut writer, branch::read(&work, id)?)?,
        }
        db.prepare_cached("DELETE FROM pending WHERE number = ?")?.execute([number])?;
    }
    writer.finish()?;
    Ok(db.query_row("SELECT count(*) FROM pending", [], |row| row.get::<_, u32>(0))? as usize)
}

fn add_commit(db: &Connection, writer: &mut IndexWriter, content: branch::CommitContent) -> Result<()> {
    for (key, source) in content.sources {
        writer.put(&key, Some(source))?;
    }
    content.added_decisions.iter().try_for_each(|decision| writer.add_decision(decision))?;
    content.removed_decisions.iter().try_for_each(|id| writer.remove_decision(id))?;
    content
        .pages
        .into_iter()
        .try_for_each(|page| add_pending(db, &Pending::Page(page, content.person.clone())))
}
