//! Noting in the record which files a worktree has not committed, so that a brief elsewhere can miss them.

use anyhow::Result;

use super::Zone;
use crate::format::worktree::Worktree;
use crate::os::disk;
use crate::record;
use crate::store::{DirtyFile, Store};

/// A larger file is taken to be a product of the work, and not the work.
const LARGEST: u64 = 1_000_000;

/// Notes what each worktree has not committed. The record leaves with that or without it.
pub fn record_worktrees(zone: &Zone) {
    for worktree in zone.store().code_worktrees() {
        if let Err(error) = record_state(zone, &worktree) {
            let top = worktree.location().worktree();
            zone.notice(format!("the uncommitted files of {} are not noted: {error:#}", top.display()));
        }
    }
}

/// `worktree` is the store as that worktree has it. One that has never had anything to miss leaves no note.
fn record_state(zone: &Zone, worktree: &Store) -> Result<()> {
    if worktree.location().is_private() || worktree.code_tracks_zone() {
        return Ok(());
    }
    let (status, top) = (worktree.code_status()?, worktree.location().worktree());
    // What is untracked in a hidden folder is mostly some tool's settings.
    let matters = |file: &&DirtyFile| {
        let is_large =
            top.join(&file.path).metadata().is_ok_and(|found| found.is_dir() || found.len() > LARGEST);
        !is_large && (file.is_tracked || !file.path.starts_with('.'))
    };
    let digest = |file: &DirtyFile| {
        let blob = disk::read_unfollowed(&top.join(&file.path))
            .map(|content| worktree.hash(&content).to_string()[..4].to_owned());
        (file.path.clone(), blob.unwrap_or_default())
    };
    let state = Worktree {
        place: worktree.place(),
        revision: 0,
        branch: status.branch.clone(),
        head: status.head.map(|head| head.to_string()),
        uncommitted: status.files.iter().filter(matters).take(Worktree::MOST_FILES).map(digest).collect(),
    };
    let path = Worktree::path(&state.place)?;
    let known = record::snapshot(zone.store())?.text(&path)?.and_then(|file| Worktree::parse(&file));
    let revision = known.as_ref().map_or(0, |known| known.revision);
    let file = |revision| {
        anyhow::Ok(
            zone.store().redactor().text(&Worktree { revision, ..state.clone() }.render()?).into_owned(),
        )
    };
    let is_as_known = match known {
        Some(known) => known.render()? == file(revision)?,
        None => state.uncommitted.is_empty(),
    };
    if is_as_known {
        return Ok(());
    }
    zone.write_record("the state of a worktree", |record| record.put_clean(&path, file(revision + 1)?))
}
