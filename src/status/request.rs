//! How the agents are doing, and what this machine has yet to save or send.

use anyhow::Result;
use serde::Serialize;

use super::{AgentStatus, LineStatus, Overview};
use crate::audit::lines::{ABANDONED, Lines, ListedSession};
use crate::caller::Caller;
use crate::format::time::Edge;
use crate::format::{Agent, Time, When, ZonePath};
use crate::merge::conflicts::{self, Unsettled};
use crate::state::Job;
use crate::sync::{self, Unpushed};
use crate::teams::TeamStart;
use crate::work::{Among, Sources, Work};
use crate::zone::workdir::Scope;
use crate::zone::{Directory, Zone, sharing};
use crate::{audit, clients, code, recovery, status};

/// How many of the user's lines of work a bare `atwz` lists, besides those that were interrupted.
const LATEST_LINES: usize = 5;

#[derive(Serialize)]
pub struct ZoneStatus {
    pub at: Time,
    #[serde(flatten)]
    pub overview: Overview,
    /// The plain sessions of the last day, newest first.
    pub sessions: Vec<LineStatus>,
    /// Whether any session was ever recorded.
    #[serde(skip)]
    pub has_sessions: bool,
    pub conflicts: Vec<Unsettled>,
    #[serde(flatten)]
    pub machine: Machine,
}

/// What holds on this machine now, and is unknown of the past.
#[derive(Default, Serialize)]
pub struct Machine {
    /// Teammates who were reactivated here, and have not been heard from since.
    pub unconfirmed: Vec<Agent>,
    pub unsaved: Vec<ZonePath>,
    pub unpushed: Option<Unpushed>,
    pub sync_failure: Option<String>,
    /// What the last snapshot of the code lacks, or why there is none.
    pub snapshot_trouble: Option<String>,
    pub code: code::CodeStatus,
    /// What to say of an automatic push that is taking long.
    pub slow_push: Option<String>,
    /// Since when there has been work that no remote has.
    pub unsent_since: Option<Time>,
    /// Why the sessions that start here are not recorded, and what to do about it.
    pub not_recording: Option<String>,
    /// Whether each push copies new sessions to the branch.
    pub shares_always: bool,
}

/// The whole zone or one team, now or as it stood `at` a commit or a time.
pub fn read(caller: &Caller, team: Option<&str>, at: Option<&str>) -> Result<ZoneStatus> {
    read_within(caller, team, at, Sources::All)
}

/// The same. From the branch alone, it says nothing of this machine.
pub fn read_within(
    caller: &Caller,
    team: Option<&str>,
    at: Option<&str>,
    sources: Sources,
) -> Result<ZoneStatus> {
    let zone = caller.zone()?;
    let store = zone.store();
    let when = at.map(|at| caller.when(at, Edge::End)).transpose()?;
    let (tree, unsaved) = match &when {
        Some(when) => (audit::snapshot_at(&zone, when)?, Vec::new()),
        None if sources == Sources::Branch => (zone.snapshot()?, Vec::new()),
        None => zone.present_and_unsaved(&Scope::Live)?,
    };
    let at = match (&when, tree.commit()) {
        (Some(When::Time(time)), _) => zone.now().min(*time),
        (Some(When::Commit(_)), Some(commit)) => store.commit(commit)?.time,
        _ => zone.now(),
    };
    let team = team.map(|name| Directory::read(&tree)?.team(name)).transpose()?;
    let work = Work::open_within(&tree, sources)?.until(when.is_some().then_some(at));
    let overview = Overview::read(&work, team.as_ref(), at)?;
    let is_awaited = |agent: &&AgentStatus| {
        let on_roster = agent.team.as_ref().zip(agent.member.as_ref());
        on_roster.is_some_and(|(team, member)| TeamStart::now(store, team, None).awaits(member))
    };
    let machine = match when {
        Some(_) => Machine::default(),
        None if sources == Sources::Branch => Machine::default(),
        None => Machine {
            unconfirmed: overview.agents.iter().filter(is_awaited).map(|agent| agent.name.clone()).collect(),
            unsaved,
            unpushed: sync::unpushed(&zone)?,
            sync_failure: Job::Sending.failure(store.location()),
            snapshot_trouble: Job::Snapshots.failure(store.location()),
            code: code::status(store)?,
            slow_push: Job::slow_push(store.location(), std::time::Duration::ZERO),
            unsent_since: store.unsent_since(),
            not_recording: clients::why_not_recording(&zone)?,
            shares_always: sharing::is_always_on(store),
        },
    };
    let sessions =
        if team.is_none() { status::sessions(&Lines::new(&zone, &work)?, at)? } else { Vec::new() };
    let has_sessions = work.has_sessions()?;
    Ok(ZoneStatus { at, overview, sessions, has_sessions, conflicts: conflicts::unsettled(&tree)?, machine })
}

/// How far a project has come with atwz.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SetupStage {
    NotInstalled,
    Empty,
    Recorded,
}

#[derive(Serialize)]
pub struct ProjectStatus {
    pub stage: SetupStage,
    /// The user's lines of work that were interrupted lately, and then their latest others.
    pub interrupted: Vec<ListedSession>,
    pub work: Vec<ListedSession>,
    pub status: Option<ZoneStatus>,
}

/// The status, for a caller who may have no zone yet.
pub fn standing(caller: &Caller) -> Result<ProjectStatus> {
    let Ok(zone) = caller.zone() else {
        return Ok(ProjectStatus {
            stage: SetupStage::NotInstalled,
            interrupted: Vec::new(),
            work: Vec::new(),
            status: None,
        });
    };
    recovery::recover(&zone, caller.clients());
    let status = read(caller, None, None)?;
    let stage = if status.has_sessions || !status.overview.agents.is_empty() {
        SetupStage::Recorded
    } else if Zone::records_every_session(zone.store().location()) {
        SetupStage::Empty
    } else {
        SetupStage::NotInstalled
    };
    let tree = zone.snapshot()?;
    let all_work = Work::open(&tree)?;
    let lines = Lines::new(&zone, &all_work)?;
    let interrupted = lines.interrupted(zone.now() - ABANDONED)?;
    let mut work = lines.mine(Among::All, LATEST_LINES + interrupted.len())?;
    work.retain(|line| interrupted.iter().all(|other| other.name != line.name));
    work.truncate(LATEST_LINES);
    Ok(ProjectStatus { stage, interrupted, work, status: Some(status) })
}
