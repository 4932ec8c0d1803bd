//! Bringing snapshots back.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::requests::{fetched, named, none_taken, own_checkout};
use super::restore::{self, Restore};
use super::show::{Listed, Lister};
use super::{Checkout, SnapshotView};
use crate::caller::Caller;
use crate::code;
use crate::error::{self, refuse};
use crate::format::text;
use crate::sealed::Passphrases;
use crate::store::{CodeSnapshot, WorkKind};
use crate::zone::Zone;

#[derive(Serialize)]
pub struct Restored {
    #[serde(flatten)]
    pub listed: Listed,
    pub dir: PathBuf,
    /// The branch that it is on there.
    pub checked_out: Option<String>,
    /// Whether any files were put there, and not only branches and the stash restored.
    pub has_files: bool,
    /// The branches and entries of the stash that were restored.
    pub refs: Vec<Listed>,
    /// The latest snapshots of other worktrees that are not here either.
    pub others: Vec<Listed>,
}

/// Restores the named snapshot, or else the user's latest work for this worktree.
pub fn restore(
    caller: &Caller,
    id: Option<&str>,
    to: Option<&Path>,
    passphrases: &Passphrases,
) -> Result<Restored> {
    let zone = fetched(caller, passphrases, id)?;
    let view = SnapshotView::open(zone.store())?.ok_or_else(none_taken)?;
    let (checkout, missing) = (own_checkout(&view)?, view.missing()?);
    let snapshot = match (id, missing.first()) {
        (Some(id), _) => Some(named(&view.code, id)?),
        (None, other) if to.is_some() => view.wanted(checkout)?.or(other.copied()),
        (None, _) => view.wanted(checkout)?,
    };
    let snapshot = snapshot.ok_or_else(|| nothing_to_restore(&missing))?;
    let target = match to {
        Some(dir) => Destination::Folder(caller.dir().join(dir)),
        None if id.is_some() || view.would_change(checkout, snapshot)? => Destination::Worktree,
        None => Destination::RefsOnly,
    };
    put_back(&zone, &view, checkout, snapshot, target)
}

/// Where the files of a snapshot go.
pub enum Destination {
    Worktree,
    /// A new worktree.
    Folder(PathBuf),
    /// Nowhere, since it has none that are not here.
    RefsOnly,
}

/// Restores a snapshot and, if it is another machine's latest, that machine's branches and stash.
pub fn put_back(
    zone: &Zone,
    view: &SnapshotView,
    checkout: &Checkout,
    snapshot: &CodeSnapshot,
    target: Destination,
) -> Result<Restored> {
    let (lister, restore) =
        (Lister::new(zone, view)?, Restore::new(&view.code, &view.refs, &view.unpushed, snapshot)?);
    let mut others = view.missing()?;
    others.retain(|other| other.place != snapshot.place);
    let mut restored = Restored {
        listed: Listed { here: true, ..lister.listed(snapshot)? },
        dir: checkout.store.location().worktree().to_owned(),
        checked_out: checkout.branch.clone(),
        has_files: false,
        refs: Vec::new(),
        others: others.into_iter().map(|other| lister.listed(other)).collect::<Result<_>>()?,
    };
    let beside = if snapshot.kind() == WorkKind::Worktree {
        view.refs_beside(checkout, snapshot)?
    } else {
        Vec::new()
    };
    match (snapshot.kind(), target) {
        (WorkKind::Worktree, Destination::Worktree) => {
            restore.in_worktree(&checkout.store, || code::take(zone.store(), zone.now()).map(drop))?;
            (restored.checked_out, restored.has_files) = (snapshot.branch.clone(), true);
        }
        (WorkKind::Worktree, Destination::RefsOnly) => {}
        (kind, Destination::Folder(dir)) if kind != WorkKind::Stash || !restored.listed.needs.is_empty() => {
            (restored.checked_out, restored.has_files) = (restore.in_folder(&dir)?, true);
            restored.dir = dir;
        }
        _ => {
            if !view.is_here(snapshot)? {
                restore.as_refs(&[snapshot])?.into_iter().collect::<Result<()>>()?;
            }
            restored.refs.push(Listed { here: true, ..lister.listed(snapshot)? });
        }
    }
    for (other, outcome) in beside.iter().zip(restore.as_refs(&beside)?) {
        match outcome {
            Ok(()) => restored.refs.push(Listed { here: true, ..lister.listed(other)? }),
            Err(error) => {
                zone.notice(format!("{} is not restored: {}", other.id.short(), error::described(&error)))
            }
        }
    }
    restore::note_restored(&checkout.store, &beside)?;
    Ok(restored)
}

fn nothing_to_restore(missing: &[&CodeSnapshot]) -> anyhow::Error {
    let what = "your latest work for this worktree is here already";
    let Some(other) = missing.first() else { return refuse(what, "name a snapshot from `atwz code list`") };
    let (id, places) = (other.id.short(), Vec::from_iter(missing.iter().map(|it| it.place.as_str())));
    refuse(
        format!("{what}, but not that of {}", text::some_of(&places, 5)),
        format!("restore it with `atwz code restore {id} --to ../restored-{id}`"),
    )
}
