//! Questions about ancestry. Commit times only steer the walks: no answer depends on a clock.

use std::collections::{BinaryHeap, HashMap, HashSet};

use anyhow::Result;

use super::{Commit, Oid, Store};
use crate::format::Time;

// A walk marks each commit with which of its two sets of tips lead there.
const FIRST: u8 = 1;
const SECOND: u8 = 2;
const SHARED: u8 = FIRST | SECOND;
/// An ancestor of a shared commit.
const BELOW: u8 = 4;

/// How many steps of a walk go by commit times alone, before every fourth takes the commit that has waited longest.
const PATIENCE: u64 = 8;

/// Answers questions about ancestry, and remembers the commits that it has read on the way.
///
/// A commit that cannot be read is an error, since a merge from a wrong base would lose work.
pub struct Graph<'s> {
    store: &'s Store,
    nodes: HashMap<Oid, Ancestor>,
    /// Whether a history ends where this clone lacks a parent, as a shallow one does.
    ends_at_gaps: bool,
}

/// A commit's place in the history.
pub struct Ancestor {
    pub id: Oid,
    pub parents: Vec<Oid>,
    pub time: Time,
}

impl Store {
    /// Where two lines of history parted, unless they never met in what this clone has of them.
    pub fn fork_point(&self, one: Oid, other: Oid) -> Result<Option<Oid>> {
        let mut graph = Graph { ends_at_gaps: true, ..Graph::new(self) };
        let bases = graph.merge_bases(&[one], &[other])?;
        Ok(bases.into_iter().max_by_key(|base| graph.nodes[base].time))
    }

    /// Whether `commit` is `tip`, or is known to be an ancestor of it.
    pub fn code_contains(&self, tip: Oid, commit: Oid) -> bool {
        let mut graph = Graph { ends_at_gaps: true, ..Graph::new(self) };
        tip == commit || (self.has_commit(commit) && graph.contains(&[tip], commit).unwrap_or(false))
    }

    /// The commits that `tips` lead to through those that are `wanted`, each after its parents.
    pub fn ancestry(&self, tips: &[Oid], wanted: impl Fn(Oid) -> bool) -> Result<Vec<Ancestor>> {
        enum Visit {
            Enter(Oid),
            Leave(Ancestor),
        }
        let (mut order, mut seen) = (Vec::new(), HashSet::new());
        let mut stack: Vec<Visit> = tips.iter().rev().copied().map(Visit::Enter).collect();
        while let Some(step) = stack.pop() {
            match step {
                Visit::Leave(ancestor) => order.push(ancestor),
                Visit::Enter(id) if wanted(id) && seen.insert(id) => {
                    let Commit { parents, time, .. } = self.commit(id)?;
                    stack.push(Visit::Leave(Ancestor { id, parents: parents.clone(), time }));
                    stack.extend(parents.into_iter().rev().map(Visit::Enter));
                }
                Visit::Enter(_) => {}
            }
        }
        Ok(order)
    }

    /// The ancestors of `tip` in the order of `git log`. Each is read only when a child has been reached.
    pub fn newest_first(&self, tip: Option<Oid>) -> impl Iterator<Item = Result<Commit>> {
        let mut waiting: BinaryHeap<(i64, Oid)> = tip.map(|tip| (0, tip)).into_iter().collect();
        let mut seen = HashSet::new();
        std::iter::from_fn(move || {
            let (_, id) = waiting.pop()?;
            Some(self.commit(id).and_then(|commit| {
                for &parent in &commit.parents {
                    // A shallow clone lacks the parents of its oldest commits.
                    if seen.insert(parent) && self.has_commit(parent) {
                        waiting.push((self.commit(parent)?.committed, parent));
                    }
                }
                Ok(commit)
            }))
        })
    }
}

impl<'s> Graph<'s> {
    pub fn new(store: &'s Store) -> Self {
        Self { store, nodes: HashMap::new(), ends_at_gaps: false }
    }

    pub fn store(&self) -> &'s Store {
        self.store
    }

    pub fn node(&mut self, id: Oid) -> Result<&Ancestor> {
        if !self.nodes.contains_key(&id) {
            let Commit { mut parents, time, .. } = self.store.commit(id)?;
            parents.retain(|&parent| !self.ends_at_gaps || self.store.has_commit(parent));
            self.nodes.insert(id, Ancestor { id, parents, time });
        }
        Ok(&self.nodes[&id])
    }

    /// Whether `commit` is one of `tips` or an ancestor of one.
    pub fn contains(&mut self, tips: &[Oid], commit: Oid) -> Result<bool> {
        Ok(!tips.is_empty() && self.paint(&[commit], tips)?[&commit] & SECOND != 0)
    }

    /// The shared ancestors that no other shared ancestor descends from, sorted by id.
    pub fn merge_bases(&mut self, first: &[Oid], second: &[Oid]) -> Result<Vec<Oid>> {
        let candidates = marked(self.paint(first, second)?, SHARED);
        let mut bases = Vec::new();
        for &candidate in &candidates {
            let rivals: Vec<Oid> = candidates.iter().copied().filter(|&rival| rival != candidate).collect();
            if !self.contains(&rivals, candidate)? {
                bases.push(candidate);
            }
        }
        Ok(bases)
    }

    /// The commits that `tips` contain and `others` do not, oldest first.
    pub fn only_in(&mut self, tips: &[Oid], others: &[Oid]) -> Result<Vec<Oid>> {
        let mut commits = marked(self.paint(tips, others)?, FIRST);
        // A wrong clock can end the walk before `others` have reached all that they contain.
        for earliest in self.earliest(&commits)? {
            if self.contains(others, earliest)? {
                let shared = self.paint(others, &[])?;
                commits.retain(|commit| !shared.contains_key(commit));
                break;
            }
        }
        commits.sort_by_key(|commit| self.nodes[commit].time);
        Ok(commits)
    }

    /// Those of `commits` that have no parent among them.
    pub fn earliest(&mut self, commits: &[Oid]) -> Result<Vec<Oid>> {
        let all: HashSet<&Oid> = commits.iter().collect();
        let mut earliest = Vec::new();
        for &commit in commits {
            if !self.node(commit)?.parents.iter().any(|parent| all.contains(parent)) {
                earliest.push(commit);
            }
        }
        Ok(earliest)
    }

    /// Marks commits with the sides that reach them, until only ancestors of shared ones are left to visit.
    fn paint(&mut self, first: &[Oid], second: &[Oid]) -> Result<HashMap<Oid, u8>> {
        let mut marks: HashMap<Oid, u8> = HashMap::new();
        let mut queue = Vec::new();
        let mut reached: Vec<(Oid, u8)> =
            first.iter().map(|&id| (id, FIRST)).chain(second.iter().map(|&id| (id, SECOND))).collect();
        let mut turn = 0_u64;
        for step in 1_u64.. {
            for (id, mark) in reached.drain(..) {
                let known = marks.entry(id).or_default();
                if *known & mark != mark {
                    *known |= mark;
                    // Among commits of one second, the sides take turns.
                    turn += 1;
                    queue.push((self.node(id)?.time, std::cmp::Reverse(turn), id));
                }
            }
            // By time alone, a commit that is dated years back would wait for all of history to be walked.
            let next = if step > PATIENCE && step % 4 == 0 {
                (0..queue.len()).max_by_key(|&index| queue[index].1)
            } else {
                (0..queue.len()).max_by_key(|&index| queue[index])
            };
            let is_open = queue.iter().any(|(_, _, id)| marks[id] & BELOW == 0);
            let (Some(next), true) = (next, is_open) else { break };
            let (_, _, id) = queue.swap_remove(next);
            let mark = if marks[&id] == SHARED { SHARED | BELOW } else { marks[&id] };
            reached.extend(self.node(id)?.parents.iter().map(|&parent| (parent, mark)));
        }
        Ok(marks)
    }
}

fn marked(marks: HashMap<Oid, u8>, wanted: u8) -> Vec<Oid> {
    let mut commits: Vec<Oid> =
        marks.into_iter().filter(|&(_, mark)| mark == wanted).map(|(id, _)| id).collect();
    commits.sort();
    commits
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::{Action, Actor, Kind, ZonePath, time};

    #[test]
    fn commits_dated_years_back_do_not_send_a_walk_through_all_history() {
        let dir = tempfile::tempdir().unwrap();
        let store = Store::create_private(dir.path()).unwrap();
        let (mut tx, mut line) = (store.begin().unwrap(), Vec::new());
        let start = time::parse_utc("2027-02-03T09:00:00Z").unwrap();
        for hour in (0..1000).chain([-50_000; 6]) {
            tx.put(&ZonePath::root().join("n"), line.len().to_string()).unwrap();
            let at = start + chrono::Duration::hours(hour);
            line.extend(tx.commit(&Action::new(Actor::User, Kind::Edit, ""), at).unwrap());
        }
        let mut graph = Graph::new(&store);
        for earlier in 995..line.len() {
            for later in earlier + 1..line.len() {
                let (base, tip) = ([line[earlier]], [line[later]]);
                assert_eq!(graph.merge_bases(&base, &tip).unwrap(), base);
                assert_eq!(graph.merge_bases(&tip, &base).unwrap(), base);
                assert_eq!(graph.only_in(&tip, &base).unwrap().len(), later - earlier);
            }
        }
        assert!(graph.nodes.len() < 200, "{} commits were read", graph.nodes.len());
    }

    #[test]
    fn ancestry_is_exact_whatever_the_clocks_say() {
        let dir = tempfile::tempdir().unwrap();
        let store = Store::create_private(dir.path()).unwrap();
        let start = time::parse_utc("2027-02-03T09:00:00Z").unwrap();
        for seed in 0..40 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut history: Vec<(Oid, HashSet<Oid>)> = Vec::new();
            for number in 0..25 {
                let mut tx = store.begin().unwrap();
                let recent = &history[history.len().saturating_sub(5)..];
                let count = random.usize(..8).min(2);
                let parents = random.choose_multiple(recent.iter(), count);
                if let Some(parent) = parents.first() {
                    tx.reset_to(parent.0).unwrap();
                }
                tx.put(&ZonePath::root().join("n"), format!("{seed} {number}")).unwrap();
                let action = Action::new(Actor::User, Kind::Edit, "");
                let at = start + chrono::Duration::hours(random.i64(0..6));
                let id = match parents.get(1) {
                    Some(parent) => tx.commit_merge(parent.0, &action, at).unwrap(),
                    None => tx.commit(&action, at).unwrap().unwrap(),
                };
                let ancestors =
                    parents.iter().flat_map(|parent| parent.1.iter().copied()).chain([id]).collect();
                history.push((id, ancestors));
            }
            let mut graph = Graph::new(&store);
            for ((a, in_a), (b, in_b)) in history.iter().zip(history.iter().cycle().skip(seed as usize)) {
                assert_eq!(graph.contains(&[*a], *b).unwrap(), in_a.contains(b));
                assert_eq!(HashSet::from_iter(graph.only_in(&[*a], &[*b]).unwrap()), in_a - in_b);
                let shared = in_a & in_b;
                let covered = |id: &Oid| {
                    history.iter().any(|(c, in_c)| c != id && shared.contains(c) && in_c.contains(id))
                };
                let bases: HashSet<Oid> = shared.iter().copied().filter(|id| !covered(id)).collect();
                assert_eq!(HashSet::from_iter(graph.merge_bases(&[*a], &[*b]).unwrap()), bases);
            }
        }
    }
}
