//! Who is who: the agents, their teams' rosters, and the names and addresses that reach them.

mod address;
mod names;
pub mod roster;

use anyhow::Result;

pub use self::address::{AddressBook, Party};
pub use self::names::Directory;
pub use self::roster::Roster;
use crate::format::{Agent, Homes, SessionDir, WorkFile, ZonePath};
use crate::store::Snapshot;

impl Snapshot<'_> {
    /// Where every agent has lived. It takes a look into each workstation.
    pub fn homes(&self) -> Result<Homes> {
        Homes::read(self.workstations()?, |path| Ok(self.text(path)?.unwrap_or_default()))
    }

    /// The people who have a folder.
    pub fn people(&self) -> Result<Vec<Agent>> {
        Ok(self.owners_in(&ZonePath::root())?.into_iter().filter(Agent::is_person).collect())
    }

    /// Everybody who may have a `decisions.md`.
    pub fn decision_owners(&self) -> Result<Vec<Agent>> {
        Ok([self.workstations()?, self.people()?].concat())
    }

    /// The agents that have a folder: each lead before its teammates.
    pub fn workstations(&self) -> Result<Vec<Agent>> {
        let mut agents = Vec::new();
        for agent in self.owners_in(&ZonePath::root())?.into_iter().filter(|owner| !owner.is_person()) {
            let teammates = agent.team().map(|team| self.owners_in(&team.teammates())).transpose()?;
            agents.push(agent);
            agents.extend(teammates.unwrap_or_default());
        }
        // The folder of plain sessions is a workstation too only in a zone that had an agent of that name.
        if self.blob_id(&SessionDir::root().join(WorkFile::README))?.is_none() {
            agents.retain(|agent| agent.dir() != SessionDir::root());
        }
        Ok(agents)
    }

    fn owners_in(&self, dir: &ZonePath) -> Result<Vec<Agent>> {
        let folders = self.list(dir)?.into_iter().filter(|entry| entry.is_dir);
        Ok(folders.filter_map(|entry| Agent::of_dir(&entry.path)).collect())
    }
}
