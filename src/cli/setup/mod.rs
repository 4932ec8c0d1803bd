//! Setting up a zone.

mod import;
mod init;

use anyhow::Result;

use super::Context;

#[derive(clap::Subcommand)]
pub enum Command {
    Init(init::Args),
    Import(import::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Init(args) => init::run(args, context),
            Self::Import(args) => import::run(args, context),
        }
    }
}
