//! Setting Claude Code up to use atwz, and undoing that.

mod archetype;
mod listing;
#[cfg(test)]
mod quoted_commands;
mod set_up;
mod uninstall;

use anyhow::Result;

use super::Context;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    Install(set_up::Args),
    Uninstall(uninstall::Args),
    Archetype(archetype::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Install(args) => set_up::run(args, context),
            Self::Uninstall(args) => uninstall::run(args, context),
            Self::Archetype(args) => archetype::run(args, context),
        }
    }
}
