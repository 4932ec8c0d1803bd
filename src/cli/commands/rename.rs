use anyhow::Result;

use crate::cli::Context;
use crate::model::ZONE_DIR;
use crate::ops::binding;
use crate::ops::staff::Placed;
use crate::zone::staff::moves;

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
    let zone = context.zone()?;
    let moves = moves::rename(&zone, &args.old, &args.new)?;
    moves.iter().for_each(|(old, new)| binding::follow(&zone, old, new));
    let (old, new) = &moves[0];
    context.print(&Placed::from(new), |page| {
        page.line(format!("{old} is now {new} and works in {ZONE_DIR}/{}/", new.dir()));
    })
}
