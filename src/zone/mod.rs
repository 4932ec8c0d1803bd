//! What agents do: onboard, checkpoint, send, hand off, reactivate.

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

use std::cell::{Cell, RefCell};
use std::path::Path;

use anyhow::Result;

pub use self::directory::Directory;
pub use self::files::{ChangedFiles, RestoreTarget};
pub use self::init::Started;
use self::workdir::Scope;
pub use self::workstation::Workstation;
pub use self::write::Saved;
use crate::error::{self, refuse};
use crate::format::{Actor, Agent, Name, Settings, Team, Time, ZonePath};
use crate::store::{Snapshot, Store};
use crate::work::Work;

/// A project's zone, as one caller sees it at one moment.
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
    notices: RefCell<Vec<String>>,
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
            notices: RefCell::default(),
            has_written: false.into(),
        };
        let file = zone.snapshot()?.text(&Settings::path())?;
        if let Some(file) = file {
            Settings::refuse_newer(&file)?;
            match Settings::parse(&file) {
                Ok(settings) => zone.settings = settings,
                Err(fault) => zone.notice_fault("using the default settings", &fault),
            }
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

    /// Who is acting. It is never guessed: with no caller, it is the user.
    pub fn actor(&self) -> Result<Actor> {
        if !self.suspects.is_empty() {
            return Err(error::ErrorKind::Forbidden.refuse(
                format!("cannot tell who is acting: this command may come from {}", self.suspects.join(" or ")),
                "add `--as YOUR-NAME`, or set ATWZ_AGENT for a script; a subagent leaves this to whoever started it",
            ));
        }
        match self.caller.as_deref() {
            Some(name) if !name.eq_ignore_ascii_case(Actor::User.name()) => {
                self.lookup(name, None).map(Actor::Agent)
            }
            _ => Ok(Actor::User),
        }
    }

    /// The acting agent, for what only an agent can do.
    pub fn acting_agent(&self) -> Result<Agent> {
        match self.actor()? {
            Actor::Agent(agent) => Ok(agent),
            Actor::User => Err(refuse(
                "no agent given",
                format!("add `--as AGENT`; {}", Directory::read(&self.snapshot()?)?.choices()),
            )),
        }
    }

    /// Whose checkpoint, tasks and notes the caller writes: the acting agent's, or its plain line of work's.
    pub fn writer(&self) -> Result<Agent> {
        match (self.actor()?, &self.plain_session) {
            (Actor::User, Some(session)) => Work::open(&self.snapshot()?)?.folder_for(session),
            _ => self.acting_agent(),
        }
    }

    /// The same for a decision, which a person at a terminal can make too.
    pub fn decider(&self) -> Result<Agent> {
        match (self.actor()?, &self.plain_session) {
            (Actor::User, None) => Ok(Agent::Person(Name::of_person(&self.store.person()), None)),
            _ => self.writer(),
        }
    }

    /// The agent that the caller means by `name`: in its own team, if that has one.
    pub fn find(&self, name: &str) -> Result<Agent> {
        self.lookup(name, if self.suspects.is_empty() { self.actor()? } else { Actor::User }.team())
    }

    fn lookup(&self, name: &str, near: Option<&Team>) -> Result<Agent> {
        // A workstation made by hand counts before it is saved.
        let saved = Directory::read(&self.snapshot()?)?.find(name, near);
        saved.or_else(|_| Directory::read(&self.present(&Scope::Live)?)?.find(name, near))
    }

    /// Keeps something that the caller should know, though the command succeeds.
    pub fn notice(&self, notice: String) {
        let mut notices = self.notices.borrow_mut();
        if !notices.contains(&notice) {
            notices.push(notice);
        }
    }

    pub fn notice_fault(&self, outcome: &str, fault: &anyhow::Error) {
        let hint = error::hint(fault).map(|hint| format!("; {hint}")).unwrap_or_default();
        self.notice(format!("{outcome}: {fault:#}{hint}"));
    }

    pub fn take_notices(&self) -> Vec<String> {
        for (path, cause) in self.store.take_illegible() {
            self.notice(format!("{path}: {cause}, so some of it reads as \u{fffd}; save it as UTF-8"));
        }
        [self.store.take_notices(), self.notices.take()].concat()
    }
}
