//! Starting a zone, and bringing older work into it.

pub mod import;
pub mod install;

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use self::import::{Import, ImportedAgents};
use crate::caller::Caller;
use crate::zone::{Saved, Started};

/// Where a zone lives, and what starting it did.
#[derive(Serialize)]
pub struct Ready {
    pub branch: String,
    pub zone: String,
    #[serde(skip)]
    pub is_private: bool,
    #[serde(flatten)]
    pub started: Started,
}

pub fn init(caller: &Caller) -> Result<Ready> {
    let (zone, started) = caller.started_zone()?;
    let (branch, location) = (zone.store().branch().to_owned(), zone.store().location());
    Ok(Ready {
        branch,
        zone: location.zone_dir().display().to_string(),
        is_private: location.is_private(),
        started,
    })
}

/// Copies the workstations of another folder. No zone is started if they cannot be read.
pub fn import(caller: &Caller, source: &Path) -> Result<Saved<ImportedAgents>> {
    let import = Import::read(&caller.dir().join(source), caller.size_limit())?;
    import::import(&caller.started_zone()?.0, &import)
}
