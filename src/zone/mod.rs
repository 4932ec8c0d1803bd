//! The zone: the branch with its working copy, the agents in it, and their workstations.

mod actor;
pub mod adopt;
pub mod directory;
mod edits;
mod files;
pub mod init;
pub mod remote;
pub mod sharing;
pub mod upgrade;
pub mod workdir;
pub mod workstation;
pub mod worktrees;
mod write;

use std::cell::Cell;
use std::path::Path;

use anyhow::Result;

pub use self::directory::Directory;
pub use self::files::{ChangedFiles, RestoreTarget};
pub use self::init::Started;
pub use self::workstation::Workstation;
pub use self::write::Saved;
use crate::error::{self, refuse};
use crate::format::{Settings, Time, ZonePath, text};
use crate::store::{Snapshot, Store};

/// A project's zone, as one caller sees it at one moment.
///
/// It adds to the [`Store`] what a command needs beyond git: who is acting, the time, the settings, and the
/// working copy. A reader takes [`Zone::snapshot`] or, to see unsaved edits too, [`Zone::present`]. Every
/// change goes through [`Zone::write`], which makes it one commit and then brings the working files up to it.
pub struct Zone {
    store: Store,
    now: Time,
    /// The acting agent, as the caller spelled it.
    caller: Option<String>,
    /// Others who may have typed the caller's command.
    suspects: Vec<String>,
    /// An id that leads to the caller's line of work, if the caller is a session that is no agent.
    plain_session: Option<String>,
    settings: Settings,

    has_written: Cell<bool>,
}

impl Zone {
    /// The zone that serves `dir`.
    pub fn open(dir: &Path, now: Time, caller: Option<String>) -> Result<Self> {
        match Store::open(dir)? {
            Some(store) if store.tip()?.is_some() => Self::new(store, now, caller),
            _ => Err(Self::absent(dir)),
        }
    }

    /// The refusal to work where there is no zone.
    pub fn absent(dir: &Path) -> anyhow::Error {
        refuse(
            format!("there is no zone in {}", dir.display()),
            "start one with `atwz init`, or fetch one with `atwz pull REMOTE`",
        )
    }

    /// The zone of a store, whose branch may not exist yet.
    pub fn new(store: Store, now: Time, caller: Option<String>) -> Result<Self> {
        let mut zone = Self {
            store,
            now,
            caller,
            suspects: Vec::new(),
            plain_session: None,
            settings: Settings::default(),

            has_written: false.into(),
        };
        let file = zone.snapshot()?.text(&Settings::path())?;
        if let Some(file) = file {
            Settings::refuse_newer(&file)?;
            let (settings, faults) = Settings::read(&file);
            zone.settings = settings;
            faults.iter().for_each(|fault| zone.notice_fault("passing over a setting", fault));
        }
        zone.store.set_size_limit(zone.settings.max_file_size);
        Ok(zone)
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn now(&self) -> Time {
        self.now
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Whether hooks write journal entries. This clone's git config has the last word over the branch.
    pub fn is_recording_on(&self) -> bool {
        self.store.flag("atwz.recorder").unwrap_or(self.settings.recorder)
    }

    /// A user's text on one line, without secrets. Redaction comes first: joined lines could hide one.
    pub fn redacted_line(&self, text: &str) -> String {
        text::one_line(&self.store.redact_text(text))
    }

    /// [`Zone::redacted_line`], for input that must not be blank.
    pub fn required_line(&self, text: &str, what: &str, hint: &str) -> Result<String> {
        text::required(&self.store.redact_text(text), what, hint)
    }

    /// The files at the branch's tip, in today's format.
    pub fn snapshot(&self) -> Result<Snapshot<'_>> {
        let mut tip = self.store.snapshot(self.store.tip()?)?;
        if self.settings.format < Settings::FORMAT {
            upgrade::to_current(&mut tip)?;
        }
        Ok(tip)
    }

    /// The same zone, in which nobody may act unless `suspects` is empty.
    pub fn suspecting(self, suspects: Vec<String>) -> Self {
        Self { suspects, ..self }
    }

    /// The same zone, for a caller that is a plain session if there is an `id`.
    pub fn in_plain_session(self, id: Option<String>) -> Self {
        Self { plain_session: id.filter(|id| ZonePath::root().child(id).is_ok()), ..self }
    }

    pub fn plain_session(&self) -> Option<&str> {
        self.plain_session.as_deref()
    }

    /// Keeps something that the caller should know, though the command succeeds.
    pub fn notice(&self, notice: String) {
        self.store.notice(notice);
    }

    pub fn notice_fault(&self, outcome: &str, fault: &anyhow::Error) {
        self.notice(format!("{outcome}: {}", error::described(fault)));
    }

    pub fn take_notices(&self) -> Vec<String> {
        self.store.take_notices()
    }
}
