//! Walking history across merges, in the order of `git log`.

use std::collections::{BinaryHeap, HashSet};

use anyhow::Result;

use super::{Commit, Oid, Store};

impl Store {
    /// The ancestors of `tip`, by their committers' dates. Each is read only when a child has been reached.
    pub fn newest_first(&self, tip: Option<Oid>) -> impl Iterator<Item = Result<Commit>> {
        let mut waiting: BinaryHeap<(i64, Oid)> = tip.map(|tip| (0, tip)).into_iter().collect();
        let mut seen = HashSet::new();
        std::iter::from_fn(move || {
            let (_, id) = waiting.pop()?;
            Some(self.commit(id).and_then(|commit| {
                // A shallow clone lacks the parents of its oldest commits.
                for &parent in
                    commit.parents.iter().filter(|&&parent| seen.insert(parent) && self.has_commit(parent))
                {
                    waiting.push((self.commit(parent)?.committed, parent));
                }
                Ok(commit)
            }))
        })
    }
}
