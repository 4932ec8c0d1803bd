use anyhow::Result;

use crate::audit::restore;
use crate::cli::Context;
use crate::page::layout;

/// Put an agent's files, or one path, back as they were
///
/// This makes a new commit, so it can be undone the same way. It deletes nothing, never rewinds
/// journals, decisions or promises, and leaves a lead's teammates alone.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz restore shop-api --at yesterday")]
pub struct Args {
    #[arg(value_name = "AGENT|PATH")]
    target: String,
    /// A commit, date or time
    #[arg(long, value_name = "WHEN")]
    at: String,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let saved = restore::restore(context, &args.target, &args.at)?;
    context.print(&saved, |page| {
        layout::changed(page, "Restored", &saved.value.files, "Nothing to restore: it is as it was then.")
    })
}
