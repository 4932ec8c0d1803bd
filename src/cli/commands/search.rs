//! `atwz search`: find words anywhere in the zone's history.

use anyhow::Result;

use crate::audit::search::request::{SearchRequest, search};
use crate::audit::search::text;
use crate::cli::Context;
use crate::cli::filter::FilterArgs;

/// Find exact words in all history
#[derive(clap::Args)]
#[command(after_help = "Examples:
  atwz search idempotency key
  atwz search '\"retry budget\"' --agent shop-api --since 30d")]
pub struct Args {
    /// Words that must all occur, each also as the start of a word. "Quoted words" must be exact
    #[arg(value_name = "TEXT", required = true)]
    words: Vec<String>,
    /// Only what this agent or session wrote, or what is in its workstation
    #[arg(long, value_name = "AGENT")]
    agent: Option<String>,
    #[command(flatten)]
    options: FilterArgs,
    /// At most N, the best first
    #[arg(short = 'n', value_name = "N", default_value_t = 20)]
    limit: usize,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let Args { words, agent, options, limit } = args;
    let found =
        search(context, SearchRequest { words: words.join(" "), agent, options: options.into(), limit })?;
    context.page(&found, |page| text::print(page, &found))
}
