use anyhow::Result;

use crate::cli::Context;
use crate::model::ZONE_DIR;
use crate::ops::binding;
use crate::ops::staff::Placed;
use crate::zone::staff::moves;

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
    let zone = context.zone()?;
    let (solo, lead) = moves::promote(&zone, &args.name)?;
    binding::follow(&zone, &solo, &lead);
    context.print(&Placed::from(&lead), |page| {
        page.line(format!("{lead} now leads {0} and works in {ZONE_DIR}/{0}/", lead.dir()));
    })
}
