//! Lines of work as people read them back: in a list, as a conversation, and summed up for a period.
//!
//! These read the catalog and the journals in question, so they cost the same among thousands of sessions.

pub mod conversation;
pub mod everywhere;
pub mod recap;
pub mod text;

use std::cmp::Reverse;

use anyhow::Result;
use chrono::TimeDelta;
use serde::Serialize;

use super::moment;
use crate::caller::Caller;
use crate::format::journal::Card;
use crate::format::time::Edge;
use crate::format::{Agent, SessionDir, Time};
use crate::recorder::session::Sessions;
use crate::recovery;
use crate::work::{Among, LineOfWork, Outline, RecordedSession, Work};
use crate::zone::Zone;

/// Work that has lain idle for longer was given up, whatever stopped it.
pub const ABANDONED: TimeDelta = TimeDelta::days(14);

/// Where a line of work stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LineState {
    Running,
    /// Its last session was killed, or stopped in the middle of a turn.
    Interrupted,
    Ended,
}

impl LineState {
    /// What lists call it. Most work has ended, which needs no word.
    pub fn word(self) -> Option<&'static str> {
        match self {
            Self::Running => Some("running"),
            Self::Interrupted => Some("interrupted"),
            Self::Ended => None,
        }
    }
}

#[derive(Serialize)]
pub struct ListedSession {
    /// Its title is that of its line of work.
    #[serde(flatten)]
    pub card: Card,
    /// What commands call its line of work.
    pub name: String,
    /// That of its line of work.
    pub state: LineState,
    /// Whether it is running on this machine.
    pub running: bool,
    /// Whether the branch has it, so that others can read it.
    pub shared: bool,
    /// The name of the person whose it is, unless that is the user.
    pub whose: Option<String>,
    /// How many sessions its line of work has.
    #[serde(skip)]
    pub sessions: usize,
}

pub struct SessionList {
    pub sessions: Vec<ListedSession>,
    /// Whether the limit left some out.
    pub has_more: bool,
}

/// `since` and `until` are WHENs.
pub struct ListRequest {
    pub since: Option<String>,
    pub until: Option<String>,
    pub limit: usize,
    /// Whether a line of work is listed by each of its sessions, or only by its last.
    pub every_session: bool,
}

/// The lines of work, together with what this machine knows of the sessions that are running.
pub struct Lines<'a, 's> {
    pub work: &'a Work<'a, 's>,
    now: Time,
    /// The key of each running conversation, and its line of work if it has been recorded yet.
    running: Vec<(String, Option<LineOfWork>)>,
}

impl<'a, 's> Lines<'a, 's> {
    pub fn new(zone: &Zone, work: &'a Work<'a, 's>) -> Result<Self> {
        let mut running = Vec::new();
        if work.is_present() {
            for session in Sessions::of(zone.store().location()).all().iter().filter(|it| it.is_running()) {
                running.push((session.key.clone(), session.line(work)?));
            }
        }
        Ok(Self { work, now: zone.now(), running })
    }

    pub fn state(&self, outline: &Outline) -> Result<LineState> {
        if self.running.iter().any(|(_, line)| line.as_ref() == Some(&outline.line)) {
            return Ok(LineState::Running);
        }
        if !outline.last.card.was_interrupted() {
            return Ok(LineState::Ended);
        }
        let elsewhere = self.work.running_elsewhere(&outline.line, self.now)?;
        Ok(if elsewhere.is_some() { LineState::Running } else { LineState::Interrupted })
    }

    /// A task goes by its first session. An agent may have had hundreds, so it goes by its last.
    pub fn name(&self, outline: &Outline) -> Result<String> {
        let session = if outline.line.is_an_agents() { &outline.last } else { &outline.first };
        Ok(self.work.abbreviation(&session.card.id)?.to_owned())
    }

    /// One session of the outline's line.
    pub fn listed(&self, outline: &Outline, session: &RecordedSession) -> Result<ListedSession> {
        let agent = outline.line.agent.as_ref().map(Agent::address).or(session.card.agent.clone());
        let (title, line) = (outline.title.clone(), Some(session.line.clone()));
        Ok(ListedSession {
            card: Card { title, agent, line, ..session.card.clone() },
            name: self.name(outline)?,
            state: self.state(outline)?,
            running: self.running.iter().any(|(key, _)| key == SessionDir::conversation(&session.card.id)),
            shared: session.shared.is_some(),
            whose: self.work.other_person_of(session)?,
            sessions: outline.sessions,
        })
    }

    /// The user's own lines, the last at work first.
    pub fn mine(&self, among: Among<'_>, limit: usize) -> Result<Vec<ListedSession>> {
        let is_wanted = |it: &RecordedSession| !it.is_within_another() && self.work.is_mine(it);
        let outlines = self.work.recent(among, limit, is_wanted)?;
        outlines.iter().map(|outline| self.listed(outline, &outline.last)).collect()
    }

    /// The user's lines that were interrupted after `since`, and that no session has carried on.
    pub fn interrupted(&self, since: Time) -> Result<Vec<ListedSession>> {
        let mut lines = self.mine(Among::Interrupted(since), usize::MAX)?;
        lines.retain(|line| line.state == LineState::Interrupted);
        Ok(lines)
    }

    /// The texts of the client's tasks that a line has left open.
    pub fn open_tasks(&self, line: &LineOfWork) -> Result<Vec<String>> {
        Ok(self.work.digest(line)?.tasks.into_iter().map(|task| task.text).collect())
    }
}

/// The lines that were at work in the period, the last at work first.
pub fn list(caller: &Caller, request: &ListRequest) -> Result<SessionList> {
    let zone = caller.zone()?;
    let time = |typed: &Option<String>, edge| {
        typed.as_ref().map(|typed| moment::time_of(zone.store(), &caller.when(typed, edge)?)).transpose()
    };
    let (since, until) = (time(&request.since, Edge::Start)?, time(&request.until, Edge::End)?);
    moment::check_order(since, until)?;
    recovery::recover(&zone, caller.clients());
    let tree = zone.snapshot()?;
    let work = Work::open(&tree)?;
    let lines = Lines::new(&zone, &work)?;

    let is_wanted = |it: &RecordedSession| !it.is_within_another() && was_at_work(&work, it, since, until);
    let mut sessions = Vec::new();
    for outline in work.recent(since.map_or(Among::All, from), request.limit.saturating_add(1), is_wanted)? {
        if request.every_session {
            for session in work.sessions(&outline.line)?.iter().filter(|session| is_wanted(session)) {
                sessions.push(lines.listed(&outline, session)?);
            }
        } else {
            sessions.push(lines.listed(&outline, &outline.last)?);
        }
    }
    sessions.sort_by_key(|listed| Reverse((listed.card.last, listed.card.order)));
    let has_more = sessions.len() > request.limit;
    sessions.truncate(request.limit);
    Ok(SessionList { sessions, has_more })
}

/// The sessions that were at work at this time or later.
fn from(time: Time) -> Among<'static> {
    Among::Since(time - TimeDelta::milliseconds(1))
}

/// Only a session that began before the period and went on after it needs its journal read.
fn was_at_work(work: &Work, session: &RecordedSession, since: Option<Time>, until: Option<Time>) -> bool {
    let Card { started, last, .. } = session.card;
    let period = since.map_or(i64::MIN, |it| it.timestamp())..=until.map_or(i64::MAX, |it| it.timestamp());
    let is_within = |time: Time| period.contains(&time.timestamp());
    if is_within(started) || is_within(last) {
        return true;
    }
    let spans_it = started.timestamp() < *period.start() && *period.end() < last.timestamp();
    spans_it && work.entries_of(session).is_ok_and(|entries| entries.iter().any(|entry| is_within(entry.at)))
}
