use anyhow::Result;

use crate::cli::Context;
use crate::format::ZONE_DIR;
use crate::teams;

/// Rename an agent, or a lead together with its team
///
/// Its files, open documents and history follow it. A team's members keep their names.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz rename shop-api shop-backend")]
pub struct Args {
    /// The agent or team
    old: String,
    /// Its new name
    new: String,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let (old, new) = teams::rename(context, &args.old, &args.new)?;
    context.print(&new, |page| {
        page.line(format!("{old} is now {} and works in {ZONE_DIR}/{}/", new.name, new.path))
    })
}
