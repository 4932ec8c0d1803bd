use anyhow::Result;

use crate::cli::{Context, listing};
use crate::ops::install::uninstall;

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
    let changed = uninstall(context, args.local, args.dry_run)?;
    listing::print(context, &changed, "Nothing is installed.", "Uninstalled. The zone and its history stay.")
}
