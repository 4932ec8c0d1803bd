//! The public interface. It is promised for ever, so it names no type of a dependency.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::model::decision::Choice;
use crate::store::{Oid, Store};
use crate::zone::{self, Scope, Trigger, brief, staff};
use crate::{error, ops, sync};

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
        let start = |dir: &Path| {
            let store = Store::open_or_create(dir)?;
            sync::adopt_from_clone(&store, false)?;
            zone::Zone::new(store, ops::clock()?, None)?.init()
        };
        start(dir.as_ref()).map_err(Error)?;
        Self::open(dir)
    }

    /// Opens the zone of the project that holds `dir`.
    pub fn open(dir: impl AsRef<Path>) -> Result<Self, Error> {
        let zone = Self { dir: std::path::absolute(dir).map_err(|error| Error(error.into()))? };
        zone.with(|_| Ok(()))?;
        Ok(zone)
    }

    /// Everyone who has a workstation, each by a name that the other methods accept.
    pub fn agents(&self) -> Result<Vec<String>, Error> {
        self.with(|zone| {
            let directory = zone::Directory::read(&zone.snapshot()?)?;
            Ok(directory.agents().iter().map(|agent| directory.spelling(agent)).collect())
        })
    }

    /// Gives a new agent a workstation of its own, outside any team.
    pub fn onboard(&self, name: &str, role: &str) -> Result<Receipt, Error> {
        self.write(|zone| staff::onboard(zone, name, false, role).and_then(|_| zone.store().tip()))
    }

    /// Saves a checkpoint. Each Markdown section replaces its namesake, and the others carry over.
    pub fn checkpoint(&self, agent: &str, markdown: &str) -> Result<Receipt, Error> {
        self.write(|zone| {
            Ok(zone.checkpoint(&zone.find(agent)?, markdown, &Trigger::default(), false)?.commit)
        })
    }

    /// Records a decision, which outlives later checkpoints.
    pub fn decide(&self, agent: &str, decision: &str, reason: &str) -> Result<Receipt, Error> {
        let choice = Choice { text: decision.into(), reason: Some(reason.into()), ..Choice::default() };
        self.write(|zone| Ok(zone.decide(&zone.find(agent)?, choice)?.commit))
    }

    /// Commits the working files that were edited, and checks out those that are missing.
    pub fn save(&self) -> Result<Receipt, Error> {
        self.write(|zone| Ok(zone.save(&Scope::All)?.commit))
    }

    /// What the agent needs to carry on, in at most 8,000 characters.
    pub fn brief(&self, agent: &str) -> Result<String, Error> {
        self.with(|zone| Ok(zone.brief(&zone.find(agent)?, brief::BUDGET)?.text))
    }

    fn write(&self, job: impl FnOnce(&zone::Zone) -> anyhow::Result<Option<Oid>>) -> Result<Receipt, Error> {
        self.with(|zone| {
            Ok(Receipt { commit: job(zone)?.map(|commit| commit.to_string()), notes: zone.take_notices() })
        })
    }

    fn with<T>(&self, job: impl FnOnce(&zone::Zone) -> anyhow::Result<T>) -> Result<T, Error> {
        ops::clock().and_then(|now| job(&zone::Zone::open(&self.dir, now, None)?)).map_err(Error)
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
