//! Packing, which atwz starts by itself.

use anyhow::Result;

use crate::caller::Caller;
use crate::os::process;
use crate::share::upgrade;
use crate::store::Store;
use crate::zone::Zone;

/// Packs now, giving way to any other work on the machine.
pub fn pack(caller: &Caller) -> Result<()> {
    process::give_way();
    let zone = Zone::open(caller.dir(), caller.now(), None)?;
    upgrade::finish(&zone)?;
    zone.store().record()?.map(Store::pack).transpose()?;
    zone.store().pack()
}
