use anyhow::Result;

use crate::cli::Context;
use crate::status::{request, text};

/// Show how each agent is doing, and what needs attention
///
/// An agent is stale when its last checkpoint is over a day old, and silent when nothing at all has
/// come from it for as long. A promise is overdue after 14 days; a document after 1, 7 or 14, by
/// its priority.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz status shop")]
pub struct Args {
    /// Only this team
    team: Option<String>,
    /// As things stood then
    #[arg(long, value_name = "WHEN")]
    at: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let status = request::read(context, args.team.as_deref(), args.at.as_deref())?;
    context.page(&status, |page| {
        text::sessions(page, &status.sessions, status.at);
        if status.sessions.is_empty() && status.overview.agents.is_empty() && status.has_sessions {
            page.line("No session was at work in the last day; `atwz sessions` lists earlier ones.\n");
        }
        text::agents(page, &status);
        text::concerns(page, &status);
        if args.at.is_none() {
            text::machine(page, &status.machine);
        }
    })
}
