use anyhow::Result;

use crate::cli::Context;
use crate::documents;

/// List an agent's open documents, the oldest first, and how those that it sent stand
///
/// With no agent, the user sees every open document. Read one with `atwz show ID`.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz inbox --as shop-api")]
pub struct Args {
    /// Look at this agent's instead of your own
    #[arg(value_name = "AGENT")]
    whose: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let open = documents::inbox(context, args.whose.as_deref())?;
    context.page(&open, |page| documents::text::inbox(page, &open, context.now()))
}
