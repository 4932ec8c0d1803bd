//! Who works here.

use serde::Serialize;

use crate::model::{Agent, Team, ZonePath};

/// An agent that a command made or moved, as `--json` gives it.
#[derive(Serialize)]
pub struct Placed<'a> {
    /// A spelling that names this agent alone.
    id: String,
    name: &'a Agent,
    team: Option<&'a Team>,
    path: ZonePath,
}

impl<'a> From<&'a Agent> for Placed<'a> {
    fn from(agent: &'a Agent) -> Self {
        Self { id: agent.address(), name: agent, team: agent.team(), path: agent.dir() }
    }
}
