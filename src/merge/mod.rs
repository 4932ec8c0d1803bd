//! Merging two histories into one tree.
//!
//! The tree depends on the two commits alone: not on the machine, its clock, or which of them is ours.
//! So machines that make the same merge agree, and merging their merges changes nothing.

pub mod conflicts;
mod files;
mod layout;
mod recency;

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;

use self::files::FlatTree;
use self::layout::Trees;
use self::recency::Recency;
use crate::store::{Graph, Oid, Snapshot};
use crate::teams;

/// Turns `tree`, which holds the files of `ours`, into the merge of `ours` and `theirs`.
pub fn commits(graph: &mut Graph, tree: &mut Snapshot, ours: Oid, theirs: Oid) -> Result<()> {
    Merger { graph, ancestors: HashMap::new() }.merge(tree, &[ours], theirs)
}

struct Merger<'g, 's> {
    graph: &'g mut Graph<'s>,
    /// The merges of several merge bases, which a tangled history asks for again and again.
    ancestors: HashMap<Vec<Oid>, FlatTree>,
}

impl Merger<'_, '_> {
    fn merge(&mut self, tree: &mut Snapshot, ours: &[Oid], theirs: Oid) -> Result<()> {
        let store = self.graph.store();
        let bases = self.graph.merge_bases(ours, &[theirs])?;
        let mut trees = Trees {
            base: self.ancestor(bases)?,
            sides: [FlatTree::of(tree)?, FlatTree::of(&store.snapshot(Some(theirs))?)?],
        };
        trees.align(store)?;

        let mut recency = Recency::new([ours.to_vec(), vec![theirs]]);
        let mut merged = FlatTree::default();
        let paths: BTreeSet<_> = trees.sides.iter().flat_map(FlatTree::paths).collect();
        for path in paths {
            let base = trees.base.get(path);
            match trees.sides.each_ref().map(|side| side.get(path)) {
                [Some(a), Some(b)] if a == b || base == Some(b) => merged.set(path, a),
                [Some(a), Some(b)] if base == Some(a) => merged.set(path, b),
                [Some(a), Some(b)] => {
                    let [winner, other] = recency.later_first(self.graph, [a, b])?;
                    merged.set_merged(store, path, base, winner, other)?;
                }
                // An edit beats a deletion.
                [Some(only), None] | [None, Some(only)] if base != Some(only) => merged.set(path, only),
                _ => {}
            }
        }
        merged.make_way_for_folders();
        merged.write_to(tree)?;
        teams::align_member_table(tree)
    }

    /// What two histories started from. Several merge bases are merged first, as both sides once did.
    fn ancestor(&mut self, bases: Vec<Oid>) -> Result<FlatTree> {
        if let Some(known) = self.ancestors.get(&bases) {
            return Ok(known.clone());
        }
        let mut tree = self.graph.store().snapshot(bases.first().copied())?;
        for next in 1..bases.len() {
            self.merge(&mut tree, &bases[..next], bases[next])?;
        }
        let files = FlatTree::of(&tree)?;
        if bases.len() > 1 {
            self.ancestors.insert(bases, files.clone());
        }
        Ok(files)
    }
}
