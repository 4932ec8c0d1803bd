use anyhow::Result;

use crate::cli::Context;
use crate::format::text;
use crate::teams::recipes;

/// Save a team's members, with their roles, models and scopes
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz team recipe save web --team shop")]
pub struct Args {
    /// What to call the recipe (default: the team's name)
    name: Option<String>,
    /// The team (default: the one called NAME, else yours)
    #[arg(long)]
    team: Option<String>,
    /// What such a team is for
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    task: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let saved = recipes::save(context, args.name.as_deref(), args.team.as_deref(), args.task.as_deref())?;
    context.print(&saved, |page| {
        let members = text::count(saved.recipe.members.len(), "member");
        page.line(format!("saved {members}; use them with `atwz team recipe apply {} TEAM`", saved.id));
    })
}
