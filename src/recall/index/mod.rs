//! The index of passages: a SQLite file in the private folder, which can be deleted at any time.
//!
//! `forget` deletes it, and an update starts it anew when history has been rewritten in any other way.

mod coverage;
pub mod update;
mod writer;

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use rusqlite::{Connection, OpenFlags};

use self::coverage::Coverage;
use super::passage::{Passage, Provenance};
use crate::format::Time;
use crate::state::{LocalFile, Queries};
use crate::store::{Location, Store};

/// Long enough for a worker to commit one turn, and too short to be noticed.
const MOMENT: Duration = Duration::from_millis(20);

/// The number of a source, and in its low bits a position in that source.
///
/// So a list of ids tells which passages are neighbours, and which share a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PassageId(i64);

impl PassageId {
    const POSITION_BITS: u32 = 20;
    const LAST_POSITION: usize = (1 << Self::POSITION_BITS) - 1;

    pub fn new(source: i64, position: usize) -> Self {
        Self(source << Self::POSITION_BITS | position.min(Self::LAST_POSITION) as i64)
    }

    pub fn all_of(source: i64) -> RangeInclusive<Self> {
        Self::new(source, 0)..=Self::new(source, Self::LAST_POSITION)
    }

    pub fn source(self) -> i64 {
        self.0 >> Self::POSITION_BITS
    }

    /// So many passages later, or earlier. There may be none with that id.
    pub fn shifted(self, steps: i64) -> Self {
        Self(self.0 + steps)
    }
}

/// One state of the index, for reading.
pub struct RecallIndex {
    db: Connection,
    coverage: Coverage,
    pub sources: usize,
    pub passages: usize,
}

/// What has become of a decision.
pub enum DecisionFate {
    Standing,
    /// By the decision with this id.
    Superseded(String),
    Removed,
}

impl RecallIndex {
    /// The clone's index as it stands. It fails rather than wait for an update.
    pub fn open(location: &Location) -> Result<Self> {
        Self::at(&location.file(LocalFile::RecallIndex), MOMENT)
    }

    pub(super) fn at(file: &Path, patience: Duration) -> Result<Self> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let db = Connection::open_with_flags(file, flags)?;
        db.busy_timeout(patience)?;
        // All queries see one state, and pay for locking once.
        db.execute_batch("BEGIN")?;
        let (sources, passages): (u32, u32) =
            db.query_row("SELECT sources, passages FROM coverage", [], |row| row.try_into())?;
        Ok(Self {
            coverage: Coverage::of_index(&db)?,
            db,
            sources: sources as usize,
            passages: passages as usize,
        })
    }

    /// Whether it has all that the branch and the record have.
    pub(super) fn is_current(&self, store: &Store) -> Result<bool> {
        Ok(self.coverage == Coverage::of_store(store)? && !self.has_pending()?)
    }

    /// Whether it has all of the branch, and so knows of every decision that was superseded.
    pub(super) fn has_all_of_branch(&self, store: &Store) -> Result<bool> {
        Ok(self.coverage.tip == store.tip()? && !self.has_pending()?)
    }

    /// Whether the branch and the record still have all that it has.
    pub(super) fn is_sound(&self, store: &Store) -> Result<bool> {
        self.coverage.leads_to(&Coverage::of_store(store)?, store)
    }

    pub(super) fn has_pending(&self) -> Result<bool> {
        Ok(self.db.prepare("SELECT 1 FROM pending")?.exists([])?)
    }

    /// How many passages have the term.
    pub(super) fn frequency(&self, term: &str) -> Result<usize> {
        let sql = "SELECT passages FROM frequencies WHERE term = ?";
        Ok(self.db.row(sql, [term], |row| row.get::<_, u32>(0))?.unwrap_or(0) as usize)
    }

    /// The passages that have the term, in order.
    pub(super) fn having(&self, term: &str) -> Result<Vec<PassageId>> {
        let sql = "SELECT rowid FROM postings WHERE postings MATCH ?";
        self.db.rows(sql, [quoted(term)], |row| row.get(0).map(PassageId))
    }

    /// The same for the `most` that were indexed last.
    pub(super) fn last_having(&self, term: &str, most: usize) -> Result<Vec<PassageId>> {
        let sql = "SELECT rowid FROM postings WHERE postings MATCH ? ORDER BY rowid DESC LIMIT ?";
        let mut ids = self.db.rows(sql, (quoted(term), most as i64), |row| row.get(0).map(PassageId))?;
        ids.reverse();
        Ok(ids)
    }

    /// The terms of a passage in their order, each followed by a space.
    pub(super) fn terms(&self, id: PassageId) -> Result<Option<String>> {
        self.db.row("SELECT terms FROM passages WHERE id = ?", [id.0], |row| row.get(0))
    }

    pub(super) fn passage(&self, id: PassageId) -> Result<Option<Passage>> {
        let json = self
            .db
            .row("SELECT passage FROM passages WHERE id = ?", [id.0], |row| row.get::<_, String>(0))?;
        Ok(json.map(|json| serde_json::from_str(&json)).transpose()?)
    }

    pub(super) fn provenance(&self, source: i64) -> Result<Provenance> {
        let mut query = self.db.prepare_cached("SELECT provenance FROM sources WHERE number = ?")?;
        Ok(serde_json::from_str(&query.query_row([source], |row| row.get::<_, String>(0))?)?)
    }

    /// How many passages a source has.
    pub(super) fn length(&self, source: i64) -> Result<usize> {
        let sql = "SELECT length FROM sources WHERE number = ?";
        Ok(self.db.row(sql, [source], |row| row.get::<_, u32>(0))?.unwrap_or(0) as usize)
    }

    pub(super) fn sources_since(&self, since: Time) -> Result<HashSet<i64>> {
        let sql = "SELECT number FROM sources WHERE last >= ?";
        Ok(HashSet::from_iter(self.db.rows(sql, [since.timestamp()], |row| row.get(0))?))
    }

    pub(super) fn sources_of_session(&self, session: &str) -> Result<Vec<i64>> {
        self.db.rows("SELECT number FROM sources WHERE session = ?", [session], |row| row.get(0))
    }

    pub(super) fn fate(&self, decision: &str) -> Result<DecisionFate> {
        // An id that was written by hand may be cut short.
        for start in (4..=decision.len()).filter_map(|length| decision.get(..length)) {
            let sql = "SELECT id FROM decisions WHERE supersedes = ? AND NOT is_removed";
            if let Some(successor) = self.db.row(sql, [start], |row| row.get(0))? {
                return Ok(DecisionFate::Superseded(successor));
            }
        }
        let is_removed =
            self.db.row("SELECT is_removed FROM decisions WHERE id = ?", [decision], |row| row.get(0))?;
        Ok(if is_removed == Some(true) { DecisionFate::Removed } else { DecisionFate::Standing })
    }
}

/// Whether the clone's index is up to date.
pub fn is_indexed(store: &Store) -> bool {
    RecallIndex::open(store.location()).and_then(|index| index.is_current(store)).unwrap_or(false)
}

/// A term has only letters and digits, so between quotes it is text to FTS5.
fn quoted(term: &str) -> String {
    format!("\"{term}\"")
}
