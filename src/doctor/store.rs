//! The branch, its objects and its locks.

use anyhow::Result;

use super::check::{Check, FIX, Inspection};
use crate::format::Settings;
use crate::state::Job;
use crate::store::{Damage, Location, Store, repair};
use crate::zone::Zone;
use crate::zone::workdir::{self, Source};

pub fn check(check: &mut Check, location: &Location, inspection: &Inspection) -> Result<()> {
    let mut store = Store::at(location.clone())?;
    let mut damage = repair::damage(&store)?;
    if inspection.fix && !damage.is_empty() {
        let went_back = repair(&store)?;
        store = Store::at(location.clone())?;
        let before = std::mem::replace(&mut damage, repair::damage(&store)?);
        for mended in before.iter().filter(|found| !damage.contains(found)) {
            check.fixed(mended.to_string());
        }
        if let Some(tip) = store.tip()?.filter(|_| went_back) {
            check.fixed(format!("the branch is at {}, its newest whole commit", tip.short()));
        }
    }
    for found in &damage {
        match found {
            Damage::BrokenPast(_) => check.warning(
                found.to_string(),
                format!("get it back from a remote with `git fetch --refetch REMOTE {}`", store.branch()),
            ),
            Damage::StrandedLock(_) | Damage::DeletedBranch(_) => check.warning(found.to_string(), FIX),
            _ => check.problem(found.to_string(), FIX),
        }
    }
    if damage.iter().any(|found| matches!(found, Damage::UnreadableRef(_) | Damage::BrokenTip(_))) {
        return Ok(());
    }
    let tip = store.tip()?.ok_or_else(|| Zone::absent(inspection.dir))?;
    store.check_not_checked_out()?;
    if store.owes_purge() {
        check.warning("`atwz forget` or `atwz pull --reset` was cut short", "run the same command again");
    }
    if let Some(failure) = Job::Sending.failure(location) {
        check.warning(format!("the last automatic sync failed: {failure}"), "run `atwz sync`");
    }
    check.otherwise_ok(format!("the branch `{}` is whole, at {}", store.branch(), tip.short()));
    Ok(())
}

/// Returns whether the branch had to be moved to a commit found among the objects.
fn repair(store: &Store) -> Result<bool> {
    let zone_dir = store.location().zone_dir();
    let working_files = || {
        let source = Source::read(&zone_dir, Settings::default().max_file_size, false)?;
        Ok(source.files.into_iter().map(|(path, file)| (path, file.content)).collect())
    };
    let mut went_back = false;
    // Without their bases, files that are newer than the branch count as edits, and are saved.
    repair::mend(store, working_files, || {
        went_back = true;
        workdir::forget_bases(store.location())
    })?;
    Ok(went_back)
}
