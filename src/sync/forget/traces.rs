//! The copies outside the branch: objects, the index, logs, and what hooks keep between calls.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

use crate::error::refuse;
use crate::model::Place;
use crate::model::needle::{Needle, scrub};
use crate::os::disk;
use crate::store::{Remains, Store};
use crate::workdir;
use crate::zone::{Scope, Zone};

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
    if let Some(record) = store.record()?.filter(|record| record.owes_purge()) {
        let _lock = record.lock_exchange()?;
        super::finish_in_record(zone)?;
    } else if !store.owes_purge() {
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
    let cleared = remove_caches(store).and_then(|()| scrub_files(store, needles));
    cleared.with_context(|| format!("cannot clear {}", state.display()))?;
    let tx = store.begin()?;
    // A checkout that was killed leaves a file's old version beside it.
    for spare in files_under(&store.location().zone_dir()).filter(|file| file.ends_with(workdir::SPARE)) {
        disk::remove(&spare).with_context(|| format!("cannot remove {}", spare.display()))?;
    }
    Ok(Left { remains: tx.purge()?, files: working_files_with(store, needles) })
}

/// Deletes all that was derived from the branch or the record, and may quote either.
pub fn remove_caches(store: &Store) -> Result<()> {
    let indexing = store.open_index_lock()?;
    indexing.lock()?;
    // Format 2 kept its caches in the state folder itself.
    for dir in [store.location().private_dir(), store.location().state_dir()] {
        for name in disk::names(&dir)? {
            let is_cache =
                ["index-", "catalog-", "digests", "tmp_"].iter().any(|start| name.starts_with(start));
            match dir.join(&name) {
                folder if is_cache && folder.is_dir() => fs::remove_dir_all(folder)?,
                file if is_cache || name.contains(".log") => disk::remove(&file)?,
                _ => {}
            }
        }
    }
    Ok(())
}

/// Takes the texts out of the state folder, and out of a report that was left where it was written.
pub fn scrub_files(store: &Store, needles: &[Needle]) -> Result<()> {
    let location = store.location();
    let reports = [&location.zone_dir(), location.project_root(), location.worktree()]
        .map(|dir| dir.join(Place::REPORT));
    let kept_whole = [location.of_record().common_dir().to_owned(), location.private_dir()];
    let is_index = |file: &PathBuf| {
        kept_whole.iter().any(|dir| file.starts_with(dir))
            || file.extension().is_some_and(|end| end == "sqlite")
    };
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
