//! What a clone does, once, about the sessions that an earlier release recorded on its branch.

use std::collections::BTreeSet;
use std::fs;

use anyhow::Result;

use super::copy;
use crate::format::worktree::Worktree;
use crate::format::{SessionDir, text};
use crate::os::disk;
use crate::state::{LocalFile, Lock};
use crate::store::{Location, SideRef, Store};
use crate::zone::{Zone, sharing, upgrade};

/// Run it after a write may have raised the format, and before anything is sent.
///
/// A clone that pushed goes on sharing. Any other takes back the sessions that no remote has.
pub fn finish(zone: &Zone) -> Result<()> {
    let store = zone.store();
    if !upgrade::is_owed(store.location()) {
        return Ok(());
    }
    let _lock = store.lock(Lock::Upgrade)?;
    // Another process may have finished it while this one waited.
    if !upgrade::is_owed(store.location()) {
        return Ok(());
    }
    let advice =
        if upgrade::had_pushed(store.location())? { keep_sharing(store)? } else { take_back_unpushed(zone)? };
    if let Some(advice) = advice {
        store.replace_file(&store.location().file(LocalFile::UpgradeAdvice), advice.as_bytes())?;
    }
    Ok(disk::remove(&store.location().file(LocalFile::OwedUpgrade))?)
}

/// What [`finish`] did, for the one caller who is to tell the user.
pub fn untold_advice(location: &Location) -> Option<String> {
    let file = location.file(LocalFile::UpgradeAdvice);
    let advice = fs::read_to_string(&file).ok()?;
    fs::remove_file(file).is_ok().then_some(advice)
}

fn keep_sharing(store: &Store) -> Result<Option<String>> {
    if !sharing::is_always_chosen(store) {
        sharing::set_always(store, true)?;
    }
    Ok(Some(
        "sessions are now private by default, but this clone pushed them before, so it goes on sharing them. \
         To go private, run `atwz share --always off`; `atwz share --revoke --all` takes back the old ones too"
            .into(),
    ))
}

fn take_back_unpushed(zone: &Zone) -> Result<Option<String>> {
    let (store, branch) = (zone.store(), zone.snapshot()?);
    let mut remote_tips = store.side_refs()?;
    remote_tips.retain(SideRef::is_of_a_remote);
    let mut published = BTreeSet::new();
    for SideRef { tip, .. } in &remote_tips {
        published.extend(
            copy::copies_in(&store.snapshot(Some(*tip))?)?
                .into_keys()
                .map(|id| SessionDir::client_id(&id).to_owned()),
        );
    }
    let mut copies = copy::copies_in(&branch)?;
    copies.retain(|id, _| !published.contains(SessionDir::client_id(id)));
    let has_worktrees = remote_tips.is_empty() && branch.is_dir(&Worktree::folder())?;
    if copies.is_empty() && !has_worktrees {
        // A run that was cut short may have moved the branch already.
        return crate::forget::finish(zone).map(|_| None);
    }
    let count = text::count(copies.len(), "session");
    let (_, left) = copy::take_back(zone, copies, has_worktrees, &|_, _| ())?;
    let is_in_users_packs = !left.remains.packs.is_empty() || !left.remains.refs.is_empty();
    let remains =
        if is_in_users_packs { "; `git gc --prune=now` removes the copies that git has packed" } else { "" };
    Ok(Some(format!(
        "{count} that never left this machine moved from the branch to your private record{remains}"
    )))
}
