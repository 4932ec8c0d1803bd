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
use super::repository::own_packs::Shield;
use super::repository::refs::{Expect, RefUpdate};
use super::{KEEP, Oid, Store};
use crate::error::ErrorKind;
use crate::os::disk;

/// Above this many objects, one pack is quicker than loose files and needs few descriptors.
const MOST_LOOSE_OBJECTS: usize = 100;

/// The objects that a move of the branch brings with it.
struct Load<'a> {
    store: &'a Store,
    objects: Vec<(Oid, &'a Object)>,
    /// Set once they are in a pack.
    shield: Option<Shield>,
    /// Commits that were on disk before, but perhaps not under any ref: those just fetched.
    foreign: Vec<Oid>,
}

impl Store {
    /// Makes a commit that is in memory durable, and gives it a ref outside the branch.
    pub fn keep_commit(&self, name: &str, commit: Oid) -> Result<()> {
        self.keep_commit_locked(&self.lock_writes()?, name, commit)
    }

    pub(super) fn keep_commit_locked(&self, lock: &WriteLock, name: &str, commit: Oid) -> Result<()> {
        // The load borrows what is taken, and reads its commits back through the store.
        let pending = self.pending.take();
        self.pending.replace(
            pending
                .iter()
                .filter(|(_, it)| it.kind == Kind::Commit)
                .map(|(id, it)| (*id, it.clone()))
                .collect(),
        );
        let mut load = Load::new(self, &pending, None, commit)?;
        load.write(load.needs_pack(), std::iter::empty())?;
        self.pending.take();
        self.set_ref_locked(lock, name, commit)?;
        let _ = self.count_unpacked(if load.shield.is_some() { 0 } else { load.objects.len() });
        load.secure()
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
        let mut load = Load::new(self, &pending, from, to)?;
        load.write(
            load.needs_pack(),
            branch.file().into_iter().chain(keep.as_ref().and_then(RefUpdate::file)),
        )?;

        if let Some(other) = branch.apply_if(Expect::AbsentOr(from), || load.secure())? {
            return Ok(Some(other));
        }
        // A `git gc` that starts from now on sees the branch.
        if let Err(error) = load.secure().and_then(|()| load.secure_foreign(from)) {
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
        let _ = self.count_unpacked(if load.shield.is_some() { 0 } else { load.objects.len() });
        let written: HashSet<Oid> = load.objects.iter().map(|(id, _)| *id).collect();
        drop(load);
        drop(pending);
        self.pending.borrow_mut().retain(|id, _| !written.contains(id));
        Ok(None)
    }
}

impl<'a> Load<'a> {
    /// The pending objects that `to` leads to, each after those that it names.
    fn new(store: &'a Store, pending: &'a HashMap<Oid, Object>, from: Option<Oid>, to: Oid) -> Result<Self> {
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
                stack.extend(links(id, object)?.into_iter().map(|link| (link, false)));
                if object.kind == Kind::Commit {
                    commits.extend(store.commit(id)?.parents);
                }
            }
        }
        commits.retain(|id| !pending.contains_key(id) && Some(*id) != from);
        Ok(Self { store, objects, shield: None, foreign: commits })
    }

    fn needs_pack(&self) -> bool {
        self.objects.len() > MOST_LOOSE_OBJECTS || self.store.git_is_collecting()
    }

    /// Makes the objects durable, and some other files in the same batch.
    fn write<'f>(&mut self, as_pack: bool, others: impl Iterator<Item = &'f File>) -> Result<()> {
        let store = self.store;
        let write = || -> Result<()> {
            let drafts = if as_pack && !self.objects.is_empty() {
                let (drafts, shield) = store.draft_pack(&self.objects)?;
                self.shield = Some(shield);
                drafts
            } else {
                // The commit is named first, so that a purge can find whatever a kill leaves.
                store.draft_loose(&self.objects)?.into_iter().rev().collect()
            };
            let mut files: Vec<&File> = drafts.iter().map(|draft| draft.file.as_file()).collect();
            for file in others {
                files.push(file);
            }
            disk::sync(files)?;
            Ok(store.put_in_place(drafts)?)
        };
        write().with_context(|| format!("cannot write to {}", store.location.objects_dir().display()))
    }

    /// Writes the objects again as a pack, if loose ones are in danger or gone.
    fn secure(&mut self) -> Result<()> {
        let store = self.store;
        let is_gone = |(id, _): &(Oid, &Object)| !store.loose_path(*id).exists();
        if self.shield.is_none() && (store.git_is_collecting() || self.objects.iter().any(is_gone)) {
            self.write(true, std::iter::empty())?;
        }
        Ok(())
    }

    /// Fails if fetched commits were pruned. Beside `git gc` they are copied to a pack: one that
    /// appears after the branch has moved is either unknown to it, or known to be needed.
    fn secure_foreign(&self, from: Option<Oid>) -> Result<()> {
        if self.foreign.is_empty() {
            return Ok(());
        }
        let wanted = self.foreign.iter().map(|id| format!("{id}\n"));
        let range: String = wanted.chain(from.map(|id| format!("^{id}\n"))).collect();
        let is_whole = if self.store.git_is_collecting() {
            self.store.pack_objects(&["--revs", "--missing=allow-promisor"], range).is_ok()
        } else {
            // A new handle, because this one may have a deleted pack mapped.
            let fresh = Store::at(self.store.location.clone())?;
            self.foreign.iter().all(|&id| fresh.has_commit(id))
        };
        is_whole.then_some(()).ok_or_else(|| {
            ErrorKind::Busy.refuse(
                "`git gc` deleted what was just fetched, so nothing was saved",
                "run the command again",
            )
        })
    }
}
