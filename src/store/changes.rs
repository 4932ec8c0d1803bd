//! Which files differ between two trees.

use std::collections::BTreeSet;

use anyhow::Result;

use super::tree::{Node, Tree, child_path};
use super::{Oid, Snapshot, Store};
use crate::model::ZonePath;

/// A file that was added, changed or removed, with its blobs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub path: ZonePath,
    pub old: Option<Oid>,
    pub new: Option<Oid>,
}

impl Store {
    /// The regular files that differ between two commits. `None` stands for no files.
    pub fn changes(&self, from: Option<Oid>, to: Oid) -> Result<Vec<Change>> {
        self.snapshot(Some(to))?.changes_since(&self.snapshot(from)?)
    }

    pub(super) fn tree_changes(&self, old: &Tree, new: &Tree) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        self.compare(&ZonePath::root(), old, new, &mut changes)?;
        Ok(changes)
    }

    fn compare(&self, dir: &ZonePath, old: &Tree, new: &Tree, changes: &mut Vec<Change>) -> Result<()> {
        let empty = Tree::default();
        let (old, new) = (old.children(self)?, new.children(self)?);
        for name in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            let (old, new) = (old.get(name), new.get(name));
            let (old_tree, new_tree) = (old.and_then(Node::tree), new.and_then(Node::tree));
            let tree_id = |tree: Option<&Tree>| tree.map(|tree| tree.id(self)).transpose();
            if tree_id(old_tree)? != tree_id(new_tree)?
                && let Some(path) = child_path(dir, name)
            {
                let (old, new) = (old_tree.unwrap_or(&empty), new_tree.unwrap_or(&empty));
                self.compare(&path, old, new, changes)?;
            }
            let (old, new) = (old.and_then(Node::blob), new.and_then(Node::blob));
            if old != new
                && let Some(path) = child_path(dir, name)
            {
                changes.push(Change { path, old, new });
            }
        }
        Ok(())
    }
}

impl Snapshot<'_> {
    /// The regular files that differ from `earlier`, counting the edits of both.
    pub fn changes_since(&self, earlier: &Snapshot<'_>) -> Result<Vec<Change>> {
        self.store().tree_changes(&earlier.root, &self.root)
    }
}
