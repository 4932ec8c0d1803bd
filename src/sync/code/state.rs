//! Noting in the zone which files a worktree has not committed, so that a brief elsewhere can miss them.

use anyhow::Result;

use super::take::read;
use crate::model::worktree::Worktree;
use crate::model::{Action, Actor, Kind, text};
use crate::store::{Dirty, Store};
use crate::zone::{Scope, Zone};

/// A larger file is taken to be a product of the work, and not the work.
const LARGEST: u64 = 1_000_000;

/// `worktree` is the store as that worktree has it. One that has never had anything to miss leaves no note.
pub fn record_state(zone: &Zone, worktree: &Store) -> Result<()> {
    if worktree.location().is_private() || worktree.code_tracks_zone() {
        return Ok(());
    }
    let (status, top) = (worktree.code_status()?, worktree.location().worktree());
    // What is untracked in a hidden folder is mostly some tool's settings.
    let matters = |file: &&Dirty| {
        let is_large =
            top.join(&file.path).metadata().is_ok_and(|found| found.is_dir() || found.len() > LARGEST);
        !is_large && (file.is_tracked || !file.path.starts_with('.'))
    };
    let digest = |file: &Dirty| {
        let blob =
            read(&top.join(&file.path)).map(|content| worktree.hash(&content).to_string()[..4].to_owned());
        (file.path.clone(), blob.unwrap_or_default())
    };
    let state = Worktree {
        place: worktree.place(),
        branch: status.branch.clone(),
        head: status.head.map(|head| head.to_string()),
        snapshots: super::remote(worktree)?.is_some(),
        uncommitted: status.files.iter().filter(matters).take(Worktree::MOST_FILES).map(digest).collect(),
    };
    let (path, file) = (Worktree::path(&state.place)?, state.render()?);
    let known = zone.snapshot()?.text(&path)?;
    if known.as_ref().map_or(state.uncommitted.is_empty() && !state.snapshots, |known| *known == file) {
        return Ok(());
    }
    let action = Action::new(
        Actor::User,
        Kind::Code,
        format!("{} in {}", text::count(state.uncommitted.len(), "uncommitted file"), state.place),
    );
    zone.write(&Scope::Paths(Vec::new()), |tree| Ok((action, tree.put(&path, file).map(drop)?))).map(drop)
}
