//! The snapshots of code: that they are whole, that only their owner can read them, and that they can leave.

use anyhow::Result;

use super::check::{Check, FIX, Inspection};
use crate::code::{self, plain};
use crate::os;
use crate::store::Store;

pub fn check(check: &mut Check, project: &Store, inspection: &Inspection) -> Result<()> {
    let advice = plain::passphrase_advice(project)?.or_else(|| plain::removal_advice(project));
    if let Some((what, remedy)) = advice.as_ref().and_then(|advice| advice.split_once("; ")) {
        check.warning(what, remedy);
    }
    let location = project.location().of_code();
    let dir = location.common_dir();
    if !dir.is_dir() {
        return Ok(());
    }
    let mut faults = code::repair(project, inspection.fix, inspection.now)?;
    if inspection.fix && !faults.is_empty() && code::is_on(project) {
        code::take(project, inspection.now)?;
    }
    if os::is_open_to_others(dir) {
        faults.push(format!("other users of this machine could read {}", dir.display()));
        if inspection.fix {
            os::close_to_others(dir)?;
        }
    }
    for fault in faults {
        if inspection.fix { check.fixed(fault) } else { check.problem(fault, FIX) }
    }
    check.otherwise_ok("the snapshots of code are whole, and private");
    Ok(())
}
