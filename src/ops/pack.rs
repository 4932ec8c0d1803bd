//! Packing, which atwz starts by itself.

use std::env;
use std::process::{Command, Stdio};

use anyhow::Result;

use super::Caller;
use crate::os::process;
use crate::store::Location;

/// Packs now, giving way to any other work on the machine.
pub fn pack(caller: &Caller) -> Result<()> {
    process::give_way();
    caller.zone()?.store().pack()
}

/// Starts packing in a process that nobody waits for, if enough has been written since the last.
pub fn pack_if_due(location: &Location) {
    if !location.claim_packing() {
        return;
    }
    let Ok(program) = env::current_exe() else { return };
    let mut pack = Command::new(program);
    pack.arg("pack").current_dir(location.worktree());
    // If it cannot start, the objects stay loose and the next packing takes them.
    let _ = process::spawn_detached(&mut pack, Stdio::null(), None);
}
