//! Turns records into rows.

use anyhow::Result;
use rusqlite::{Connection, Params, params};

use super::commit::{NewCommit, NewFile};
use super::entries::{NewEntry, ReplacedEntries};
use super::graph;
use super::steps::{self, JournalStep};
use super::walk::PlacedCommit;
use crate::format::{Kind, PathKind, ZonePath, document};
use crate::state::Queries;

pub struct Writer<'a> {
    db: &'a Connection,
}

impl<'a> Writer<'a> {
    pub fn new(db: &'a Connection) -> Self {
        Self { db }
    }

    /// Records may come in any order.
    pub fn add(&self, record: &NewCommit) -> Result<()> {
        let seq = self.add_commit(record)?;
        for (source, target) in &record.moves {
            self.run("INSERT INTO moves VALUES (?, ?, ?)", (seq, source, target))?;
        }
        self.add_passage(seq, None, &record.message)?;
        for NewFile { change, own, terms } in &record.files {
            let file = self.file(&change.path)?;
            // A malformed tree may list a name twice.
            self.run(
                "INSERT OR IGNORE INTO changes VALUES (?, ?, ?, ?, ?)",
                (file, seq, change.old, change.new, own),
            )?;
            self.add_passage(seq, Some(file), terms)?;
        }
        record.replaced.iter().try_for_each(|replaced| self.remove_entries(replaced))?;
        record.entries.iter().try_for_each(|entry| self.add_entry(entry, Some(seq)))?;
        self.add_findings(seq, record)
    }

    /// `seq` is the commit of the branch that brought it. One that the index has already, or that was replaced, is passed over.
    pub fn add_entry(&self, NewEntry { at, order, terms, steps }: &NewEntry, seq: Option<u32>) -> Result<()> {
        let sql = "
            INSERT OR IGNORE INTO entries (id, session, agent, time, place, person, page, blob, seq)
            SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9
            WHERE NOT EXISTS (SELECT 1 FROM replaced WHERE session = ?2 AND place >= ?5)";
        let time = at.time.timestamp();
        if self.db.prepare_cached(sql)?.execute((
            at.id,
            &at.session,
            &at.agent,
            time,
            order,
            &at.person,
            &at.page,
            at.blob,
            seq,
        ))? == 0
        {
            return Ok(());
        }
        let entry = self.db.last_insert_rowid();
        self.run("INSERT INTO spoken (rowid, terms) VALUES (?, ?)", (entry, terms))?;
        if at.agent.is_none() {
            let sql = "
                INSERT INTO openings VALUES (?1, ?2, ?3, ?4)
                ON CONFLICT DO UPDATE SET entry = ?2, time = ?3, place = ?4 WHERE ?4 < place";
            self.run(sql, (&at.session, entry, time, order))?;
        }
        for JournalStep { kind, agent, session, place, time, began, person, text, detail } in steps {
            self.run(
                "INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (kind, agent, session, place, time, person, text, detail, began),
            )?;
        }
        Ok(())
    }

    /// Takes out those that the index has, and keeps out any that come later.
    pub fn remove_entries(&self, ReplacedEntries { session, order }: &ReplacedEntries) -> Result<()> {
        let note =
            "INSERT INTO replaced VALUES (?1, ?2) ON CONFLICT DO UPDATE SET place = ?2 WHERE place < ?2";
        if self.db.prepare_cached(note)?.execute((session, order))? == 0 {
            return Ok(());
        }
        self.run("DELETE FROM entries WHERE session = ? AND place <= ?", (session, order))?;
        self.run(
            "DELETE FROM steps WHERE session = ? AND place < ?",
            (session, steps::place(order.saturating_add(1), 0)),
        )?;
        self.run("DELETE FROM openings WHERE session = ?", [session])?;
        let reopen = "
            INSERT INTO openings SELECT session, entry, time, place FROM entries
            WHERE session = ? AND agent IS NULL ORDER BY place LIMIT 1";
        self.run(reopen, [session])
    }

    fn add_commit(&self, record @ NewCommit { placed, parents, action, .. }: &NewCommit) -> Result<u32> {
        let PlacedCommit { id, seq, covered, time, until, position } = **placed;
        let parents = (*parents != [seq - 1]).then(|| serde_json::to_string(parents)).transpose()?;
        self.run(
            "INSERT INTO commits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                seq,
                id,
                parents,
                time,
                until,
                position,
                covered,
                action.kind,
                action.actor.agent(),
                record.is_routine(),
                &action.session,
                action.kind == Kind::Journal && !record.entries.is_empty(),
            ),
        )?;
        Ok(seq)
    }

    /// Notes that an indexed commit, and so its ancestors, had a descendant by its `until`.
    pub fn succeed(&self, &PlacedCommit { seq, until: time, .. }: &PlacedCommit) -> Result<()> {
        let sql = "UPDATE commits SET until = ?2 WHERE seq = ?1 AND until > ?2 RETURNING seq, parents";
        let mut waiting = vec![seq];
        while let Some(seq) = waiting.pop() {
            waiting.extend(self.db.row(sql, (seq, time), graph::parents_in)?.unwrap_or_default());
        }
        Ok(())
    }

    fn add_findings(
        &self,
        seq: u32,
        NewCommit { placed, action, person, findings, .. }: &NewCommit,
    ) -> Result<()> {
        // The earliest record of a decision stands, in whatever order the commits arrive.
        let decide = "
            INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET seq = excluded.seq, time = excluded.time, text = excluded.text,
                reason = excluded.reason, alternatives = excluded.alternatives, code = excluded.code, person = excluded.person
            WHERE (?, ?) < (SELECT position, id FROM commits WHERE commits.seq = decisions.seq)";
        for (agent, decision) in &findings.decisions {
            let (time, alternatives) =
                (decision.at.timestamp(), serde_json::to_string(&decision.alternatives)?);
            let (id, text, reason, supersedes) =
                (&decision.id, &decision.text, &decision.reason, &decision.supersedes);
            let row = params![
                id,
                agent,
                seq,
                time,
                text,
                reason,
                alternatives,
                supersedes,
                action.code,
                person,
                placed.position,
                placed.id
            ];
            self.run(decide, row)?;
        }
        for fact in &findings.facts {
            let row = (fact.kind.as_str(), placed.time, seq, &fact.agent, &fact.text, &fact.detail);
            self.run("INSERT INTO facts VALUES (?, ?, ?, ?, ?, ?)", row)?;
        }

        Ok(())
    }

    fn add_passage(&self, seq: u32, file: Option<i64>, terms: &str) -> Result<()> {
        if !terms.is_empty() {
            self.run("INSERT INTO passages (seq, file) VALUES (?, ?)", (seq, file))?;
            self.run("INSERT INTO words (rowid, terms) VALUES (?, ?)", (self.db.last_insert_rowid(), terms))?;
        }
        Ok(())
    }

    /// The number of a path, which is given one if it is new.
    fn file(&self, path: &ZonePath) -> Result<i64> {
        if let Some(number) =
            self.db.row("SELECT file FROM files WHERE path = ?", [path], |row| row.get(0))?
        {
            return Ok(number);
        }
        let document =
            matches!(PathKind::of(path), PathKind::Room { .. }).then(|| document::id(path.file_name()));
        self.run(
            "INSERT INTO files (path, owner, document) VALUES (?, ?, ?)",
            (path, PathKind::owner(path), document),
        )?;
        Ok(self.db.last_insert_rowid())
    }

    fn run(&self, sql: &str, parameters: impl Params) -> Result<()> {
        self.db.prepare_cached(sql)?.execute(parameters)?;
        Ok(())
    }
}
