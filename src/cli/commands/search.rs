//! `atwz search`: find words anywhere in the zone's history.

use anyhow::Result;

use crate::audit::search::hits_text;
use crate::audit::search::request::{Request, search};
use crate::cli::Context;
use crate::cli::narrowing::Narrowing;

/// Find words in all history, including overwritten checkpoints and archives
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
    narrowing: Narrowing,
    /// At most N, the best first
    #[arg(short = 'n', value_name = "N", default_value_t = 20)]
    limit: usize,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let Args { words, agent, narrowing, limit } = args;
    let found =
        search(context, Request { words: words.join(" "), agent, narrowing: narrowing.into(), limit })?;
    context.page(&found, |page| hits_text::print(page, &found))
}
