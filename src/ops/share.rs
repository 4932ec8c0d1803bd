//! Carrying the zone between machines.

use std::fs;
use std::time::Duration;

use anyhow::{Context, Result};

use super::{Caller, binding};
use crate::store::{Attendance, Location};
use crate::sync::{self, Exchange, Outcome, Preview, background};
use crate::zone::conflicts::{Settled, Side};
use crate::zone::{Saved, Zone};

/// A request to push.
pub struct Push {
    /// A name, a URL or a path. By default, the one used before.
    pub remote: Option<String>,
    pub attendance: Attendance,
    /// Whether git runs the pre-push hook.
    pub verify: bool,
    /// Whether to send history again that the remote has lost.
    pub republish: bool,
}

impl Push {
    fn exchange<'z>(&self, caller: &Caller, zone: &'z Zone) -> Result<Exchange<'z>> {
        let remote = sync::remote_to_push(zone.store(), self.remote.as_deref(), caller.dir())?;
        Ok(Exchange::new(zone, remote, self.attendance).verify(self.verify).republish(self.republish))
    }

    /// After a kill, the last steps are only in transcripts, which stay on this machine.
    fn with_last_steps<'z>(&self, caller: &Caller, zone: &'z Zone) -> Result<Exchange<'z>> {
        let exchange = self.exchange(caller, zone)?;
        binding::recover(zone);
        if zone.store().tip()?.is_some() {
            record_worktrees(zone);
        }
        Ok(exchange)
    }
}

/// Notes what each worktree has not committed. The zone leaves with that or without it.
pub(super) fn record_worktrees(zone: &Zone) {
    for worktree in sync::code::worktrees(zone.store().location()) {
        if let Err(error) = sync::code::record_state(zone, &worktree) {
            let top = worktree.location().worktree();
            zone.notice(format!("the uncommitted files of {} are not noted: {error:#}", top.display()));
        }
    }
}

/// For a command that fetches on its own account: a remote gets three seconds to answer, and this many to send.
pub(super) fn briefly(transfer: u64) -> Attendance {
    Attendance {
        patience: Some((Duration::from_secs(3), Duration::from_secs(transfer))),
        ..Attendance::default()
    }
}

/// Replaces the remote's history with the one that `forget` made here.
pub fn force(caller: &Caller, push: &Push) -> Result<Outcome> {
    let zone = caller.zone()?;
    mended(&zone, push.exchange(caller, &zone)?.force())
}

pub fn preview(caller: &Caller, push: &Push) -> Result<Preview> {
    push.exchange(caller, &*caller.zone()?)?.preview()
}

pub fn push(caller: &Caller, push: &Push) -> Result<Outcome> {
    let zone = caller.zone()?;
    mended(&zone, push.with_last_steps(caller, &zone)?.push())
}

pub fn sync(caller: &Caller, push: &Push) -> Result<Outcome> {
    receive(caller, |zone| mended(zone, push.with_last_steps(caller, zone)?.sync()))
}

/// Once a push has worked, the failure of an automatic one is no news.
fn mended(zone: &Zone, pushed: Result<Outcome>) -> Result<Outcome> {
    pushed.inspect(|_| background::clear_failure(zone.store().location(), background::Job::Sending))
}

pub fn pull(caller: &Caller, remote: Option<&str>, reset: bool, attendance: Attendance) -> Result<Outcome> {
    receive(caller, |zone| {
        let remote = sync::remote_to_pull(zone.store(), remote, caller.dir())?;
        let exchange = Exchange::new(zone, remote, attendance);
        if reset { exchange.reset() } else { exchange.pull() }
    })
}

/// Runs an exchange that may be what sets this machine up.
/// Outside git, a failure takes the new private repository away again.
fn receive(caller: &Caller, exchange: impl FnOnce(&Zone) -> Result<Outcome>) -> Result<Outcome> {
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
pub fn set_automatic(caller: &Caller, on: bool) -> Result<Option<String>> {
    let zone = caller.zone()?;
    let remote = on.then(|| sync::remote_to_push(zone.store(), None, caller.dir())).transpose()?;
    background::set_automatic(zone.store(), on)?;
    if on && zone.store().unsent_since().is_some() {
        background::Job::Sending.request(zone.store().location())?;
    }
    Ok(remote.map(|remote| remote.label()))
}

pub fn settle(caller: &Caller, path: &str, keep: Side) -> Result<Saved<Settled>> {
    let zone = caller.zone()?;
    zone.settle(&caller.path(&zone, path)?, keep)
}
