//! Which files differ between two trees. They are compared as bytes: a walk does so for every
//! commit, and cannot afford to load them.

use std::cmp::Ordering;

use anyhow::{Context, Result};
use gix::objs::tree::EntryRef;
use gix::objs::{Kind, TreeRefIter};

use super::snapshot::Snapshot;
use super::tree::child_path;
use super::{Commit, Oid, Store};
use crate::format::ZonePath;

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
        self.changes_in(&self.commit(to)?, from)
    }

    /// The regular files that `commit` changed, seen from one of its parents or from nothing.
    pub fn changes_in(&self, commit: &Commit, parent: Option<Oid>) -> Result<Vec<Change>> {
        let before = parent.map(|parent| self.commit(parent)).transpose()?.map(|parent| parent.tree);
        self.tree_changes(before, Some(commit.tree))
    }

    /// In git's order, so a file may come before the removal of the folder whose name it takes.
    pub fn tree_changes(&self, old: Option<Oid>, new: Option<Oid>) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        self.compare(&ZonePath::root(), old, new, &mut changes)?;
        Ok(changes)
    }

    fn compare(
        &self,
        dir: &ZonePath,
        old: Option<Oid>,
        new: Option<Oid>,
        changes: &mut Vec<Change>,
    ) -> Result<()> {
        let read = |tree: Option<Oid>| tree.map_or(Ok(Vec::new()), |tree| self.object(tree, Kind::Tree));
        let (old, new) = (read(old)?, read(new)?);
        let entries = |data| {
            let entries = TreeRefIter::from_bytes(data, self.repo.object_hash()).entries();
            entries.with_context(|| format!("a past tree of {dir}/ is malformed"))
        };
        let mut old = entries(&old)?.into_iter().peekable();
        let mut new = entries(&new)?.into_iter().peekable();
        loop {
            // Git's order tells a file from a folder of the same name, so a pair is of one sort.
            let order = match (old.peek(), new.peek()) {
                (Some(old), Some(new)) => old.cmp(new),
                (Some(_), None) => Ordering::Less,
                (None, _) => Ordering::Greater,
            };
            let (old, new) = (old.next_if(|_| order.is_le()), new.next_if(|_| order.is_ge()));
            let Some(entry) = old.or(new) else {
                return Ok(());
            };
            let id = |entry: Option<EntryRef>| {
                let entry = entry.filter(|entry| entry.mode.is_tree() || entry.mode.is_blob());
                entry.map(|entry| Oid(entry.oid.to_owned()))
            };
            let (old, new) = (id(old), id(new));
            if old != new
                && let Some(path) = child_path(dir, entry.filename)
            {
                match entry.mode.is_tree() {
                    true => self.compare(&path, old, new, changes)?,
                    false => changes.push(Change { path, old, new }),
                }
            }
        }
    }
}

impl Snapshot<'_> {
    /// The regular files that differ from `earlier`, counting the edits of both.
    pub fn changes_since(&self, earlier: &Snapshot<'_>) -> Result<Vec<Change>> {
        let store = self.store();
        store.tree_changes(Some(earlier.root.id(store)?), Some(self.root.id(store)?))
    }
}
