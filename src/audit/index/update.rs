//! Builds the index, or adds the commits that it lacks.

use std::path::Path;
use std::sync::mpsc::{self, SyncSender};
use std::time::Duration;
use std::{mem, panic, thread};

use anyhow::{Context, Result};
use rusqlite::{Connection, OpenFlags, OptionalExtension};

use super::record::Record;
use super::writer::Writer;
use crate::audit::walk::{Step, Walk};
use crate::store::{Oid, Store};

/// Room for the pages that a long update keeps returning to, in KiB. Sorting takes as much again.
const CACHE: &str = "PRAGMA cache_size = -16000;";
/// Records pass between the threads in batches of about this many bytes, and a few batches may wait.
const BATCH_BYTES: usize = 1 << 18;
const WAITING_BATCHES: usize = 16;

/// How long a query waits for another process to finish adding commits.
pub const PATIENCE: Duration = Duration::from_secs(600);

/// What is keeping a reader waiting.
#[derive(Clone, Copy, Debug)]
pub enum Progress {
    /// Another process is updating the index.
    Waiting,
    Indexing {
        done: usize,
        total: usize,
    },
}

/// Makes a new index at `path`, where nothing else will look until it is whole.
pub fn build(store: &Store, path: &Path, tip: Oid, progress: &dyn Fn(Progress)) -> Result<()> {
    let db = Connection::open(path)?;
    db.execute_batch(&format!("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; {CACHE} BEGIN;"))?;
    db.execute_batch(include_str!("schema.sql"))?;
    let db = add(store, db, Walk::to(store, tip, 0, |_| Ok(None))?, progress)?;
    db.execute_batch(include_str!("indexes.sql"))?;
    finish(store, &db, tip)
}

/// Adds the commits that the index lacks. False if the branch no longer holds all that it has.
pub fn catch_up(store: &Store, path: &Path, tip: Oid, progress: &dyn Fn(Progress)) -> Result<bool> {
    let db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    db.busy_timeout(PATIENCE)?;
    db.execute_batch(&format!("PRAGMA synchronous = NORMAL; {CACHE} BEGIN IMMEDIATE;"))?;
    let covered = coverage(store, &db)?;
    if covered == Some(tip) {
        return Ok(true);
    }
    let known = |id| {
        let mut find =
            db.prepare_cached("SELECT seq, covered, time, until, position FROM commits WHERE id = ?")?;
        let row = find.query_row([id], |row| row.try_into()).optional()?;
        Ok(row.map(|(seq, covered, time, until, position)| Step { id, seq, covered, time, until, position }))
    };
    let last = db.query_row("SELECT coalesce(max(seq), 0) FROM commits", [], |row| row.get(0))?;
    let walk = Walk::to(store, tip, last, known)?;
    let continues = walk.edge().any(|step| Some(step.id) == covered);
    if continues {
        walk.edge().try_for_each(|step| Writer::new(&db).succeed(step))?;
        finish(store, &add(store, db, walk, progress)?, tip)?;
    }
    Ok(continues)
}

/// The tip that the index describes, unless the clone's depth has changed since.
pub fn coverage(store: &Store, db: &Connection) -> Result<Option<Oid>> {
    let (tip, shallow): (Oid, String) =
        db.query_row("SELECT tip, shallow FROM coverage", [], |row| row.try_into())?;
    Ok((shallow == shallow_edge(store)?).then_some(tip))
}

fn shallow_edge(store: &Store) -> Result<String> {
    Ok(store.shallow_edge()?.iter().map(Oid::to_string).collect())
}

/// One thread reads git while another writes.
fn add(store: &Store, db: Connection, walk: Walk, progress: &dyn Fn(Progress)) -> Result<Connection> {
    let (sender, receiver) = mpsc::sync_channel::<Vec<Record>>(WAITING_BATCHES);
    thread::scope(|scope| -> Result<Connection> {
        let writing = thread::Builder::new().spawn_scoped(scope, move || -> Result<Connection> {
            let writer = Writer::new(&db);
            receiver.iter().flatten().try_for_each(|record| writer.add(&record))?;

            Ok(db)
        })?;
        let read = read(store, &walk, sender, progress);
        let written = writing.join().unwrap_or_else(|cause| panic::resume_unwind(cause));
        progress(Progress::Indexing { done: walk.len(), total: walk.len() });
        read.and(written)
    })
}

/// Commits the open transaction.
fn finish(store: &Store, db: &Connection, tip: Oid) -> Result<()> {
    db.execute("DELETE FROM coverage", [])?;
    db.execute("INSERT INTO coverage VALUES (?, ?)", (tip, shallow_edge(store)?))?;
    Ok(db.execute_batch("COMMIT")?)
}

/// Newest first, because packs store an old version as a change to a newer one.
fn read<'a>(
    store: &Store,
    walk: &'a Walk,
    writer: SyncSender<Vec<Record<'a>>>,
    progress: &dyn Fn(Progress),
) -> Result<()> {
    let (mut batch, mut bytes) = (Vec::new(), 0);
    for (done, (step, parents)) in walk.newest_first().enumerate() {
        progress(Progress::Indexing { done, total: walk.len() });
        let record = Record::read(store, step, &parents)
            .with_context(|| format!("cannot index commit {}", step.id.short()))?;
        bytes += record.weight();
        batch.push(record);
        if bytes >= BATCH_BYTES || done + 1 == walk.len() {
            bytes = 0;
            // The writer hangs up only when it has failed, and reports that itself.
            if writer.send(mem::take(&mut batch)).is_err() {
                break;
            }
        }
    }
    Ok(())
}
