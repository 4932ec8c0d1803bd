//! `atwz sessions`: the lines of work of this project, or what is open in all of the user's.

use anyhow::Result;

use crate::audit::lines::everywhere::{self, OpenLine};
use crate::audit::lines::{self, ListRequest, SessionList, text};
use crate::cli::{Context, output};
use crate::format::text::count;
use crate::page::Style;

const SHOWN: usize = 20;

/// List the recorded sessions, the last at work first
///
/// Sessions that carried one task on are one row; --json has each. `atwz show ID` prints the conversation, and `atwz reactivate ID --launch` carries on with it.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  atwz sessions --since yesterday
  atwz sessions --everywhere")]
pub struct Args {
    /// The most to list (default: 20, or all as JSON)
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
    /// Only those at work from this date, time or commit on
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Only those at work up to this date, time or commit
    #[arg(long, value_name = "WHEN", conflicts_with = "everywhere")]
    until: Option<String>,
    /// What is running in any of your projects, or was left unfinished there in the last 14 days
    #[arg(long)]
    everywhere: bool,
}

pub fn run(Args { limit, since, until, everywhere }: Args, context: &Context) -> Result<()> {
    if everywhere {
        return in_all_projects(context, since.as_deref(), limit.unwrap_or(usize::MAX));
    }
    let limit = limit.unwrap_or(if context.is_json() { usize::MAX } else { SHOWN });
    let has_period = since.is_some() || until.is_some();
    let SessionList { sessions, has_more } =
        lines::list(context, &ListRequest { since, until, limit, every_session: context.is_json() })?;
    context.page(&sessions, |page| {
        text::rows(page, sessions.iter().map(|session| (session, None)), context.now());
        if has_more {
            page.line("There are more; -n lists them");
        } else if sessions.is_empty() && has_period {
            page.line("No session was at work in that period.");
        } else if sessions.is_empty() {
            page.line("No sessions yet. `atwz install` has them recorded,");
            page.line("and `atwz import --sessions` brings in past ones.");
        }
    })
}

fn in_all_projects(context: &Context, since: Option<&str>, limit: usize) -> Result<()> {
    let open = everywhere::open_work(context, since, limit)?;
    open.faults.iter().for_each(|fault| output::note(fault));
    let tasks =
        |line: &OpenLine| (!line.open_tasks.is_empty()).then(|| count(line.open_tasks.len(), "open task"));
    context.page(&open, |page| {
        for project in open.lines.chunk_by(|one, next| one.project == next.project) {
            page.command(Style::Heading, &project[0].project);
            text::rows(page, project.iter().map(|line| (&line.session, tasks(line))), context.now());
            page.end_line();
        }
        page.line(if open.lines.is_empty() {
            "Nothing is running or unfinished in any of your projects."
        } else {
            "`atwz -C PROJECT reactivate ID --launch` carries on with one."
        });
    })
}
