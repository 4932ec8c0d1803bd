//! The plain walk over the branch's commits, which places each one in time.
//!
//! It may hold a million of them, so a commit is one flat record, and its only parent is implied.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::ops::Range;

use anyhow::Result;

use crate::store::{Oid, Store};

/// Later than any commit, in seconds.
pub const NEVER: i64 = 1 << 38;
/// The low bits of a position, which order the commits of one second.
const TICK_BITS: u32 = 24;

/// A commit, and where it stands among the others.
#[derive(Clone, Copy)]
pub struct PlacedCommit {
    pub id: Oid,
    /// Counts from 1, parents first and each line of history in one piece.
    pub seq: u32,
    /// Every commit up to this `seq` is this one or leads to it.
    pub covered: u32,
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

/// The commits that lead to a tip, but for those that are known already.
#[derive(Default)]
pub struct Walk {
    /// As they were met, with the known commits at which the walk stopped.
    commits: Vec<PlacedCommit>,
    /// The places in `commits` of the new ones, by `seq`.
    order: Vec<u32>,
    /// The places of a step's parents, unless it has just one and that is the next.
    junctions: HashMap<u32, Vec<u32>>,
}

/// A step whose parents are being walked.
struct Visit {
    place: u32,
    parents_left: u32,
    /// The highest `seq` when it began. All that get a higher one before it ends lead to it.
    began: u32,
}

impl Walk {
    /// `known` has the commits whose `seq` is up to `last`. It must not have the tip.
    pub fn to(
        store: &Store,
        tip: Oid,
        mut last: u32,
        mut known: impl FnMut(Oid) -> Result<Option<PlacedCommit>>,
    ) -> Result<Self> {
        let (shallow, mut walk, mut places) = (store.shallow_edge()?, Self::default(), HashMap::new());
        let (mut visits, mut ahead) = (Vec::<Visit>::new(), vec![tip]);
        while let Some(id) = ahead.pop() {
            let (key, met) = walk.look_up(&places, id);
            let place = met.unwrap_or(walk.commits.len() as u32);
            if let Some(child) = visits.last_mut() {
                child.parents_left -= 1;
                walk.link(child.place, place);
            }
            if met.is_none() {
                places.insert(key, place);
                match known(id)? {
                    Some(placed) => walk.push(placed),
                    None => {
                        let commit = store.commit(id)?;
                        let parents = if shallow.contains(&id) { &[][..] } else { &commit.parents };
                        if parents.len() != 1 {
                            walk.junctions.insert(place, Vec::with_capacity(parents.len()));
                        }
                        ahead.extend(parents.iter().rev());
                        visits.push(Visit { place, parents_left: parents.len() as u32, began: last });
                        let time = commit.time.timestamp().clamp(0, NEVER - 1);
                        walk.push(PlacedCommit {
                            id,
                            seq: 0,
                            covered: 0,
                            time,
                            until: NEVER,
                            position: earliest_position(time),
                        });
                    }
                }
            }
            while let Some(visit) = visits.pop_if(|visit| visit.parents_left == 0) {
                last += 1;
                walk.finish(&visit, last);
            }
        }
        walk.commits.shrink_to_fit();
        walk.date_ends();
        Ok(walk)
    }

    pub fn len(&self) -> usize {
        self.order.len()
    }

    /// A stretch of the new steps, each with its parents, from the highest `seq` down.
    pub fn newest_first(
        &self,
        stretch: Range<usize>,
    ) -> impl ExactSizeIterator<Item = (&PlacedCommit, Vec<&PlacedCommit>)> {
        let placed = |place: u32| &self.commits[place as usize];
        self.order[stretch]
            .iter()
            .rev()
            .map(move |&place| (placed(place), self.parents(place).map(placed).collect()))
    }

    /// The known commits at which the walk stopped, with `until` brought up to date.
    pub fn edge(&self) -> impl Iterator<Item = &PlacedCommit> {
        let first = self.order.first().map_or(u32::MAX, |&place| self.commits[place as usize].seq);
        self.commits.iter().filter(move |placed| placed.seq < first)
    }

    /// The key of an id in `places`, and its place if it has one. Whole ids as keys would double the memory.
    fn look_up(&self, places: &HashMap<u32, u32>, id: Oid) -> (u32, Option<u32>) {
        let mut key = places.hasher().hash_one(id) as u32;
        while places.get(&key).is_some_and(|&place| self.commits[place as usize].id != id) {
            key = key.wrapping_add(1);
        }
        (key, places.get(&key).copied())
    }

    fn push(&mut self, placed: PlacedCommit) {
        if self.commits.len() == self.commits.capacity() {
            self.commits.reserve_exact(self.commits.len() / 4 + 16);
        }
        self.commits.push(placed);
    }

    fn link(&mut self, child: u32, parent: u32) {
        if parent != child + 1 || self.junctions.contains_key(&child) {
            self.junctions.entry(child).or_default().push(parent);
        }
    }

    fn parents(&self, place: u32) -> impl Iterator<Item = u32> {
        let listed = self.junctions.get(&place);
        listed.into_iter().flatten().copied().chain(listed.is_none().then_some(place + 1))
    }

    fn finish(&mut self, visit: &Visit, seq: u32) {
        let mut placed = self.commits[visit.place as usize];
        for parent in self.parents(visit.place).map(|place| &self.commits[place as usize]) {
            placed.position = placed.position.max(parent.position + 1);
            placed.covered = placed.covered.max(parent.covered);
        }
        let covered = if placed.covered >= visit.began { seq } else { placed.covered };
        self.commits[visit.place as usize] = PlacedCommit { seq, covered, ..placed };
        self.order.push(visit.place);
    }

    fn date_ends(&mut self) {
        for &place in self.order.iter().rev() {
            let PlacedCommit { time, until, .. } = self.commits[place as usize];
            for parent in self.parents(place).collect::<Vec<_>>() {
                let parent = &mut self.commits[parent as usize];
                parent.until = parent.until.min(time).min(until);
            }
        }
    }
}

/// The commits that make up a moment. Both lists are newest first.
pub struct PastMoment {
    /// The commits made by then that had no descendant yet: one for each machine at work.
    pub heads: Vec<Oid>,
    /// Their ancestors that are dated later, because some clock was wrong or was set back.
    pub early: Vec<Oid>,
}

impl PastMoment {
    pub fn by_walking(store: &Store, tip: Oid, time: i64) -> Result<Self> {
        let mut commits = Walk::to(store, tip, 0, |_| Ok(None))?.commits;
        commits.retain(|placed| (placed.time <= time) != (placed.until <= time));
        commits.sort_by_key(|placed| std::cmp::Reverse((placed.position, placed.id)));
        let dated = |by_then: bool| {
            commits.iter().filter(|placed| (placed.time <= time) == by_then).map(|placed| placed.id).collect()
        };
        Ok(Self { heads: dated(true), early: dated(false) })
    }
}
