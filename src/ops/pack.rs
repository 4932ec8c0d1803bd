//! Packing, which atwz starts by itself.

use anyhow::Result;

use super::Caller;
use crate::os::process;

/// Packs now, giving way to any other work on the machine.
pub fn pack(caller: &Caller) -> Result<()> {
    process::give_way();
    caller.zone()?.store().pack()
}
