use anyhow::Result;

use crate::cli::Context;
use crate::undo;

/// Reverse one action as a new commit, and keep what came later
///
/// The history keeps both. A decision is retracted, or what it superseded stands again. To remove
/// something from all history, use `atwz forget`.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz undo --as shop-api\n  atwz undo 3f2a9c1")]
pub struct Args {
    /// The action, from `atwz log` (default: your last one that has not been undone)
    commit: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let saved = undo::undo(context, args.commit.as_deref())?;
    context.print(&saved, |page| {
        page.line(format!("undid {} {}", saved.value.undone.short(), saved.value.subject))
    })
}
