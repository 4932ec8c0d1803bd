//! What is running or unfinished in all of the user's projects.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::{ABANDONED, LineState, Lines, ListedSession};
use crate::caller::Caller;
use crate::error::ErrorKind;
use crate::format::journal::Card;
use crate::format::time::Edge;
use crate::format::{Time, When};
use crate::recorder;
use crate::recorder::session::Sessions;
use crate::recovery;
use crate::state::{Location, projects};
use crate::work::{Among, Work};
use crate::zone::Zone;

/// Open tasks show only in a journal, so they are looked for in so many of a project's latest lines.
const READ_FOR_TASKS: usize = 50;

#[derive(Serialize)]
pub struct OpenLine {
    /// Its project's main worktree.
    pub project: String,
    #[serde(flatten)]
    pub session: ListedSession,
    pub open_tasks: Vec<String>,
}

#[derive(Default, Serialize)]
#[serde(transparent)]
pub struct OpenWork {
    /// Those of one project are together. Projects and lines come the last at work first.
    pub lines: Vec<OpenLine>,
    /// Why some projects could not be read.
    #[serde(skip)]
    pub faults: Vec<String>,
}

/// `since` is a WHEN, and `limit` counts for each project. The caller need not be in one.
pub fn open_work(caller: &Caller, since: Option<&str>, limit: usize) -> Result<OpenWork> {
    let since = match since.map(|since| caller.when(since, Edge::Start)).transpose()? {
        None => caller.now() - ABANDONED,
        Some(When::Time(time)) => time,
        Some(When::Commit(_)) => {
            let hint = "give --since a date, or an age such as 7d";
            return Err(ErrorKind::Invalid.refuse("a commit belongs to one project", hint));
        }
    };
    let listed = projects::all().into_iter().chain([caller.dir().to_owned()]);
    let locations = listed.filter_map(|folder| Location::find(&folder)).filter(Zone::is_enabled);
    let roots: BTreeSet<PathBuf> = locations.map(|location| location.project_root().to_owned()).collect();

    let (mut by_project, mut faults) = (Vec::new(), Vec::new());
    for root in roots {
        match in_project(caller, &root, since) {
            Ok(lines) => by_project.push(lines),
            Err(error) => faults.push(format!("{} is left out: {error:#}", root.display())),
        }
    }
    by_project.sort_by_key(|lines| Reverse(lines.first().map(|line| line.session.card.last)));
    let lines = by_project.into_iter().flat_map(|lines| lines.into_iter().take(limit)).collect();
    Ok(OpenWork { lines, faults })
}

fn in_project(caller: &Caller, root: &Path, since: Time) -> Result<Vec<OpenLine>> {
    let zone = Caller::new(root, None, caller.clients())?.zone()?;
    recovery::recover(&zone, caller.clients());
    let tree = zone.snapshot()?;
    let work = Work::open(&tree)?;
    let lines = Lines::new(&zone, &work)?;

    let mut candidates = lines.mine(Among::Since(since), READ_FOR_TASKS)?;
    candidates.extend(lines.interrupted(since)?);
    candidates.extend(running(&zone, &lines)?);
    let (mut open, mut seen) = (Vec::new(), BTreeSet::new());
    for session in candidates.into_iter().filter(|session| seen.insert(session.name.clone())) {
        let open_tasks = lines.open_tasks(&work.line(&session.card.id)?)?;
        if session.state != LineState::Ended || !open_tasks.is_empty() {
            open.push(OpenLine { project: root.display().to_string(), session, open_tasks });
        }
    }
    open.sort_by_key(|line| Reverse(line.session.card.last));
    Ok(open)
}

/// The sessions that run on this machine, however long they have been idle. One in its first turn has no card yet.
fn running(zone: &Zone, lines: &Lines) -> Result<Vec<ListedSession>> {
    let (location, mut found) = (zone.store().location(), Vec::new());
    for session in Sessions::of(location).all() {
        let is_recorded = recorder::follows(location, &session) && !recorder::is_off(location, session.id());
        if !session.is_running() || session.is_teammate() || !is_recorded {
            continue;
        }
        let outline = session.line(lines.work)?.map(|line| lines.work.outline(&line)).transpose()?.flatten();
        found.push(match outline {
            Some(outline) => lines.listed(&outline, &outline.last)?,
            None => ListedSession {
                name: lines.work.abbreviation(&session.key)?.to_owned(),
                card: Card {
                    id: session.key.clone(),
                    client: session.client.clone(),
                    branch: session.branch.clone(),
                    started: zone.now(),
                    last: zone.now(),
                    ..Card::default()
                },
                state: LineState::Running,
                running: true,
                shared: false,
                whose: None,
                sessions: 1,
            },
        });
    }
    Ok(found)
}
