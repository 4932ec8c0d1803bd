use anyhow::Result;

use crate::audit;
use crate::cli::{Context, layout};
use crate::model::time::Edge;
use crate::zone::Target;

/// Put an agent's files, or one path, back as they were
///
/// This makes a new commit, so it can be undone the same way. It deletes nothing, never rewinds
/// journals, decisions or promises, and leaves a lead's teammates alone.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz restore shop-api --at yesterday")]
pub struct Args {
    #[arg(value_name = "AGENT|PATH")]
    target: String,
    /// A commit, date or time
    #[arg(long, value_name = "WHEN")]
    at: String,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let zone = context.zone()?;
    let past = audit::snapshot_at(&zone, &context.when(&args.at, Edge::End)?)?;
    let target = match zone.find(&args.target) {
        Ok(agent) => Target::Agent(agent),
        Err(unknown) => {
            let path = context.path(&zone, &args.target)?;
            if !args.target.contains(['/', '.']) && !past.is_dir(&path)? && past.blob_id(&path)?.is_none() {
                return Err(unknown);
            }
            Target::Path(path)
        }
    };
    let saved = zone.restore(&target, &past)?;
    context.print(&saved, |page| {
        layout::changed(page, "Restored", &saved.value.files, "Nothing to restore: it is as it was then.")
    })
}
