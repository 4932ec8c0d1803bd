use anyhow::Result;

use crate::cli::Context;
use crate::model::decision::Choice;
use crate::ops::work;
use crate::view::receipts;

/// Record a decision and its reason
///
/// It stands until another supersedes it, whatever later checkpoints say.
#[derive(clap::Args)]
#[command(after_help = "Example:
  atwz decide \"Key refunds by order id\" --why \"Retries reuse it\" --as shop-api")]
pub struct Args {
    /// What was decided
    #[arg(allow_hyphen_values = true)]
    text: String,
    /// The reason
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    why: String,
    /// An option that was turned down; may be repeated
    #[arg(long = "alternative", value_name = "TEXT", allow_hyphen_values = true)]
    alternatives: Vec<String>,
    /// The decision that this one replaces
    #[arg(long, value_name = "ID")]
    supersedes: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let Args { text, why, alternatives, supersedes } = args;
    let saved = work::decide(context, Choice { text, reason: Some(why), alternatives, supersedes })?;
    context.print(&saved, |page| page.line(receipts::decision(&saved)))
}
