//! `.code/` in the record: what each worktree held that no commit did, at the last push from its machine.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::ZonePath;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Worktree {
    /// As `CLONE/WORKTREE`.
    pub place: String,
    /// Counts its versions, so that a merge knows the later one.
    pub revision: u64,
    pub branch: Option<String>,
    pub head: Option<String>,
    /// Each file with the start of its blob's id, or with nothing if it was deleted.
    pub uncommitted: BTreeMap<String, String>,
}

impl Worktree {
    pub const MOST_FILES: usize = 200;

    pub fn folder() -> ZonePath {
        ZonePath::root().join(".code")
    }

    pub fn path(place: &str) -> Result<ZonePath> {
        Self::folder().child(&format!("{}.json", place.replace('/', ".")))
    }

    /// It is derived, so one that cannot be read counts as absent.
    pub fn parse(file: &str) -> Option<Self> {
        serde_json::from_str(file).ok()
    }

    pub fn render(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(self)? + "\n")
    }
}

/// The clone of a place, which starts with its machine's name.
pub fn clone_of(place: &str) -> &str {
    place.split('/').next().unwrap_or(place)
}

pub fn machine_of(place: &str) -> &str {
    clone_of(place).rsplit_once('-').map_or(place, |(machine, _)| machine)
}
