use anyhow::Result;

use crate::cli::Context;
use crate::zone::workstation::{self, tasks};

/// Tick a task, and log it as finished
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz task done \"tax rates\" --files src/tax.rs --as billing")]
pub struct Args {
    /// The task's id, or some of its words
    task: String,
    /// The files that it changed
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    files: Vec<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let task = tasks::finish(&*context.zone()?, &args.task, &args.files)?;
    context.print(&task, |page| page.line(workstation::text::task(&task, "done")))
}
