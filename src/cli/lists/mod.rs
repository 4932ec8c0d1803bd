//! An agent's tasks, promises and notes, and its team's rules.

mod note;
mod promise;
mod rule;
mod task;

use anyhow::Result;

use super::Context;
use crate::model::{Actor, Agent};
use crate::store::Snapshot;
use crate::zone::Zone;
use crate::zone::staff::AddressBook;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Keep your list of tasks
    #[command(subcommand, after_help = "Example:\n  atwz task add \"Cache tax rates\" --as billing")]
    Task(task::Command),
    /// Keep your promises to others
    #[command(
        subcommand,
        after_help = "Example:\n  atwz promise add \"Publish the schema\" --to shop-ui --as shop-api"
    )]
    Promise(promise::Command),
    Note(note::Args),
    /// Issue and acknowledge a team's rules
    #[command(subcommand, after_help = "Example:\n  atwz rule issue \"Never push to main\" --as shop")]
    Rule(rule::Command),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Task(command) => command.run(context),
            Self::Promise(command) => command.run(context),
            Self::Note(args) => note::run(args, context),
            Self::Rule(command) => command.run(context),
        }
    }
}

/// The named agent, or else those that the actor is shown by default.
fn listed(
    zone: &Zone,
    tree: &Snapshot,
    named: Option<&str>,
    by_default: impl FnOnce(&AddressBook, &Actor) -> Vec<Agent>,
) -> Result<Vec<Agent>> {
    Ok(match named {
        Some(name) => vec![zone.find(name)?],
        None => by_default(&AddressBook::read(tree)?, &zone.actor()?),
    })
}
