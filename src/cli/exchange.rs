//! What `push`, `pull` and `sync` share.

use std::io::{self, IsTerminal};

use anyhow::Result;

use super::Context;
use crate::caller::variable;
use crate::format::text;
use crate::page::{Page, Style};
use crate::sealed::{Locked, Passphrases, RecordTransfer};
use crate::store::TransferOptions;
use crate::sync::SyncReport;
use crate::sync::requests::{Exchanged, Push};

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
        Push {
            remote,
            options: transfer_options(),
            passphrases: passphrases(),
            verify: !self.no_verify,
            republish: self.republish,
        }
    }
}

pub fn transfer_options() -> TransferOptions {
    let shows_progress = io::stderr().is_terminal();
    TransferOptions {
        shows_progress,
        may_prompt: shows_progress || io::stdin().is_terminal(),
        patience: None,
    }
}

/// `ATWZ_PASSPHRASE`, or else the person at the terminal.
pub fn passphrases() -> Passphrases {
    let ask: fn(&str) -> io::Result<String> = |question| rpassword::prompt_password(question);
    let has_person = io::stdin().is_terminal() && io::stderr().is_terminal();
    Passphrases { given: variable("ATWZ_PASSPHRASE"), ask: has_person.then_some(ask), is_sought: false }
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Switch {
    On,
    Off,
}

pub fn print(context: &Context, exchanged: &Exchanged, idle: &str) -> Result<()> {
    let outcome = &exchanged.outcome;
    context.print(exchanged, |page| {
        let SyncReport { remote, pulled, pushed, .. } = outcome;
        if *pulled > 0 {
            let verb = if outcome.merged { "Merged" } else { "Pulled" };
            page.line(format!("{verb} {} from {remote}", text::count(*pulled, "commit")));
        }
        if *pushed > 0 {
            page.line(format!("Pushed {} to {remote}", text::count(*pushed, "commit")));
        }
        let has_moved =
            record(page, remote, &outcome.record) | crate::code::text::sent(page, exchanged.code.as_ref());
        match &outcome.backup {
            Some(backup) => page.line(format!("Reset to {remote}; the old history is kept as {backup}")),
            None if pulled + pushed == 0 && !has_moved => page.line(format!("{idle} {remote}")),
            None => {}
        }
        if let Some(replayed) = outcome.replayed {
            page.line(format!(
                "The old history is gone from this machine; {} of yours kept",
                text::count(replayed, "unpushed commit")
            ));
        }
        outcome.left.iter().for_each(|left| crate::forget::text::remains(page, left));
        conflicts(page, outcome);
    })
}

/// Returns whether there was anything to say of the record.
fn record(
    page: &mut Page,
    remote: &str,
    RecordTransfer { received, sent, has_sent, locked, stayed }: &RecordTransfer,
) -> bool {
    if *received > 0 {
        page.line(format!("Took in {} of yours from {remote}", text::count(*received, "session")));
    }
    if *has_sent {
        let what = if *sent > 0 { text::count(*sent, "session") } else { "your record".into() };
        page.line(format!("Sent {what} to {remote}, sealed"));
    }
    let withheld = locked.filter(|why| *why != Locked::NoRecord && !stayed.is_empty());
    if let Some((why, remedy)) = withheld.map(|why| why.explained(remote)) {
        page.styled(Style::Warning, "Stayed here: ")
            .line(format!("{}, because {why}; {remedy}", stayed.described()));
    }
    *received > 0 || *has_sent || withheld.is_some()
}

fn conflicts(page: &mut Page, outcome: &SyncReport) {
    for conflict in &outcome.conflicts {
        page.styled(Style::Warning, "conflict: ").line(&conflict.path);
        page.styled(Style::Dim, format!("  the other side is in {}", conflict.other)).end_line();
    }
    if !outcome.conflicts.is_empty() {
        page.line("Choose with `atwz settle PATH --keep current|other`.");
    }
}
