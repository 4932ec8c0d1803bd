//! Builds the index, or adds the commits that it lacks.

use std::path::Path;
use std::sync::mpsc::{self, SyncSender};
use std::time::Duration;
use std::{mem, thread};

use anyhow::{Context, Result};
use rusqlite::{Connection, OpenFlags};

use super::checkpoints::RecentCheckpoints;
use super::commit::NewCommit;
use super::entries::{self, ReplacedEntries};
use super::walk::{PlacedCommit, Walk};
use super::writer::Writer;
use crate::audit::contribution::Revision;
use crate::caller::IndexProgress;
use crate::format::journal::Owner;
use crate::format::{SessionDir, text};
use crate::state::Queries;
use crate::store::{Location, Oid, Store};

/// Room for the pages that a long update keeps returning to, in KiB. Sorting takes as much again.
const CACHE: &str = "PRAGMA cache_size = -16000;";
/// Records pass between the threads in batches of about this many bytes, and a few batches may wait.
const BATCH_BYTES: usize = 1 << 18;
const WAITING_BATCHES: usize = 16;
/// Two keep the writer busy, and each has caches of its own.
const READERS: usize = 2;
/// So few commits are not worth a second reader.
const SMALLEST_SHARE: usize = 100;

/// How long a query waits for another process to finish adding commits.
pub const PATIENCE: Duration = Duration::from_secs(600);

/// Makes a new index at `path`, where nothing else will look until it is whole.
pub fn build(store: &Store, path: &Path, tip: Oid, progress: &dyn Fn(IndexProgress)) -> Result<()> {
    let db = Connection::open(path)?;
    db.execute_batch(&format!("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; {CACHE} BEGIN;"))?;
    db.execute_batch(include_str!("schema.sql"))?;
    add(store, &db, Walk::to(store, tip, 0, |_| Ok(None))?, progress)?;
    let record = add_record(store, &db, None, progress)?;
    db.execute_batch(include_str!("indexes.sql"))?;
    finish(store, &db, tip, record)
}

/// Adds the commits that the index lacks. False if the branch no longer holds all that it has.
pub fn catch_up(store: &Store, path: &Path, tip: Oid, progress: &dyn Fn(IndexProgress)) -> Result<bool> {
    let db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    db.busy_timeout(PATIENCE)?;
    db.execute_batch(&format!("PRAGMA synchronous = NORMAL; {CACHE} BEGIN IMMEDIATE;"))?;
    let covered = coverage(store, &db)?;
    let record = add_record(store, &db, covered_record(&db)?, progress)?;
    if covered == Some(tip) {
        return finish(store, &db, tip, record).map(|()| true);
    }
    let known = |id| {
        let sql = "SELECT seq, covered, time, until, position FROM commits WHERE id = ?";
        let row = db.row(sql, [id], |row| row.try_into())?;
        Ok(row.map(|(seq, covered, time, until, position)| PlacedCommit {
            id,
            seq,
            covered,
            time,
            until,
            position,
        }))
    };
    let last = db.query_row("SELECT coalesce(max(seq), 0) FROM commits", [], |row| row.get(0))?;
    let walk = Walk::to(store, tip, last, known)?;
    let continues = walk.edge().any(|placed| Some(placed.id) == covered);
    if continues {
        walk.edge().try_for_each(|placed| Writer::new(&db).succeed(placed))?;
        add(store, &db, walk, progress)?;
        finish(store, &db, tip, record)?;
    }
    Ok(continues)
}

/// The tip that the index describes, unless the clone's depth has changed since.
pub fn coverage(store: &Store, db: &Connection) -> Result<Option<Oid>> {
    let (tip, shallow): (Oid, String) =
        db.query_row("SELECT tip, shallow FROM coverage", [], |row| row.try_into())?;
    Ok((shallow == shallow_edge(store)?).then_some(tip))
}

/// The record's folder of sessions as the index has it.
pub fn covered_record(db: &Connection) -> Result<Option<Oid>> {
    Ok(db.query_row("SELECT record FROM coverage", [], |row| row.get(0))?)
}

/// The same as the record has it now.
pub fn current_record(store: &Store) -> Result<Option<Oid>> {
    crate::record::snapshot(store)?.folder_id(&SessionDir::root())
}

/// Adds the entries that the record has gained since `covered`, and returns what is covered then.
///
/// Only the files are compared. Journals only grow, but for `forget`, which deletes the index.
fn add_record(
    store: &Store,
    db: &Connection,
    covered: Option<Oid>,
    progress: &dyn Fn(IndexProgress),
) -> Result<Option<Oid>> {
    let (current, Some(record)) = (current_record(store)?, store.record()?) else {
        return covered.map_or(Ok(None), |_| Err(anyhow::anyhow!("the record is gone")));
    };
    let (changes, writer, person) = (record.tree_changes(covered, current)?, Writer::new(db), store.person());
    // Cards come first, so that the entries which they replace are never added.
    for change in &changes {
        let path = SessionDir::root().join(change.path.as_str());
        ReplacedEntries::in_file(record, &path, change.new)?
            .iter()
            .try_for_each(|it| writer.remove_entries(it))?;
    }
    for (done, change) in changes.iter().enumerate() {
        let page = SessionDir::root().join(change.path.as_str());
        let Some(blob) = change.new.filter(|_| Owner::of_page(&page).is_some()) else { continue };
        let text = |blob| anyhow::Ok(text::decode(&record.blob(blob)?).into_owned());
        let revision = Revision {
            old: change.old.map(text).transpose()?.unwrap_or_default(),
            new: text(blob)?,
            added: String::new(),
        };
        entries::added(&page, blob, true, &revision, &person)
            .0
            .iter()
            .try_for_each(|entry| writer.add_entry(entry, None))?;
        progress(IndexProgress::Indexing { done: done + 1, total: changes.len() });
    }
    Ok(current)
}

fn shallow_edge(store: &Store) -> Result<String> {
    Ok(store.shallow_edge()?.iter().map(Oid::to_string).collect())
}

/// Other threads read git, each its own stretch of the history, while this one writes.
fn add(store: &Store, db: &Connection, walk: Walk, progress: &dyn Fn(IndexProgress)) -> Result<()> {
    let (total, location) = (walk.len(), store.location());
    let share = total.div_ceil(READERS).max(SMALLEST_SHARE);
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::sync_channel(WAITING_BATCHES);
        for start in (0..total).step_by(share) {
            let (commits, sender) = (walk.newest_first(start..total.min(start + share)), sender.clone());
            thread::Builder::new().spawn_scoped(scope, move || {
                read(location, commits, &sender).or_else(|error| sender.send(Err(error)))
            })?;
        }
        drop(sender);
        let (writer, mut done) = (Writer::new(db), 0);
        progress(IndexProgress::Indexing { done, total });
        for batch in receiver {
            for record in batch? {
                writer.add(&record)?;
                done += 1;
                progress(IndexProgress::Indexing { done, total });
            }
        }
        Ok(())
    })
}

/// Commits the open transaction.
fn finish(store: &Store, db: &Connection, tip: Oid, record: Option<Oid>) -> Result<()> {
    db.execute("DELETE FROM coverage", [])?;
    db.execute("INSERT INTO coverage VALUES (?, ?, ?)", (tip, shallow_edge(store)?, record))?;
    Ok(db.execute_batch("COMMIT")?)
}

/// The steps come newest first, because packs store an old version as a change to a newer one.
fn read<'a>(
    location: &Location,
    commits: impl ExactSizeIterator<Item = (&'a PlacedCommit, Vec<&'a PlacedCommit>)>,
    writer: &SyncSender<Result<Vec<NewCommit<'a>>>>,
) -> Result<()> {
    let store = Store::at(location.clone())?.for_long_walk()?;
    let (mut batch, mut bytes, total) = (Vec::new(), 0, commits.len());
    let mut checkpoints = RecentCheckpoints::default();
    for (done, (placed, parents)) in commits.enumerate() {
        let record = NewCommit::read(&store, placed, &parents, &mut checkpoints)
            .with_context(|| format!("cannot index commit {}", placed.id.short()))?;
        bytes += record.weight();
        batch.push(record);
        if bytes >= BATCH_BYTES || done + 1 == total {
            bytes = 0;
            // The writer hangs up only when it has failed, and reports that itself.
            if writer.send(Ok(mem::take(&mut batch))).is_err() {
                break;
            }
        }
    }
    Ok(())
}
