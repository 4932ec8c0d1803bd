use anyhow::Result;

use crate::cli::{Context, exchange};
use crate::code::{show, text};

/// List the snapshots of this machine and of others, newest first
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz code list")]
pub struct Args {}

pub fn run(_: Args, context: &Context) -> Result<()> {
    let all = show::list(context, &exchange::passphrases())?;
    context.page(&all, |page| {
        for listed in &all {
            text::heading(page, listed, context.now());
            if listed.latest {
                text::files(page, listed);
            }
        }
        if all.is_empty() {
            page.line("No snapshots yet; `atwz code on` has them taken.");
        }
    })
}
