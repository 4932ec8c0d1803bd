//! Coming back to earlier work.

mod brief;
mod restore;

use anyhow::Result;

use super::Context;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    Brief(brief::Args),
    Restore(restore::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Brief(args) => brief::run(args, context),
            Self::Restore(args) => restore::run(args, context),
        }
    }
}
