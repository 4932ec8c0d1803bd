//! Taking what was forgotten out of the record's files.

use std::collections::BTreeSet;

use anyhow::Result;

use super::sessions;
use crate::format::journal::{self, Card, Forgotten};
use crate::format::needle::{self, Needle};
use crate::format::{Settings, TextHash, ZonePath, text};
use crate::store::Snapshot;

/// Removes all that `forgotten` names, and returns the files that lost something.
///
/// `needles` are its texts, where they are known. [`texts_in`] finds them from their hashes.
pub fn apply(record: &mut Snapshot, forgotten: &Forgotten, needles: &[Needle]) -> Result<BTreeSet<ZonePath>> {
    let mut struck = BTreeSet::new();
    for dir in sessions::all(record)? {
        if forgotten.has_session(dir.id()) {
            struck.extend(record.files(dir.path())?.into_iter().map(|(path, _)| path));
            record.remove(dir.path())?;
            continue;
        }
        let card = sessions::card(record, &dir)?.unwrap_or_default();
        // An entry is dated by its last step, so none is older than the session.
        if !forgotten.has_stretch_of(dir.id()) && forgotten.before.is_none_or(|before| card.started >= before)
        {
            continue;
        }
        let struck_before = struck.len();
        for (page, _) in record.files(&dir.journal())? {
            let mut entries = journal::entries(&record.text(&page)?.unwrap_or_default());
            if entries.extract_if(.., |entry| forgotten.has_entry(&dir, entry)).count() > 0 {
                if entries.is_empty() {
                    record.remove(&page)?
                } else {
                    record.put_clean(&page, journal::page_of(entries))?
                }
                struck.insert(page);
            }
        }
        if !record.is_dir(&dir.journal())? {
            record.remove(dir.path())?;
            struck.insert(dir.card());
        } else if struck.len() > struck_before {
            // The title is the first request, which may be among what went.
            sessions::save_card(record, &dir, &Card { title: String::new(), ..card })?;
        }
    }
    for (path, blob) in if needles.is_empty() { Vec::new() } else { quoting_files(record)? } {
        if let Some((clean, _)) = needle::scrub(needles, &record.store().blob(blob)?) {
            // A merge may have brought an entry twice: with the text, and without it.
            let is_page = journal::Owner::of_page(&path).is_some();
            let clean = if is_page {
                journal::page_of(journal::entries(&text::decode(&clean))).into_bytes()
            } else {
                clean
            };
            record.put_clean(&path, clean)?;
            struck.insert(path);
        }
    }
    Ok(struck)
}

/// The forgotten texts that the record still holds. Only their hashes travel between machines.
pub fn texts_in(record: &Snapshot, forgotten: &Forgotten) -> Result<Vec<Needle>> {
    let mut texts = BTreeSet::new();
    for (_, blob) in if forgotten.texts.is_empty() { Vec::new() } else { quoting_files(record)? } {
        let content = record.store().blob(blob)?;
        let found = TextHash::find_all(&forgotten.texts, &content).into_iter();
        texts.extend(found.map(|span| String::from_utf8_lossy(&content[span]).into_owned()));
    }
    Ok(texts.iter().filter_map(|text| Needle::new(text).ok()).collect())
}

fn quoting_files(record: &Snapshot) -> Result<Vec<(ZonePath, crate::store::Oid)>> {
    let mut files = record.files(&ZonePath::root())?;
    files.retain(|(path, _)| ![Forgotten::path(), Settings::path()].contains(path));
    Ok(files)
}
