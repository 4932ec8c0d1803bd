use anyhow::Result;
use serde_json::json;

use crate::cli::Context;
use crate::documents::{self, rules};
use crate::page::Style;

/// List a team's rules, and who has yet to acknowledge each
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz rule list --team shop")]
pub struct Args {
    /// The team (default: yours)
    #[arg(long)]
    team: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let (team, all) = rules::list(context, args.team.as_deref())?;
    context.page(&json!({ "rules": all }), |page| {
        for issued in &all {
            let amends = issued.rule.amends.as_ref().map(|id| format!(" amends {id}")).unwrap_or_default();
            page.styled(Style::Id, issued.rule.label()).text(amends);
            page.styled(Style::Warning, documents::text::awaiting(issued)).end_line();
            issued.rule.text.lines().for_each(|line| page.line(format!("  {line}")));
        }
        if all.is_empty() {
            page.line(format!("{team} has no rules"));
        }
    })
}
