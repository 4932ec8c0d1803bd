//! Bringing a zone that an earlier release wrote up to today's format.
//!
//! Each format keeps a zone in `fixtures/formats/`, which the tests upgrade.

use anyhow::Result;

use crate::format::{SessionDir, Settings};
use crate::state::LocalFile;
use crate::store::{Location, Snapshot, Store};

const _: () = assert!(Settings::FORMAT == 3, "a new format needs its step in `to_current`");

/// Whether the format has been raised, and the clone's own sessions have yet to be seen to.
pub fn is_owed(location: &Location) -> bool {
    location.file(LocalFile::OwedUpgrade).exists()
}

/// While an upgrade [is owed](is_owed), whether this clone had pushed before it.
pub fn had_pushed(location: &Location) -> Result<bool> {
    Ok(!location.read(LocalFile::OwedUpgrade)?.is_empty())
}

pub(super) fn note_owed(store: &Store) -> Result<()> {
    let remote = store.config("atwz.remote").unwrap_or_default();
    store.replace_file(&store.location().file(LocalFile::OwedUpgrade), remote.as_bytes())
}

/// Migrates the tree if its format is older, and refuses it if newer. Returns whether it migrated.
///
/// Every file of an earlier format is read as it is. The number keeps earlier releases away from what they
/// would misread.
pub fn to_current(tree: &mut Snapshot) -> Result<bool> {
    let file = tree.text(&Settings::path())?.unwrap_or_default();
    Settings::refuse_newer(&file)?;
    if !(1..Settings::FORMAT).contains(&Settings::read(&file).0.format) {
        return Ok(false);
    }
    // Format 3 records elsewhere, and takes the sessions on the branch for shared ones.
    tree.remove(&SessionDir::root().join(SessionDir::RECENT))?;
    let others = file.lines().filter(|line| Settings::read(line).0.format == 0);
    let others: String = others.map(|line| format!("{line}\n")).collect();
    tree.put(&Settings::path(), Settings::format_line() + &others)?;
    Ok(true)
}
