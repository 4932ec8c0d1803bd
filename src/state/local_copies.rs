//! What this machine keeps beside its stores, and which may quote them: caches, logs and reports.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::format::PathKind;
use crate::format::needle::{Needle, scrub};
use crate::os::disk;
use crate::store::Store;
use crate::zone::workdir;

/// Deletes all that was derived from the branch or the record, and may quote either.
pub fn remove_caches(store: &Store) -> Result<()> {
    let indexing = store.open_index_lock()?;
    indexing.lock()?;
    // Format 2 kept its caches in the state folder itself.
    for dir in [store.location().private_dir(), store.location().state_dir()] {
        // An exchange that has just learned of a forgetting is still using its own scratch folder.
        for name in
            disk::names(&dir)?.into_iter().filter(|name| !name.starts_with(&disk::own_scratch_prefix()))
        {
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
        .map(|dir| dir.join(PathKind::REPORT));
    let kept_whole = [
        location.of_record().common_dir().to_owned(),
        location.of_code().common_dir().to_owned(),
        location.private_dir(),
    ];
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

pub fn files_under(dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries =
        ignore::WalkBuilder::new(dir).standard_filters(false).sort_by_file_path(Ord::cmp).build().flatten();
    entries
        .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))
        .map(|entry| entry.into_path())
}
