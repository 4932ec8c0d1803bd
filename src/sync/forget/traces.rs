//! The copies outside the branch: objects, the index, logs, and what hooks keep between calls.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

use super::text::scrub;
use crate::error::refuse;
use crate::model::needle::Needle;
use crate::os::disk;
use crate::store::{Remains, Store};
use crate::workdir;
use crate::zone::{Scope, Zone, digest};

/// Where `atwz report` writes unless it is told otherwise.
const REPORT: &str = "atwz-report.html";

/// Where what was forgotten is still to be found on this machine.
#[derive(Default, Serialize)]
pub struct Left {
    #[serde(flatten)]
    pub remains: Remains,
    /// Files in the zone's folder that hold the text.
    #[serde(rename = "working_files")]
    pub files: Vec<PathBuf>,
}

/// Completes a forgetting that was cut short, if there is one. It changes no history.
pub fn finish(zone: &Zone) -> Result<Option<Left>> {
    let store = zone.store();
    if !store.owes_purge() {
        return Ok(None);
    }
    let _locks = (store.lock_exchange()?, store.lock_packs()?);
    // Bringing the working files up to date takes the old commit.
    zone.transact(&Scope::All, |_| Ok(()))?;
    refuse_if_behind(store)?;
    remove(store, &[]).map(Some)
}

/// A working file that could not be replaced still has what was to go.
pub fn refuse_if_behind(store: &Store) -> Result<()> {
    let tx = store.begin()?;
    if store.code_tracks_zone() || workdir::checked_out(store.location()) == tx.head() {
        return Ok(());
    }
    Err(refuse(
        "the history is rewritten, but some working files could not follow it",
        "mend or delete the files that are named here, then run the command again",
    ))
}

/// The caller holds the locks on exchanges and on packs.
pub fn remove(store: &Store, needles: &[Needle]) -> Result<Left> {
    let state = store.location().state_dir();
    let cleared = remove_caches(store, &state).and_then(|()| scrub_files(store, needles));
    cleared.with_context(|| format!("cannot clear {}", state.display()))?;
    let tx = store.begin()?;
    // A checkout that was killed leaves a file's old version beside it.
    for spare in files_under(&store.location().zone_dir()).filter(|file| file.ends_with(workdir::SPARE)) {
        disk::remove(&spare).with_context(|| format!("cannot remove {}", spare.display()))?;
    }
    Ok(Left { remains: tx.purge()?, files: working_files_with(store, needles) })
}

fn remove_caches(store: &Store, state: &Path) -> Result<()> {
    let indexing = store.open_index_lock()?;
    indexing.lock()?;
    let digests = digest::folder(store.location());
    disk::names(&digests)?.iter().try_for_each(|name| disk::remove(&digests.join(name)))?;
    for name in disk::names(state)? {
        if name.starts_with("index-") || name.starts_with("tmp_") || name.contains(".log") {
            disk::remove(&state.join(name))?;
        }
    }
    Ok(())
}

/// Takes the texts out of the state folder, and out of a report that was left where it was written.
pub fn scrub_files(store: &Store, needles: &[Needle]) -> Result<()> {
    let location = store.location();
    let reports = [location.project_root(), location.worktree()].map(|dir| dir.join(REPORT));
    let is_index =
        |file: &PathBuf| file.file_name().is_some_and(|name| name.to_string_lossy().starts_with("index-"));
    // A file's name leaves these records when the file goes. Any sooner, and the file would count as new.
    let bases = workdir::bases_folder(location);
    for file in files_under(&location.state_dir())
        .filter(|file| !is_index(file) && !file.starts_with(&bases))
        .chain(reports)
    {
        if let Some((clean, _)) = scrubbed(&file, needles) {
            store.replace_file(&file, &clean)?;
        }
    }
    Ok(())
}

pub fn working_files_with(store: &Store, needles: &[Needle]) -> Vec<PathBuf> {
    files_under(&store.location().zone_dir()).filter(|file| scrubbed(file, needles).is_some()).collect()
}

fn scrubbed(file: &Path, needles: &[Needle]) -> Option<(Vec<u8>, usize)> {
    needles.first()?;
    scrub(needles, &fs::read(file).ok()?)
}

fn files_under(dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries =
        ignore::WalkBuilder::new(dir).standard_filters(false).sort_by_file_path(Ord::cmp).build().flatten();
    entries
        .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))
        .map(|entry| entry.into_path())
}
