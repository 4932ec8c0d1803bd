//! An agent's everyday writes.

mod checkpoint;
mod decide;
mod rm;
mod save;

use anyhow::Result;

use super::Context;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    Checkpoint(checkpoint::Args),
    Decide(decide::Args),
    Save(save::Args),
    Rm(rm::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Checkpoint(args) => checkpoint::run(args, context),
            Self::Decide(args) => decide::run(args, context),
            Self::Save(args) => save::run(args, context),
            Self::Rm(args) => rm::run(args, context),
        }
    }
}

/// Names a few changed files, or counts many.
pub(super) fn changed(page: &mut super::Page, verb: &str, files: &[crate::model::ZonePath], otherwise: &str) {
    match files.len() {
        0 => page.line(otherwise),
        1..=10 => files.iter().for_each(|file| page.line(format!("{verb} {file}"))),
        many => page.line(format!("{verb} {many} files")),
    }
}
