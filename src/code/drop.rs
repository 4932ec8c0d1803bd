//! Dropping snapshots, and forgetting a text in them.

use anyhow::Result;
use serde::Serialize;

use super::remove::{self, Scrubbed};
use super::requests::{fetched, named, none_taken, take_and_send};
use super::transfer::Transfer;
use super::{SnapshotView, plain};
use crate::caller::Caller;
use crate::code;
use crate::format::needle::Needle;
use crate::sealed::{Key, Passphrases, Vault};
use crate::state::Job;
use crate::store::{CodeSnapshot, Oid, TransferOptions};
use crate::zone::Zone;

#[derive(Serialize)]
pub struct Dropped {
    pub snapshots: Vec<Oid>,
    /// Whether one was of work that this clone still has, and of which the next turn takes another.
    pub comes_back: bool,
    /// How many plain snapshots of release 0.2 were taken off remotes.
    pub plain: usize,
}

/// Drops snapshots, here and on every remote that has them. Each name is an id, a place or a clone.
/// `with_plain` takes release 0.2's plain ones off the remotes, and keeps those here.
pub fn drop_snapshots(
    caller: &Caller,
    names: &[String],
    with_plain: bool,
    options: TransferOptions,
    passphrases: &Passphrases,
) -> Result<Dropped> {
    let zone = fetched(caller, passphrases, None)?;
    let (store, transfer) = (zone.store(), Transfer { zone: &zone, options, passphrases });
    let mut dropped = Dropped { snapshots: Vec::new(), comes_back: false, plain: 0 };
    if !names.is_empty() {
        let view = SnapshotView::open(store)?.ok_or_else(none_taken)?;
        for name in names {
            let is_named = |it: &&CodeSnapshot| it.place == *name || it.clone_name() == name;
            let mut snapshots = Vec::from_iter(view.code.snapshots.iter().filter(is_named));
            if snapshots.is_empty() {
                snapshots.push(named(&view.code, name)?);
            }
            let is_current = |it: &&CodeSnapshot| it.is_latest() && view.is_of_this_clone(it);
            dropped.comes_back |= code::is_on(store) && snapshots.iter().any(is_current);
            dropped.snapshots.extend(snapshots.iter().map(|it| it.id));
        }
        remove::drop_snapshots(store, &dropped.snapshots, zone.now())?;
        transfer.send_removals()?;
    }
    if with_plain {
        // The sealed copies go first, so that the remote is at no time without the work.
        let sent = take_and_send(transfer)?;
        for remote in transfer.remotes()? {
            dropped.plain += plain::remove_all(Vault::open(&zone, &remote, options)?, zone.now())?;
        }
        plain::note_removed(store)?;
        if dropped.plain > 0 && sent.is_none_or(|sent| sent.locked.is_some()) {
            zone.notice("they are now only on this machine; `atwz code on REMOTE` sends them sealed".into());
        }
    }
    Ok(dropped)
}

/// Finds a text in the snapshots and, if that is `confirmed`, takes it out of them. Their remotes follow in
/// the background, or at the next push.
pub fn forget_text(zone: &Zone, needle: &Needle, confirmed: bool) -> Result<Scrubbed> {
    let store = zone.store();
    if confirmed && (code::is_on(store) || !Key::all(store)?.is_empty()) {
        // Other machines' snapshots may hold it too, and this clone's latest should be of what is here now.
        Transfer { zone, options: TransferOptions::unattended(600), passphrases: &Passphrases::default() }
            .fetch()?;
        super::requests::take(zone)?;
    }
    let scrubbed = remove::scrub(store, needle, confirmed, zone.now())?;
    if scrubbed.on_a_remote {
        Job::Sending.request(store.location())?;
    }
    Ok(scrubbed)
}
