use anyhow::Result;

use crate::cli::Context;
use crate::cli::letter::parse_priority;
use crate::cli::letter::sent;
use crate::model::document::Priority;
use crate::model::text;
use crate::zone::mail::handoff::{self, Offer};

/// Hand tasks to another agent, with all that it needs to know
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  atwz handoff give --to shop-ui --why \"I move to search\" --as shop-api")]
pub enum Args {
    /// Send tasks, with your checkpoint, decisions and files, in one document
    ///
    /// Checkpoint first. Your own lines stay, marked as handed off.
    #[command(
        after_help = "Example:\n  atwz handoff give --to shop-ui --why \"I move to search\" --task refunds --as shop-api"
    )]
    Give {
        /// The taker, or TBD to name one later with `atwz reassign`
        #[arg(long, value_name = "AGENT")]
        to: String,
        /// Why the tasks exist, and why they move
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
    },
    /// Put a handoff's tasks on your list, and read it
    #[command(after_help = "Example:\n  atwz handoff take 3f2a9c1 --as shop-ui")]
    Take {
        /// The handoff's id
        id: String,
    },
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let zone = context.zone()?;
    match args {
        Args::Give { to, why, tasks, reason, priority } => {
            let handed = handoff::give(&zone, &Offer { to, why, tasks, reason, priority })?;
            let tasks = text::count(handed.tasks.len(), "task");
            context.print(&handed, |page| page.line(format!("{}, with {tasks}", sent(&handed.letter))))
        }
        Args::Take { id } => {
            let handed = handoff::take(&zone, &id)?;
            let tasks = text::count(handed.tasks.len(), "task");
            context.print(&handed, |page| {
                page.line(format!("took {tasks} from {}\n\n{}", handed.letter.sender, handed.letter.body));
            })
        }
    }
}
