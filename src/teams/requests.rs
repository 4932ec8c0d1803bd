//! Who works here.

use anyhow::Result;
use serde::Serialize;

use super::moves;
use crate::caller::{Caller, binding};
use crate::format::{Agent, Team, ZonePath};
use crate::teams;
use crate::zone::Directory;

/// An agent that was made or moved.
#[derive(Serialize)]
pub struct Placed {
    /// A spelling that names this agent alone.
    pub id: String,
    pub name: Agent,
    pub team: Option<Team>,
    pub path: ZonePath,
}

impl From<Agent> for Placed {
    fn from(agent: Agent) -> Self {
        Self { id: agent.address(), team: agent.team().cloned(), path: agent.dir(), name: agent }
    }
}

/// Everyone who has a workstation, and every team, each by a name that other ops accept.
pub fn names(caller: &Caller) -> Result<(Vec<String>, Vec<Team>)> {
    let zone = caller.zone()?;
    let directory = Directory::read(&zone.snapshot()?)?;
    Ok((directory.agents().iter().map(|agent| directory.spelling(agent)).collect(), directory.teams()))
}

/// Makes a workstation, and the caller's session becomes that agent.
pub fn onboard(caller: &Caller, name: &str, as_team: bool, role: &str) -> Result<Placed> {
    let zone = caller.zone()?;
    let agent = teams::onboard(&zone, name, as_team, role)?;
    binding::bind(caller, &zone, &agent);
    Ok(agent.into())
}

pub fn promote(caller: &Caller, name: &str) -> Result<Placed> {
    let zone = caller.zone()?;
    let (solo, lead) = moves::promote(&zone, name)?;
    binding::follow(&zone, &solo, &lead);
    Ok(lead.into())
}

/// Gives who the agent was, and who it is now.
pub fn rename(caller: &Caller, old: &str, new: &str) -> Result<(Agent, Placed)> {
    let zone = caller.zone()?;
    let mut moves = moves::rename(&zone, old, new)?;
    moves.iter().for_each(|(old, new)| binding::follow(&zone, old, new));
    let (old, new) = moves.swap_remove(0);
    Ok((old, new.into()))
}
