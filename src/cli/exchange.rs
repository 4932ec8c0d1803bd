//! What `push`, `pull` and `sync` share.

use std::io::{self, IsTerminal};

use anyhow::Result;

use super::{Context, Page, Style};
use crate::model::text;
use crate::ops::share::Push;
use crate::store::Attendance;
use crate::sync::Outcome;

// The options of every command that pushes.
#[derive(clap::Args)]
pub struct Sending {
    /// Skip git's pre-push hook
    #[arg(long)]
    no_verify: bool,
    /// Send history again that the remote lost by accident
    #[arg(long)]
    republish: bool,
}

impl Sending {
    pub fn to(&self, remote: Option<String>) -> Push {
        Push { remote, attendance: attendance(), verify: !self.no_verify, republish: self.republish }
    }
}

pub fn attendance() -> Attendance {
    let sees_progress = io::stderr().is_terminal();
    Attendance { sees_progress, answers_prompts: sees_progress || io::stdin().is_terminal(), patience: None }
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
        if let Some(replayed) = outcome.replayed {
            page.line(format!(
                "The old history is gone from this machine; {} of yours kept",
                text::count(replayed, "unpushed commit")
            ));
        }
        outcome.left.iter().for_each(|left| super::remains::render(page, left));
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
