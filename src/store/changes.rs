//! Which files differ between two trees: of the zone, of the record, or of the user's code.

use std::cell::Cell;

use anyhow::{Context, Result};
use gix::bstr::BString;
use gix::diff::tree::recorder::Change as Recorded;
use gix::diff::tree::{Recorder, State};
use gix::objs::{Data, Find, Kind, TreeRefIter};

use super::{CodeFile, Commit, Oid, Repository};
use crate::format::ZonePath;

/// A regular file that was added, changed or removed, with its blobs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub path: ZonePath,
    pub old: Option<Oid>,
    pub new: Option<Oid>,
}

/// A path, with what it held before and after. Unlike a [`Change`], it may be a link or have any name.
type Difference = (BString, Option<CodeFile>, Option<CodeFile>);

impl Repository {
    /// The regular files that differ between two commits. `None` stands for no files.
    pub fn changes(&self, from: Option<Oid>, to: Oid) -> Result<Vec<Change>> {
        self.changes_in(&self.commit(to)?, from)
    }

    /// The regular files that `commit` changed, seen from one of its parents or from nothing.
    pub fn changes_in(&self, commit: &Commit, parent: Option<Oid>) -> Result<Vec<Change>> {
        self.tree_changes(self.tree_of(parent)?, Some(commit.tree))
    }

    /// Sorted by path, so a file may come before the removal of the folder whose name it takes.
    pub fn tree_changes(&self, old: Option<Oid>, new: Option<Oid>) -> Result<Vec<Change>> {
        let blob = |file: Option<CodeFile>| file.filter(CodeFile::is_regular).map(|file| file.blob);
        let change = |(path, old, new): Difference| {
            let path = ZonePath::parse(str::from_utf8(&path).ok()?).ok()?;
            Some(Change { path, old: blob(old), new: blob(new) })
        };
        let changes = self.diff_trees(old, new, &|_| true)?.into_iter().filter_map(change);
        Ok(changes.filter(|change| change.old != change.new).collect())
    }

    /// Compares two trees, as if they held no files and folders but those that are `wanted`.
    pub(super) fn diff_trees(
        &self,
        old: Option<Oid>,
        new: Option<Oid>,
        wanted: &dyn Fn(Oid) -> bool,
    ) -> Result<Vec<Difference>> {
        let trees = TreeReader { repository: self, wanted, failure: Cell::new(None) };
        let (old, new) = (trees.read(old)?, trees.read(new)?);
        let entries = |tree| TreeRefIter::from_bytes(tree, self.repo.object_hash());
        let mut recorder = Recorder::default();
        let compared = gix::diff::tree(entries(&old), entries(&new), State::default(), &trees, &mut recorder);
        if let Some(failure) = trees.failure.take() {
            return Err(failure);
        }
        compared.context("a tree is malformed")?;

        let file = |mode, id| CodeFile::new(mode, Oid(id)).filter(|file| wanted(file.blob));
        let difference = |recorded| match recorded {
            Recorded::Addition { path, entry_mode, oid, .. } => (path, None, file(entry_mode, oid)),
            Recorded::Deletion { path, entry_mode, oid, .. } => (path, file(entry_mode, oid), None),
            Recorded::Modification { path, previous_entry_mode, previous_oid, entry_mode, oid } => {
                (path, file(previous_entry_mode, previous_oid), file(entry_mode, oid))
            }
        };
        let differences = recorder.records.into_iter().map(difference);
        let mut differences: Vec<Difference> = differences.filter(|(_, old, new)| old != new).collect();
        differences.sort_by(|one, other| one.0.cmp(&other.0));
        Ok(differences)
    }
}

/// Gives gix its trees through [`Repository::object`], which sees unpublished objects and rides out `git gc`.
struct TreeReader<'r> {
    repository: &'r Repository,
    wanted: &'r dyn Fn(Oid) -> bool,
    /// Why a tree could not be read. gix would drop the error's hint.
    failure: Cell<Option<anyhow::Error>>,
}

impl TreeReader<'_> {
    fn read(&self, tree: Option<Oid>) -> Result<Vec<u8>> {
        match tree {
            Some(tree) if (self.wanted)(tree) => self.repository.object(tree, Kind::Tree),
            _ => Ok(Vec::new()),
        }
    }
}

impl Find for TreeReader<'_> {
    fn try_find<'a>(&self, id: &gix::oid, buffer: &'a mut Vec<u8>) -> gix::Result<Option<Data<'a>>> {
        match self.read(Some(Oid(id.to_owned()))) {
            Ok(tree) => {
                *buffer = tree;
                Ok(Some(Data { kind: Kind::Tree, object_hash: id.kind(), data: buffer }))
            }
            Err(failure) => {
                self.failure.set(Some(failure));
                Ok(None)
            }
        }
    }
}
