use anyhow::Result;

use crate::cli::Context;
use crate::format::ZONE_DIR;
use crate::teams;

/// Make a workstation for a solo agent, or for a lead and its team
///
/// Inside Claude Code, the session becomes that agent.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz onboard shop --team --role \"Runs the storefront\"")]
pub struct Args {
    /// The agent's name
    name: String,
    /// Start the team NAME_team, with this agent as its lead
    #[arg(long)]
    team: bool,
    /// What the agent is for; `-` reads standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    role: String,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let home = teams::onboard(context, &args.name, args.team, &context.words(args.role)?)?;
    context.print(&home, |page| {
        let agent = &home.name;
        let leads = agent.team().map(|team| format!(" leads {team} and")).unwrap_or_default();
        page.line(format!("{agent}{leads} works in {ZONE_DIR}/{}/", agent.dir()));
    })
}
