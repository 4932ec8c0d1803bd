use anyhow::Result;

use crate::cli::Context;
use crate::documents::{self, handoff};

/// Put a handoff's tasks on your list, and read it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz handoff take 3f2a9c1 --as shop-ui")]
pub struct Args {
    /// The handoff's id
    id: String,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let handed = handoff::take(context, &args.id)?;
    context.print(&handed, |page| page.line(documents::text::taken(&handed)))
}
