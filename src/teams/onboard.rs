//! `onboard`: a workstation for a new solo agent, or for a lead and its team.

use anyhow::Result;
use serde::Serialize;

use super::{member_table, names, reused_names};
use crate::caller::{Caller, binding};
use crate::format::lists::{notes, tasks};
use crate::format::team::readme;
use crate::format::{Action, Agent, Kind, Name, PathKind, Team, Time, WorkFile, ZonePath};
use crate::store::Snapshot;
use crate::zone::directory::Roster;
use crate::zone::workdir::Scope;

pub const ROLE_HINT: &str = "say what the agent is for, as in --role \"Owns the payment API\"";

/// An agent that a command made or moved, and where its workstation now is.
#[derive(Serialize)]
pub struct AgentHome {
    /// A spelling that names this agent alone.
    pub id: String,
    pub name: Agent,
    pub team: Option<Team>,
    pub path: ZonePath,
}

impl From<Agent> for AgentHome {
    fn from(agent: Agent) -> Self {
        Self { id: agent.address(), team: agent.team().cloned(), path: agent.dir(), name: agent }
    }
}

/// Makes a workstation, and binds the caller's session to the new agent.
pub fn onboard(caller: &Caller, name: &str, as_team: bool, role: &str) -> Result<AgentHome> {
    let zone = caller.zone()?;
    let name = Name::parse(name)?;
    let agent = if as_team { Team::named(name).lead() } else { Agent::Solo(name) };
    let summary = zone.required_line(role, "the role", ROLE_HINT)?;
    zone.write(&Scope::Paths(vec![member_table::path(), agent.dir()]), |tree| {
        create(tree, &agent, role, zone.now())?;
        Ok((Action::new(&agent, Kind::Onboard, summary), ()))
    })?;
    binding::bind(caller, &zone, &agent);
    Ok(agent.into())
}

/// Writes the files of a new solo agent or lead, and its row in the member table.
pub fn create(tree: &mut Snapshot, agent: &Agent, role: &str, now: Time) -> Result<()> {
    names::check_free(tree, agent, None)?;
    reused_names::write_id(tree, agent, now)?;
    tree.put(&agent.file(WorkFile::README), readme::render(agent.name(), role))?;
    let lists = [
        (notes::FILE, "Notes"),
        (tasks::TODO, "TODO"),
        (tasks::ACTIVE, "Active jobs"),
        (tasks::COMPLETED_JOBS, "Completed jobs"),
    ];
    for (file, title) in lists {
        tree.put(&agent.file(file), format!("# {title} — {agent}\n"))?;
    }
    if let Some(team) = agent.team() {
        add_team_files(tree, team, now)?;
    }
    // Git keeps no empty folder, and a document written by hand needs one to go in.
    tree.put(&PathKind::room(None).join(".gitkeep"), "")?;
    member_table::set_row(tree, agent, agent)
}

/// Gives a lead's folder a roundtable and an empty roster.
pub fn add_team_files(tree: &mut Snapshot, team: &Team, now: Time) -> Result<()> {
    let about = format!("# Roundtable\n\nThe open documents of {team}. `atwz inbox` lists them.\n");
    tree.put(&team.roundtable().join(WorkFile::README), about)?;
    Roster::edit(tree, team, now, |_| ())
}
