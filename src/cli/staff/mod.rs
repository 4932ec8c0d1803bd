//! Who works here, and how they are doing.

mod onboard;
mod promote;
mod rename;
mod status;
mod team;

use anyhow::Result;
use serde::Serialize;

use super::Context;
use crate::model::{Agent, Team, ZonePath};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    Onboard(onboard::Args),
    Promote(promote::Args),
    Rename(rename::Args),
    /// Manage a team's members
    #[command(subcommand, after_help = "Example:\n  atwz team add shop shop-api --role \"Builds the API\"")]
    Team(team::Command),
    Status(status::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Onboard(args) => onboard::run(args, context),
            Self::Promote(args) => promote::run(args, context),
            Self::Rename(args) => rename::run(args, context),
            Self::Status(args) => status::run(args, context),
            Self::Team(command) => command.run(context),
        }
    }
}

/// An agent that a command made or moved, as `--json` gives it.
#[derive(Serialize)]
struct Placed<'a> {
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
