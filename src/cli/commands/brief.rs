use anyhow::Result;

use crate::brief::request;
use crate::cli::Context;

/// Print what an agent or a session needs to carry on
///
/// It tells each request with what came of it, and ends on where the work stands. If anything was left out, the
/// last line names the commands that print it.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz brief shop-api")]
pub struct Args {
    /// An agent, or the start of a session's id [default: the caller]
    #[arg(value_name = "AGENT|SESSION")]
    agent: Option<String>,
    /// What it knew at this commit, date or time
    #[arg(long, value_name = "WHEN")]
    at: Option<String>,
    /// The most characters to print
    #[arg(long, value_name = "N", default_value_t = crate::brief::BUDGET)]
    budget: usize,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let brief = request::brief(context, args.agent.as_deref(), args.at.as_deref(), args.budget)?;
    context.print(&brief, |page| brief.text.lines().for_each(|line| page.line(line)))
}
