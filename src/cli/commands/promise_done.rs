use anyhow::Result;

use crate::cli::Context;
use crate::format::lists::promises::PromiseUpdate;
use crate::zone::workstation::{self, promises};

/// Record that a promise is fulfilled
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz promise done schema --as shop-api")]
pub struct Args {
    /// The promise's id, or some of its words
    promise: String,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let owed = promises::update(&*context.zone()?, &args.promise, &PromiseUpdate::Done)?;
    context.print(&owed, |page| page.line(format!("{} is done", workstation::text::promise(&owed))))
}
