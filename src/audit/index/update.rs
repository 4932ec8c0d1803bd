//! Builds the index, or adds the commits that it lacks.

use std::path::Path;
use std::sync::mpsc::{self, SyncSender};
use std::time::Duration;
use std::{mem, panic, thread};

use anyhow::{Context, Result};
use rusqlite::{Connection, OpenFlags, OptionalExtension};

use super::record::Record;
use super::writer::Writer;
use crate::audit::walk::{self, Step};
use crate::store::{Oid, Store};

/// Room for the pages that a long update keeps returning to, in KiB.
const CACHE: &str = "PRAGMA cache_size = -48000;";
/// Records pass between the threads in batches of about this many bytes, and a few batches may wait.
const BATCH_BYTES: usize = 1 << 18;
const WAITING_BATCHES: usize = 32;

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
    add(store, db, &walk::steps(store, tip, |_| Ok(None))?, tip, progress)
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
    let steps = walk::steps(store, tip, |id| {
        let mut position = db.prepare_cached("SELECT position FROM commits WHERE id = ?")?;
        Ok(position.query_row([id], |row| row.get(0)).optional()?)
    })?;
    let continues = steps.iter().flat_map(|step| &step.parents).any(|&parent| Some(parent) == covered);
    if continues {
        add(store, db, &steps, tip, progress)?;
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

/// Adds `steps` and commits the open transaction. One thread reads git while another writes.
fn add(store: &Store, db: Connection, steps: &[Step], tip: Oid, progress: &dyn Fn(Progress)) -> Result<()> {
    let (sender, receiver) = mpsc::sync_channel::<Vec<Record>>(WAITING_BATCHES);
    let db = thread::scope(|scope| -> Result<Connection> {
        let writing = thread::Builder::new().spawn_scoped(scope, move || -> Result<Connection> {
            let writer = Writer::new(&db, steps)?;
            receiver.iter().flatten().try_for_each(|record| writer.add(&record))?;
            drop(writer);
            Ok(db)
        })?;
        let read = read(store, steps, sender, progress);
        let written = writing.join().unwrap_or_else(|cause| panic::resume_unwind(cause));
        read.and(written)
    })?;
    db.execute("DELETE FROM coverage", [])?;
    db.execute("INSERT INTO coverage VALUES (?, ?)", (tip, shallow_edge(store)?))?;
    db.execute_batch("COMMIT")?;
    progress(Progress::Indexing { done: steps.len(), total: steps.len() });
    Ok(())
}

/// Newest first, because packs store an old version as a change to a newer one.
fn read<'a>(
    store: &Store,
    steps: &'a [Step],
    writer: SyncSender<Vec<Record<'a>>>,
    progress: &dyn Fn(Progress),
) -> Result<()> {
    let (mut batch, mut bytes) = (Vec::new(), 0);
    for (done, step) in steps.iter().rev().enumerate() {
        progress(Progress::Indexing { done, total: steps.len() });
        let record =
            Record::read(store, step).with_context(|| format!("cannot index commit {}", step.id.short()))?;
        bytes += record.weight();
        batch.push(record);
        if bytes >= BATCH_BYTES || done + 1 == steps.len() {
            bytes = 0;
            // The writer hangs up only when it has failed, and reports that itself.
            if writer.send(mem::take(&mut batch)).is_err() {
                break;
            }
        }
    }
    Ok(())
}
