use anyhow::Result;

use crate::cli::{Context, exchange};
use crate::code::{show, text};

/// Show what a snapshot holds that was never pushed
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz code diff 3f2a9c1")]
pub struct Args {
    /// Which snapshot (default: the one that `code restore` would take, else the newest)
    id: Option<String>,
    /// Also show the new files that only their owner could read, such as keys
    #[arg(long)]
    private: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let diff = show::diff(context, args.id.as_deref(), args.private, &exchange::passphrases())?;
    context.page(&diff, |page| {
        text::heading(page, &diff.listed, context.now());
        diff.commits.iter().for_each(|commit| page.line(format!("  commit {commit}")));
        text::files(page, &diff.listed);
        for path in &diff.not_shown {
            page.line(format!("  not shown: {path}, as only its owner could read it; --private shows it"));
        }
        page.end_line();
        page.file(diff.patch.as_bytes());
    })
}
