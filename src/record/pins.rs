//! The pins that a person keeps to themselves. Each is a file, which stays when it is unpinned.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::format::{Time, ZonePath, text};
use crate::store::Snapshot;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Pin {
    /// Counts its versions, so that a merge knows the later one.
    revision: u64,
    at: Time,
    /// `None` once it is unpinned.
    text: Option<String>,
}

pub fn folder() -> ZonePath {
    ZonePath::root().join("pins")
}

/// Oldest first.
pub fn all(record: &Snapshot) -> Result<Vec<String>> {
    Ok(standing(record)?.into_iter().filter_map(|(_, pin)| pin.text).collect())
}

/// `note` must be redacted, and on one line.
pub fn add(record: &mut Snapshot, note: &str, now: Time) -> Result<()> {
    if all(record)?.iter().any(|known| known == note) {
        return Ok(());
    }
    // A name made from the text would confirm a guess at it after `forget`.
    let name = format!("{}.json", text::short_id(&[&fastrand::u128(..).to_string()]));
    let later = standing(record)?
        .last()
        .map_or(now, |(_, last)| now.max(last.at + chrono::TimeDelta::milliseconds(1)));
    save(record, &folder().child(&name)?, &Pin { revision: 0, at: later, text: Some(note.into()) })
}

pub fn remove(record: &mut Snapshot, note: &str) -> Result<()> {
    for (path, pin) in standing(record)?.into_iter().filter(|(_, pin)| pin.text.as_deref() == Some(note)) {
        save(record, &path, &Pin { revision: pin.revision + 1, text: None, ..pin })?;
    }
    Ok(())
}

fn standing(record: &Snapshot) -> Result<Vec<(ZonePath, Pin)>> {
    let mut pins = Vec::new();
    for (path, blob) in record.files(&folder())? {
        let pin: Pin = serde_json::from_slice(&record.store().blob(blob)?).unwrap_or_default();
        pins.extend(pin.text.is_some().then_some((path, pin)));
    }
    pins.sort_by_key(|(_, pin)| pin.at);
    Ok(pins)
}

fn save(record: &mut Snapshot, path: &ZonePath, pin: &Pin) -> Result<()> {
    record.put_clean(path, serde_json::to_string(pin)? + "\n")
}
