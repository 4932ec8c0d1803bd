//! Putting files back as they were.

use anyhow::Result;

use super::snapshot_at;
use crate::caller::Caller;
use crate::format::time::Edge;
use crate::zone::{ChangedFiles, RestoreTarget, Saved};

/// Puts an agent's files, or a path, back as they were `at` a commit or a time.
pub fn restore(caller: &Caller, typed: &str, at: &str) -> Result<Saved<ChangedFiles>> {
    let zone = caller.zone()?;
    let past = snapshot_at(&zone, &caller.when(at, Edge::End)?)?;
    let target = match zone.find(typed) {
        Ok(agent) => RestoreTarget::Agent(agent),
        Err(unknown) => {
            let path = caller.path(&zone, typed)?;
            if !typed.contains(['/', '.']) && !past.is_dir(&path)? && past.blob_id(&path)?.is_none() {
                return Err(unknown);
            }
            RestoreTarget::Path(path)
        }
    };
    zone.restore(&target, &past)
}
