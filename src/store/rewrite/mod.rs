//! Making a history again without some of its content. Commits keep their authors and times, and
//! those that nothing was taken from, or from their ancestors, keep their ids.

mod folder;
mod output;
mod sieve;

use std::collections::HashMap;

use anyhow::Result;
use gix::objs::{Kind, WriteTo};

use self::folder::{Sifter, Slot};
use self::output::Output;
pub use self::sieve::{Sieve, Verdict};
use super::repository::packs::KeepFile;
use super::{Oid, Store};
use crate::format::Action;

/// A rewrite under way. It is given the commits one by one, parents first, and makes a counterpart of
/// each without what its [`Sieve`] takes out. The new objects go into one pack. It moves no ref.
pub struct Rewrite<'s> {
    store: &'s Store,
    sifter: Sifter<'s>,
    root: Slot,
    done: HashMap<Oid, Counterpart>,
    altered: usize,
    dropped: usize,
}

#[derive(Clone, Copy)]
struct Counterpart {
    commit: Oid,
    old_tree: Oid,
    tree: Oid,
}

/// What a rewrite came to. Its objects are safe from `git gc` until it is dropped.
pub struct Rewritten {
    done: HashMap<Oid, Counterpart>,
    /// Commits that brought something which is now left out.
    pub altered: usize,
    /// Those of them that had nothing else to say.
    pub dropped: usize,
    /// The paths that something was taken from, with the number of their versions.
    pub affected: Vec<(String, usize)>,
    _keep_file: Option<KeepFile>,
}

impl Rewritten {
    /// What stands for an old commit in the new history, if it was given.
    pub fn counterpart(&self, old: Oid) -> Option<Oid> {
        self.done.get(&old).map(|counterpart| counterpart.commit)
    }

    pub fn has_changed(&self, old: Oid) -> bool {
        self.counterpart(old) != Some(old)
    }
}

impl<'s> Rewrite<'s> {
    /// Unless it is `is_writing`, it only finds out what would change.
    pub fn new(store: &'s Store, sieve: &'s dyn Sieve, is_writing: bool) -> Self {
        let sifter = Sifter::new(store, sieve, Output::new(store, is_writing));
        Self { store, sifter, root: Slot::default(), done: HashMap::new(), altered: 0, dropped: 0 }
    }

    /// Rewrites a commit. Those of its parents that were not given before it are cut off.
    /// `instead` replaces what it says of itself, and makes it the user's.
    pub fn add(&mut self, id: Oid, instead: Option<&Action>) -> Result<()> {
        let old = self.store.raw_commit(id)?;
        let mut parents: Vec<Counterpart> = Vec::new();
        for parent in old.parents.iter().filter_map(|&parent| self.done.get(&Oid(parent))) {
            if parents.iter().all(|known| known.commit != parent.commit) {
                parents.push(*parent);
            }
        }
        if self.sifter.sieve.select_commit(id) {
            self.root.forget_answers();
        }
        let old_tree = Oid(old.tree);
        let (tree, brought) = self.sifter.root(&mut self.root, old_tree)?;
        if let [parent] = parents[..]
            && parent.tree == tree
            && (parent.old_tree != old_tree || old.parents.len() > 1)
        {
            self.altered += 1;
            self.dropped += 1;
            self.done.insert(id, Counterpart { commit: parent.commit, old_tree, tree });
            return Ok(());
        }
        let mut new = sifted(&old, self.sifter.sieve, brought);
        if let Some(action) = instead {
            new.message = action.message().into();
            new.author = new.committer.clone();
        }
        self.altered += usize::from(brought || new != old);
        new.tree = tree.0;
        new.parents = parents.iter().map(|parent| parent.commit.0).collect();
        let commit =
            if new == old { id } else { self.sifter.output.add(Kind::Commit, encoded(new)?, &mut None)? };
        self.done.insert(id, Counterpart { commit, old_tree, tree });
        Ok(())
    }

    /// Lets `substitute`, or what it has become, take the place of a commit that cannot be read.
    pub(super) fn substitute(&mut self, lost: Oid, substitute: Oid) {
        if let Some(&counterpart) = self.done.get(&substitute) {
            self.done.insert(lost, counterpart);
        }
    }

    /// Makes the new objects durable.
    pub fn finish(self) -> Result<Rewritten> {
        let Self { sifter, done, altered, dropped, .. } = self;
        Ok(Rewritten {
            done,
            altered,
            dropped,
            affected: sifter.affected.into_iter().collect(),
            _keep_file: sifter.output.finish()?,
        })
    }
}

impl Store {
    /// A commit in memory that says what `original` says, less what `sieve` takes, of other files.
    pub(super) fn recommit(
        &self,
        original: Oid,
        sieve: &dyn Sieve,
        tree: Oid,
        parent: Option<Oid>,
    ) -> Result<Oid> {
        let mut commit = sifted(&self.raw_commit(original)?, sieve, false);
        commit.tree = tree.0;
        commit.parents = parent.into_iter().map(|parent| parent.0).collect();
        self.add_object(Kind::Commit, encoded(commit)?)
    }
}

fn sifted(commit: &gix::objs::Commit, sieve: &dyn Sieve, brought: bool) -> gix::objs::Commit {
    let mut commit = commit.clone();
    if let Some(message) = sieve.message(&commit.message, brought) {
        commit.message = message.into();
    }
    for person in [&mut commit.author, &mut commit.committer] {
        for part in [&mut person.name, &mut person.email] {
            if let Some(name) = sieve.name(part) {
                *part = name.into();
            }
        }
    }
    commit
}

/// A signature would no longer hold, so the extra headers go.
fn encoded(commit: gix::objs::Commit) -> Result<Vec<u8>> {
    let mut data = Vec::new();
    gix::objs::Commit { extra_headers: Vec::new(), ..commit }.write_to(&mut data)?;
    Ok(data)
}
