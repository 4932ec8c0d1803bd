//! What `push`, `pull` and `sync` share.

use std::fs;
use std::io::{self, IsTerminal};

use anyhow::Result;

use super::{Context, Page, Style};
use crate::model::text;
use crate::store::{Attendance, Location};
use crate::sync::Outcome;
use crate::zone::Zone;

// The options of every command that pushes.
#[derive(clap::Args)]
pub struct Sending {
    /// Skip git's pre-push hook
    #[arg(long)]
    pub no_verify: bool,
    /// Send history again that the remote lost by accident
    #[arg(long)]
    pub republish: bool,
}

pub fn attendance() -> Attendance {
    let sees_progress = io::stderr().is_terminal();
    Attendance { sees_progress, answers_prompts: sees_progress || io::stdin().is_terminal() }
}

/// Runs an exchange that may be what sets this machine up, and prints its outcome.
/// Outside git, a failure takes the new private repository away again.
pub fn receive(context: &Context, exchange: impl FnOnce(&Zone) -> Result<Outcome>) -> Result<()> {
    let is_new = Location::find(context.dir()).is_none();
    let zone = context.zone_or_new()?;
    let outcome = exchange(&zone);
    if outcome.is_err() && is_new && zone.store().tip()?.is_none() {
        fs::remove_dir_all(zone.store().location().common_dir())?;
    }
    print(context, &outcome?, "Already up to date with")
}

pub fn print(context: &Context, outcome: &Outcome, idle: &str) -> Result<()> {
    context.print(outcome, |page| {
        let Outcome { remote, pulled, pushed, .. } = outcome;
        if *pulled > 0 {
            let verb = if outcome.merged { "Merged" } else { "Pulled" };
            page.line(format!("{verb} {} from {remote}", text::count(*pulled, "commit")));
        }
        if *pushed > 0 {
            page.line(format!("Pushed {} to {remote}", text::count(*pushed, "commit")));
        }
        match &outcome.backup {
            Some(backup) => page.line(format!("Reset to {remote}; the old history is kept as {backup}")),
            None if pulled + pushed == 0 => page.line(format!("{idle} {remote}")),
            None => {}
        }
        conflicts(page, outcome);
    })
}

fn conflicts(page: &mut Page, outcome: &Outcome) {
    for conflict in &outcome.conflicts {
        page.styled(Style::Warning, "conflict: ").line(&conflict.path);
        page.styled(Style::Dim, format!("  the other side is in {}", conflict.other)).end_line();
    }
    if !outcome.conflicts.is_empty() {
        page.line("Choose with `atwz settle PATH --keep current|other`.");
    }
}
