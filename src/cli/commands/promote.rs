use anyhow::Result;

use crate::cli::Context;
use crate::format::ZONE_DIR;
use crate::teams;

/// Make a solo agent the lead of a team
///
/// It keeps its name, its files and its history. Only the agent itself or the user can do this.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz promote billing")]
pub struct Args {
    /// The solo agent
    name: String,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let lead = teams::promote(context, &args.name)?;
    context.print(&lead, |page| {
        page.line(format!("{} now leads {1} and works in {ZONE_DIR}/{1}/", lead.name, lead.path));
    })
}
