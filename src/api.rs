//! The public interface. It is promised for ever, so it names no type of a dependency.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::brief::request;
use crate::caller::Caller;
use crate::format::decision::DecisionContent;
use crate::page::Page;
use crate::recall::request::RecallRequest;
use crate::store::Oid;
use crate::zone::workdir::Scope;
use crate::zone::workstation::checkpoint::CheckpointTrigger;
use crate::{clients, error, recall, setup, teams, worker};

/// A project's zone.
///
/// It holds no lock and no cache, so threads, other processes and the `atwz` program can all work
/// on the zone at once. Each write is one commit, on disk before the call returns.
#[derive(Clone, Debug)]
pub struct Zone {
    dir: PathBuf,
}

/// What a write did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Receipt {
    /// The commit's id, unless nothing had changed.
    pub commit: Option<String>,
    /// What the user should be told, such as that a secret was redacted.
    pub notes: Vec<String>,
}

/// Why a call failed. A write that fails has changed nothing.
pub struct Error(anyhow::Error);

impl Zone {
    /// Starts a zone in the git repository around `dir`, or in a private one if there is none.
    /// A zone that exists is opened, and so is one that came with a clone.
    pub fn init(dir: impl AsRef<Path>) -> Result<Self, Error> {
        Self { dir: dir.as_ref().to_owned() }.ask(None, setup::init)?;
        Self::open(dir)
    }

    /// Opens the zone of the project that holds `dir`.
    pub fn open(dir: impl AsRef<Path>) -> Result<Self, Error> {
        let zone = Self { dir: std::path::absolute(dir).map_err(|error| Error(error.into()))? };
        zone.ask(None, Caller::zone)?;
        Ok(zone)
    }

    /// Everyone who has a workstation, each by a name that the other methods accept.
    pub fn agents(&self) -> Result<Vec<String>, Error> {
        Ok(self.ask(None, teams::names)?.0)
    }

    /// Gives a new agent a workstation of its own, outside any team.
    pub fn onboard(&self, name: &str, role: &str) -> Result<Receipt, Error> {
        self.write(None, |caller| {
            teams::onboard(caller, name, false, role)?;
            caller.zone()?.store().tip()
        })
    }

    /// Saves a checkpoint. Each Markdown section replaces its namesake, and the others carry over.
    pub fn checkpoint(&self, agent: &str, markdown: &str) -> Result<Receipt, Error> {
        self.write(Some(agent), |caller| {
            Ok(caller.zone()?.checkpoint(markdown, &CheckpointTrigger::default(), false)?.commit)
        })
    }

    /// Records a decision, which outlives later checkpoints.
    pub fn decide(&self, agent: &str, decision: &str, reason: &str) -> Result<Receipt, Error> {
        let choice = DecisionContent {
            text: decision.into(),
            reason: Some(reason.into()),
            ..DecisionContent::default()
        };
        self.write(Some(agent), |caller| Ok(caller.zone()?.decide(choice)?.commit))
    }

    /// Commits the working files that were edited, and checks out those that are missing.
    pub fn save(&self) -> Result<Receipt, Error> {
        self.write(None, |caller| Ok(caller.zone()?.save(&Scope::All)?.commit))
    }

    /// What the agent needs to carry on, in at most 9,500 characters.
    pub fn brief(&self, agent: &str) -> Result<String, Error> {
        self.ask(None, |caller| Ok(request::brief(caller, Some(agent), None, crate::brief::BUDGET)?.text))
    }

    /// The passages of past sessions, checkpoints, decisions and documents that answer a question, as
    /// `atwz recall` prints them, in at most 6,000 characters.
    pub fn recall(&self, question: &str) -> Result<String, Error> {
        self.ask(None, |caller| {
            let found = recall::request::recall(caller, &RecallRequest::new(question), &|_, _| {})?;
            let mut text = Vec::new();
            let mut page = Page::new(Box::new(&mut text), None);
            found.print(&mut page);
            page.finish()?;
            Ok(String::from_utf8(text)?)
        })
    }

    fn write(
        &self,
        agent: Option<&str>,
        op: impl FnOnce(&Caller) -> anyhow::Result<Option<Oid>>,
    ) -> Result<Receipt, Error> {
        self.ask(agent, |caller| {
            Ok(Receipt { commit: op(caller)?.map(|commit| commit.to_string()), notes: caller.take_notices() })
        })
    }

    fn ask<T>(&self, agent: Option<&str>, op: impl FnOnce(&Caller) -> anyhow::Result<T>) -> Result<T, Error> {
        Caller::new(&self.dir, agent.map(str::to_owned), clients::ALL)
            .inspect(worker::begin_request)
            .and_then(|caller| op(&caller))
            .map_err(Error)
    }
}

impl Error {
    /// The sort of failure.
    pub fn kind(&self) -> error::ErrorKind {
        error::ErrorKind::of(&self.0)
    }

    /// What would mend it, if atwz knows.
    pub fn hint(&self) -> Option<&str> {
        error::hint(&self.0)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#}", self.0)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Error").field("what", &self.to_string()).field("hint", &self.hint()).finish()
    }
}

impl std::error::Error for Error {}
