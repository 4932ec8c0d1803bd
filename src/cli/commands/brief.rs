use anyhow::Result;

use crate::cli::Context;
use crate::ops::brief;

/// Print what an agent needs to carry on
///
/// Its role, objective and next action come first. The last lines say what was left out, and which
/// command prints it.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz brief shop-api")]
pub struct Args {
    /// Whose brief [default: the acting agent's]
    #[arg(value_name = "AGENT")]
    agent: Option<String>,
    /// What it knew at this commit, date or time
    #[arg(long, value_name = "WHEN")]
    at: Option<String>,
    /// The most characters to print
    #[arg(long, value_name = "N", default_value_t = brief::BUDGET)]
    budget: usize,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let brief = brief::brief(context, args.agent.as_deref(), args.at.as_deref(), args.budget)?;
    context.print(&brief, |page| brief.text.lines().for_each(|line| page.line(line)))
}
