use anyhow::Result;

use crate::cli::{Context, listing};
use crate::clients::install::Options;
use crate::setup::install::install;

/// Set a client up, so that its sessions here are recorded
///
/// Starts a zone if there is none. Your own settings, hooks and skills stay as they are. Run it
/// again to upgrade.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  atwz install --solo\n  atwz install --dry-run\n  atwz install --client codex"
)]
pub struct Args {
    /// claude, codex, gemini or opencode (default: claude)
    #[arg(long)]
    client: Option<String>,
    /// List what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Install for this clone only, in files that git does not see
    #[arg(long)]
    local: bool,
    /// Only recording, the brief and recall, in files that git does not see
    #[arg(long, conflicts_with = "switch")]
    solo: bool,
    /// Also retire the hooks and skills of the original Agent Team Work Zone
    #[arg(long)]
    switch: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let changed = install(
        context,
        args.client.as_deref(),
        Options { local: args.local, solo: args.solo, switch: args.switch },
        args.dry_run,
    )?;
    let mut after = String::new();
    if changed.records_more {
        after.push_str("\nFrom now on every session here is recorded, and not only those of agents; type `atwz off` in one to take it off the record.");
    }
    if !changed.syncs && !changed.dry_run {
        after.push_str(
            "\nNothing leaves this machine yet. To survive it:\n  \
             atwz push origin && atwz sync --auto on   # the record\n  \
             atwz code on origin                       # code that is not pushed",
        );
    }
    let program = args.client.as_deref().unwrap_or("claude").to_ascii_lowercase();
    let done = format!("Installed. Start `{program}` in the project's root, and work as usual.{after}");
    listing::print(context, &changed, &format!("Already installed.{after}"), &done)
}
