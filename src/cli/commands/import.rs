use std::path::PathBuf;

use anyhow::Result;

use crate::audit::sessions::{self, SessionImport};
use crate::cli::{Context, progress};
use crate::format::text;
use crate::page::{Page, Style, fit, when};
use crate::{setup, worker};

/// Bring in past sessions, or another folder's workstations
///
/// With --sessions, it records the transcripts that the agent clients have of all this project's
/// worktrees, dated as they happened and redacted. Running it again adds only what is new, and
/// mends the journals that an earlier release made.
///
/// DIR holds workstation/NAME/ with README.md, checkpoint.md, TODO.md and commitments.md, in any
/// language, or a zone of the original. It is left as it is. This runs `init` if needed.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  atwz import --sessions --since 7d\n  atwz import ../old-project")]
pub struct Args {
    #[arg(value_name = "DIR", required_unless_present = "sessions", conflicts_with_all = ["sessions", "since", "from", "dry_run"])]
    source: Option<PathBuf>,
    /// Bring in past sessions
    #[arg(long)]
    sessions: bool,
    /// Only those that were at work from this time on
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Also those that ran in this folder, which the project had before it was moved
    #[arg(long, value_name = "FOLDER")]
    from: Vec<PathBuf>,
    /// List them, and record nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let Some(source) = args.source else {
        let imported = sessions::import(
            context,
            args.since.as_deref(),
            args.from.iter().map(|folder| context.dir().join(folder)).collect(),
            args.dry_run,
            &progress::meter("importing", "transcripts", 4),
        )?;
        if !args.dry_run {
            worker::request_index_update(context.zone()?.store().location())?;
        }
        return context.print(&imported, |page| render(page, &imported));
    };
    let saved = setup::import(context, &source)?;
    context.print(&saved, |page| {
        let agents: Vec<String> = saved.value.agents.iter().map(ToString::to_string).collect();
        match saved.value.files.len() {
            0 => page.line(format!("Nothing new for {}.", agents.join(", "))),
            files => page.line(format!("Imported {}: {}.", text::count(files, "file"), agents.join(", "))),
        }
    })
}

fn render(page: &mut Page, SessionImport { dry_run, outcome }: &SessionImport) {
    let rows = outcome
        .sessions
        .iter()
        .filter(|_| *dry_run)
        .map(|it| vec![it.id.clone(), when::minute(it.started), fit(&it.title, 60)]);
    page.table(&[Style::Id, Style::Dim, Style::Plain], &rows.collect::<Vec<_>>());
    outcome.unreadable.iter().for_each(|why| page.styled(Style::Warning, "left out: ").line(why));
    outcome.gaps.iter().for_each(|gap| page.styled(Style::Warning, "warning: ").line(gap));
    if let Some(before) = outcome.forgotten_before {
        page.line(format!("Steps before {} stay out, because of `atwz forget`.", when::minute(before)));
    }
    let folders: Vec<_> = outcome.doubtful_folders.iter().map(|folder| folder.to_string_lossy()).collect();
    if !folders.is_empty() {
        page.line(format!("There are sessions of folders that are gone: {}.", text::some_of(&folders, 3)));
        page.line("If one was this project, add `--from FOLDER`.");
    }
    let mended = match outcome.sessions.iter().filter(|session| session.mended).count() {
        0 => String::new(),
        count => format!(" ({count} in place of what an earlier release recorded)"),
    };
    page.line(match (text::count(outcome.sessions.len(), "session"), dry_run) {
        _ if outcome.sessions.is_empty() => "Nothing new to import.".to_owned(),
        (sessions, true) => format!("Would import {sessions}{mended}."),
        (sessions, false) => format!("Imported {sessions}{mended}; `atwz sessions` lists them."),
    });
}
