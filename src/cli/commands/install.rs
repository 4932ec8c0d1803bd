use anyhow::Result;

use crate::cli::{Context, listing};
use crate::ops::install::install;

/// Set Claude Code up: hooks, skills, subagents, permissions and Agent Teams
///
/// Starts a zone if there is none. Your own settings, hooks and skills stay as they are. Run it
/// again to upgrade.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz install --dry-run\n  atwz install --local")]
pub struct Args {
    /// List what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Install for this clone only, in files that git does not see
    #[arg(long)]
    local: bool,
    /// Also retire the hooks and skills of the original Agent Team Work Zone
    #[arg(long)]
    switch: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let changed = install(context, args.local, args.switch, args.dry_run)?;
    let next = if changed.is_new { " and type /quickstart" } else { "; /reactivate-team brings a team back" };
    let done = format!("Installed. Next: start `claude` in the project's root{next}.");
    listing::print(context, &changed, "Already installed.", &done)
}
