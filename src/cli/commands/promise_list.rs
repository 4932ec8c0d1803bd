use anyhow::Result;
use serde_json::json;

use crate::cli::Context;
use crate::format::text;
use crate::page::Style;
use crate::zone::workstation::promises::{self, OwedPromise};

/// List open promises: yours, for a lead the team's, for the user everybody's
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz promise list --as shop")]
pub struct Args {
    /// Only this agent's
    #[arg(value_name = "AGENT")]
    whose: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let owed = promises::list(&*context.zone()?, args.whose.as_deref())?;
    context.page(&json!({ "promises": owed }), |page| {
        let row = |OwedPromise { agent, promise, overdue }: &OwedPromise| {
            vec![
                text::abbreviate(&promise.id).to_owned(),
                format!("{agent}{}", promise.to.as_ref().map(|to| format!(" → {to}")).unwrap_or_default()),
                promise.made.map_or("undated".to_owned(), |day| day.to_string()),
                if *overdue { "overdue" } else { "" }.to_owned(),
                promise.text.clone(),
            ]
        };
        page.table(
            &[Style::Id, Style::Agent, Style::Dim, Style::Warning],
            &owed.iter().map(row).collect::<Vec<_>>(),
        );
        if owed.is_empty() {
            page.line("no open promises");
        }
    })
}
