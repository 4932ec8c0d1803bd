//! Where a late write belongs, once its workstation has moved or its document is archived.

use anyhow::Result;

use crate::format::{Agent, Homes, PathKind, SessionDir, Team, WorkFile, ZonePath};
use crate::store::Snapshot;

/// The present home of a path that is not on the branch, if it has moved.
pub fn target(tip: &Snapshot, path: &ZonePath) -> Result<Option<ZonePath>> {
    let mut dir = path.parent();
    let mut moved = None;
    while moved.is_none() && !dir.is_root() {
        if let Some(old) = Agent::of_dir(&dir)
            && !tip.is_dir(&dir)?
        {
            moved = tip.homes()?.moved_from(&old).and_then(|agent| path.moved(&dir, &agent.dir()));
        }
        dir = dir.parent();
    }
    Ok(archived(tip, moved.as_ref().unwrap_or(path))?.or(moved))
}

fn archived(tip: &Snapshot, path: &ZonePath) -> Result<Option<ZonePath>> {
    let PathKind::Room { team, archived: false } = PathKind::of(path) else { return Ok(None) };
    let archive = team.as_ref().map_or_else(|| ZonePath::root().join(PathKind::ARCHIVE), Team::archive);
    let months = tip.list(&archive)?.into_iter().filter(|entry| entry.is_dir).map(|entry| entry.path);
    for dir in months.rev().chain([archive]) {
        let candidate = dir.child(path.file_name())?;
        if tip.blob_id(&candidate)?.is_some() {
            return Ok(Some(candidate));
        }
    }
    Ok(None)
}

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
