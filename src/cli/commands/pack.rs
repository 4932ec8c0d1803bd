//! `atwz pack`, which atwz starts by itself.

use anyhow::Result;

use crate::cli::Context;
use crate::os::process;

/// Pack the zone's objects now, as atwz does by itself in the background
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz pack")]
pub struct Args {}

pub fn run(_: Args, context: &Context) -> Result<()> {
    process::give_way();
    context.zone()?.store().pack()?;
    context.print(&serde_json::json!({}), |_| {})
}
