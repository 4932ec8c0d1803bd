//! Deleting the objects that `forget` has given up, and no others.
//!
//! A purge is [noted as owed](Store::owe_purge) before any ref moves. It needs to know nothing of why the
//! objects were given up, so after a crash it can simply be run again.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;
use std::{fs, io};

use anyhow::{Context, Result};
use gix::objs::Kind;
use serde::Serialize;

use super::repair::verified;
use super::repository::loose;
use super::repository::objects::links;
use super::repository::packs::{self, MULTI_PACK_INDEX, Pack};
use super::{KEEP, Oid, Store, Transaction, packing};
use crate::error::ErrorKind;
use crate::format::needle::Needle;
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
        let all: HashSet<Oid> = self.read_ids(LocalFile::OwedPurge)?.into_iter().chain(objects).collect();
        self.write_ids(LocalFile::OwedPurge, all)
    }

    pub fn owes_purge(&self) -> bool {
        self.location.file(LocalFile::OwedPurge).exists()
    }
}

/// The right to delete objects. While it is held, no packing runs that could copy them to a new pack.
pub struct Purge<'s> {
    pub store: &'s Store,
    _packing: HeldLock,
}

impl<'s> Purge<'s> {
    /// Waits for any packing to end. It must come before the transaction that gives the objects up.
    pub fn prepare(store: &'s Store) -> Result<Self> {
        let packing = store.lock(Lock::Packing)?;
        if store.git_is_collecting() {
            return Err(
                ErrorKind::Busy.refuse("`git gc` is running", "run the command again when it has ended")
            );
        }
        Ok(Self { store, _packing: packing })
    }

    /// Deletes the caches that may quote what is being forgotten, and takes these texts out of the other local files.
    pub fn clean_local_files(zone: &Store, needles: &[Needle]) -> Result<()> {
        cleaning::remove_caches(&zone.location, &zone.lock_within(Lock::Index, Duration::MAX)?)?;
        cleaning::scrub_files(&zone.location, needles)
    }

    /// Deletes atwz's objects that no ref leads to. The transaction proves that nobody is writing any.
    pub fn run(&self, _writing: &Transaction) -> Result<Remains> {
        disk::touch(&self.store.location.file(LocalFile::LastPurge))?;
        if self.store.is_private_store() { prune(self.store) } else { purge(&self.store.for_long_walk()?) }
    }

    /// Deletes the branch, every ref under `refs/atwz/`, and all the objects that only they led to.
    pub fn erase(store: &Store) -> Result<Remains> {
        store.check_not_checked_out()?;
        let _locks = (Purge::prepare(store)?, store.lock_writes()?);
        let mut refs = store.refs("refs/remotes/")?;
        refs.retain(|(name, _)| name.contains("/atwz-code/"));
        refs.extend(store.side_refs()?.into_iter().map(|side| (side.name, Some(side.tip))));
        refs.extend(store.tip()?.map(|tip| (store.branch_ref(), Some(tip))));
        refs.extend(store.refs("refs/atwz/")?);
        store.owe_purge(refs.iter().filter_map(|(_, tip)| *tip))?;
        refs.iter().try_for_each(|(name, _)| store.delete_ref(name))?;
        purge(&store.for_long_walk()?)
    }
}

/// Every object in a private store is atwz's own, so git may repack and prune it whole.
fn prune(store: &Store) -> Result<Remains> {
    let dir = store.packs().dir();
    for name in disk::names(&dir)?.iter().filter(|name| !name.starts_with("pack-") || name.ends_with(".keep"))
    {
        disk::remove(&dir.join(name))?;
    }
    store.git(["repack", "-a", "-d", "-n", "--quiet"]).settings(["repack.writeBitmaps=false"]).run()?;
    store.git(["prune", "--expire=now"]).run()?;
    delete(store, &[], &[]).context("cannot delete the old objects")?;
    verified::discard(store)?;
    packing::index_full_packs(store).map(|()| Remains::default())
}

/// The zone shares its repository with the user, whose own unreachable objects must stay. So only that
/// garbage is doomed which is in a pack of ours, or which a commit of ours leads to.
fn purge(store: &Store) -> Result<Remains> {
    let mut own_refs: Vec<_> = store.side_refs()?.into_iter().map(|side| (side.name, side.tip)).collect();
    for name in [store.branch_ref(), KEEP.to_owned()] {
        own_refs.extend(store.read_ref(&name)?.map(|tip| (name, tip)));
    }
    for (name, _) in &own_refs {
        // This fails where there is no reflog, which is usual.
        store.git(["reflog", "expire", "--expire=all", "--expire-unreachable=all", name]).output()?;
    }
    let tips = |sign: &str| own_refs.iter().map(|(_, tip)| format!("{sign}{tip}\n")).collect();
    let ours = reachable(store, &[], tips(""))?;
    let users = reachable(store, &["--all", "--reflog", "--indexed-objects"], tips("^"))?;
    let is_garbage = |id: &Oid| !ours.contains(id) && !users.contains(id);

    let loose: Vec<Oid> = store.loose_objects().filter(is_garbage).collect();
    let (mut doomed, mut undecided) = (HashSet::new(), HashSet::from_iter(loose.iter().copied()));
    let mut packs = Vec::new();
    for pack in store.packs().all()? {
        let objects = pack.objects()?;
        if objects.iter().any(is_garbage) {
            let garbage = if pack.is_ours() { &mut doomed } else { &mut undecided };
            garbage.extend(objects.iter().copied().filter(is_garbage));
            packs.push((pack, objects));
        }
    }
    undecided.retain(|id| !doomed.contains(id));
    let mut roots: Vec<Oid> = undecided.iter().copied().filter(|&id| is_own_commit(store, id)).collect();
    roots.extend(store.read_ids(LocalFile::OwedPurge)?.iter().chain(&doomed));
    doomed.extend(led_to(store, roots, is_garbage, undecided));

    let mut remains = Remains { refs: refs_into(store, &users)?, packs: Vec::new() };
    let (mut spent, mut survivors) = (Vec::new(), HashSet::<Oid>::new());
    packs.retain(|(_, objects)| objects.iter().any(|id| doomed.contains(id)));
    for (pack, objects) in packs {
        // What `git fetch` brought of the branch is ours too, though it bears no mark.
        let is_ours = pack.is_ours() || objects.iter().all(|id| ours.contains(id) || doomed.contains(id));
        if is_ours && !pack.is_kept_by_user() {
            survivors.extend(objects.iter().filter(|id| !doomed.contains(id)));
            spent.push(pack);
        } else {
            remains.packs.push(pack.file("pack"));
        }
    }
    let loose: Vec<Oid> = loose.into_iter().filter(|id| doomed.contains(id)).collect();
    if !doomed.is_empty() {
        // Once their commits are gone, nothing else would say that these were ours.
        store.owe_purge(if spent.is_empty() { loose.clone() } else { Vec::from_iter(doomed) })?;
        rewrite_commit_graph(store)?;
    }
    if !survivors.is_empty() {
        store.packs().write(&["--window=0"], survivors.iter().map(|id| format!("{id}\n")).collect())?;
    }
    delete(store, &spent, &loose).context("cannot delete the old objects")?;
    Ok(remains)
}

fn reachable(store: &Store, options: &[&str], revisions: String) -> Result<HashSet<Oid>> {
    let list = store.git(["rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--stdin"]);
    list.args(options).env("GIT_NO_LAZY_FETCH", "1").input(revisions).run()?.lines().map(str::parse).collect()
}

fn is_own_commit(store: &Store, id: Oid) -> bool {
    store.kind_of(id) == Some(Kind::Commit)
        && store.commit(id).is_ok_and(|commit| store.is_own_commit(&commit))
}

/// Those of the `candidates` that `roots` lead to through garbage. It stops once it has found them all.
fn led_to(
    store: &Store,
    mut roots: Vec<Oid>,
    is_garbage: impl Fn(&Oid) -> bool,
    mut candidates: HashSet<Oid>,
) -> Vec<Oid> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    roots.retain(|id| is_garbage(id) && seen.insert(*id));
    while !candidates.is_empty()
        && let Some(id) = roots.pop()
    {
        found.extend(candidates.take(&id));
        if store.kind_of(id).is_some_and(|kind| kind != Kind::Blob) {
            let named = store.stored_object(id).and_then(|object| links(id, &object)).unwrap_or_default();
            roots.extend(named.into_iter().filter(|link| is_garbage(link) && seen.insert(*link)));
        }
    }
    found
}

/// The refs, and the reflogs, that lead to commits of the zone among `objects`.
fn refs_into(store: &Store, objects: &HashSet<Oid>) -> Result<Vec<String>> {
    let is_old = |id: &str| id.parse().is_ok_and(|id| objects.contains(&id) && is_own_commit(store, id));
    let refs = store.git(["for-each-ref", "--format=%(refname) %(objectname) %(*objectname)"]).run()?;
    let reflogs = store.git(["log", "--walk-reflogs", "--all", "--format=%gD %H"]).output()?.stdout;
    let reflogs = String::from_utf8_lossy(&reflogs);
    let holders = refs.lines().chain(reflogs.lines()).filter_map(|line| line.split_once(' '));
    Ok(holders.filter(|(_, ids)| ids.split(' ').any(is_old)).map(|(name, _)| name.to_owned()).collect())
}

/// git's cache of commits must not name one that is gone.
fn rewrite_commit_graph(store: &Store) -> Result<()> {
    let info = store.location.objects_dir().join("info");
    let split = info.join("commit-graphs/commit-graph-chain").exists().then_some("--split=replace");
    if split.is_some() || info.join("commit-graph").exists() {
        let write =
            store.git(["commit-graph", "write", "--reachable", "--no-progress", "--max-new-filters=0"]);
        write.args(split).run()?;
    }
    Ok(())
}

/// Durably deletes these packs and loose objects, and whatever kills have left of others. The purge is then no longer owed.
fn delete(store: &Store, spent: &[Pack], objects: &[Oid]) -> io::Result<()> {
    let (objects_dir, pack_dir) = (store.location.objects_dir(), store.packs().dir());
    let mut files: Vec<PathBuf> = objects.iter().map(|&id| store.loose_path(id)).collect();
    let mut leftovers = vec![
        (&objects_dir, loose::DRAFT_PREFIX),
        (&objects_dir, packs::NEW_PREFIX),
        (&pack_dir, packs::DRAFT_PREFIX),
    ];
    if !spent.is_empty() {
        // It is a cache that names the packs, and `git maintenance` makes it again.
        let _ = fs::remove_dir_all(pack_dir.join(MULTI_PACK_INDEX).with_extension("d"));
        leftovers.push((&pack_dir, MULTI_PACK_INDEX));
    }
    for (dir, prefix) in leftovers {
        files.extend(
            disk::names(dir)?.iter().filter(|name| name.starts_with(prefix)).map(|name| dir.join(name)),
        );
    }
    files.iter().try_for_each(|file| disk::remove(file))?;
    spent.iter().try_for_each(Pack::remove)?;
    store.packs().marked()?.iter().filter(|pack| !pack.file("idx").exists()).try_for_each(Pack::remove)?;
    let dirs: HashSet<PathBuf> =
        files.iter().map(|file| file.with_file_name("")).chain([pack_dir.clone()]).collect();
    disk::sync_dirs(&dirs)?;
    disk::remove(&store.location.file(LocalFile::OwedPurge))
}
