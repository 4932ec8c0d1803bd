use anyhow::Result;

use crate::cli::Context;
use crate::teams::{lists, text};
use crate::zone::workstation::promises::Verdict;

/// Record that a promise is fulfilled
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz promise done schema --as shop-api")]
pub struct Args {
    /// The promise's id, or some of its words
    promise: String,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let owed = lists::judge_promise(context, &args.promise, &Verdict::Done)?;
    context.print(&owed, |page| page.line(format!("{} is done", text::promise(&owed))))
}
