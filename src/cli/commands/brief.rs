use anyhow::Result;

use crate::audit;
use crate::cli::Context;
use crate::model::When;
use crate::model::time::Edge;
use crate::zone::brief;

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
    let zone = context.zone()?;
    let agent = args.agent.map_or_else(|| zone.acting_agent(), |name| zone.find(&name))?;
    let brief = match args.at.map(|at| context.when(&at, Edge::End)).transpose()? {
        None => zone.brief(&agent, args.budget)?,
        Some(when) => {
            let past = audit::snapshot_at(&zone, &when)?;
            let then = match (when, past.commit()) {
                (When::Time(time), _) => time,
                (When::Commit(_), Some(commit)) => zone.store().commit(commit)?.time,
                (When::Commit(_), None) => zone.now(),
            };
            brief::Briefer::new(&past, then)?.compose(&zone.as_it_was(&agent, &past)?, args.budget)?
        }
    };
    context.print(&brief, |page| brief.text.lines().for_each(|line| page.line(line)))
}
