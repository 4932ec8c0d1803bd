use anyhow::Result;
use serde_json::json;

use crate::cli::Context;
use crate::documents::rules;

/// Acknowledge rules that you have read
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz rule ack R-20270203-48213 --as shop-api")]
pub struct Args {
    /// The rules (default: all that you have not acknowledged, which are then printed)
    #[arg(value_name = "ID")]
    ids: Vec<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let rules = rules::acknowledge(context, &args.ids)?;
    context.print(&json!({ "rules": rules }), |page| {
        for rule in &rules {
            let text = if args.ids.is_empty() { &rule.text } else { &rule.title };
            page.line(format!("acknowledged {}: {text}", rule.id));
        }
        if rules.is_empty() {
            page.line("no rule awaits you");
        }
    })
}
