//! The copies outside the branch: objects, the index, logs, and what hooks keep between calls.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Serialize;

use crate::error::refuse;
use crate::format::needle::Needle;
use crate::os::disk;
use crate::sealed;
use crate::state::cleaning;
use crate::store::{Purge, Remains, Store};
use crate::zone::Zone;
use crate::zone::workdir::{self, Scope};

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
        sealed::finish_in_record(zone)?;
    } else if !store.owes_purge() {
        return Ok(None);
    }
    let (_lock, purge) = (store.lock_exchange()?, Purge::prepare(store)?);
    // Bringing the working files up to date takes the old commit.
    zone.transact(&Scope::All, |_| Ok(()))?;
    refuse_if_behind(store)?;
    remove(&purge, &[]).map(Some)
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

/// Removes every copy that is atwz's to remove. The caller holds the lock on exchanges.
pub fn remove(purge: &Purge, needles: &[Needle]) -> Result<Left> {
    let store = purge.store;
    Purge::clean_local_files(store, needles)?;
    let tx = store.begin()?;
    // A checkout that was killed leaves a file's old version beside it.
    for spare in
        disk::files_under(&store.location().zone_dir()).filter(|file| file.ends_with(workdir::SWAP_FILE))
    {
        disk::remove(&spare).with_context(|| format!("cannot remove {}", spare.display()))?;
    }
    Ok(Left { remains: purge.run(&tx)?, files: cleaning::working_files_with(store.location(), needles) })
}
