//! Packing the zone's objects, in a process of its own that nobody waits for.
//!
//! A commit takes some forty times less room packed than loose, and `git gc --auto` runs only when
//! the user happens to run git. Nothing is ever pruned here, and only our own packs are rewritten.
//! git is told each object to pack: asked to find them, it would walk the whole history.

use std::collections::HashSet;
use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, Write};

use anyhow::{Context, Result};
use gix::objs::{Kind, TreeRefIter};

use super::repository::loose::DRAFT_PREFIX;
use super::repository::own_packs::{NEW_PREFIX, STALE_AFTER};
use super::{Location, Oid, Store};
use crate::format::{self, Action};
use crate::os::disk;
use crate::state::{LocalFile, Lock};

/// About sixty commits. Each loose object takes a disk block, so these come to some 2 MB.
const OBJECTS_PER_PACK: u64 = 500;

/// What a write counts for that leaves a pack, or up to 100 objects that git fetched loose.
const OBJECTS_PER_PULL: usize = 50;

/// A pack is merged with all smaller ones unless it is this many times their size. So packs stay
/// few, and an object is rewritten only a logarithmic number of times.
const GROWTH: u64 = 2;

/// A pack whose index is larger, at some 75,000 objects, is merged no more. That bounds a packing.
const FULL_INDEX_BYTES: u64 = 2 << 20;

impl Store {
    /// Whether enough has been written since the last packing to call for another.
    pub fn needs_packing(location: &Location) -> bool {
        fs::metadata(location.file(LocalFile::UnpackedTally))
            .is_ok_and(|tally| tally.len() >= OBJECTS_PER_PACK)
    }

    /// `objects` is how many a write left loose. One that left none brought a pack, or what git fetched.
    pub(super) fn count_unpacked(&self, objects: usize) -> io::Result<()> {
        let objects = if objects == 0 { OBJECTS_PER_PULL } else { objects };
        let mut tally = self
            .open_state_file(&self.location.file(LocalFile::UnpackedTally), File::options().append(true))?;
        tally.write_all(&vec![b'.'; objects.min(OBJECTS_PER_PACK as usize)])
    }

    /// Packs the branch's loose objects, then merges our small packs. Writers carry on meanwhile.
    pub fn pack(&self) -> Result<()> {
        // Giving way to a packing that is under way would leave loose all that came after its start.
        let _lock = self.lock(Lock::Packing)?;
        disk::remove(&self.location.file(LocalFile::UnpackedTally))?;
        let Some(tip) = self.tip()? else {
            return Ok(());
        };
        if self.git_is_collecting() {
            return Ok(());
        }

        let loose = self.loose_objects().collect();
        let listing = self.listing(loose, Some(tip), self.location.is_bare())?;
        self.pack_objects(&["--incremental"], listing)?;
        if self.repo.config_snapshot().boolean("extensions.preciousObjects") != Some(true) {
            self.git(["prune-packed", "--quiet"]).run()?;
            self.merge_packs()?;
        }
        self.remove_stale_drafts().context("cannot clear away unfinished objects")
    }

    fn merge_packs(&self) -> Result<()> {
        let mut packs = Vec::new();
        for name in self.packs_outside_multi_pack_index()? {
            if name.starts_with("pack-") && self.is_own_pack(&name) && !self.pack_file(&name, "keep").exists()
            {
                // An index's size counts the objects, however well they were compressed.
                packs.push((fs::metadata(self.pack_file(&name, "idx"))?.len(), name));
            }
        }
        let small = due_for_merging(packs);
        if small.len() < 2 {
            return Ok(());
        }
        let mut objects = HashSet::new();
        for name in &small {
            objects.extend(self.packed_objects(name)?);
        }
        let merged = self.pack_objects(&["--no-reuse-delta"], self.listing(objects, None, true)?)?;
        if merged.is_empty() {
            return Ok(());
        }
        Ok(small.iter().filter(|name| !merged.contains(name)).try_for_each(|name| self.retire_pack(name))?)
    }

    /// What `git pack-objects` reads: the zone's objects among `objects`, each with the path that
    /// lets git find its likes, and then the rest if `all`. It reads no object but these.
    fn listing(&self, mut objects: HashSet<Oid>, tip: Option<Oid>, all: bool) -> Result<String> {
        let is_commit = |id: &&Oid| self.kind_of(**id) == Some(Kind::Commit);
        let commits = objects.iter().filter(is_commit).filter_map(|&id| self.commit(id).ok());
        let mut commits: Vec<_> = commits
            .filter(|commit| {
                let by_atwz = Action::parse(&commit.message).kind != format::Kind::Other;
                all || Some(commit.id) == tip || (by_atwz && self.is_zone(commit.id).unwrap_or(false))
            })
            .map(|commit| (commit.time, commit.id))
            .collect();
        commits.sort();
        let mut stack: Vec<_> =
            commits.into_iter().map(|(_, id)| (id, Kind::Commit, String::new())).collect();
        let mut listing = String::new();
        while let Some((id, kind, path)) = stack.pop() {
            if !objects.remove(&id) {
                continue;
            }
            writeln!(listing, "{id} {path}")?;
            if kind == Kind::Commit {
                let commit = self.commit(id)?;
                stack.extend(commit.parents.iter().map(|&parent| (parent, kind, String::new())));
                stack.push((commit.tree, Kind::Tree, String::new()));
            } else if kind == Kind::Tree {
                for entry in TreeRefIter::from_bytes(&self.object(id, kind)?, id.0.kind()).entries()? {
                    let child = Oid(entry.oid.to_owned());
                    if objects.contains(&child) {
                        let kind = if entry.mode.is_tree() { Kind::Tree } else { Kind::Blob };
                        stack.push((child, kind, format!("{path}/{}", entry.filename).replace('\n', " ")));
                    }
                }
            }
        }
        listing.extend(objects.iter().filter(|_| all).map(|id| format!("{id}\n")));
        Ok(listing)
    }

    fn remove_stale_drafts(&self) -> io::Result<()> {
        let dir = self.location.objects_dir();
        let is_draft = |name: &&String| name.starts_with(DRAFT_PREFIX) || name.starts_with(NEW_PREFIX);
        for name in disk::names(&dir)?.iter().filter(is_draft) {
            if disk::age(&dir.join(name)).is_some_and(|age| age > STALE_AFTER) {
                disk::remove(&dir.join(name))?;
            }
        }
        self.tidy_marks()
    }
}

fn due_for_merging(mut packs: Vec<(u64, String)>) -> Vec<String> {
    packs.retain(|(size, _)| *size < FULL_INDEX_BYTES);
    packs.sort();
    let (mut smaller, mut due) = (0, 0);
    for (index, (size, _)) in packs.iter().enumerate() {
        if *size < GROWTH * smaller {
            due = index + 1;
        }
        smaller += size;
    }
    packs.into_iter().take(due).map(|(_, name)| name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_pack_is_left_alone_until_the_others_rival_it() {
        let due =
            |sizes: &[u64]| due_for_merging(sizes.iter().map(|&size| (size, size.to_string())).collect());
        assert_eq!(due(&[100, 10, 11]), ["10", "11"]);
        assert_eq!(due(&[100, 30, 31]), ["30", "31", "100"]);
        assert!(due(&[100, 30, 10]).is_empty());
        assert!(due(&[FULL_INDEX_BYTES, FULL_INDEX_BYTES + 1]).is_empty());
    }
}
