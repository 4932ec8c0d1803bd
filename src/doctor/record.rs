//! The private record: that it is whole, that only its owner can read it, and that it is being written.

use anyhow::Result;

use super::check::{Check, FIX, Inspection};
use crate::recorder::{gaps, import};
use crate::state::LocalFile;
use crate::store::{Damage, Store, repair};
use crate::work::Work;
use crate::zone::{Zone, upgrade};
use crate::{clients, forget, os, sealed};

/// So many of the latest sessions show whether the readers keep up with the clients.
const LOOKED_AT: usize = 500;
const NEWER: &str = "look for a newer atwz, and then run `atwz import --sessions`";

pub fn check(check: &mut Check, inspection: &Inspection) -> Result<()> {
    let zone = Zone::open(inspection.dir, inspection.now, None)?;
    let location = zone.store().location();
    if let Some((why, remedy)) =
        clients::why_not_recording(&zone)?.as_ref().and_then(|why| why.rsplit_once("; "))
    {
        check.warning(why, remedy);
    }
    if upgrade::is_owed(location) {
        check.warning("sessions that an earlier release recorded are still on the branch", "run `atwz save`");
    }
    let Some(record) = zone.store().record()? else {
        check_readers(check, &zone)?;
        check.otherwise_ok("no session has been recorded in this clone");
        return Ok(());
    };
    for dir in [record.location().common_dir(), &location.file(LocalFile::Private)]
        .into_iter()
        .filter(|dir| os::is_open_to_others(dir))
    {
        let what = format!("other users of this machine could read {}", dir.display());
        if inspection.fix {
            os::close_to_others(dir).map(|()| check.fixed(what))?
        } else {
            check.problem(what, FIX)
        }
    }
    if inspection.fix {
        repair::verified::discard(record)?;
    }
    let mut damage = repair::damage(record)?;
    if inspection.fix && !damage.is_empty() {
        // What the repair gives up may be on a remote still, so every part there is read again.
        sealed::forget_ledgers(record)?;
        repair::salvage(record, inspection.now)?;
        let before = std::mem::replace(&mut damage, repair::damage(&Store::at(location.of_record())?)?);
        before
            .iter()
            .filter(|found| !damage.contains(found))
            .for_each(|mended| check.fixed(format!("in the record, {mended}")));
    }
    for found in &damage {
        let what = format!("in the record, {found}");
        if matches!(found, Damage::StrandedLock(_)) {
            check.warning(what, FIX)
        } else {
            check.problem(what, FIX)
        }
    }
    // This reads the cards, which a damaged record may not give.
    if damage.is_empty() {
        check_readers(check, &Zone::open(inspection.dir, inspection.now, None)?)?;
    }
    if record.owes_purge() && inspection.fix && damage.is_empty() {
        forget::finish(&zone)?;
        check.fixed("the record still held objects of what was forgotten");
    } else if record.owes_purge() {
        check.warning("the record still holds objects of what was forgotten", FIX);
    }
    check.otherwise_ok("the record is whole, and private");
    Ok(())
}

/// Names what the readers of transcripts may have missed.
fn check_readers(check: &mut Check, zone: &Zone) -> Result<()> {
    for why in import::left_out(zone.store().location()) {
        check.warning(why, "mend or remove the file, and run `atwz import --sessions`");
    }
    if zone.store().tip()?.is_none() {
        return Ok(());
    }
    let branch = zone.snapshot()?;
    let cards = Work::open(&branch)?.latest_own_cards(LOOKED_AT)?;
    for gap in gaps::of(&cards, clients::ALL) {
        check.warning(gap, NEWER);
    }
    Ok(())
}
