//! `atwz show`: a checkpoint, a file, a document, a decision or a commit, now or as it was.

use anyhow::Result;

use crate::cli::{Context, Page, Style, ledger, told};
use crate::model::{ZonePath, text};
use crate::ops::show::{Content, Shown, show};
use crate::zone::mail::Letter;

/// Print a checkpoint, a file, a document, a decision or a commit, now or as it was
#[derive(clap::Args)]
#[command(after_help = "Examples:
  atwz show shop-api --at 2027-02-03
  atwz show 3f2a9c1")]
pub struct Args {
    /// An agent, for its checkpoint; a path in the zone; or the id of a document, decision or commit
    #[arg(value_name = "AGENT|PATH|ID")]
    subject: String,
    /// As it was at this date, time or commit
    #[arg(long, value_name = "WHEN")]
    at: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let shown = show(context, &args.subject, args.at.as_deref())?;
    context.page(&shown, |page| match &shown {
        Shown::Decision(ruling) => ledger::list(page, std::slice::from_ref(ruling)),
        Shown::Commit(commit) => told::print(page, commit, 0),
        Shown::File(file) => match &file.content {
            Content::Entries(names) => names.iter().for_each(|name| page.line(name)),
            Content::Text(bytes) => {
                page.file(bytes);
                print_thread(page, &file.path, &file.thread);
            }
        },
    })
}

/// A line for each document of the conversation, and the text of those that came after `shown`.
fn print_thread(page: &mut Page, shown: &ZonePath, thread: &[Letter]) {
    if thread.len() < 2 {
        return;
    }
    page.text("\n").styled(Style::Heading, "Thread").end_line();
    let mut is_later = false;
    for letter in thread {
        page.styled(Style::Id, text::abbreviate(&letter.id)).text(" ").styled(Style::Agent, &letter.from);
        page.styled(Style::Dim, format!("  {} {}: ", letter.kind, letter.status));
        page.text(text::one_line(&letter.subject)).line(if letter.path == *shown { " (above)" } else { "" });
        if is_later {
            letter.body.trim().lines().for_each(|line| page.line(format!("  {line}").trim_end()));
        }
        is_later |= letter.path == *shown;
    }
}
