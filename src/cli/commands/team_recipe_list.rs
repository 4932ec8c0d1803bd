use anyhow::Result;
use serde_json::json;

use crate::cli::Context;
use crate::format::text;
use crate::page::Style;
use crate::teams::recipes::{self, SavedRecipe};

/// List the saved recipes
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz team recipe list")]
pub struct Args {}

pub fn run(_: Args, context: &Context) -> Result<()> {
    let all = recipes::list(context)?;
    context.print(&json!({ "recipes": all }), |page| {
        let row = |saved: &SavedRecipe| {
            let members = text::count(saved.recipe.members.len(), "member");
            vec![saved.id.clone(), saved.team.to_string(), members, saved.recipe.task.clone()]
        };
        page.table(&[Style::Id], &all.iter().map(row).collect::<Vec<_>>());
        if all.is_empty() {
            page.line("no recipes yet; save one with `atwz team recipe save`");
        }
    })
}
