use anyhow::Result;

use crate::cli::Context;
use crate::cli::listing;
use crate::clients::claude::install::{self, Project};

/// Take atwz out of Claude Code's files, and keep the zone and its history
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz uninstall --dry-run")]
pub struct Args {
    /// List what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Undo only `install --local`, and leave the shared files
    #[arg(long)]
    local: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let project = Project::find(context.dir())?;
    let _lock = project.lock();
    let plan = install::uninstall(&project, args.local)?;
    if !args.dry_run {
        plan.apply(&project)?;
    }
    listing::print(
        context,
        &plan,
        args.dry_run,
        "Nothing is installed.",
        "Uninstalled. The zone and its history stay.",
    )
}
