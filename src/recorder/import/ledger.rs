//! What the last import found, so that the next one opens only the transcripts that have changed.
//!
//! It is a cache: without it, every transcript is read from where its journal ends.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::format::text;
use crate::os::disk;
use crate::recorder::client::TranscriptStamp;
use crate::recorder::files;
use crate::recorder::writer::EDITION;
use crate::state::LocalFile;
use crate::store::Location;

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct ImportLedger {
    /// A digest of what decided which transcripts need nothing.
    premises: String,
    pub settled: HashSet<TranscriptStamp>,
    /// Why each transcript was left that could not be read, or had nothing that a reader understood.
    pub left_out: Vec<String>,
    /// For each session that may go on, the id and the description of each call that has no outcome yet.
    pub open_calls: BTreeMap<String, Vec<(String, String)>>,
}

impl ImportLedger {
    pub fn read(location: &Location) -> Self {
        files::json(&location.file(LocalFile::Imports)).unwrap_or_default()
    }

    /// The ledger as it holds for a project with these folders.
    pub fn read_for(location: &Location, folders: &[PathBuf]) -> Self {
        let premises = text::short_id(&[&format!("{EDITION} {folders:?}")]);
        let ledger = Self::read(location);
        let holds = ledger.premises == premises && location.file(LocalFile::Record).exists();
        if holds { ledger } else { Self { premises, ..Self::default() } }
    }

    /// The start of the next import's ledger, in which only these transcripts are settled so far.
    pub fn next(&self, settled: Vec<TranscriptStamp>) -> Self {
        Self {
            premises: self.premises.clone(),
            settled: HashSet::from_iter(settled),
            left_out: Vec::new(),
            open_calls: self.open_calls.clone(),
        }
    }

    pub fn save(&self, location: &Location) -> Result<()> {
        location.created_private_dir()?;
        Ok(disk::replace(&location.file(LocalFile::Imports), &serde_json::to_vec(self)?)?)
    }
}
