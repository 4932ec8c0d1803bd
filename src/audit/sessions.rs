//! Recorded sessions: finding one by name, and bringing in those of the past.

use anyhow::Result;
use serde::Serialize;

use crate::caller::Caller;
use crate::error::ErrorKind;
use crate::format::When;
use crate::format::time::Edge;
use crate::recorder::import::{self, ImportReport};
use crate::work::{LineOfWork, Work};
use crate::zone::Zone;

/// The line of work of the agent with this name, or else of the session whose id starts so.
pub fn line_named(zone: &Zone, work: &Work, typed: &str) -> Result<LineOfWork> {
    let no_agent = match zone.find(typed) {
        Ok(agent) => return work.line_of_agent(&agent),
        Err(no_agent) => no_agent,
    };
    match work.session_named(typed)? {
        Some(session) => work.line_of(&session),
        None if typed.contains(|c: char| c.is_ascii_digit()) && work.has_sessions()? => {
            Err(ErrorKind::NotFound.refuse(
                format!("there is no agent or session {typed:?}"),
                "see them with `atwz sessions` and `atwz status`",
            ))
        }
        None => Err(no_agent),
    }
}

#[derive(Serialize)]
pub struct SessionImport {
    pub dry_run: bool,
    #[serde(flatten)]
    pub outcome: ImportReport,
}

/// Records the transcripts that the clients have of this project. `progress` is told how many are done, and of how many.
pub fn import(
    caller: &Caller,
    since: Option<&str>,
    former_folders: Vec<std::path::PathBuf>,
    dry_run: bool,
    progress: &dyn Fn(usize, usize),
) -> Result<SessionImport> {
    let zone = if dry_run { caller.zone()? } else { caller.started_zone()?.0 };
    let since = match since.map(|since| caller.when(since, Edge::Start)).transpose()? {
        Some(When::Time(time)) => Some(time),
        Some(When::Commit(_)) => {
            return Err(ErrorKind::Invalid
                .refuse("--since needs a time, and not a commit", "give a date, or an age such as 7d"));
        }
        None => None,
    };
    let options = import::ImportOptions { since, former_folders, dry_run };
    let outcome = import::run(&zone, caller.clients(), &options, progress)?;
    Ok(SessionImport { dry_run, outcome })
}
