use std::path::PathBuf;

use anyhow::Result;

use crate::cli::{Context, exchange};
use crate::code::{restore_request, text};

/// Bring a snapshot back: commits as commits, and uncommitted changes uncommitted
///
/// It moves the checkout to the snapshot's branch, and replaces only changes that the snapshot was built
/// on. With another machine's latest snapshot, that machine's other branches and its stash come back too.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz code restore\n  atwz code restore 3f2a9c1 --to ../rescued")]
pub struct Args {
    /// Which snapshot (default: your latest work for this worktree)
    id: Option<String>,
    /// Restore into a new worktree
    #[arg(long, value_name = "DIR")]
    to: Option<PathBuf>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let restored =
        restore_request::restore(context, args.id.as_deref(), args.to.as_deref(), &exchange::passphrases())?;
    context.print(&restored, |page| text::restored(page, &restored, context.now()))
}
