use std::path::PathBuf;

use anyhow::Result;

use crate::cli::Context;
use crate::zone::workstation;
use crate::zone::workstation::checkpoint::CheckpointTrigger;

/// Save where your work stands
///
/// Give Markdown sections. Each replaces its namesake and the others carry over; `None` clears one.
/// The standard headings are Current Objective, Active Task, Completed Since Last Checkpoint,
/// In-Flight Work, Decisions and Rationale, Open Questions and Blockers, Commitments to Others,
/// Critical File References and Cross-Session Notes. Headings of your own are replaced as a group.
#[derive(clap::Args)]
#[command(after_help = "Example:
  atwz checkpoint --as shop-api <<'EOF'
  ## Current Objective
  Make refunds idempotent.
  ## In-Flight Work
  Next: key refunds by order id.
  EOF")]
pub struct Args {
    /// Read the checkpoint from this file instead of standard input
    #[arg(long)]
    file: Option<PathBuf>,
    /// What prompted it: task_completed, idle, lead_request, or another word [default: manual]
    #[arg(long)]
    trigger: Option<CheckpointTrigger>,
    /// Drop the sections that are not given
    #[arg(long)]
    replace: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let text = context.text(args.file.as_deref())?;
    let checkpoint = context.zone()?.checkpoint(&text, &args.trigger.unwrap_or_default(), args.replace)?;
    context.print(&checkpoint, |page| page.line(workstation::text::checkpoint(&checkpoint)))
}
