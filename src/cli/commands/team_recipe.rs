use anyhow::Result;
use serde_json::json;

use crate::cli::{Context, Style};
use crate::model::text;
use crate::ops::binding;
use crate::zone::Scope;
use crate::zone::staff::{self, recipes};

/// Save a team's make-up, or start another team from it
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  atwz team recipe save web --team shop")]
pub enum Args {
    /// Save a team's members, with their roles, models and scopes
    #[command(after_help = "Example:\n  atwz team recipe save web --team shop")]
    Save {
        /// What to call the recipe (default: the team's name)
        name: Option<String>,
        /// The team (default: the one called NAME, else yours)
        #[arg(long)]
        team: Option<String>,
        /// What such a team is for
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        task: Option<String>,
    },
    /// Give a team a recipe's members, starting the team if need be
    ///
    /// Names follow the team: shop-api becomes blog-api.
    #[command(after_help = "Example:\n  atwz team recipe apply web blog")]
    Apply {
        /// The recipe's name or path
        recipe: String,
        /// The team to start or to fill
        team: String,
    },
    /// List the saved recipes
    #[command(after_help = "Example:\n  atwz team recipe list")]
    List,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let zone = context.zone()?;
    match args {
        Args::Save { name, team, task } => {
            let namesake = name
                .as_deref()
                .filter(|_| team.is_none())
                .and_then(|name| staff::team_meant(&zone, Some(name)).ok());
            let team = namesake.map_or_else(|| staff::team_meant(&zone, team.as_deref()), Ok)?;
            let kept = recipes::save(&zone, &team, name.as_deref(), task.as_deref())?;
            context.print(&kept, |page| {
                let members = text::count(kept.recipe.seats.len(), "member");
                page.line(format!(
                    "saved {members}; use them with `atwz team recipe apply {} TEAM`",
                    kept.id
                ));
            })
        }
        Args::Apply { recipe, team } => {
            let lineup = recipes::apply(&zone, &recipe, &team, binding::id(context, &zone).as_deref())?;
            context.print(&json!({ "id": lineup.team, "members": lineup.members }), |page| {
                let names: Vec<String> =
                    lineup.members.iter().map(|member| member.agent.to_string()).collect();
                page.line(format!("{}, led by {}: {}", lineup.team, lineup.team.lead(), names.join(", ")));
            })
        }
        Args::List => {
            let all = recipes::all(&zone.present(&Scope::Live)?)?;
            context.print(&json!({ "recipes": all }), |page| {
                let row = |kept: &recipes::Kept| {
                    let members = text::count(kept.recipe.seats.len(), "member");
                    vec![kept.id.clone(), kept.team.to_string(), members, kept.recipe.task.clone()]
                };
                page.table(&[Style::Id], &all.iter().map(row).collect::<Vec<_>>());
                if all.is_empty() {
                    page.line("no recipes yet; save one with `atwz team recipe save`");
                }
            })
        }
    }
}
