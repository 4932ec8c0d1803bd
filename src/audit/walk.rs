//! The plain walk over the branch's commits, which places each one in time.

use std::collections::HashMap;

use anyhow::Result;

use crate::store::{Oid, Store};

/// Later than any commit, in seconds.
pub const NEVER: i64 = 1 << 38;

/// The low bits of a position, which order the commits of one second.
const TICK_BITS: u32 = 24;

/// A commit, and where it stands among the others.
pub struct Step {
    pub id: Oid,
    pub parents: Vec<Oid>,
    /// The author's date, in seconds.
    pub time: i64,
    /// The earliest date of any descendant. From `time` until then, this commit was a newest one.
    pub until: i64,
    /// Orders commits by date, but never a parent after its child, whatever the clocks said.
    pub position: i64,
}

/// The lowest position that a commit of this date can have.
pub fn earliest_position(time: i64) -> i64 {
    time.clamp(0, NEVER) << TICK_BITS
}

/// The commits that lead to `tip`, parents first and each line of history in one piece.
///
/// The walk stops at those for which `known` gives a position.
pub fn steps(
    store: &Store,
    tip: Oid,
    mut known: impl FnMut(Oid) -> Result<Option<i64>>,
) -> Result<Vec<Step>> {
    let shallow = store.shallow_edge()?;
    let read = |id: Oid| -> Result<Step> {
        let commit = store.commit(id)?;
        let time = commit.time.timestamp().clamp(0, NEVER - 1);
        let parents = if shallow.contains(&id) { Vec::new() } else { commit.parents };
        Ok(Step { id, parents, time, until: NEVER, position: earliest_position(time) })
    };
    let mut steps: Vec<Step> = Vec::new();
    let mut places: HashMap<Oid, usize> = HashMap::new();
    // Each step waits here, with the number of its parents that are done.
    let mut waiting = vec![(read(tip)?, 0)];
    while let Some((mut step, done)) = waiting.pop() {
        let Some(&parent) = step.parents.get(done) else {
            places.insert(step.id, steps.len());
            steps.push(step);
            continue;
        };
        let position = match places.get(&parent) {
            Some(&place) => Some(steps[place].position),
            None => known(parent)?,
        };
        match position {
            Some(position) => {
                step.position = step.position.max(position + 1);
                waiting.push((step, done + 1));
            }
            None => waiting.extend([(step, done), (read(parent)?, 0)]),
        }
    }
    for child in (0..steps.len()).rev() {
        let (earlier, rest) = steps.split_at_mut(child);
        for &parent in rest[0].parents.iter().filter_map(|parent| places.get(parent)) {
            earlier[parent].until = earlier[parent].until.min(rest[0].time).min(rest[0].until);
        }
    }
    Ok(steps)
}

/// The commits that make up a moment. Both lists are newest first.
pub struct Moment {
    /// The commits made by then that had no descendant yet: one for each machine at work.
    pub heads: Vec<Oid>,
    /// Their ancestors that are dated later, because some clock was wrong or was set back.
    pub early: Vec<Oid>,
}

impl Moment {
    pub fn by_walking(store: &Store, tip: Oid, time: i64) -> Result<Self> {
        let mut steps = steps(store, tip, |_| Ok(None))?;
        steps.retain(|step| (step.time <= time) != (step.until <= time));
        steps.sort_by_key(|step| std::cmp::Reverse((step.position, step.id)));
        let dated = |by_then: bool| {
            steps.iter().filter(|step| (step.time <= time) == by_then).map(|step| step.id).collect()
        };
        Ok(Self { heads: dated(true), early: dated(false) })
    }
}
