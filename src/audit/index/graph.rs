//! Questions about the shape of history, answered from the index.

use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::Row;

use super::Index;
use super::walk::PastMoment;
use crate::error::refuse;
use crate::state::Queries;
use crate::store::Oid;

/// Every commit's parents, by `seq`. Only roots, merges and the starts of side lines take room.
pub struct ParentTable(BTreeMap<u32, Vec<u32>>);

impl ParentTable {
    pub fn parents(&self, seq: u32) -> impl Iterator<Item = u32> {
        let listed = self.0.get(&seq);
        listed.into_iter().flatten().copied().chain(listed.is_none().then(|| seq - 1))
    }

    /// The nearest commit along first parents from `seq` that is in some set. `at_or_below` gives
    /// the set's greatest member up to a `seq`. Runs of consecutive commits are crossed in one step.
    pub fn first_parent_search(&self, mut seq: u32, at_or_below: impl Fn(u32) -> Option<u32>) -> Option<u32> {
        loop {
            let member = at_or_below(seq)?;
            match self.0.range(..=seq).next_back() {
                Some((&junction, parents)) if junction > member => seq = *parents.first()?,
                _ => return Some(member),
            }
        }
    }
}

/// Which commits lead to one, or are it.
pub struct Ancestry {
    /// All do up to this `seq`.
    pub covered: u32,
    /// A byte for each `seq` after that and up to the commit's own: 1 if it does.
    pub rest: Vec<u8>,
}

/// The parents of the commit in a row of `seq, parents`.
pub(super) fn parents_in(row: &Row) -> rusqlite::Result<Vec<u32>> {
    let seq: u32 = row.get(0)?;
    let parents = match row.get_ref(1)?.as_str_or_null()? {
        Some(list) => serde_json::from_str::<Vec<u32>>(list).ok(),
        None => Some(vec![seq.saturating_sub(1)]),
    };
    let sound = |parents: &Vec<u32>| parents.iter().all(|parent| (1..seq).contains(parent));
    parents.filter(sound).ok_or(rusqlite::Error::IntegralValueOutOfRange(1, seq.into()))
}

impl Index {
    /// The graph of the commits whose `seq` is in `after + 1..=last`.
    pub fn graph(&self, after: u32, last: u32) -> Result<ParentTable> {
        let sql = "SELECT seq, parents FROM commits INDEXED BY junctions WHERE parents IS NOT NULL AND seq > ? AND seq <= ?";
        Ok(ParentTable(
            self.rows(sql, (after, last), |row| Ok((row.get(0)?, parents_in(row)?)))?.into_iter().collect(),
        ))
    }

    /// This costs as much as the machines were apart then, however long the history is.
    pub fn ancestry(&self, head: u32) -> Result<Ancestry> {
        let covered =
            self.row("SELECT min(covered, seq) FROM commits WHERE seq = ?", [head], |row| row.get(0))?;
        let covered: u32 = covered.ok_or(rusqlite::Error::QueryReturnedNoRows)?;
        let (graph, mut rest) = (self.graph(covered, head)?, vec![0; (head - covered) as usize]);
        let slot = |seq: u32| (seq - covered - 1) as usize;
        for seq in (covered + 1..=head).rev() {
            if seq == head || rest[slot(seq)] == 1 {
                rest[slot(seq)] = 1;
                graph
                    .parents(seq)
                    .filter(|&parent| parent > covered)
                    .for_each(|parent| rest[slot(parent)] = 1);
            }
        }
        Ok(Ancestry { covered, rest })
    }

    /// The `seq` and `covered` of the last commit up to a position, or zeros.
    pub fn last_up_to(&self, position: i64) -> Result<(u32, u32)> {
        let sql = "SELECT seq, covered FROM commits WHERE position <= ? ORDER BY position DESC LIMIT 1";
        Ok(self.row(sql, [position], |row| row.try_into())?.unwrap_or_default())
    }

    /// A commit's `seq` and position.
    pub fn locate(&self, commit: Oid) -> Result<(u32, i64)> {
        let place =
            self.row("SELECT seq, position FROM commits WHERE id = ?", [commit], |row| row.try_into())?;
        place.ok_or_else(|| {
            refuse(
                format!("commit {} is not on the branch", commit.short()),
                "`atwz log` lists those that are",
            )
        })
    }

    pub fn commit_id(&self, seq: u32) -> Result<Oid> {
        let id = self.row("SELECT id FROM commits WHERE seq = ?", [seq], |row| row.get(0))?;
        Ok(id.ok_or(rusqlite::Error::QueryReturnedNoRows)?)
    }

    pub fn moment(&self, time: i64) -> Result<PastMoment> {
        let heads = "
            WITH reach (digits, seconds) AS (
                VALUES (1, 10) UNION ALL SELECT digits + 1, seconds * 10 FROM reach WHERE digits < 12)
            SELECT id FROM reach CROSS JOIN commits INDEXED BY lifetimes
            WHERE until > time AND length(until - time) = digits
                AND time BETWEEN ?1 - seconds AND ?1 AND until > ?1
            ORDER BY position DESC, id DESC";
        let early = "
            SELECT id FROM commits INDEXED BY misdated WHERE until < time AND time > ?1 AND until <= ?1
            ORDER BY position DESC, id DESC";
        let commits = |sql| self.rows(sql, [time], |row| row.get(0));
        Ok(PastMoment { heads: commits(heads)?, early: commits(early)? })
    }
}
