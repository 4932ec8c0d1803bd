use anyhow::Result;

use crate::cli::Context;
use crate::format::lists::promises::PromiseUpdate;
use crate::zone::workstation::{self, promises};

/// Release an agent from a promise (the lead or the user)
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz promise void 3f2a9c1 --why \"The schema is dropped\" --as shop")]
pub struct Args {
    /// The promise's id, or some of its words
    promise: String,
    /// The reason; `-` reads standard input
    #[arg(
        long,
        alias = "reason",
        value_name = "TEXT",
        allow_hyphen_values = true,
        default_value = "no longer needed"
    )]
    why: String,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let owed = promises::update(
        &*context.zone()?,
        &args.promise,
        &PromiseUpdate::Void { why: &context.words(args.why)? },
    )?;
    context.print(&owed, |page| page.line(format!("{} is void", workstation::text::promise(&owed))))
}
