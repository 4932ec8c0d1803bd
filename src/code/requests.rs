//! Snapshots of the code that was never pushed: turning them on, sending and fetching them.

use std::rc::Rc;

use anyhow::Result;
use serde::Serialize;

use super::transfer::{Sent, Transfer};
use super::{Checkout, SnapshotView, plain};
use crate::caller::Caller;
use crate::code;
use crate::error::{self, ErrorKind, refuse};
use crate::format::id::{self, Fit};
use crate::format::text;
use crate::sealed::Passphrases;
use crate::state::Job;
use crate::store::{CodeSnapshot, CodeStore, Connection, Remote, TransferOptions};
use crate::zone::Zone;

#[derive(Serialize)]
pub struct Setting {
    pub on: bool,
    pub remote: Option<String>,
    /// Whether the remote has confirmed the first snapshots.
    pub sent: bool,
}

/// Turns snapshots on, takes the first, and sends them.
pub fn turn_on(
    caller: &Caller,
    remote: Option<&str>,
    options: TransferOptions,
    passphrases: &Passphrases,
) -> Result<Setting> {
    let zone = caller.zone()?;
    let store = zone.store();
    if store.location().is_private() {
        return Err(refuse(
            "snapshots need a git repository, and this project has none",
            "run `git init` in it first",
        ));
    }
    let remote = remote.map(|name| Remote::parse(store, name, caller.dir())).transpose()?;
    if let Some(remote) = remote.as_ref().filter(|it| !it.is_named() && !it.name().contains([':', '/', '\\']))
    {
        return Err(ErrorKind::NotFound.refuse(
            format!("there is no remote {:?}", remote.label()),
            "name one that `git remote` lists, or give a URL",
        ));
    }
    code::turn_on(store, remote.as_ref())?;
    zone.enable()?;
    // Only a store that is opened now has the new setting.
    let zone = caller.reopened()?;
    let mut setting = Setting { on: true, remote: remote.map(|remote| remote.label()), sent: false };
    take(&zone)?.into_iter().for_each(|trouble| zone.notice(trouble));
    let Some(remote) = code::remote(zone.store())? else { return Ok(setting) };
    match (Transfer { zone: &zone, options, passphrases }).send(&remote) {
        Ok(Sent { locked: None, .. }) => setting.sent = true,
        Ok(Sent { locked: Some(why), .. }) if why.is_failure() => {
            return Err(why.refusal(&remote.label()).context("snapshots are on, but stay on this machine"));
        }
        Ok(_) => plain::passphrase_advice(zone.store())?.into_iter().for_each(|advice| zone.notice(advice)),
        Err(error) if ErrorKind::of(&error) == ErrorKind::Invalid => return Err(error),
        Err(error) => {
            Job::Sending.request(zone.store().location())?;
            zone.notice(format!(
                "sending failed, and is tried again: {}",
                text::one_line(&format!("{error:#}"))
            ));
        }
    }
    if setting.sent {
        // The key may be new, and the record have been waiting for one.
        crate::zone::remote::request_sync(zone.store())?;
        plain::removal_advice(zone.store()).into_iter().for_each(|advice| zone.notice(advice));
    }
    Ok(setting)
}

pub fn turn_off(caller: &Caller) -> Result<Setting> {
    code::turn_off(caller.zone()?.store())?;
    Ok(Setting { on: false, remote: None, sent: false })
}

/// Takes a round of snapshots, if they are on. Returns what they lack.
pub fn take(zone: &Zone) -> Result<Vec<String>> {
    if !code::is_on(zone.store()) {
        return Ok(Vec::new());
    }
    let troubles = code::take(zone.store(), zone.now())?;
    Job::Snapshots.note_success(zone.store().location(), &troubles);
    Ok(troubles)
}

/// Takes a round of snapshots, and returns once their remote has confirmed them. `None` if they have no remote.
pub fn take_and_send(transfer: Transfer) -> Result<Option<Sent>> {
    take(transfer.zone)?.into_iter().for_each(|trouble| transfer.zone.notice(trouble));
    let sent = code::remote(transfer.zone.store())?.map(|remote| transfer.send(&remote)).transpose()?;
    if let Err(failure) = transfer.send_removals() {
        transfer.zone.notice(text::one_line(&error::described(&failure)));
    }
    Ok(sent)
}

/// Takes in the snapshots of other machines, and the pushed commits that they were made on.
/// `id` names one that is wanted beside the latest.
pub fn fetch(transfer: Transfer, id: Option<&str>) -> Result<()> {
    transfer.fetch()?;
    let store = transfer.zone.store();
    let Some(code) = CodeStore::open(store)? else { return Ok(()) };
    let is_wanted =
        |it: &&CodeSnapshot| it.is_latest() || id.is_some_and(|id| id::fit(&it.id.to_string(), id).is_some());
    let mut bases =
        Vec::from_iter(code.snapshots.iter().filter(is_wanted).flat_map(|it| code.missing_bases(it)));
    bases.dedup();
    let remotes = if bases.is_empty() { Vec::new() } else { transfer.remotes()? };
    for base in &bases {
        // The snapshot says what it needs if this fails.
        let fetch = |remote: &Remote| {
            Connection::new(store, remote.clone(), transfer.options).fetch_refs(&[&base.to_string()]).is_ok()
        };
        let _ = store.has_commit(*base) || remotes.iter().any(fetch);
    }
    code.fetch_trees(bases.iter())?;
    code.pin_bases()
}

pub(super) fn fetched(caller: &Caller, passphrases: &Passphrases, id: Option<&str>) -> Result<Rc<Zone>> {
    let zone = caller.zone_or_empty()?;
    fetch(Transfer { zone: &zone, options: TransferOptions::unattended(600), passphrases }, id)?;
    Ok(zone)
}

pub(super) fn own_checkout<'s>(view: &'s SnapshotView) -> Result<&'s Checkout> {
    view.own_checkout().ok_or_else(|| refuse("this is no worktree of the code", "run the command in one"))
}

pub(super) fn named<'c>(code: &'c CodeStore, typed: &str) -> Result<&'c CodeSnapshot> {
    let fit = |it: &&CodeSnapshot| {
        let ids = [&it.id].into_iter().chain(&it.entry.formerly);
        let by_id = ids.filter_map(|id| id::fit(&id.to_string(), typed)).min();
        by_id.or((it.is_latest() && it.place == typed).then_some(Fit::Whole))
    };
    id::pick(&code.snapshots, ("snapshot", typed), fit, |it| it.id.to_string())?.ok_or_else(|| {
        ErrorKind::NotFound
            .refuse(format!("there is no snapshot {typed:?}"), "see them with `atwz code list`")
    })
}

pub(super) fn none_taken() -> anyhow::Error {
    ErrorKind::NotFound.refuse(
        "there is no snapshot here, or on this clone's remotes",
        "have them taken with `atwz code on`, and name a remote to get them off the machine",
    )
}
