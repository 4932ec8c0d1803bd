use anyhow::Result;

use crate::cli::Context;
use crate::cli::documents::parse_priority;
use crate::documents;
use crate::documents::handoff::{self, NewHandoff};
use crate::format::document::Priority;

/// Send tasks, with your checkpoint, decisions and files, in one document
///
/// Checkpoint first. Your own lines stay, marked as handed off.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  atwz handoff give --to shop-ui --why \"Busy\" --task refunds --as shop-api"
)]
pub struct Args {
    /// The taker, or TBD to name one later with `atwz reassign`
    #[arg(long, value_name = "AGENT")]
    to: String,
    /// Why the tasks exist, and why they move; `-` reads standard input
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    why: String,
    /// A task, by its id or its words; may be repeated (default: all that are open)
    #[arg(long = "task", value_name = "TASK")]
    tasks: Vec<String>,
    /// The kind of handoff
    #[arg(long, default_value = "other", value_parser = ["responsibility_change", "post_refactor_migration", "other"])]
    reason: String,
    /// high, medium or low
    #[arg(long, default_value = "medium", value_parser = parse_priority)]
    priority: Priority,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let Args { to, why, tasks, reason, priority } = args;
    let handed =
        handoff::give(context, &NewHandoff { to, why: context.words(why)?, tasks, reason, priority })?;
    context.print(&handed, |page| page.line(documents::text::given(&handed)))
}
