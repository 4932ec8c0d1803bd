use anyhow::Result;

use crate::cli::Context;
use crate::format::team::recipe::MemberProfile;
use crate::teams;

/// Add a teammate
///
/// This makes its workstation and its roster entry. The lead then spawns it under that name.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  atwz team add shop shop-api --role \"The API\" --model sonnet --scope src/api/"
)]
pub struct Args {
    /// The team
    team: String,
    /// The teammate's name, by custom TEAM-ROLE
    name: String,
    /// What it is for; `-` reads standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    role: String,
    /// The model to spawn it with, such as sonnet
    #[arg(long)]
    model: Option<String>,
    /// What it may change
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    scope: Option<String>,
    /// The subagent definition to spawn it from
    #[arg(long, value_name = "NAME")]
    subagent: Option<String>,
    /// It must have its plans approved by the lead
    #[arg(long)]
    plan_approval: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let Args { team, name, role, model, scope, subagent, plan_approval } = args;
    let (role, scope) = (context.words(role)?, context.optional_words(scope)?);
    let profile = MemberProfile { name, role, model, scope, subagent, plan_approval };
    let (team, member) = teams::add(context, &team, profile)?;
    context.print(&member, |page| page.line(format!("{} joined {team}", member.name)))
}
