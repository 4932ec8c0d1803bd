//! Sessions that are kept off the record: started with `ATWZ_RECORD=0`, told `atwz off`, or forgotten.
//!
//! A client's transcript outlives the clone, so there is a note in the user's home as well as in the clone.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::format::text;
use crate::os::{self, disk};
use crate::state::LocalFile;
use crate::store::Location;

/// What the user is told on going off the record.
pub const OFF_THE_RECORD: &str = "Nothing more of this session is recorded. What was recorded before stays, until `atwz forget` removes it.";

/// What the user types, as a prompt, to take the rest of a session off the record.
const PROMPTS: [&str; 2] = ["atwz off", "atwz: off"];

/// Whether a prompt starts with those words.
pub fn is_off_asked_for(prompt: &str) -> bool {
    let prompt = prompt.trim_start();
    PROMPTS.iter().any(|words| match prompt.split_at_checked(words.len()) {
        Some((start, rest)) => {
            start.eq_ignore_ascii_case(words) && !rest.starts_with(|c: char| c.is_alphanumeric() || c == '-')
        }
        None => false,
    })
}

/// Keeps a session from being recorded, recovered or imported, for good.
pub fn keep_off(location: &Location, session: &str) -> Result<()> {
    keep_off_in_every_clone(session);
    let note = note(&location.state_dir(), session);
    disk::touch(&note).with_context(|| format!("cannot write {}", note.display()))
}

/// The same, for a session whose steps this clone has yet to withhold from copies of its transcript.
pub fn keep_off_in_every_clone(session: &str) {
    // A home that cannot be written holds no transcript either.
    let _ = os::user_state_dir().map(|home| disk::touch(&note(&home, session)));
}

pub fn is_off(location: &Location, session: &str) -> bool {
    is_noted_here(location, session) || os::user_state_dir().is_some_and(|home| note(&home, session).exists())
}

pub fn is_noted_here(location: &Location, session: &str) -> bool {
    note(&location.state_dir(), session).exists()
}

fn note(state: &Path, session: &str) -> PathBuf {
    state.join(LocalFile::OffRecord.name()).join(text::short_id(&[session]))
}
