//! Where a late write belongs, once its workstation has moved or its document is archived.

use anyhow::Result;

use crate::format::{Agent, PathKind, ZonePath};
use crate::store::Snapshot;

/// The present home of a path that is not on the branch, if it has moved.
pub fn target(tip: &Snapshot, path: &ZonePath) -> Result<Option<ZonePath>> {
    let mut dir = path.parent();
    let mut moved = None;
    while moved.is_none() && !dir.is_root() {
        if let Some(old) = Agent::of_dir(&dir)
            && !tip.is_dir(&dir)?
        {
            moved = tip.homes()?.moved_from(&old).and_then(|agent| path.moved(&dir, &agent.dir()));
        }
        dir = dir.parent();
    }
    Ok(archived(tip, moved.as_ref().unwrap_or(path))?.or(moved))
}

fn archived(tip: &Snapshot, path: &ZonePath) -> Result<Option<ZonePath>> {
    let PathKind::Room { team, archived: false } = PathKind::of(path) else { return Ok(None) };
    let archive = PathKind::archive(team.as_ref());
    let months = tip.list(&archive)?.into_iter().filter(|entry| entry.is_dir).map(|entry| entry.path);
    for dir in months.rev().chain([archive]) {
        let candidate = dir.child(path.file_name())?;
        if tip.blob_id(&candidate)?.is_some() {
            return Ok(Some(candidate));
        }
    }
    Ok(None)
}
