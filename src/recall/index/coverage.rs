//! Which state of the branch and the record the index describes.

use anyhow::Result;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use crate::format::SessionDir;
use crate::record;
use crate::store::{Graph, Oid, Store};

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    /// The release that made the terms. Another may stem a word differently.
    release: String,
    pub tip: Option<Oid>,
    /// The folder of sessions in the record, and on the branch.
    pub private_sessions: Option<Oid>,
    pub shared_sessions: Option<Oid>,
}

impl Coverage {
    pub fn of_nothing() -> Self {
        Self { release: env!("CARGO_PKG_VERSION").to_owned(), ..Self::default() }
    }

    /// The present.
    pub fn of_store(store: &Store) -> Result<Self> {
        let tip = store.tip()?;
        Ok(Self {
            tip,
            private_sessions: record::snapshot(store)?.folder_id(&SessionDir::root())?,
            shared_sessions: store.snapshot(tip)?.folder_id(&SessionDir::root())?,
            ..Self::of_nothing()
        })
    }

    pub fn of_index(db: &Connection) -> Result<Self> {
        let covered: String = db.query_row("SELECT covered FROM coverage", [], |row| row.get(0))?;
        Ok(serde_json::from_str(&covered)?)
    }

    pub fn save(&self, db: &Connection) -> Result<()> {
        db.execute("UPDATE coverage SET covered = ?", [serde_json::to_string(self)?])?;
        Ok(())
    }

    /// Whether `later` only adds to this. After history was rewritten, the index may quote what is gone.
    pub fn leads_to(&self, later: &Self, store: &Store) -> Result<bool> {
        let has_tip = |tip| {
            Some(tip) == later.tip || Graph::new(store).contains(later.tip.as_slice(), tip).unwrap_or(false)
        };
        let record = store.record()?;
        let has_sessions = |folder| record.is_some_and(|record| record.is_stored(folder));
        Ok(self.release == later.release
            && self.tip.is_none_or(has_tip)
            && self.private_sessions.is_none_or(has_sessions))
    }
}
