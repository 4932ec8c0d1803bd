//! Taking what was forgotten out of the record, and out of all that this clone knows of its sealed copies.

use std::collections::BTreeSet;

use anyhow::Result;

use super::ledger;
use crate::format::ZonePath;
use crate::format::journal::Forgotten;
use crate::format::needle::Needle;
use crate::record::{self, sieve};
use crate::store::Purge;
use crate::zone::Zone;

/// What went from the record.
#[derive(Default)]
pub struct RecordLoss {
    pub files: BTreeSet<ZonePath>,
    /// Whether a remote has a sealed copy from before.
    pub is_on_a_remote: bool,
}

/// Completes a forgetting that was cut short, or that a merge has brought. The caller holds the record's
/// lock on exchanges.
pub fn finish_in_record(zone: &Zone) -> Result<()> {
    match zone.store().record()? {
        Some(record) if record.owes_purge() => clean(zone, &Forgotten::default(), &[]).map(drop),
        _ => Ok(()),
    }
}

pub fn clean(zone: &Zone, note: &Forgotten, needles: &[Needle]) -> Result<RecordLoss> {
    let store = zone.store().created_record()?;
    let purge = Purge::prepare(store)?;
    record::transact(zone.store(), |tx| {
        let forgotten = record::forgotten(tx)?.with(note);
        let mut files = sieve::apply(tx, &forgotten, needles)?;
        let found = sieve::texts_in(tx, &forgotten)?;
        files.extend(sieve::apply(tx, &Forgotten::default(), &found)?);
        tx.put_clean(&Forgotten::path(), forgotten.render())?;
        store.owe_purge([])?;
        tx.drop_history();
        zone.commit_to_record(tx, "forget")?;
        tx.publish()?;
        let is_on_a_remote = ledger::forget_contents(tx, zone.now())?;
        tx.move_side_ref(ledger::OUTGOING, None)?;
        Purge::clean_local_files(zone.store(), &found)?;
        purge.run(tx)?;
        Ok(RecordLoss { files, is_on_a_remote })
    })
}
