//! The work that a command or a hook leaves to be done after it: packing, snapshots and syncing.

use std::env;
use std::process::Command;

use crate::os::process;
use crate::store::Location;
use crate::sync::background;
use crate::zone::{Zone, upgrade};

/// Starts what is due, in processes that nobody waits for.
pub fn start(zone: &Zone) {
    if zone.has_written()
        && let Err(error) = background::request_sync(zone.store())
    {
        zone.notice(format!("this is not synced by itself: {error:#}"));
    }
    background::start_workers(zone.store().location());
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
