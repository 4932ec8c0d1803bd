//! `atwz diff`: how an agent's checkpoint changed, or a stand-up of what everyone did.

use anyhow::Result;

use crate::audit::diff::{DiffRequest, Difference, diff, text};
use crate::cli::Context;
use crate::page::Style;

/// Sum up a period, or compare an agent's checkpoints across days
#[derive(clap::Args)]
#[command(after_help = "Examples:
  atwz diff shop-api --from 2027-02-03 --to 2027-02-07
  atwz diff --since yesterday")]
pub struct Args {
    /// Whose checkpoints to compare (by default, the last two), or the session to sum up
    agent: Option<String>,
    /// Count changes from the start of this day or time (default with no agent: yesterday)
    #[arg(long, value_name = "WHEN", conflicts_with = "from")]
    since: Option<String>,
    /// Start from how things stood at the end of this day, time or commit
    #[arg(long, value_name = "WHEN")]
    from: Option<String>,
    /// End with this day, time or commit (default: the newest)
    #[arg(long, value_name = "WHEN")]
    to: Option<String>,
    /// At most N items in each list
    #[arg(short = 'n', value_name = "N", default_value_t = 30)]
    limit: usize,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let Args { agent, since, from, to, limit } = args;
    let difference = diff(context, DiffRequest { agent, since, from, to, limit })?;
    context.page(&difference, |page| match &difference {
        Difference::Period { ends: [start, end], summary } => {
            page.styled(Style::Heading, format!("{start} → {end}")).end_line();
            text::print(page, summary);
        }
        Difference::Checkpoints { ends: [old, new], agent, sections, decided, .. } => {
            page.styled(Style::Agent, agent).text("  ");
            page.styled(Style::Heading, format!("{old} → {new}")).end_line();
            crate::audit::diff::compare::text::print(page, sections);
            let rows: Vec<_> = decided.iter().take(limit).map(text::decision).collect();
            text::section(page, "Decided in between", &rows, decided.len() > limit);
        }
    })
}
