//! Carrying the zone and the record between machines.

use std::fs;

use anyhow::{Context, Result};
use serde::Serialize;

use super::{Exchange, Preview, SyncReport};
use crate::caller::Caller;
use crate::code::transfer::{Sent, Transfer};
use crate::code::{CodeStatus, requests, status};
use crate::merge::conflicts::{Settled, Side};
use crate::sealed::{self, Direction, Key, Locked, Passphrases, RecordTransfer, Vault};
use crate::share::{copy, upgrade};
use crate::state::Job;
use crate::store::{Location, Remote, TransferOptions};
use crate::zone::{Saved, Zone, remote, worktrees};
use crate::{recovery, sync};

/// A request to push.
pub struct Push {
    /// A name, a URL or a path. By default, the one used before.
    pub remote: Option<String>,
    pub options: TransferOptions,
    pub passphrases: Passphrases,
    /// Whether git runs the pre-push hook.
    pub verify: bool,
    /// Whether to send history again that the remote has lost.
    pub republish: bool,
}

impl Push {
    fn remote(&self, caller: &Caller, zone: &Zone) -> Result<Remote> {
        remote::remote_to_push(zone.store(), self.remote.as_deref(), caller.dir())
    }

    fn exchange<'z>(&self, zone: &'z Zone, remote: &Remote) -> Exchange<'z> {
        let mut exchange = Exchange::new(zone, remote.clone(), self.options);
        (exchange.verify, exchange.republish) = (self.verify, self.republish);
        exchange
    }

    /// Sends the branch in the way that `send` says, and then the record and the code.
    fn send(
        &self,
        caller: &Caller,
        zone: &Zone,
        send: fn(Exchange) -> Result<SyncReport>,
    ) -> Result<Exchanged> {
        let sent = self.send_zone(caller, zone, send);
        // The code goes whatever became of the rest, but nobody is asked for a passphrase twice.
        let mut passphrases = self.passphrases.clone();
        if !sent.as_ref().is_ok_and(|outcome| outcome.record.locked.is_none()) {
            passphrases.ask = None;
        }
        let code =
            requests::take_and_send(Transfer { zone, options: self.options, passphrases: &passphrases });
        let (outcome, code) = (sent?, code.context("the branch was sent, but your code was not")?);
        if let Some(Sent { remote, locked: Some(why), .. }) = &code
            && why.is_failure()
        {
            return Err(why.refusal(remote).context("the branch was sent, but your code was not"));
        }
        // Once a push has worked, the failure of an automatic one is no news.
        Job::Sending.note_success(zone.store().location(), &[]);
        Ok(Exchanged { outcome, code })
    }

    fn send_zone(
        &self,
        caller: &Caller,
        zone: &Zone,
        send: fn(Exchange) -> Result<SyncReport>,
    ) -> Result<SyncReport> {
        let remote = self.remote(caller, zone)?;
        // After a kill, the last steps are only in transcripts, which stay on this machine.
        recovery::recover(zone, caller.clients());
        prepare_branch(zone)?;
        let mut outcome = send(self.exchange(zone, &remote))?;
        outcome.record =
            sealed::exchange_record(zone, &remote, self.options, &self.passphrases, Direction::InAndOut)?;
        if outcome.record.locked.is_some() {
            outcome.record.stayed = sync::only_here(zone, &remote)?;
        }
        sync::note_if_all_sent(zone, &remote)?;
        match outcome.record.locked {
            Some(why) if why.is_failure() => {
                Err(why.refusal(&remote.label()).context("the branch was sent, but your sessions were not"))
            }
            _ => Ok(outcome),
        }
    }
}

/// What a push, a pull or a sync did.
#[derive(Serialize)]
pub struct Exchanged {
    #[serde(flatten)]
    pub outcome: SyncReport,
    /// What became of the snapshots of code, if they have a remote.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<Sent>,
}

/// What a push would send.
#[derive(Serialize)]
pub struct DryRun {
    #[serde(flatten)]
    pub preview: Preview,
    /// What of the code would leave, sealed.
    pub code: CodeStatus,
}

/// Leaves on the branch just the sessions that the user wants there, before it is sent.
pub fn prepare_branch(zone: &Zone) -> Result<()> {
    if zone.store().tip()?.is_some() {
        zone.upgrade()?;
        upgrade::finish(zone)?;
        copy::share(zone, &copy::due(zone)?)?;
    }
    Ok(())
}

/// Takes in the user's record from `remote`. A key that is missing is only mentioned.
pub fn receive_record(
    zone: &Zone,
    remote: &Remote,
    options: TransferOptions,
    passphrases: &Passphrases,
) -> Result<RecordTransfer> {
    let transfer = sealed::exchange_record(zone, remote, options, passphrases, Direction::In)?;
    if let Some((what, remedy)) =
        transfer.locked.filter(|why| *why != Locked::NoRecord).map(|why| why.explained(&remote.label()))
    {
        zone.notice(format!("{what}; {remedy}"));
    }
    Ok(transfer)
}

/// Replaces the remote's history with the one that `forget` made here.
pub fn force(caller: &Caller, push: &Push) -> Result<Exchanged> {
    push.send(caller, &*caller.zone()?, |exchange| exchange.force())
}

pub fn preview(caller: &Caller, push: &Push) -> Result<DryRun> {
    let zone = caller.zone()?;
    let remote = push.remote(caller, &zone)?;
    recovery::recover(&zone, caller.clients());
    if !Key::all(zone.store())?.is_empty() {
        worktrees::record_worktrees(&zone);
    }
    let to_share = copy::due(&zone)?.into_iter().map(|session| session.card).collect();
    let preview = Preview {
        to_share,
        sealed: sync::only_here(&zone, &remote)?,
        ..push.exchange(&zone, &remote).preview()?
    };
    Ok(DryRun { preview, code: status(zone.store())? })
}

pub fn push(caller: &Caller, push: &Push) -> Result<Exchanged> {
    push.send(caller, &*caller.zone()?, |exchange| exchange.push())
}

pub fn sync(caller: &Caller, push: &Push) -> Result<Exchanged> {
    receive(caller, |zone| push.send(caller, zone, |exchange| exchange.sync()))
}

pub fn pull(
    caller: &Caller,
    remote: Option<&str>,
    reset: bool,
    options: TransferOptions,
    passphrases: &Passphrases,
) -> Result<Exchanged> {
    receive(caller, |zone| {
        let remote = remote::remote_to_pull(zone.store(), remote, caller.dir())?;
        let exchange = Exchange::new(zone, remote.clone(), options);
        let outcome = if reset { exchange.reset() } else { exchange.pull() }?;
        let record = receive_record(zone, &remote, options, passphrases)?;
        Ok(Exchanged { outcome: SyncReport { record, ..outcome }, code: None })
    })
}

/// Runs an exchange that may be what sets this machine up.
/// Outside git, a failure takes the new private repository away again.
fn receive(caller: &Caller, exchange: impl FnOnce(&Zone) -> Result<Exchanged>) -> Result<Exchanged> {
    let is_new = Location::find(caller.dir()).is_none();
    let zone = caller.zone_or_new()?;
    let outcome = exchange(&zone);
    if outcome.is_err() && is_new && zone.store().tip()?.is_none() {
        let repository = zone.store().location().common_dir();
        fs::remove_dir_all(repository).with_context(|| format!("cannot remove {}", repository.display()))?;
    }
    outcome
}

/// Turns syncing in the background on or off, and names the remote that it will use.
pub fn set_automatic(
    caller: &Caller,
    on: bool,
    options: TransferOptions,
    passphrases: &Passphrases,
) -> Result<Option<String>> {
    let zone = caller.zone()?;
    let remote = on.then(|| remote::remote_to_push(zone.store(), None, caller.dir())).transpose()?;
    // Nobody is there to be asked in the background, so the key must be at hand.
    if let Some(remote) = &remote
        && Key::all(zone.store())?.is_empty()
        && let Some(why) =
            sealed::exchange_record(&zone, remote, options, passphrases, Direction::InAndOut)?.locked
    {
        return Err(why.refusal(&remote.label()).context("automatic sync would leave your sessions behind"));
    }
    remote::set_sync_automatic(zone.store(), on)?;
    if on && zone.store().unsent_since().is_some() {
        Job::Sending.request(zone.store().location())?;
    }
    Ok(remote.map(|remote| remote.label()))
}

pub fn settle(caller: &Caller, path: &str, keep: Side) -> Result<Saved<Settled>> {
    let zone = caller.zone()?;
    crate::merge::conflicts::settle(&zone, &caller.path(&zone, path)?, keep)
}

/// What `unlock` is to do.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Unlocking {
    Open,
    Change,
    Reset,
}

#[derive(Serialize)]
pub struct Unlocked {
    pub remote: String,
    pub done: Unlocking,
    pub record: RecordTransfer,
}

pub fn unlock(
    caller: &Caller,
    remote: Option<&str>,
    how: Unlocking,
    options: TransferOptions,
    passphrases: &Passphrases,
) -> Result<Unlocked> {
    let zone = caller.zone_or_empty()?;
    let remote = remote::remote_to_pull(zone.store(), remote, caller.dir())?.push_target(zone.store())?;
    let vault = || Vault::open(&zone, &remote, options);
    let code = Transfer { zone: &zone, options, passphrases };
    let record = match how {
        Unlocking::Open => sealed::exchange_record(&zone, &remote, options, passphrases, Direction::In)?,
        Unlocking::Change => {
            sealed::change_passphrase(&mut vault()?, passphrases)?;
            code.follow_new_passphrase(&remote).map(|()| RecordTransfer::default())?
        }
        Unlocking::Reset => {
            code.around_new_key(&remote, || sealed::reset(&zone, &mut vault()?, passphrases))?
        }
    };

    match record.locked {
        Some(why) => Err(why.refusal(&remote.label())),
        None => Ok(Unlocked { remote: remote.label(), done: how, record }),
    }
}
