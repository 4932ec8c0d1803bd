//! Packing the zone's objects, in a process of its own that nobody waits for.
//!
//! A commit takes some forty times less room packed than loose, and `git gc --auto` runs only when
//! the user happens to run git. Nothing is ever pruned here, and only our own packs are rewritten.
//! git is told each object to pack: asked to find them, it would walk the whole history.

use std::collections::HashSet;
use std::fmt::Write as _;
use std::{fs, io};

use anyhow::{Context, Result};
use gix::objs::{Kind, TreeRefIter};

use super::repair::verified;
use super::repository::loose::DRAFT_PREFIX;
use super::repository::packs::{NEW_PREFIX, OBJECTS_PER_PACKING, Pack, STALE_AFTER};
use super::{Location, Oid, Store};

use crate::os::disk;
use crate::state::{LocalFile, Lock};

/// A pack is merged with all smaller ones unless it is this many times their size. So packs stay
/// few, and an object is rewritten only a logarithmic number of times.
const GROWTH: u64 = 2;

/// A pack whose index is larger, at some 75,000 objects, is merged no more. That bounds a packing.
const FULL_INDEX_BYTES: u64 = 2 << 20;

/// Whether enough has been written since the last packing to call for another.
pub fn is_due(location: &Location) -> bool {
    fs::metadata(location.file(LocalFile::UnpackedTally))
        .is_ok_and(|tally| tally.len() >= OBJECTS_PER_PACKING as u64)
}

/// Packs the branch's loose objects, then merges our small packs. Writers carry on meanwhile.
pub fn run(store: &Store) -> Result<()> {
    // Giving way to a packing that is under way would leave loose all that came after its start.
    let _lock = store.lock(Lock::Packing)?;
    disk::remove(&store.location.file(LocalFile::UnpackedTally))?;
    let Some(tip) = store.tip()? else { return Ok(()) };
    if store.git_is_collecting() {
        return Ok(());
    }
    let was_whole = store.is_private_store().then(|| verified::is_whole(store));
    let may_delete = store.repo.config_snapshot().boolean("extensions.preciousObjects") != Some(true);
    let loose: HashSet<Oid> = store.loose_objects().collect();
    if !loose.is_empty() {
        store
            .packs()
            .write(&["--incremental"], listing(store, loose, Some(tip), store.is_private_store())?)?;
        if may_delete {
            store.git(["prune-packed", "--quiet"]).run()?;
        }
    }
    if may_delete {
        merge_packs(store)?;
    }
    was_whole.map(|was_whole| verified::note(store, was_whole)).transpose()?;
    remove_stale_drafts(store).context("cannot clear away unfinished objects")?;
    index_full_packs(store)
}

/// The size of a pack's index, which counts its objects however well they were compressed.
fn index_bytes(pack: &Pack) -> u64 {
    fs::metadata(pack.file("idx")).map_or(0, |index| index.len())
}

fn merge_packs(store: &Store) -> Result<()> {
    let mut packs = store.packs().outside_multi_pack_index()?;
    packs.retain(|pack| pack.is_ours() && !pack.file("keep").exists());
    let small = due_for_merging(packs, index_bytes);
    if small.len() < 2 {
        return Ok(());
    }
    let mut objects = HashSet::new();
    for pack in &small {
        objects.extend(pack.objects()?);
    }
    let merged = store.packs().write(&["--no-reuse-delta"], listing(store, objects, None, true)?)?;
    for pack in small.iter().filter(|pack| !merged.is_empty() && !merged.contains(&pack.name)) {
        // A `git gc` that has started meanwhile may have seen the pack, and removes it itself.
        if !store.git_is_collecting() {
            pack.remove()?;
        }
    }
    Ok(())
}

/// Keeps the full packs of a private store in a multi-pack-index. gix checks every offset of any other
/// pack as it opens it, so each command would take longer as the store grows.
///
/// The zone's repository gets none, since that would cover the user's objects too.
pub(super) fn index_full_packs(store: &Store) -> Result<()> {
    let is_full = |pack: &Pack| index_bytes(pack) >= FULL_INDEX_BYTES;
    if store.is_private_store() && store.packs().outside_multi_pack_index()?.iter().any(is_full) {
        let full = store.packs().all()?.into_iter().filter(is_full);
        let names: String = full.map(|pack| format!("{}.idx\n", pack.name)).collect();
        store.git(["multi-pack-index", "write", "--no-progress", "--stdin-packs"]).input(names).run()?;
    }
    Ok(())
}

/// What `git pack-objects` reads: the zone's objects among `objects`, each with the path that
/// lets git find its likes, and then the rest if `all`. It reads no object but these.
fn listing(store: &Store, mut objects: HashSet<Oid>, tip: Option<Oid>, all: bool) -> Result<String> {
    let is_commit = |id: &&Oid| store.kind_of(**id) == Some(Kind::Commit);
    let commits = objects.iter().filter(is_commit).filter_map(|&id| store.commit(id).ok());
    let mut commits: Vec<_> = commits
        .filter(|commit| all || Some(commit.id) == tip || store.is_own_commit(commit))
        .map(|commit| (commit.time, commit.id))
        .collect();
    commits.sort();
    let mut stack: Vec<_> = commits.into_iter().map(|(_, id)| (id, Kind::Commit, String::new())).collect();
    let mut listing = String::new();
    while let Some((id, kind, path)) = stack.pop() {
        if !objects.remove(&id) {
            continue;
        }
        writeln!(listing, "{id} {path}")?;
        if kind == Kind::Commit {
            let commit = store.commit(id)?;
            stack.extend(commit.parents.iter().map(|&parent| (parent, kind, String::new())));
            stack.push((commit.tree, Kind::Tree, String::new()));
        } else if kind == Kind::Tree {
            for entry in TreeRefIter::from_bytes(&store.object(id, kind)?, id.0.kind()).entries()? {
                let child = Oid(entry.oid.to_owned());
                if objects.contains(&child) {
                    let kind = if entry.mode.is_tree() { Kind::Tree } else { Kind::Blob };
                    stack.push((child, kind, format!("{path}/{}", entry.filename).replace('\n', " ")));
                }
            }
        }
    }
    if all {
        listing.extend(objects.iter().map(|id| format!("{id}\n")));
    }
    Ok(listing)
}

fn remove_stale_drafts(store: &Store) -> io::Result<()> {
    let dir = store.location.objects_dir();
    let is_draft = |name: &&String| name.starts_with(DRAFT_PREFIX) || name.starts_with(NEW_PREFIX);
    for name in disk::names(&dir)?.iter().filter(is_draft) {
        if disk::age(&dir.join(name)).is_some_and(|age| age > STALE_AFTER) {
            disk::remove(&dir.join(name))?;
        }
    }
    store.packs().tidy_marks()
}

fn due_for_merging<P>(mut packs: Vec<P>, size: impl Fn(&P) -> u64) -> Vec<P> {
    packs.retain(|pack| size(pack) < FULL_INDEX_BYTES);
    packs.sort_by_cached_key(&size);
    let (mut smaller, mut due) = (0, 0);
    for (index, size) in packs.iter().map(&size).enumerate() {
        if size < GROWTH * smaller {
            due = index + 1;
        }
        smaller += size;
    }
    packs.truncate(due);
    packs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_pack_is_left_alone_until_the_others_rival_it() {
        let due = |sizes: &[u64]| due_for_merging(sizes.to_vec(), |size| *size);
        assert_eq!(due(&[100, 10, 11]), [10, 11]);
        assert_eq!(due(&[100, 30, 31]), [30, 31, 100]);
        assert!(due(&[100, 30, 10]).is_empty());
        assert!(due(&[FULL_INDEX_BYTES, FULL_INDEX_BYTES + 1]).is_empty());
    }
}
