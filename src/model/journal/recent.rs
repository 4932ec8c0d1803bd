//! `sessions/recent.txt`: the sessions that were last at work, so that no hook has to list them all.

use std::cmp::Reverse;
use std::collections::HashSet;

use chrono::{SecondsFormat, TimeDelta};

use super::card::Card;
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

    /// A session is later than the one that it carries on from, whatever their clocks say.
    pub fn with(self, dir: &SessionDir, card: &Card) -> Self {
        let earlier = self.0.iter().find(|(_, it)| Some(it.path().as_str()) == card.continues.as_deref());
        let at = earlier.map_or(card.last, |(at, _)| card.last.max(*at + TimeDelta::milliseconds(1)));
        Self::of(self.0.into_iter().chain([(at, dir.clone())]).collect())
    }

    pub fn sessions(&self) -> impl Iterator<Item = &SessionDir> {
        self.0.iter().map(|(_, dir)| dir)
    }

    /// Those that were at work after `time`.
    pub fn since(&self, time: Time) -> impl Iterator<Item = &SessionDir> {
        self.0.iter().filter(move |(at, _)| *at > time).map(|(_, dir)| dir)
    }

    /// The times keep their fractions of a second, since nothing else holds the order.
    pub fn render(&self) -> String {
        let stamp = |at: &Time| at.to_utc().to_rfc3339_opts(SecondsFormat::AutoSi, true);
        self.0.iter().map(|(at, dir)| format!("{} {}\n", stamp(at), dir.path())).collect()
    }
}
