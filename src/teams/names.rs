//! Which names a new agent may take.

use std::collections::HashMap;

use anyhow::Result;

use crate::error::refuse;
use crate::format::{Agent, PathKind, SessionDir, Team, WorkFile, ZonePath, portable};
use crate::store::Snapshot;
use crate::zone::directory::AddressBook;

const ANOTHER: &str = "choose another name";

/// The names in use, and the paths in one folder of workstations, both without their letter case.
pub struct Taken {
    agents: HashMap<String, Vec<Agent>>,
    paths: HashMap<String, ZonePath>,
}

impl Taken {
    /// `former` is an agent that is changing its name or place, and so does not stand in its own way.
    pub fn read(tree: &Snapshot, folder: &ZonePath, former: Option<&Agent>) -> Result<Self> {
        let siblings = tree.list(folder)?.into_iter().map(|entry| entry.path);
        let reserved = [PathKind::MEETING_ROOM, PathKind::ARCHIVE, PathKind::FORGOTTEN, SessionDir::ROOT]
            .map(|folder| ZonePath::root().join(folder));
        let paths = siblings.chain(reserved).map(|path| (portable::key(path.as_str()), path)).collect();
        let mut taken = Self { agents: HashMap::new(), paths };
        for agent in AddressBook::read(tree)?.agents().filter(|agent| Some(*agent) != former) {
            taken.bearers(agent).push(agent.clone());
        }
        Ok(taken)
    }

    /// Takes the agent's name, unless another agent or folder has it or an address would confuse the two.
    pub fn claim(&mut self, agent: &Agent) -> Result<()> {
        check_usable(agent)?;
        let name = agent.name();
        let in_other_teams = |other: &Agent| matches!((agent, other), (Agent::Member(ours, _), Agent::Member(theirs, _)) if ours != theirs);
        if let Some(other) = self.bearers(agent).iter().find(|other| !in_other_teams(other)) {
            let how =
                if other.name() == name { "already exists" } else { "differs from it only in letter case" };
            let hint = format!("{ANOTHER}, or see the one that exists with `atwz brief {}`", other.address());
            return Err(refuse(format!("{name} is taken: {} {how}", other.address()), hint));
        }
        if let Some(path) = self.paths.get(&portable::key(agent.dir().as_str())) {
            return Err(refuse(format!("{name} is taken: {path} is in the way"), ANOTHER));
        }
        self.bearers(agent).push(agent.clone());
        Ok(())
    }

    fn bearers(&mut self, namesake: &Agent) -> &mut Vec<Agent> {
        self.agents.entry(portable::key(namesake.name().as_str())).or_default()
    }
}

/// [`Taken::claim`] for a single agent.
pub fn check_free(tree: &Snapshot, agent: &Agent, former: Option<&Agent>) -> Result<()> {
    Taken::read(tree, &agent.dir().parent(), former)?.claim(agent)
}

/// Refuses a name that means something else in every zone.
fn check_usable(agent: &Agent) -> Result<()> {
    let name = agent.name();
    if name.is_reserved() {
        return Err(refuse(format!("{name} cannot be a name: in an address it means someone else"), ANOTHER));
    }
    if let Some(fault) = portable::fault(name.as_str()) {
        return Err(refuse(format!("{name} cannot be a name: {fault}"), ANOTHER));
    }
    if Team::of_folder(name.as_str()).is_some() {
        return Err(refuse(
            format!("{name} cannot be a name: `_team` marks a team's folder"),
            "drop it; `--team` starts a team",
        ));
    }
    if Agent::of_dir(&agent.dir()).as_ref() != Some(agent)
        || PathKind::is_framework(agent.dir().as_str())
        || name.matches(PathKind::SETTINGS)
        || name.matches(WorkFile::README)
    {
        return Err(refuse(
            format!("{name} cannot be a name: the zone has its own use for {}", agent.dir()),
            ANOTHER,
        ));
    }
    Ok(())
}
