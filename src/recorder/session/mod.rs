//! What this machine knows of each conversation: whose it is, and how far it is recorded.

mod changes;
mod folder;
pub mod gate;
mod guests;
mod process;
mod progress;
mod role;
mod state;

use std::ops::Deref;

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use self::folder::Sessions;
pub use self::process::Process;
pub use self::progress::RecordingProgress;
pub use self::state::{Displaced, Lifecycle, RosterUpdate, SessionState};
use crate::format::{Agent, Time};
use crate::work::{LineOfWork, Work};

/// A session with no process to watch is taken for dead after this long without a hook.
const SILENCE: chrono::TimeDelta = chrono::TimeDelta::minutes(15);

/// One conversation, with one transcript. An in-process teammate has its own, beside its lead's.
///
/// Hooks run as separate processes, and often at once, so a session lives in a file, and is changed only within
/// [`Sessions::update`]. Anybody may read its [`SessionState`]. Only the methods of this module can change
/// that, and `changes.rs` lists them, each named for what happened.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Session {
    state: SessionState,
}

impl Deref for Session {
    type Target = SessionState;

    fn deref(&self) -> &SessionState {
        &self.state
    }
}

impl Session {
    pub const SIGNATURE: &str = "session:";

    /// One that no hook has seen yet.
    pub fn unseen(key: &str, client: &str) -> Self {
        Self { state: SessionState { key: key.into(), client: client.into(), ..SessionState::default() } }
    }

    pub fn key_of_teammate(session_id: &str, agent_id: &str) -> String {
        format!("{session_id}.{agent_id}")
    }

    /// The client's session id, which in-process teammates share with their lead.
    pub fn id(&self) -> &str {
        self.key.split('.').next().unwrap_or_default()
    }

    /// What stands for an agent's name in a command of its main conversation, which acts as the session does.
    pub fn signature(&self) -> String {
        format!("{}{}", Self::SIGNATURE, self.key)
    }

    /// The name that this lead asked for, when the client answered with `name`.
    pub fn asked_for<'a>(&'a self, name: &'a str) -> &'a str {
        self.aliases.iter().find(|(given, _)| given == name).map_or(name, |(_, asked)| asked)
    }

    /// The name that the client gave it, if it is a teammate or is presumed to be one.
    pub fn teammate_name(&self) -> Option<&str> {
        self.role.teammate_name()
    }

    pub fn is_teammate(&self) -> bool {
        self.teammate_name().is_some()
    }

    /// When it last edited this file of the code, if it remembers.
    pub fn last_edit(&self, path: &str) -> Option<Time> {
        self.edited.iter().find(|(known, _)| known == path).map(|(_, at)| *at)
    }

    pub fn run_id(&self) -> &str {
        self.run.as_ref().map_or(self.id(), |run| &run.session)
    }

    /// Whose name its commands carry.
    pub fn agent(&self) -> Option<Agent> {
        Agent::of_dir(self.home.as_ref()?)
    }

    /// The name that its commands act under. A teammate that has no workstation yet is still not the user.
    pub fn author(&self) -> Option<String> {
        self.agent().map(|agent| agent.address()).or(self.teammate_name().map(str::to_owned))
    }

    /// The agent that it is recorded, gated and briefed as.
    pub fn active_agent(&self) -> Option<Agent> {
        self.agent().filter(|_| self.displaced == Displaced::No)
    }

    /// The line of work that its brief is made of. A teammate that has yet to be seated has none.
    pub fn line(&self, work: &Work) -> Result<Option<LineOfWork>> {
        match self.active_agent() {
            Some(agent) => work.line_of_agent(&agent).map(Some),
            None => self.plain_line().map(|id| work.line(id)).transpose(),
        }
    }

    /// An id that leads to its line of work, if it has one and is no agent.
    pub fn plain_line(&self) -> Option<&str> {
        let id = self.joins.as_deref().or(self.progress.recorded_as());
        id.filter(|_| !self.is_teammate() && self.home.is_none())
    }

    pub fn has_hooks(&self) -> bool {
        self.transcript.is_some() || self.heard.is_some()
    }

    pub fn has_process(&self) -> bool {
        self.process.as_ref().is_some_and(Process::is_running)
    }

    /// With no process to watch, it runs until recovery finds that it has long been silent.
    pub fn is_running(&self) -> bool {
        let alive = self.process.as_ref().map_or(self.heard.is_some(), Process::is_running);
        self.life == Lifecycle::Open && self.displaced == Displaced::No && alive
    }

    /// Whether it will take no more steps, and has yet to be closed.
    pub fn is_dead(&self, now: Time) -> bool {
        match (self.life, &self.process) {
            (Lifecycle::Closed, _) => false,
            (Lifecycle::Ended, _) if self.home.is_none() => true,
            (_, Some(process)) => !process.is_running(),
            (life, None) => life != Lifecycle::Open || self.heard.is_none_or(|at| (now - at).abs() > SILENCE),
        }
    }

    /// Whether the two are a lead and its teammate, or teammates of one lead.
    pub fn runs_with(&self, other: &Self) -> bool {
        let team = |session: &Self| session.agent()?.team().cloned();
        self.run == other.run && team(self).is_some() && team(self) == team(other)
    }
}
