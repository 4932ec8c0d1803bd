//! The work that a command or a hook leaves to be done after it: packing, snapshots and syncing.

use std::env;
use std::process::Command;

use crate::caller::Caller;
use crate::os::process;
use crate::state::jobs;
use crate::store::Location;
use crate::zone::{Zone, upgrade};

/// Ends a request: starts what is due, and gives what the zone noticed on the way.
/// Only the `atwz` program may call this, since it starts itself.
pub fn finish(caller: &Caller) -> Vec<String> {
    if let Some(zone) = caller.opened_zone() {
        if let Err(error) = crate::share::upgrade::finish(&zone) {
            zone.notice(format!(
                "your sessions are still on the branch, as an earlier release left them: {error:#}"
            ));
        }
        if let Some(advice) = crate::share::upgrade::untold_advice(zone.store().location()) {
            zone.notice(advice);
        }
        start(&zone);
    }
    caller.take_notices()
}

/// Starts what is due, in processes that nobody waits for.
pub fn start(zone: &Zone) {
    if zone.has_written()
        && let Err(error) = jobs::request_sync(zone.store())
    {
        zone.notice(format!("this is not synced by itself: {error:#}"));
    }
    jobs::start_workers(zone.store().location());
    pack_if_due(zone.store().location());
}

/// Starts packing, if enough has been written since the last.
pub fn pack_if_due(location: &Location) {
    // That process also completes an upgrade, which takes too long for a hook.
    let is_due = [location.claim_packing(), location.of_record().claim_packing(), upgrade::is_owed(location)];
    if !is_due.contains(&true) {
        return;
    }
    let Ok(program) = env::current_exe() else { return };
    let mut pack = Command::new(program);
    pack.arg("pack").current_dir(location.worktree());
    // If it cannot start, the objects stay loose and the next packing takes them.
    let _ = process::spawn_detached(&mut pack);
}
