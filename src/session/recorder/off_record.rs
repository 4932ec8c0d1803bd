//! Sessions that were started with `ATWZ_RECORD=0`. The note outlasts the session's own file.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::model::text;
use crate::store::Location;

/// Keeps a session from being recorded, recovered or imported, for good.
pub fn keep_off(location: &Location, session: &str) -> Result<()> {
    let note = note(location, session);
    let written = note.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&note, ""));
    written.with_context(|| format!("cannot write {}", note.display()))
}

pub fn is_off(location: &Location, session: &str) -> bool {
    note(location, session).exists()
}

fn note(location: &Location, session: &str) -> PathBuf {
    location.state_dir().join("off-record").join(text::short_id(&[session]))
}
