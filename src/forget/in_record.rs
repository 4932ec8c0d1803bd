//! Forgetting in the record. It has no history worth keeping, so the files are cleaned and all else goes.
//!
//! What was forgotten is noted in the record itself. That note travels sealed, and each of the person's
//! other machines then does the same to its own copy.

use anyhow::Result;

use super::ForgetTarget;
use crate::format::journal::{self, Forgotten, Owner};
use crate::format::needle::Needle;
use crate::format::{SessionDir, ZonePath};

use crate::sealed::{RecordLoss, clean};
use crate::work::Work;
use crate::zone::Zone;

/// What the record must note, so that `target` stays out of it.
pub fn note_for(zone: &Zone, target: &ForgetTarget) -> Result<Forgotten> {
    let mut note = Forgotten::default();
    match target {
        ForgetTarget::Text(needle) => drop(note.texts.insert(needle.hash())),
        ForgetTarget::Session(id) => note.add_session(id),
        ForgetTarget::Before { time, journals } => note.before = journals.then_some(*time),
        ForgetTarget::Path(path) => note_path(zone, path, &mut note)?,
        ForgetTarget::Shared { .. } => {}
    }
    Ok(note)
}

fn note_path(zone: &Zone, path: &ZonePath, note: &mut Forgotten) -> Result<()> {
    let branch = zone.snapshot()?;
    let work = Work::open(&branch)?;
    let view = work.with_journal(path)?;
    for (session, owner) in work.sessions_at(path)? {
        let Some(folder) = &session.private else { continue };
        let mut orders = vec![i64::MIN, session.card.order];
        if !owner.journal().is_within(path) {
            // The path names some of the pages of a journal, which may have other sessions' entries too.
            let pages =
                view.iter().map(|view| view.files(&owner.journal())).collect::<Result<Vec<_>>>()?.concat();
            orders.clear();
            for (_, blob) in
                pages.iter().filter(|(page, _)| page.is_within(path) && Owner::of_page(page).is_some())
            {
                let entries = journal::entries(&String::from_utf8_lossy(&branch.store().blob(*blob)?));
                let marks = entries.iter().map(journal::Entry::mark);
                orders.extend(
                    marks
                        .filter(|mark| mark.is_of(SessionDir::conversation(&session.card.id)))
                        .map(|mark| mark.order),
                );
            }
        }
        if let Some((first, last)) = orders.iter().min().zip(orders.iter().max()) {
            note.add_stretch(&folder.dir, *first, *last);
        }
    }
    Ok(())
}

pub fn forget(zone: &Zone, note: &Forgotten, needles: &[Needle]) -> Result<RecordLoss> {
    if *note == Forgotten::default() {
        return Ok(RecordLoss::default());
    }
    let _lock = zone.store().created_record()?.lock_exchange()?;
    zone.store().keep_out(&note.texts)?;
    clean(zone, note, needles)
}
