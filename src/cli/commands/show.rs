//! `atwz show`: a checkpoint, a file, a document, a decision or a commit, now or as it was.

use anyhow::Result;

use crate::audit::show::{show, text};
use crate::cli::Context;

/// Print a checkpoint, a file, a document, a decision or a commit, now or as it was
#[derive(clap::Args)]
#[command(after_help = "Examples:
  atwz show shop-api --at 2027-02-03
  atwz show 3f2a9c1")]
pub struct Args {
    /// An agent, for its checkpoint; a path in the zone; or the id of a document, decision or commit
    #[arg(value_name = "AGENT|PATH|ID")]
    subject: String,
    /// As it was at this date, time or commit
    #[arg(long, value_name = "WHEN")]
    at: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let shown = show(context, &args.subject, args.at.as_deref())?;
    context.page(&shown, |page| text::print(page, &shown))
}
