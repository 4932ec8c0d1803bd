use anyhow::Result;

use crate::cli::Context;
use crate::zone::workstation::{self, promises};

/// Record a promise
///
/// It stays in your brief until it is done or voided, and is overdue after 14 days.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz promise add \"Publish the schema\" --to shop-ui --as shop-api")]
pub struct Args {
    /// What you will do (default: standard input)
    #[arg(allow_hyphen_values = true)]
    text: Option<String>,
    /// Whom you promise (default: a teammate's lead, else the user)
    #[arg(long, value_name = "AGENT")]
    to: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let owed =
        promises::add(&*context.zone()?, args.to.as_deref(), context.words_or_text(args.text, None)?.trim())?;
    context.print(&owed, |page| page.line(format!("{} is open", workstation::text::promise(&owed))))
}
