use anyhow::Result;

use crate::cli::{Context, listing};
use crate::setup::install::{Removal, uninstall};

/// Take atwz out of the clients' files, and stop recording
///
/// The zone and its history stay, unless --purge is given.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz uninstall --dry-run")]
pub struct Args {
    /// List what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Undo only `install --local`, and leave the shared files
    #[arg(long)]
    local: bool,
    /// Only this client (default: all)
    #[arg(long)]
    client: Option<String>,
    /// Also delete the zone for good: its folder, its branch, and all under refs/atwz/, snapshots of code too
    #[arg(long, requires = "yes", conflicts_with_all = ["client", "local"])]
    purge: bool,
    /// Confirm --purge
    #[arg(long, requires = "purge")]
    yes: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let Args { dry_run, local, purge, .. } = args;
    let changed = uninstall(context, Removal { client: args.client.as_deref(), local, purge, dry_run })?;
    let gone = "Uninstalled, and the zone is deleted.";
    match purge && !dry_run {
        true => listing::print(context, &changed, gone, gone),
        false => listing::print(
            context,
            &changed,
            "Nothing is installed.",
            "Uninstalled. The zone and its history stay; --purge deletes them.",
        ),
    }
}
