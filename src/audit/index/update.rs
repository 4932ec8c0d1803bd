//! Adds commits to the index.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};
use rusqlite::{Connection, OpenFlags, OptionalExtension, Params, params};

use super::{PATIENCE, Progress, graph};
use crate::audit::contribution::Contribution;
use crate::audit::facts::Findings;
use crate::audit::terms;
use crate::audit::walk::{self, Step};
use crate::model::{Place, ZonePath, document};
use crate::store::{Oid, Store};

/// Room for the pages that a long update keeps returning to, in KiB.
const CACHE: &str = "PRAGMA cache_size = -48000;";

/// Makes a new index at `path`, where nothing else will look until it is whole.
pub fn build(store: &Store, path: &Path, tip: Oid, progress: &dyn Fn(Progress)) -> Result<()> {
    let db = Connection::open(path)?;
    db.execute_batch(&format!("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; {CACHE} BEGIN;"))?;
    db.execute_batch(include_str!("schema.sql"))?;
    // Fewer, larger segments: otherwise most of the build is spent merging small ones.
    db.execute("INSERT INTO words (words, rank) VALUES ('hashsize', 16000000)", [])?;
    let steps = walk::steps(store, tip, |_| Ok(None))?;
    Writer { store, db: &db }.add(&steps, tip, progress)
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
    let mut position = db.prepare("SELECT position FROM commits WHERE id = ?")?;
    let steps = walk::steps(store, tip, |id| Ok(position.query_row([id], |row| row.get(0)).optional()?))?;
    let continues = steps.iter().flat_map(|step| &step.parents).any(|&parent| Some(parent) == covered);
    if continues {
        Writer { store, db: &db }.add(&steps, tip, progress)?;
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

struct Writer<'a> {
    store: &'a Store,
    db: &'a Connection,
}

impl Writer<'_> {
    /// Adds `steps` and commits the open transaction.
    fn add(&self, steps: &[Step], tip: Oid, progress: &dyn Fn(Progress)) -> Result<()> {
        let first: u32 =
            self.db.query_row("SELECT coalesce(max(seq), 0) + 1 FROM commits", [], |row| row.get(0))?;
        let numbers: HashMap<Oid, u32> = steps.iter().map(|step| step.id).zip(first..).collect();
        // Newest first, because packs store an old version as a change to a newer one.
        for (done, step) in steps.iter().rev().enumerate() {
            progress(Progress::Indexing { done, total: steps.len() });
            let mut parents = Vec::new();
            for parent in &step.parents {
                parents.push(match numbers.get(parent) {
                    Some(&seq) => seq,
                    None => self.succeed(*parent, step.time.min(step.until))?,
                });
            }
            self.add_commit(numbers[&step.id], &parents, step)
                .with_context(|| format!("cannot index commit {}", step.id.short()))?;
        }
        progress(Progress::Indexing { done: steps.len(), total: steps.len() });
        self.run("DELETE FROM coverage", [])?;
        self.run("INSERT INTO coverage VALUES (?, ?)", params![tip, shallow_edge(self.store)?])?;
        Ok(self.db.execute_batch("COMMIT")?)
    }

    /// Notes that an indexed commit, and so its ancestors, had a descendant at `time`. Returns its `seq`.
    fn succeed(&self, commit: Oid, time: i64) -> Result<u32> {
        let seq = self.db.query_row("SELECT seq FROM commits WHERE id = ?", [commit], |row| row.get(0))?;
        let sql = "UPDATE commits SET until = ?2 WHERE seq = ?1 AND until > ?2 RETURNING seq, parents";
        let mut shorten = self.db.prepare_cached(sql)?;
        let mut waiting = vec![seq];
        while let Some(seq) = waiting.pop() {
            waiting.extend(shorten.query_row((seq, time), graph::parents_in).optional()?.unwrap_or_default());
        }
        Ok(seq)
    }

    fn add_commit(&self, seq: u32, parents: &[u32], step: &Step) -> Result<()> {
        let contribution = Contribution::of(self.store, &self.store.commit(step.id)?, &step.parents)?;
        let action = &contribution.action;
        let parents = (parents != [seq - 1]).then(|| serde_json::to_string(parents)).transpose()?;
        self.run(
            "INSERT INTO commits VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                seq,
                step.id,
                parents,
                step.time,
                step.until,
                step.position,
                action.kind,
                action.actor.agent()
            ],
        )?;
        for (source, target) in &contribution.moves {
            self.run("INSERT INTO moves VALUES (?, ?, ?)", params![seq, source, target])?;
        }
        self.add_passage(seq, None, &contribution.message())?;
        let mut findings = Findings::default();
        for file in &contribution.files {
            let number = self.file(&file.change.path)?;
            self.run(
                "INSERT OR IGNORE INTO changes VALUES (?, ?, ?, ?, ?)",
                params![number, seq, file.change.old, file.change.new, file.own],
            )?;
            if let Some(revision) = file.revision(self.store)? {
                self.add_passage(seq, Some(number), &revision.added)?;
                findings.read(self.store, &contribution, &file.change.path, &revision)?;
            }
        }
        self.add_findings(seq, step, action.code.as_deref(), findings)
    }

    fn add_findings(&self, seq: u32, step: &Step, code: Option<&str>, findings: Findings) -> Result<()> {
        for (agent, decision) in findings.decisions {
            // The earliest record stands, in whatever order the commits arrive.
            let sql = "
                INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
                ON CONFLICT DO UPDATE SET seq = excluded.seq, time = excluded.time, text = excluded.text,
                    reason = excluded.reason, alternatives = excluded.alternatives, code = excluded.code
                WHERE (?, ?) < (SELECT position, id FROM commits WHERE commits.seq = decisions.seq)";
            let alternatives = serde_json::to_string(&decision.alternatives)?;
            self.run(
                sql,
                params![
                    decision.id,
                    agent,
                    seq,
                    decision.at.timestamp(),
                    decision.text,
                    decision.reason,
                    alternatives,
                    decision.supersedes,
                    code,
                    step.position,
                    step.id
                ],
            )?;
        }
        for fact in findings.facts {
            let time = fact.at.map_or(step.time, |at| at.timestamp());
            self.run(
                "INSERT INTO facts VALUES (?, ?, ?, ?, ?, ?)",
                params![fact.kind.as_str(), time, seq, fact.agent, fact.text, fact.detail],
            )?;
        }
        Ok(())
    }

    fn add_passage(&self, seq: u32, file: Option<i64>, text: &str) -> Result<()> {
        let terms = terms::spaced(text);
        if !terms.is_empty() {
            self.run("INSERT INTO passages (seq, file) VALUES (?, ?)", (seq, file))?;
            self.run("INSERT INTO words (rowid, terms) VALUES (?, ?)", (self.db.last_insert_rowid(), terms))?;
        }
        Ok(())
    }

    /// The number of a path, which is given one if it is new.
    fn file(&self, path: &ZonePath) -> Result<i64> {
        let mut find = self.db.prepare_cached("SELECT file FROM files WHERE path = ?")?;
        if let Some(number) = find.query_row([path], |row| row.get(0)).optional()? {
            return Ok(number);
        }
        let document = matches!(Place::of(path), Place::Room { .. }).then(|| document::id(path.file_name()));
        self.run(
            "INSERT INTO files (path, owner, document) VALUES (?, ?, ?)",
            params![path, Place::owner(path), document],
        )?;
        Ok(self.db.last_insert_rowid())
    }

    fn run(&self, sql: &str, parameters: impl Params) -> Result<()> {
        self.db.prepare_cached(sql)?.execute(parameters)?;
        Ok(())
    }
}
