use anyhow::Result;

use crate::cli::Context;
use crate::model::text;
use crate::ops::mail;

/// Put a handoff's tasks on your list, and read it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz handoff take 3f2a9c1 --as shop-ui")]
pub struct Args {
    /// The handoff's id
    id: String,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let handed = mail::take(context, &args.id)?;
    let (tasks, letter) = (text::count(handed.tasks.len(), "task"), &handed.letter);
    context
        .print(&handed, |page| page.line(format!("took {tasks} from {}\n\n{}", letter.sender, letter.body)))
}
