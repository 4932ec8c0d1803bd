//! Deleting the zone's objects that no ref leads to any more, and no others.
//!
//! It needs to know nothing of why they were given up, so after a crash it can simply be run again.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use gix::objs::{Find, Kind};
use serde::Serialize;

use super::repository::objects::{Object, links};
use super::repository::{loose, own_packs};
use super::{KEEP, Oid, Store};
use crate::error::ErrorKind;
use crate::format::needle::Needle;
use crate::format::{self, Action};
use crate::os::disk;
use crate::state::{HeldLock, LocalFile, Lock, cleaning};

/// Where given-up history is still to be found in the repository.
#[derive(Default, Serialize)]
pub struct Remains {
    /// The user's refs that lead to it.
    pub refs: Vec<String>,
    /// Packs that hold some of it among the user's objects.
    pub packs: Vec<PathBuf>,
}

impl Store {
    /// Notes, before the refs move, that these commits are about to be given up.
    pub fn owe_purge(&self, objects: impl IntoIterator<Item = Oid>) -> Result<()> {
        let all: HashSet<Oid> = self.owed().into_iter().chain(objects).collect();
        let list: String = all.iter().map(|id| format!("{id}\n")).collect();
        self.replace_file(&self.owed_path(), list.as_bytes())
    }

    pub fn owes_purge(&self) -> bool {
        self.owed_path().exists()
    }

    /// Waits for any packing to end, and keeps others from starting. Take it before a transaction.
    pub fn lock_packs(&self) -> Result<HeldLock> {
        let lock = self.lock(Lock::Packing)?;
        match self.git_is_collecting() {
            true => {
                Err(ErrorKind::Busy.refuse("`git gc` is running", "run the command again when it has ended"))
            }
            false => Ok(lock),
        }
    }

    /// Deletes the caches that may quote what is being forgotten, and takes these texts out of the other local files.
    pub fn clean_local_files(&self, needles: &[Needle]) -> Result<()> {
        cleaning::remove_caches(&self.location, &self.lock_within(Lock::Index, Duration::MAX)?)?;
        cleaning::scrub_files(&self.location, needles)
    }

    /// The caller holds the write lock and [`Store::lock_packs`].
    pub(super) fn purge(&self) -> Result<Remains> {
        let mut own_refs = self.side_refs()?;
        for name in [self.branch_ref(), KEEP.to_owned()] {
            own_refs.extend(self.read_ref(&name)?.map(|tip| (name, tip)));
        }
        for (name, _) in &own_refs {
            // This fails where there is no reflog, which is usual.
            self.git(["reflog", "expire", "--expire=all", "--expire-unreachable=all", name]).output()?;
        }
        let tips = |sign: &str| own_refs.iter().map(|(_, tip)| format!("{sign}{tip}\n")).collect();
        let ours = self.reachable(&[], tips(""))?;
        let theirs = self.reachable(&["--all", "--reflog", "--indexed-objects"], tips("^"))?;
        let is_garbage = |id: &Oid| !ours.contains(id) && !theirs.contains(id);

        let loose: Vec<Oid> = self.loose_objects().collect();
        let mut packs = Vec::new();
        for name in self.packs()? {
            let objects = self.packed_objects(&name)?;
            if objects.iter().any(is_garbage) {
                packs.push((name, objects));
            }
        }
        let packed = |own: bool| {
            packs
                .iter()
                .filter(move |(name, _)| self.is_own_pack(name) == own)
                .flat_map(|(_, objects)| objects)
        };
        let mut doomed: HashSet<Oid> = packed(true).copied().filter(is_garbage).collect();
        let strays =
            loose.iter().chain(packed(false)).copied().filter(|id| is_garbage(id) && !doomed.contains(id));
        let mut roots: Vec<Oid> = strays.filter(|&id| self.is_own_commit(id)).collect();
        roots.extend(self.owed().into_iter().chain(doomed.iter().copied()));
        self.gather(roots, is_garbage, &mut doomed, loose.iter().chain(packed(false)));

        let mut remains = Remains { refs: self.refs_into(&theirs)?, packs: Vec::new() };
        let (mut spent, mut survivors) = (Vec::new(), HashSet::<Oid>::new());
        for (name, objects) in
            packs.iter().filter(|(_, objects)| objects.iter().any(|id| doomed.contains(id)))
        {
            // What `git fetch` brought of the branch is ours too, though it bears no mark.
            let is_ours =
                self.is_own_pack(name) || objects.iter().all(|id| ours.contains(id) || doomed.contains(id));
            if is_ours && !self.is_kept_by_user(name) {
                survivors.extend(objects.iter().filter(|id| !doomed.contains(id)));
                spent.push(name);
            } else {
                remains.packs.push(self.pack_file(name, "pack"));
            }
        }
        let loose: Vec<Oid> = loose.into_iter().filter(|id| doomed.contains(id)).collect();
        if !doomed.is_empty() {
            // Once their commits are gone, nothing else would say that these were ours.
            self.owe_purge(
                loose.iter().copied().chain(doomed.iter().copied().filter(|_| !spent.is_empty())),
            )?;
            self.rewrite_commit_graph()?;
        }
        if !survivors.is_empty() {
            self.pack_objects(&["--window=0"], survivors.iter().map(|id| format!("{id}\n")).collect())?;
        }
        self.delete(&spent, &loose).context("cannot delete the old objects")?;
        Ok(remains)
    }

    fn reachable(&self, from: &[&str], revisions: String) -> Result<HashSet<Oid>> {
        let list = ["rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--stdin"];
        let git = self.git(list.iter().chain(from)).env("GIT_NO_LAZY_FETCH", "1");
        git.input(revisions).run()?.lines().map(str::parse).collect()
    }

    /// An object as it is on disk, with no fetch and no second look.
    fn peek(&self, id: Oid) -> Option<Object> {
        let mut buffer = Vec::new();
        let found = self.repo.objects.try_find(&id.0, &mut buffer).ok()??;
        Some(Object { kind: found.kind, data: found.data.to_vec() })
    }

    /// A write that was killed may have left its commit without the tree.
    fn is_own_commit(&self, id: Oid) -> bool {
        self.kind_of(id) == Some(Kind::Commit)
            && self.commit(id).is_ok_and(|commit| {
                Action::parse(&commit.message).kind != format::Kind::Other
                    && (self.kind_of(commit.tree).is_none() || self.is_zone(id).unwrap_or(false))
            })
    }

    /// Adds to `doomed` the garbage that `roots` lead to. It stops once all `candidates` are in.
    fn gather<'a>(
        &self,
        mut roots: Vec<Oid>,
        is_garbage: impl Fn(&Oid) -> bool,
        doomed: &mut HashSet<Oid>,
        candidates: impl Iterator<Item = &'a Oid>,
    ) {
        let mut open: HashSet<Oid> =
            candidates.copied().filter(|id| is_garbage(id) && !doomed.contains(id)).collect();
        let mut seen = HashSet::new();
        roots.retain(|id| is_garbage(id) && seen.insert(*id));
        while let Some(id) = roots.pop().filter(|_| !open.is_empty()) {
            if open.remove(&id) {
                doomed.insert(id);
            }
            let object = self.kind_of(id).filter(|&kind| kind != Kind::Blob).and_then(|_| self.peek(id));
            let named = object.and_then(|object| links(id, &object).ok()).unwrap_or_default();
            roots.extend(named.into_iter().filter(|link| is_garbage(link) && seen.insert(*link)));
        }
    }

    /// The refs, and the reflogs, that lead to commits of the zone among `objects`.
    fn refs_into(&self, objects: &HashSet<Oid>) -> Result<Vec<String>> {
        let is_old = |id: &str| id.parse().is_ok_and(|id| objects.contains(&id) && self.is_own_commit(id));
        let refs = self.git(["for-each-ref", "--format=%(refname) %(objectname) %(*objectname)"]).run()?;
        let reflogs = self.git(["log", "--walk-reflogs", "--all", "--format=%gD %H"]).output()?.stdout;
        let reflogs = String::from_utf8_lossy(&reflogs);
        let holders = refs.lines().chain(reflogs.lines()).filter_map(|line| line.split_once(' '));
        Ok(holders.filter(|(_, ids)| ids.split(' ').any(is_old)).map(|(name, _)| name.to_owned()).collect())
    }

    /// git's cache of commits must not name one that is gone.
    fn rewrite_commit_graph(&self) -> Result<()> {
        let info = self.location.objects_dir().join("info");
        let split = info.join("commit-graphs/commit-graph-chain").exists().then_some("--split=replace");
        if split.is_some() || info.join("commit-graph").exists() {
            let write = ["commit-graph", "write", "--reachable", "--no-progress", "--max-new-filters=0"];
            self.git(write.into_iter().chain(split)).run()?;
        }
        Ok(())
    }

    pub(super) fn delete(&self, packs: &[&String], objects: &[Oid]) -> std::io::Result<()> {
        let (objects_dir, pack_dir) = (self.location.objects_dir(), self.pack_dir());
        let mut files: Vec<PathBuf> = objects.iter().map(|&id| self.loose_path(id)).collect();
        let mut leftovers = vec![
            (&objects_dir, loose::DRAFT_PREFIX),
            (&objects_dir, own_packs::NEW_PREFIX),
            (&pack_dir, own_packs::DRAFT_PREFIX),
        ];
        if !packs.is_empty() && self.has_multi_pack_index() {
            // It is a cache that names the packs, and `git maintenance` makes it again.
            let _ = fs::remove_dir_all(pack_dir.join("multi-pack-index.d"));
            leftovers.push((&pack_dir, "multi-pack-index"));
        }
        for (dir, prefix) in leftovers {
            files.extend(
                disk::names(dir)?.iter().filter(|name| name.starts_with(prefix)).map(|name| dir.join(name)),
            );
        }
        files.iter().try_for_each(|file| disk::remove(file))?;
        packs.iter().try_for_each(|name| self.remove_pack(name))?;
        self.remove_unindexed_packs()?;
        let dirs: HashSet<PathBuf> =
            files.iter().map(|file| file.with_file_name("")).chain([pack_dir.clone()]).collect();
        disk::sync_dirs(&dirs)?;
        disk::remove(&self.owed_path())
    }

    fn owed(&self) -> Vec<Oid> {
        let list = fs::read_to_string(self.owed_path()).unwrap_or_default();
        list.lines().filter_map(|line| line.parse().ok()).collect()
    }

    fn owed_path(&self) -> PathBuf {
        self.location.file(LocalFile::OwedPurge)
    }

    /// Deletes the branch, every ref under `refs/atwz/`, and all the objects that only they led to.
    pub fn erase(&self) -> Result<Remains> {
        self.check_not_checked_out()?;
        let _locks = (self.lock_packs()?, self.lock_writes()?);
        let mut refs = self.side_refs()?;
        refs.extend(self.tip()?.map(|tip| (self.branch_ref(), tip)));
        let mut others = self.refs("refs/atwz/")?;
        others
            .extend(self.refs("refs/remotes/")?.into_iter().filter(|(name, _)| name.contains("/atwz-code/")));
        self.owe_purge(refs.iter().map(|(_, tip)| *tip).chain(others.iter().filter_map(|(_, tip)| *tip)))?;
        let others = others.into_iter().map(|(name, _)| name);
        refs.into_iter().map(|(name, _)| name).chain(others).try_for_each(|name| self.delete_ref(&name))?;
        self.for_long_walk()?.purge()
    }
}
