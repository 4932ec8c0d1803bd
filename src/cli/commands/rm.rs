use anyhow::Result;

use crate::cli::Context;
use crate::page::layout;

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
    let zone = context.zone()?;
    let paths: Vec<_> = args.paths.iter().map(|path| context.path(&zone, path)).collect::<Result<_>>()?;
    let saved = zone.remove(&paths)?;
    context.print(&saved, |page| layout::changed(page, "Removed", &saved.value.files, "Nothing to remove."))
}
