use anyhow::Result;

use crate::cli::{Context, exchange};
use crate::sync::requests;

/// Take in the work of other machines
///
/// Commits unsaved edits first, and merges without asking. On a new machine, this alone sets the zone up.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz pull origin")]
pub struct Args {
    /// A git remote's name, a URL or a path (default: the one used before, else origin)
    remote: Option<String>,
    /// Adopt the remote's history in place of this machine's
    ///
    /// After `atwz forget` elsewhere, your unpushed work is repeated on the new history and the old one is
    /// deleted. Otherwise yours is kept under a backup ref.
    #[arg(long)]
    reset: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let outcome = requests::pull(
        context,
        args.remote.as_deref(),
        args.reset,
        exchange::transfer_options(),
        &exchange::passphrases(),
    )?;
    exchange::print(context, &outcome, "Already up to date with")
}
