use anyhow::Result;

use crate::cli::Context;
use crate::page::layout;
use crate::zone::workdir::Scope;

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
    let zone = context.zone()?;
    let paths: Vec<_> = args.paths.iter().map(|path| context.path(&zone, path)).collect::<Result<_>>()?;
    let saved = zone.save_all_or_none(&if paths.is_empty() { Scope::All } else { Scope::Trees(paths) })?;
    context.print(&saved, |page| layout::changed(page, "Saved", &saved.value.files, "Nothing to save."))
}
