use anyhow::Result;
use serde_json::json;

use crate::cli::Context;
use crate::format::text;
use crate::page::Style;
use crate::teams::members;
use crate::teams::recipes::Kept;

/// List the saved recipes
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz team recipe list")]
pub struct Args {}

pub fn run(_: Args, context: &Context) -> Result<()> {
    let all = members::list_recipes(context)?;
    context.print(&json!({ "recipes": all }), |page| {
        let row = |kept: &Kept| {
            let members = text::count(kept.recipe.seats.len(), "member");
            vec![kept.id.clone(), kept.team.to_string(), members, kept.recipe.task.clone()]
        };
        page.table(&[Style::Id], &all.iter().map(row).collect::<Vec<_>>());
        if all.is_empty() {
            page.line("no recipes yet; save one with `atwz team recipe save`");
        }
    })
}
