//! The disposable index behind `log`, `blame` and `search`.

use anyhow::Result;

use super::check::{Check, FIX, Inspection};
use crate::audit;
use crate::store::Store;

pub fn check(check: &mut Check, store: &Store, inspection: &Inspection) -> Result<()> {
    match audit::check_index(store, inspection.fix)? {
        Some(fault) if inspection.fix => {
            audit::rebuild_index(store, &|_| {})?;
            check.fixed(fault);
        }
        Some(fault) => check.warning(fault, FIX),
        None => check.otherwise_ok("sound"),
    }
    Ok(())
}
