use anyhow::Result;

use crate::cli::Context;
use crate::format::lists::promises::PromiseUpdate;
use crate::zone::workstation::{self, promises};

/// Keep a promise open for 14 more days (the lead or the user)
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz promise keep 3f2a9c1 --as shop")]
pub struct Args {
    /// The promise's id, or some of its words
    promise: String,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let owed = promises::update(&*context.zone()?, &args.promise, &PromiseUpdate::Keep)?;
    context.print(&owed, |page| page.line(format!("{} is kept open", workstation::text::promise(&owed))))
}
