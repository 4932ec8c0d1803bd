use anyhow::Result;

use crate::cli::Context;
use crate::code::requests;

/// Take and push no more snapshots, and keep those that there are
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz code off")]
pub struct Args {}

pub fn run(_: Args, context: &Context) -> Result<()> {
    let setting = requests::turn_off(context)?;
    context.print(&setting, |page| {
        page.line("No more snapshots are taken. Those that there are stay, here and on the remote.")
    })
}
