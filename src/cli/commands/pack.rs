//! `atwz pack`, which atwz starts by itself.

use anyhow::Result;

use crate::cli::Context;
use crate::worker;
use crate::zone::Zone;

/// Pack the zone's objects now, as atwz does by itself in the background
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz pack")]
pub struct Args {}

pub fn run(_: Args, context: &Context) -> Result<()> {
    worker::pack(&Zone::open(context.dir(), context.now(), None)?, |_| true)?;
    context.print(&serde_json::json!({}), |_| {})
}
