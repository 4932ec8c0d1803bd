//! Where a file or a workstation has lived: history follows renames, promotions and archiving.

use anyhow::Result;
use rusqlite::params;

use super::index::Index;
use crate::model::{Agent, Kind, ZonePath};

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
            let after = departures.iter().map(|step| step.position).find(|&at| at < left).unwrap_or(-1);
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
        let sql = "
            SELECT position FROM files JOIN changes USING (file) JOIN commits USING (seq)
            WHERE path = ? AND old IS NULL AND position > ? AND kind IN (?, ?)";
        let mut arrivals: Vec<i64> = self.moves("target", path)?.iter().map(|step| step.position).collect();
        for folder in path.ancestors().filter(|folder| Agent::of_dir(folder).is_some()) {
            let parameters = params![folder.join("README.md"), left, Kind::Onboard, Kind::Team];
            arrivals.extend(self.rows(sql, parameters, |row| row.get::<_, i64>(0))?);
        }
        Ok(arrivals.into_iter().filter(|&at| at > left).min().unwrap_or(i64::MAX))
    }
}
