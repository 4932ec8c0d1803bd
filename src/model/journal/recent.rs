//! `sessions/recent.txt`: the sessions that were last at work, so that no hook has to list them all.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::model::{SessionDir, Time, ZonePath, time};

const KEPT: usize = 20;

/// The newest first.
pub struct Recent(Vec<(Time, SessionDir)>);

impl Recent {
    pub fn path() -> ZonePath {
        SessionDir::root().join(SessionDir::RECENT)
    }

    /// The lines may come in any order, so two versions merge by being read one after the other.
    pub fn parse(file: &str) -> Self {
        let row = |line: &str| {
            let (at, dir) = line.trim().split_once(' ')?;
            Some((time::parse_utc(at)?, SessionDir::of(&ZonePath::parse(dir).ok()?)?))
        };
        Self::of(file.lines().filter_map(row).collect())
    }

    fn of(mut rows: Vec<(Time, SessionDir)>) -> Self {
        rows.sort_by_cached_key(|row| Reverse(row.clone()));
        let mut listed = HashSet::new();
        rows.retain(|(_, dir)| listed.insert(dir.clone()));
        rows.truncate(KEPT);
        Self(rows)
    }

    pub fn with(self, dir: &SessionDir, at: Time) -> Self {
        Self::of(self.0.into_iter().chain([(at, dir.clone())]).collect())
    }

    pub fn sessions(&self) -> impl Iterator<Item = &SessionDir> {
        self.0.iter().map(|(_, dir)| dir)
    }

    /// Those that were at work after `time`.
    pub fn since(&self, time: Time) -> impl Iterator<Item = &SessionDir> {
        self.0.iter().filter(move |(at, _)| *at > time).map(|(_, dir)| dir)
    }

    pub fn render(&self) -> String {
        self.0.iter().map(|(at, dir)| format!("{} {}\n", time::stamp(*at), dir.path())).collect()
    }
}
