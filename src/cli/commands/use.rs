use anyhow::Result;

use crate::cli::Context;
use crate::recovery::rivals;
use crate::teams;

/// Make this session act as an agent
///
/// The session is then recorded in that agent's journal, and its commands carry the agent's name.
/// With no name, say who is acting and whether the hooks are active.
#[derive(clap::Args)]
#[command(after_help = "Example:
  atwz use billing")]
pub struct Args {
    /// The agent, or a team for its lead
    #[arg(value_name = "AGENT")]
    name: Option<String>,
    /// Replace a session that is still running as that agent
    #[arg(long, requires = "name")]
    take_over: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let standing = rivals::act_as(context, args.name.as_deref(), args.take_over)?;
    context.print(&standing, |page| {
        page.line(teams::text::acting(&standing));
        page.line(if standing.hooks {
            "The hooks are active."
        } else {
            "The hooks are not active, so nothing is recorded for you."
        });
        if args.name.is_some() {
            page.line("`atwz brief` prints your saved state.");
        }
    })
}
