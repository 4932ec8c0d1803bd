use anyhow::Result;

use crate::cli::Context;
use crate::zone::workstation::{self, tasks};

/// Add a task to your TODO.md
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz task add \"Cache tax rates\" --as billing")]
pub struct Args {
    /// What is to be done (default: standard input)
    #[arg(allow_hyphen_values = true)]
    text: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let task = tasks::add(&*context.zone()?, context.words_or_text(args.text, None)?.trim())?;
    context.print(&task, |page| page.line(workstation::text::task(&task, "open")))
}
