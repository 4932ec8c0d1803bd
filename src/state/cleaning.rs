//! What `forget` does to the state folder, going by the [list of its files](LocalFile).

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::files::OnForget;
use super::{HeldLock, LocalFile, Location, Lock};
use crate::format::PathKind;
use crate::format::needle::{self, Needle};
use crate::os::disk::{self, Durability, Replacement};

/// Deletes all that was derived from the branch or the record, and may quote either.
/// The caller proves that nobody is updating the index.
pub fn remove_caches(location: &Location, _index: &HeldLock) -> Result<()> {
    for path in entries(location, OnForget::Delete)? {
        let removed = if path.is_dir() { fs::remove_dir_all(&path) } else { disk::remove(&path) };
        removed.with_context(|| format!("cannot remove {}", path.display()))?;
    }
    Ok(())
}

/// Takes the texts out of the state folder, and out of a report that was left where it was written.
pub fn scrub_files(location: &Location, needles: &[Needle]) -> Result<()> {
    let report_dirs = [&location.zone_dir(), location.project_root(), location.worktree()];
    let mut files = Vec::from(report_dirs.map(|dir| dir.join(PathKind::REPORT)));
    files.extend(entries(location, OnForget::Scrub)?.iter().flat_map(|entry| disk::files_under(entry)));
    for file in files {
        if let Some(clean) = scrubbed(&file, needles) {
            Replacement::keeping_permissions(&file)
                .and_then(|replacement| replacement.finish(&clean, Durability::Synced))
                .with_context(|| format!("cannot write {}", file.display()))?;
        }
    }
    Ok(())
}

/// The files of the working copy that hold one of the texts.
pub fn working_files_with(location: &Location, needles: &[Needle]) -> Vec<PathBuf> {
    disk::files_under(&location.zone_dir()).filter(|file| scrubbed(file, needles).is_some()).collect()
}

fn scrubbed(file: &Path, needles: &[Needle]) -> Option<Vec<u8>> {
    if needles.is_empty() {
        return None;
    }
    needle::scrub(needles, &fs::read(file).ok()?).map(|(clean, _)| clean)
}

fn entries(location: &Location, wanted: OnForget) -> Result<Vec<PathBuf>> {
    let mut entries = Vec::new();
    for dir in [location.state_dir(), location.file(LocalFile::Private)] {
        let names = disk::names(&dir).with_context(|| format!("cannot list {}", dir.display()))?;
        entries.extend(names.iter().filter(|name| on_forget(name) == wanted).map(|name| dir.join(name)));
    }
    Ok(entries)
}

fn on_forget(name: &str) -> OnForget {
    // An exchange that has just learned of a forgetting is still using its own scratch folder.
    if name.starts_with(&disk::own_scratch_prefix()) || Lock::ALL.iter().any(|lock| lock.name() == name) {
        return OnForget::Keep;
    }
    // What is on no list may be the user's, so it loses the text and nothing else.
    LocalFile::of(name).map_or(OnForget::Scrub, LocalFile::on_forget)
}
