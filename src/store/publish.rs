//! The write path: objects reach the disk, then their names, then the branch.
//!
//! In that order a power cut never leaves an empty object, or a branch that names a missing one.
//! But until the branch moves, `git gc --prune=now` takes the objects for garbage, and it may
//! delete them long after it has looked. So beside it they go in a pack that it cannot touch.

use std::collections::{HashMap, HashSet};
use std::fs::File;

use anyhow::{Context, Result};
use gix::objs::Kind;

use super::repository::lock::WriteLock;
use super::repository::objects::{Object, links};
use super::repository::pack_writer::PackWriter;
use super::repository::packs::KeepFile;
use super::repository::refs::{Expect, RefUpdate};
use super::{KEEP, Oid, Store};
use crate::error::ErrorKind;

/// Above this many objects, one pack is quicker than loose files and needs few descriptors.
const MOST_LOOSE_OBJECTS: usize = 100;

/// In bytes. git copies an object from pack to pack as it is, but compresses a loose one again for each.
const LARGEST_LOOSE_OBJECT: usize = 1 << 20;

/// The new objects that a move of a ref needs on disk.
struct NewObjects<'a> {
    store: &'a Store,
    objects: Vec<(Oid, &'a Object)>,
    /// Set once they are in a pack.
    keep_file: Option<KeepFile>,
    /// Commits that were on disk before, but perhaps not under any ref: those just fetched.
    fetched: Vec<Oid>,
}

impl Store {
    /// Makes a commit that is in memory durable, and gives it a ref outside the branch.
    /// All other objects that are in memory are dropped.
    pub(super) fn keep_commit(&self, lock: &WriteLock, name: &str, commit: Oid) -> Result<()> {
        let pending = self.pending.take();
        let mut new = NewObjects::of(self, &pending, None, commit)?;
        new.write(new.needs_pack(), &[])?;
        self.set_ref_locked(lock, name, commit)?;
        new.count();
        new.secure()
    }

    /// Moves the branch from `from` to `to`, durably. A deleted branch is made again.
    /// If something else has moved the branch, it stays there, and that commit is returned.
    ///
    /// `is_reset` says that `to` may not descend from `from`. Then `keep` has to follow at once.
    pub(super) fn publish(
        &self,
        lock: &WriteLock,
        from: Option<Oid>,
        to: Oid,
        is_reset: bool,
    ) -> Result<Option<Oid>> {
        let name = self.branch_ref();
        match self.read_ref(&name)? {
            Some(_) if from == Some(to) => return Ok(None),
            Some(_) => {}
            None => {
                if let Some(other) = self.branch_in_the_way(&name)? {
                    return Err(self.branch_is_taken(&format!("cannot exist beside {other}")));
                }
            }
        }
        let branch = RefUpdate::prepare(self, lock, &name, to)?;
        // Nobody runs git on the branch of a private store, so it needs no second ref.
        let keep =
            (!self.location.is_bare()).then(|| RefUpdate::prepare(self, lock, KEEP, to)).transpose()?;
        let pending = self.pending.borrow();
        let mut new = NewObjects::of(self, &pending, from, to)?;
        let ref_files: Vec<&File> = keep.iter().chain([&branch]).filter_map(RefUpdate::file).collect();
        // A turn makes a dozen objects, and a pack is two files to sync. The user's repository is spared so many packs.
        new.write(self.is_private_store() || new.needs_pack(), &ref_files)?;

        if let Some(other) = branch.apply_if(Expect::AbsentOr(from), || new.secure())? {
            return Ok(Some(other));
        }
        // A `git gc` that starts from now on sees the branch.
        if let Err(error) = new.secure().and_then(|()| new.secure_fetched(from)) {
            drop((branch, keep));
            from.map(|from| self.move_ref(lock, &name, from, Expect::AbsentOr(Some(to)))).transpose()?;
            return Err(error);
        }
        branch.sync()?;
        match keep {
            Some(keep) if is_reset => keep.apply(Expect::Anything).and_then(|_| keep.sync())?,
            // The action is saved. A `keep` that cannot follow now catches up with the next one.
            Some(keep) => drop(keep.apply(Expect::Anything)),
            None => {}
        }
        new.count();
        let written: HashSet<Oid> = new.objects.iter().map(|(id, _)| *id).collect();
        drop(new);
        drop(pending);
        self.pending.borrow_mut().retain(|id, _| !written.contains(id));
        Ok(None)
    }
}

impl<'a> NewObjects<'a> {
    /// The pending objects that `to` leads to, each after those that it names.
    fn of(store: &'a Store, pending: &'a HashMap<Oid, Object>, from: Option<Oid>, to: Oid) -> Result<Self> {
        let (mut objects, mut commits) = (Vec::new(), vec![to]);
        let mut seen = HashSet::new();
        let mut stack = vec![(to, false)];
        while let Some((id, expanded)) = stack.pop() {
            let Some(object) = pending.get(&id) else {
                continue;
            };
            if expanded {
                objects.push((id, object));
            } else if seen.insert(id) {
                stack.push((id, true));
                let links = links(id, object)?;
                if object.kind == Kind::Commit {
                    // Its last link is its tree.
                    commits.extend(&links[..links.len() - 1]);
                }
                stack.extend(links.into_iter().map(|link| (link, false)));
            }
        }
        commits.retain(|id| !pending.contains_key(id) && Some(*id) != from);
        Ok(Self { store, objects, keep_file: None, fetched: commits })
    }

    fn needs_pack(&self) -> bool {
        let has_large = self.objects.iter().any(|(_, object)| object.data.len() > LARGEST_LOOSE_OBJECT);
        self.objects.len() > MOST_LOOSE_OBJECTS || has_large || self.store.git_is_collecting()
    }

    /// Makes the objects durable, and some other files in the same batch.
    fn write(&mut self, as_pack: bool, others: &[&File]) -> Result<()> {
        let store = self.store;
        let mut write = || -> Result<()> {
            if !as_pack || self.objects.is_empty() {
                // The commit is named first, so that a purge can find whatever a kill leaves.
                let drafts = store.draft_loose(&self.objects)?.into_iter().rev().collect();
                return Ok(store.put_in_place(drafts, others)?);
            }
            let mut pack = PackWriter::new(store)?;
            for (id, object) in &self.objects {
                pack.add(*id, object.kind, &object.data)?;
            }
            self.keep_file = Some(pack.finish(others)?);
            Ok(())
        };
        write().with_context(|| format!("cannot write to {}", store.location.objects_dir().display()))
    }

    fn count(&self) {
        match self.keep_file {
            Some(_) => self.store.packs().count_pack(self.objects.len()),
            None => self.store.packs().count_unpacked(self.objects.len()),
        }
    }

    /// Writes the objects again as a pack, if loose ones are in danger or gone.
    fn secure(&mut self) -> Result<()> {
        let store = self.store;
        let is_gone = |(id, _): &(Oid, &Object)| !store.loose_path(*id).exists();
        if self.keep_file.is_none() && (store.git_is_collecting() || self.objects.iter().any(is_gone)) {
            self.write(true, &[])?;
        }
        Ok(())
    }

    /// Fails if fetched commits were pruned. Beside `git gc` they are copied to a pack: one that
    /// appears after the branch has moved is either unknown to it, or known to be needed.
    fn secure_fetched(&self, from: Option<Oid>) -> Result<()> {
        if self.fetched.is_empty() {
            return Ok(());
        }
        let wanted = self.fetched.iter().map(|id| format!("{id}\n"));
        let range: String = wanted.chain(from.map(|id| format!("^{id}\n"))).collect();
        let is_whole = if self.store.git_is_collecting() {
            self.store.packs().write(&["--revs", "--missing=allow-promisor"], range).is_ok()
        } else {
            // A new handle, because this one may have a deleted pack mapped.
            let fresh = Store::at(self.store.location.clone())?;
            self.fetched.iter().all(|&id| fresh.has_commit(id))
        };
        if !is_whole {
            let what = "`git gc` deleted what was just fetched, so nothing was saved";
            return Err(ErrorKind::Busy.refuse(what, "run the command again"));
        }
        Ok(())
    }
}
