use anyhow::Result;
use serde_json::json;

use crate::cli::Context;
use crate::teams::recipes;

/// Give a team a recipe's members, starting the team if need be
///
/// Names follow the team: shop-api becomes blog-api.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz team recipe apply web blog")]
pub struct Args {
    /// The recipe's name or path
    recipe: String,
    /// The team to start or to fill
    team: String,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let roster = recipes::apply(context, &args.recipe, &args.team)?;
    context.print(&json!({ "id": roster.team, "members": roster.members }), |page| {
        let names: Vec<String> = roster.members.iter().map(|member| member.agent.to_string()).collect();
        page.line(format!("{}, led by {}: {}", roster.team, roster.team.lead(), names.join(", ")));
    })
}
