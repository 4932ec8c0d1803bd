//! Where a file or a workstation has lived: history follows renames, promotions and archiving.

use anyhow::Result;

use super::index::Index;
use crate::format::{Agent, WorkFile, ZonePath};
use crate::state::Queries;

const BORN: &str = "old IS NULL AND kind IN ('onboard', 'team', 'recipe')";
const REMOVED: &str = "new IS NULL AND kind = 'remove'";

/// A path, and the positions between which it was this thing's. Names can be used again.
#[derive(Clone, Debug)]
pub struct Home {
    pub path: ZonePath,
    /// Where an earlier tenant moved out.
    pub after: i64,
    /// Where a later tenant moved in.
    pub before: i64,
}

struct Move {
    position: i64,
    source: ZonePath,
    target: ZonePath,
}

impl Index {
    /// The homes of what is at `path` now, newest first.
    pub fn homes(&self, path: &ZonePath) -> Result<Vec<Home>> {
        let mut homes = Vec::new();
        let (mut path, mut left, mut before) = (path.clone(), i64::MAX, i64::MAX);
        loop {
            let departures = self.moves("source", &path)?;
            let moved_out = departures.iter().map(|step| step.position).find(|&at| at < left);
            let after = moved_out.max(self.replaced(&path, left)?).unwrap_or(-1);
            homes.push(Home { path: path.clone(), after, before });
            let arrival =
                self.moves("target", &path)?.into_iter().find(|step| (after..left).contains(&step.position));
            let Some((former, at)) =
                arrival.and_then(|step| Some((path.moved(&step.target, &step.source)?, step.position)))
            else {
                return Ok(homes);
            };
            before = self.next_tenant(&former, at)?;
            (path, left) = (former, at);
        }
    }

    /// Where the last thing that moved away from `path` has ended up.
    pub fn forward(&self, path: &ZonePath) -> Result<ZonePath> {
        let mut path = path.clone();
        let mut next = self.moves("source", &path)?.into_iter().next();
        while let Some(step) = next {
            path = path.moved(&step.source, &step.target).unwrap_or(path);
            let later =
                self.moves("source", &path)?.into_iter().filter(|later| later.position > step.position);
            next = later.min_by_key(|later| later.position);
        }
        Ok(path)
    }

    /// The moves whose `source` or `target` is `path` or a folder around it: newest, then nearest, first.
    fn moves(&self, end: &str, path: &ZonePath) -> Result<Vec<Move>> {
        let sql =
            format!("SELECT position, source, target FROM moves JOIN commits USING (seq) WHERE {end} = ?");
        let mut moves = Vec::new();
        for path in path.ancestors() {
            let read = |row: &rusqlite::Row| {
                Ok(Move { position: row.get(0)?, source: row.get(1)?, target: row.get(2)? })
            };
            moves.extend(self.rows(&sql, [path], read)?);
        }
        moves.sort_by_key(|step| std::cmp::Reverse(step.position));
        Ok(moves)
    }

    /// A late write from another machine still belongs to the tenant that left; a new agent does not.
    fn next_tenant(&self, path: &ZonePath, left: i64) -> Result<i64> {
        let mut arrivals = self.workstation_events(path, BORN)?;
        arrivals.extend(self.moves("target", path)?.iter().map(|step| step.position));
        Ok(arrivals.into_iter().filter(|&at| at > left).min().unwrap_or(i64::MAX))
    }

    /// The last removal of a workstation around `path` after which, and before `left`, another agent came.
    fn replaced(&self, path: &ZonePath, left: i64) -> Result<Option<i64>> {
        let mut last = None;
        for removed in self.workstation_events(path, REMOVED)? {
            last = last.max((self.next_tenant(path, removed)? < left).then_some(removed));
        }
        Ok(last)
    }

    /// The positions at which the README of a workstation around `path` changed in some way.
    fn workstation_events(&self, path: &ZonePath, how: &str) -> Result<Vec<i64>> {
        let sql = format!(
            "SELECT position FROM files JOIN changes USING (file) JOIN commits USING (seq) WHERE path = ? AND {how}"
        );
        let mut positions = Vec::new();
        for agent in path.ancestors().filter_map(|folder| Agent::of_dir(&folder)) {
            positions.extend(self.rows(&sql, [agent.file(WorkFile::README)], |row| row.get::<_, i64>(0))?);
        }
        Ok(positions)
    }
}
