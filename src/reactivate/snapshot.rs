//! Offering, before a launch, the code that another machine had not pushed.

use std::path::PathBuf;

use anyhow::Result;

use super::Asker;
use crate::code::restore_request::{Destination, put_back};
use crate::code::{Checkout, SnapshotView};
use crate::format::journal::Card;
use crate::format::{text, time, worktree};
use crate::store::CodeSnapshot;
use crate::zone::Zone;
use crate::{error, os};

/// Returns the worktree that it has restored the work into, if it has. `card` is that of the work's last session.
/// A failure is only mentioned, since the work can go on without its code.
pub fn offer(
    zone: &Zone,
    card: Option<&Card>,
    is_agreed: bool,
    asker: Option<&dyn Asker>,
) -> Option<PathBuf> {
    try_offer(zone, card, is_agreed, asker).unwrap_or_else(|failure| {
        zone.notice(format!("its code is not restored: {}", error::described(&failure)));
        None
    })
}

fn try_offer(
    zone: &Zone,
    card: Option<&Card>,
    is_agreed: bool,
    asker: Option<&dyn Asker>,
) -> Result<Option<PathBuf>> {
    let Some(view) = SnapshotView::open(zone.store())? else { return Ok(None) };
    let Some((checkout, snapshot, target)) = choose(&view, card)? else { return Ok(None) };
    let (id, machine) = (snapshot.id.short(), worktree::machine_of(&snapshot.place));
    let (commits, files) = (view.commits(snapshot)?.len(), view.edits(snapshot)?.len());
    let mut work = vec![text::count(commits, "unpushed commit"), text::count(files, "uncommitted file")];
    if !view.refs_beside(checkout, snapshot)?.is_empty() {
        work.push("other branches or a stash".into());
    }
    let work = format!("{} from {machine}, {} ago", work.join(", "), time::age(snapshot.time, zone.now()));
    let dir = match &target {
        Destination::Folder(dir) => dir.as_path(),
        _ => checkout.store.location().worktree(),
    };
    let question = format!("Restore {work} into {}?", dir.display());
    if !is_agreed && !asker.map_or(Ok(false), |asker| asker.confirm(&question))? {
        let to = if matches!(target, Destination::Folder(_)) { " --to DIR" } else { "" };
        zone.notice(format!(
            "a snapshot has {work}; --restore brings that back, as does `atwz code restore {id}{to}`"
        ));
        return Ok(None);
    }
    let restored = put_back(zone, &view, checkout, snapshot, target)?;
    zone.notice(format!("restored {work} into {}", restored.dir.display()));
    Ok(restored.has_files.then(|| os::real_path(&restored.dir)).transpose()?)
}

/// The worktree here that stands for the one where the work was done, and what that lacks. If there is none,
/// the snapshot of that worktree, for a new one beside the project.
fn choose<'s>(
    view: &'s SnapshotView,
    card: Option<&Card>,
) -> Result<Option<(&'s Checkout, &'s CodeSnapshot, Destination)>> {
    let Some(own) = view.own_checkout() else { return Ok(None) };
    let place = card.and_then(|card| card.place.as_deref()).unwrap_or(&own.place);
    let branch = card.and_then(|card| card.branch.as_deref());
    let all = || view.checkouts.iter();
    let twin = all().find(|it| it.place == place).or_else(|| all().find(|it| it.is_twin_of(place)));
    if let Some(checkout) =
        twin.or_else(|| all().find(|it| branch.is_some() && it.branch.as_deref() == branch))
    {
        let Some(snapshot) = view.wanted(checkout)?.filter(|it| !view.is_of_this_clone(it)) else {
            return Ok(None);
        };
        let target = if view.would_change(checkout, snapshot)? {
            Destination::Worktree
        } else {
            Destination::RefsOnly
        };
        return Ok(Some((checkout, snapshot, target)));
    }
    let Some(snapshot) = view.missing()?.into_iter().find(|it| it.place == place) else { return Ok(None) };
    let root = own.store.location().project_root();
    let name = snapshot.branch.as_deref().unwrap_or(snapshot.worktree_name()).replace('/', "-");
    let dir =
        root.with_file_name(format!("{}-{name}", root.file_name().unwrap_or_default().to_string_lossy()));
    Ok(Some((own, snapshot, Destination::Folder(dir))))
}
