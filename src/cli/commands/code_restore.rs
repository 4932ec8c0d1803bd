use std::path::PathBuf;

use anyhow::Result;

use crate::cli::{Context, snapshot};
use crate::ops::code;

/// Bring a snapshot back: commits as commits, and uncommitted changes uncommitted
///
/// It needs a clean checkout, which it moves to the snapshot's branch. It never overwrites your work.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz code restore\n  atwz code restore 3f2a9c1 --to ../rescued")]
pub struct Args {
    /// Which snapshot (default: the latest with work that is not here)
    id: Option<String>,
    /// Restore into a new worktree
    #[arg(long, value_name = "DIR")]
    to: Option<PathBuf>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let restored = code::restore(context, args.id.as_deref(), args.to.as_deref())?;
    context.print(&restored, |page| {
        let branch =
            restored.checked_out.as_ref().map_or("a detached HEAD".into(), |branch| format!("`{branch}`"));
        page.line(format!("Restored into {}, on {branch}:", restored.dir.display()));
        snapshot::heading(page, &restored.listed, context.now());
        snapshot::files(page, &restored.listed);
        for other in &restored.others {
            let (id, place) = (other.id.short(), &other.label.place);
            page.line(format!("{place} has work too: `atwz code restore {id} --to ../restored-{id}`"));
        }
    })
}
