//! Recorded sessions: listing them, finding one, and bringing in those of the past.

use anyhow::Result;
use serde::Serialize;

use crate::caller::Caller;
use crate::error::ErrorKind;
use crate::format::journal::Card;
use crate::format::time::Edge;
use crate::format::{Agent, SessionDir, When};
use crate::recorder::import::{self, ImportReport};
use crate::recorder::session::{Session, Sessions};
use crate::recovery;
use crate::work::{Among, LineOfWork, Work};
use crate::zone::Zone;

#[derive(Serialize)]
pub struct ListedSession {
    /// Its title is that of its line of work.
    #[serde(flatten)]
    pub card: Card,
    /// Whether it is running on this machine.
    pub running: bool,
    /// Whether the branch has it, so that others can read it.
    pub shared: bool,
    /// The name of the person whose it is, unless that is the user.
    pub whose: Option<String>,
    /// What commands call its line of work, and how many sessions that has.
    #[serde(skip)]
    pub line: (String, usize),
}

pub struct SessionList {
    pub sessions: Vec<ListedSession>,
    /// Whether the limit left some out.
    pub has_more: bool,
}

/// The lines of work, the last at work first: each by its last session or, with `every_session`, by all.
pub fn list(caller: &Caller, limit: usize, every_session: bool) -> Result<SessionList> {
    let zone = caller.zone()?;
    recovery::recover(&zone, caller.clients());
    let (tree, local) = (zone.snapshot()?, Sessions::of(zone.store().location()).all());
    let (work, mut sessions) = (Work::open(&tree)?, Vec::new());
    for outline in work.recent(Among::All, limit.saturating_add(1), |session| !session.is_within_another())? {
        let members = if every_session { work.sessions(&outline.line)? } else { vec![outline.last.clone()] };
        for session in members.into_iter().filter(|session| !every_session || !session.is_within_another()) {
            let is_it = |local: &&Session| local.key == SessionDir::conversation(&session.card.id);
            let agent = outline.line.agent.as_ref().map(Agent::address).or(session.card.agent.clone());
            sessions.push(ListedSession {
                running: local.iter().find(is_it).is_some_and(Session::is_running),
                shared: session.shared.is_some(),
                whose: work.other_person_of(&session)?,
                line: (outline.first.card.id.clone(), outline.sessions),
                card: Card { title: outline.title.clone(), agent, line: Some(session.line), ..session.card },
            });
        }
    }
    sessions.sort_by_key(|listed| std::cmp::Reverse((listed.card.last, listed.card.order)));
    let has_more = sessions.len() > limit;
    sessions.truncate(limit);
    Ok(SessionList { sessions, has_more })
}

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
