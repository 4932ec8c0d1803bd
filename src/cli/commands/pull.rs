use anyhow::Result;

use crate::cli::Context;
use crate::cli::exchange;
use crate::sync::{self, Exchange};

/// Take in the work of other machines
///
/// Commits unsaved edits first, and merges without asking. On a new machine, this alone sets the zone up.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz pull origin")]
pub struct Args {
    /// A git remote's name, a URL or a path (default: the one used before, else origin)
    remote: Option<String>,
    /// Adopt the remote's history in place of this machine's, which is kept under a backup ref
    #[arg(long)]
    reset: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    exchange::receive(context, |zone| {
        let remote = sync::remote_to_pull(zone.store(), args.remote.as_deref(), context.dir())?;
        let exchange = Exchange::new(zone, remote, exchange::attendance())?;
        if args.reset { exchange.reset() } else { exchange.pull() }
    })
}
