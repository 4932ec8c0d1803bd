//! `atwz team`: a lead's commands.

mod add;
mod bench;
mod confirm;
mod list;
mod recipe;
mod remove;
mod set;

use anyhow::Result;

use crate::cli::Context;

#[derive(clap::Subcommand)]
pub enum Command {
    Add(add::Args),
    List(list::Args),
    Set(set::Args),
    Bench(bench::Args),
    Confirm(confirm::Args),
    Remove(remove::Args),
    /// Save a team's make-up, or start another team from it
    #[command(subcommand, after_help = "Example:\n  atwz team recipe save web --team shop")]
    Recipe(recipe::Command),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Add(args) => add::run(args, context),
            Self::List(args) => list::run(args, context),
            Self::Set(args) => set::run(args, context),
            Self::Bench(args) => bench::run(args, context),
            Self::Confirm(args) => confirm::run(args, context),
            Self::Remove(args) => remove::run(args, context),
            Self::Recipe(command) => command.run(context),
        }
    }
}
