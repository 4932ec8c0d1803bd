use anyhow::Result;

use crate::cli::Context;
use crate::page::layout;
use crate::teams::work;

/// Commit files edited by hand, each in its owner's name
///
/// A missing or emptied file is checked out again: only `atwz rm` deletes.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz save")]
pub struct Args {
    /// Save only these files and folders
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let saved = work::save(context, &args.paths)?;
    context.print(&saved, |page| layout::changed(page, "Saved", &saved.value.files, "Nothing to save."))
}
