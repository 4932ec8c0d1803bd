use anyhow::Result;
use serde_json::json;

use crate::cli::Context;
use crate::zone::workstation::{self, tasks};

/// List open tasks: yours, for a lead the team's, for the user everybody's
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz task list billing")]
pub struct Args {
    /// Only this agent's
    #[arg(value_name = "AGENT")]
    whose: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let open = tasks::list(&*context.zone()?, args.whose.as_deref())?;
    context.page(&json!({ "tasks": open }), |page| workstation::text::tasks(page, &open))
}
