//! The shell commands that a session's guests are running: its subagents, and the teammates within it.
//!
//! Their shells look exactly like the main conversation's. So while one runs, an `atwz` command that names
//! nobody could be anybody's, and may not act. A note is a file, and takes no lock.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::format::text;
use crate::os::{self, disk};
use crate::recorder::files;

const LINGERING: &str = "lingers";

pub struct GuestCommands(pub PathBuf);

impl GuestCommands {
    /// From now on, the main conversation's commands are signed too.
    pub fn expect_guests(&self) -> Result<()> {
        // Two levels up are the sessions' files, which quote commands.
        let made = self.0.ancestors().nth(2).map_or(Ok(()), os::create_private_dir);
        made.and_then(|()| fs::create_dir_all(&self.0))
            .with_context(|| format!("cannot make {}", self.0.display()))
    }

    pub fn has_guests(&self) -> bool {
        self.0.exists()
    }

    /// `name` is a teammate's, and empty for a subagent.
    pub fn begin(&self, guest: &str, call: &str, name: &str) -> Result<()> {
        self.expect_guests()?;
        let note = self.note(guest, call);
        fs::write(&note, name).with_context(|| format!("cannot write {}", note.display()))
    }

    /// Nothing tells when a command in the background ends, so its note stays as long as the session's process.
    pub fn end(&self, guest: &str, call: &str, lingers: bool) {
        let note = self.note(guest, call);
        let _ =
            if lingers { disk::rename(&note, note.with_extension(LINGERING)) } else { fs::remove_file(note) };
    }

    /// For the end of a turn: a refused or interrupted command has no event of its own.
    pub fn end_all(&self, guest: &str) {
        let (own, mut notes) = (text::short_id(&[guest]), files::children(&self.0));
        notes.retain(|note| {
            note.file_stem() == Some(own.as_ref()) && note.extension() != Some(LINGERING.as_ref())
        });
        notes.iter().for_each(|note| drop(fs::remove_file(note)));
    }

    pub fn clear(&self) {
        let _ = fs::remove_dir_all(&self.0);
    }

    /// The names in the notes, each once.
    pub fn running(&self) -> Vec<String> {
        let mut names: Vec<String> = files::children(&self.0).iter().flat_map(fs::read_to_string).collect();
        names.sort();
        names.dedup();
        names
    }

    fn note(&self, guest: &str, call: &str) -> PathBuf {
        self.0.join(text::short_id(&[guest])).with_extension(text::short_id(&[call]))
    }
}
