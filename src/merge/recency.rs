//! The rule for who wins a clash: the version that was written later, by the times in the commits.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use crate::format::Time;
use crate::store::{Graph, Oid};

/// When each side wrote its files. Most merges never ask, so it is found out on first use.
pub struct Recency {
    tips: [Vec<Oid>; 2],
    times: Option<[WriteTimes; 2]>,
}

/// Files are known by content, so neither moving one nor merging it counts as writing it.
#[derive(Default)]
struct WriteTimes {
    written: HashMap<Oid, Time>,
    merged_from: HashMap<Oid, Vec<Oid>>,
}

impl Recency {
    pub fn new(tips: [Vec<Oid>; 2]) -> Self {
        Self { tips, times: None }
    }

    /// Orders a version from each side. Equal times are told apart by content.
    pub fn later_first(&mut self, graph: &mut Graph, [a, b]: [Oid; 2]) -> Result<[Oid; 2]> {
        let [first, second] = &self.tips;
        let [of_a, of_b] = match &mut self.times {
            Some(times) => times,
            unknown => unknown
                .insert([WriteTimes::read(graph, first, second)?, WriteTimes::read(graph, second, first)?]),
        };
        Ok(if (of_a.time(a), a) > (of_b.time(b), b) { [a, b] } else { [b, a] })
    }
}

impl WriteTimes {
    fn read(graph: &mut Graph, tips: &[Oid], others: &[Oid]) -> Result<Self> {
        let store = graph.store();
        let mut times = Self::default();
        for commit in graph.only_in(tips, others)? {
            let node = graph.node(commit)?;
            if node.parents.len() < 2 {
                let changes = store.changes(node.parents.first().copied(), commit)?;
                let moved: HashSet<Oid> = changes.iter().filter_map(|change| change.old).collect();
                let written =
                    changes.iter().filter_map(|change| change.new).filter(|new| !moved.contains(new));
                times.written.extend(written.map(|blob| (blob, node.time)));
                continue;
            }
            for &parent in &node.parents {
                for change in store.changes(Some(parent), commit)? {
                    if let Some(new) = change.new {
                        times.merged_from.entry(new).or_default().extend(change.old);
                    }
                }
            }
        }
        Ok(times)
    }

    /// When `blob` was written or, if a merge made it, the latest of its sources.
    fn time(&self, blob: Oid) -> Option<Time> {
        let (mut latest, mut visited, mut open) = (None, HashSet::new(), vec![blob]);
        while let Some(blob) = open.pop() {
            match self.written.get(&blob) {
                Some(&time) => latest = latest.max(Some(time)),
                None if visited.insert(blob) => {
                    open.extend(self.merged_from.get(&blob).into_iter().flatten())
                }
                None => {}
            }
        }
        latest
    }
}
