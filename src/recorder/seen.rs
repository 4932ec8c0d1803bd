//! The ids of the steps that this clone has recorded, for when a client writes them again.
//!
//! It is a cache: if it fails, a step counts as new, and the journal's cursor finds the place.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode};
use sha2::{Digest, Sha256};

use crate::os;
use crate::state::LocalFile;
use crate::store::Location;

const PATIENCE: Duration = Duration::from_millis(200);

/// A digest of a step's id.
pub type StepKey = i64;

pub fn key(id: &str) -> StepKey {
    Sha256::digest(id).first_chunk().copied().map_or(0, StepKey::from_be_bytes)
}

pub struct SeenSteps {
    file: PathBuf,
    db: Option<Connection>,
    unsaved: HashSet<StepKey>,
}

impl SeenSteps {
    pub fn open(location: &Location) -> Self {
        let file = location.file(LocalFile::RecordedSteps);
        let db = connect(&file).inspect_err(|error| discard_if_damaged(&file, error)).ok();
        Self { file, db, unsaved: HashSet::new() }
    }

    /// Those of `keys` that were seen.
    pub fn among(&self, keys: &[StepKey]) -> HashSet<StepKey> {
        let saved = |db: &Connection| -> rusqlite::Result<HashSet<StepKey>> {
            // One transaction takes the file's lock once.
            let reading = db.unchecked_transaction()?;
            let mut query = reading.prepare("SELECT 1 FROM steps WHERE id = ?")?;
            keys.iter()
                .filter_map(|&key| query.exists([key]).map(|it| it.then_some(key)).transpose())
                .collect()
        };
        let mut found = self.db.as_ref().and_then(|db| saved(db).ok()).unwrap_or_default();
        found.extend(keys.iter().filter(|key| self.unsaved.contains(key)));
        found
    }

    pub fn add(&mut self, keys: impl IntoIterator<Item = StepKey>) {
        self.unsaved.extend(keys);
    }

    /// Notes steps that are off the record, so that no copy of their transcript brings them in.
    pub fn withhold(&mut self, keys: &[StepKey]) {
        self.add(keys.iter().flat_map(|key| [*key, !key]));
    }

    pub fn withheld_among(&self, keys: &[StepKey]) -> HashSet<StepKey> {
        let shadows: Vec<StepKey> = keys.iter().map(|key| !key).collect();
        self.among(&shadows).into_iter().map(|shadow| !shadow).collect()
    }

    /// For when the steps are on the branch, and no sooner.
    pub fn save(&mut self) {
        let Some(db) = self.db.as_mut().filter(|_| !self.unsaved.is_empty()) else { return };
        let saved = db.transaction().and_then(|writing| {
            let mut insert = writing.prepare("INSERT OR IGNORE INTO steps VALUES (?)")?;
            self.unsaved.iter().try_for_each(|key| insert.execute([key]).map(drop))?;
            drop(insert);
            writing.commit()
        });
        match saved {
            Ok(()) => self.unsaved.clear(),
            Err(error) => discard_if_damaged(&self.file, &error),
        }
    }
}

fn connect(file: &Path) -> rusqlite::Result<Connection> {
    let db = Connection::open(file)?;
    db.busy_timeout(PATIENCE)?;
    db.execute_batch("PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS steps (id INTEGER PRIMARY KEY)")?;
    Ok(db)
}

fn discard_if_damaged(file: &Path, error: &rusqlite::Error) {
    if matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)) {
        let _ = os::disk::remove(file);
    }
}
