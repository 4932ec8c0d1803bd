//! The HTML report.

mod write;

use anyhow::Result;

use super::Context;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    Report(write::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Report(args) => write::run(args, context),
        }
    }
}
