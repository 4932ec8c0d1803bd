//! Packing the zone's objects, in a process of its own that nobody waits for.
//!
//! A commit takes some forty times less room packed than loose, and `git gc --auto` runs only when
//! the user happens to run git. Nothing is ever pruned here, and only our own packs are rewritten.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use super::repository::loose::DRAFT_PREFIX;
use super::repository::pack::PACK_PREFIX;
use super::{Location, Store};
use crate::os::disk;

/// Grows by a byte for each object written, so that one `stat` tells when to pack.
const TALLY_FILE: &str = "unpacked";

/// About sixty commits. Each loose object takes a disk block, so these come to some 2 MB.
const OBJECTS_PER_PACK: u64 = 500;

/// A write that brings no object of its own is a pull, and git fetches up to 100 objects loose.
const OBJECTS_PER_PULL: usize = 50;

/// A pack is merged with all smaller ones unless it is this many times their size. So packs stay
/// few, and an object is rewritten only a logarithmic number of times.
const GROWTH: u64 = 2;

/// No write takes this long, so an older draft, or an older `gc.pid`, was left by a kill.
const STALE_AFTER: Duration = Duration::from_secs(12 * 3600);

impl Location {
    /// Whether the caller should start packing. Of several callers, only one is told so.
    pub fn claim_packing(&self) -> bool {
        let tally = self.state_dir().join(TALLY_FILE);
        fs::metadata(&tally).is_ok_and(|file| file.len() >= OBJECTS_PER_PACK)
            && fs::remove_file(tally).is_ok()
    }
}

impl Store {
    pub(super) fn count_unpacked(&self, objects: usize) -> io::Result<()> {
        let objects = if objects == 0 { OBJECTS_PER_PULL } else { objects };
        let mut tally = self.open_state_file(&self.location.state_dir().join(TALLY_FILE))?;
        tally.write_all(&vec![b'.'; objects.min(OBJECTS_PER_PACK as usize)])
    }

    /// Packs the branch's loose objects, then merges our small packs. Writers carry on meanwhile.
    pub fn pack(&self) -> Result<()> {
        // Giving way to a packing that is under way would leave loose all that came after its start.
        let _guard = self.lock_file("packing")?;
        let Some(tip) = self.tip()? else {
            return Ok(());
        };
        if self.git_is_collecting() {
            return Ok(());
        }
        self.pack_objects(
            &["--revs", "--unpacked", "--incremental", "--missing=allow-any"],
            format!("{tip}\n"),
        )?;
        if self.repo.config_snapshot().boolean("extensions.preciousObjects") != Some(true) {
            self.git(["prune-packed", "--quiet"]).run()?;
            self.merge_packs()?;
        }
        self.remove_stale_drafts().context("cannot clear away unfinished objects")
    }

    fn merge_packs(&self) -> Result<()> {
        let dir = self.pack_dir();
        // That index names every pack, so only `git maintenance`, which keeps it, may remove one.
        if dir.join("multi-pack-index").exists() || dir.join("multi-pack-index.d").exists() {
            return Ok(());
        }
        let small = due_for_merging(own_packs(&dir)?);
        if small.len() < 2 {
            return Ok(());
        }
        let names: String = small.iter().map(|name| format!("{name}.pack\n")).collect();
        let merged = self.pack_objects(&["--stdin-packs", "--no-reuse-delta"], names)?;
        if merged.is_empty() || self.git_is_collecting() {
            return Ok(());
        }
        for name in small.iter().filter(|name| !merged.contains(name)) {
            // The index goes first: git does not see a pack that has none.
            for extension in ["idx", "pack", "rev"] {
                disk::remove(&dir.join(name).with_extension(extension))?;
            }
        }
        Ok(())
    }

    /// Runs `git pack-objects`, and returns the names of the packs once they are durable.
    fn pack_objects(&self, selection: &[&str], input: String) -> Result<Vec<String>> {
        let dir = self.pack_dir();
        let base = dir.join(PACK_PREFIX);
        let settings = ["-c", "pack.writeReverseIndex=false", "-c", "pack.useBitmaps=false", "pack-objects"];
        let options = ["--quiet", "--local", "--non-empty", "--delta-base-offset", "--threads=1"];
        let words = settings.iter().chain(&options).chain(selection).map(Path::new);
        let git = self.git(words.chain([base.as_path()])).env("GIT_NO_LAZY_FETCH", "1");
        let checksums = git.input(input).run()?;
        disk::sync_dirs([&dir])?;
        Ok(checksums.lines().map(|checksum| format!("{PACK_PREFIX}-{checksum}")).collect())
    }

    fn git_is_collecting(&self) -> bool {
        disk::age(&self.location.common_dir().join("gc.pid")).is_some_and(|age| age < STALE_AFTER)
    }

    fn remove_stale_drafts(&self) -> io::Result<()> {
        for entry in fs::read_dir(self.location.objects_dir())? {
            let entry = entry?;
            if entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX)
                && disk::age(&entry.path()).is_some_and(|age| age > STALE_AFTER)
            {
                disk::remove(&entry.path())?;
            }
        }
        Ok(())
    }
}

/// The size and name of each pack of ours that the user has not asked git to keep.
fn own_packs(dir: &Path) -> io::Result<Vec<(u64, String)>> {
    let mut packs = Vec::new();
    for entry in fs::read_dir(dir)? {
        let entry = entry?;
        let file_name = entry.file_name();
        if let Some(name) = file_name.to_str().and_then(|name| name.strip_suffix(".idx"))
            && name.starts_with(PACK_PREFIX)
            && !entry.path().with_extension("keep").exists()
        {
            // An index's size counts the objects, however well they were compressed.
            packs.push((entry.metadata()?.len(), name.to_owned()));
        }
    }
    Ok(packs)
}

fn due_for_merging(mut packs: Vec<(u64, String)>) -> Vec<String> {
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
    }
}
