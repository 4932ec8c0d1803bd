//! Setting up a zone.

pub(super) mod completions;
mod demo;
mod import;
mod init;

use anyhow::Result;

use super::Context;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    Init(init::Args),
    Import(import::Args),
    Demo(demo::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Init(args) => init::run(args, context),
            Self::Import(args) => import::run(args, context),
            Self::Demo(args) => demo::run(args, context),
            Self::Completions(args) => completions::run(args, context),
        }
    }
}
