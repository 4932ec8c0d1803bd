//! `atwz show`: a session, a checkpoint, a file, a document, a decision or a commit.

use std::io::{self, IsTerminal};

use anyhow::Result;

use crate::audit::show::{TURNS_OF_A_PASSAGE, show, text};
use crate::cli::Context;

/// Print a session, checkpoint, file, document, decision or commit
#[derive(clap::Args)]
#[command(after_help = "Examples:
  atwz show 7d1c40ae
  atwz show 7d1c40ae --at 2027-02-03T09:15:00Z
  atwz show shop-api --at 2027-02-03")]
pub struct Args {
    /// A session; an agent, for its checkpoint; a path in the zone; or the id of a document, decision or commit
    #[arg(value_name = "SESSION|AGENT|PATH|ID")]
    subject: String,
    /// A session from this date, time or commit on; anything else as it was then
    #[arg(long, value_name = "WHEN")]
    at: Option<String>,
    /// At most N turns of a session (default: all, or 5 with --at into a pipe)
    #[arg(short = 'n', value_name = "N")]
    turns: Option<usize>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let is_piped_passage = args.at.is_some() && !io::stdout().is_terminal() && !context.is_json();
    let turns = args.turns.or(is_piped_passage.then_some(TURNS_OF_A_PASSAGE));
    let shown = show(context, &args.subject, args.at.as_deref(), turns)?;
    context.page(&shown, |page| text::print(page, &shown))
}
