use anyhow::Result;

use crate::cli::Context;
use crate::page::layout;
use crate::teams::work;

/// Delete files or folders from the zone
///
/// Their history stays, and `atwz restore` brings them back.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz rm billing/scratch.md")]
pub struct Args {
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let saved = work::remove(context, &args.paths)?;
    context.print(&saved, |page| layout::changed(page, "Removed", &saved.value.files, "Nothing to remove."))
}
