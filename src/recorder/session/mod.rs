//! What this machine knows of each conversation: whose it is, and how far it is recorded.

mod folder;
pub mod gate;
mod guests;
mod process;
mod progress;

use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use self::folder::Sessions;
use self::gate::Gate;
pub use self::process::Process;
pub use self::progress::RecordingProgress;
use super::client::Transcripts;
use super::client::{StartKind, TeamPlace};
use crate::format::{Agent, Time, ZonePath};
use crate::work::{LineOfWork, Work};

/// A session with no process to watch is taken for dead after this long without a hook.
const SILENCE: chrono::TimeDelta = chrono::TimeDelta::minutes(15);

/// One conversation, with one transcript. An in-process teammate has its own, beside its lead's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    /// The client's session id and, for an in-process teammate, a dot and its agent id.
    pub key: String,
    /// The name of its client.
    pub client: String,
    /// The workstation of the agent that it is bound to.
    pub home: Option<ZonePath>,
    /// The line of work that it has joined, until its card says so.
    pub joins: Option<String>,
    /// The line of work that `/clear` left behind to start this session.
    pub cleared: Option<String>,
    /// The branch of the code when it started. Not every client's transcript says.
    pub branch: Option<String>,
    /// The top of the worktree in which it started.
    pub worktree: Option<PathBuf>,
    /// The last files that it edited, each with the time.
    pub edited: Vec<(String, Time)>,
    /// When it was bound.
    pub since: Option<Time>,
    pub run: Option<TeamRun>,
    /// Known once a hook has run for it.
    pub transcript: Option<PathBuf>,
    pub process: Option<Process>,
    /// When a hook last ran, roughly, if there is no process to watch.
    pub heard: Option<Time>,
    pub life: Lifecycle,
    pub displaced: Displaced,
    /// The name that the client gave it, if it is a teammate.
    pub teammate: Option<String>,
    pub client_team: Option<String>,
    /// Whether its transcript has shown that it is a teammate, or that it is not.
    pub confirmed: bool,
    /// Whether this teammate has sent a message, which is its receipt.
    pub spoke: bool,
    /// The name and description of each of this lead's spawns.
    pub spawned: Vec<(String, String)>,
    /// The names that the client gave to this lead's replacements, each with the member's own.
    pub aliases: Vec<(String, String)>,
    /// Whether it is ending because its terminal went away. It is never stored.
    #[serde(skip)]
    pub hung_up: bool,
    /// Whether its last turn was stopped by a failure of the API.
    pub failed: bool,
    /// What its roster has yet to be told, because the store was busy.
    pub errands: Vec<RosterUpdate>,
    /// Whether its last steps could not be recorded.
    pub behind: bool,
    pub progress: RecordingProgress,
    pub gate: Gate,
    pub mail: MentionedMail,
    /// A start at which the client would not listen.
    pub ungreeted: Option<StartKind>,
    /// How far its transcript has been searched for a compaction that no event reports.
    pub watched: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RosterUpdate {
    /// Its own message shows that it is up.
    Receipt,
    /// It has shut down.
    Bench,
    /// It runs again.
    Wake,
}

/// The mail that a session has been told of.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MentionedMail {
    /// When each room's folder last changed. Until one does, the store stays closed.
    pub rooms: Vec<SystemTime>,
    pub documents: Vec<String>,
}

/// The binding of a lead, which its teammates share and which outlasts `/clear`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TeamRun {
    pub session: String,
    pub since: Time,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lifecycle {
    /// As far as any hook has said: a killed process says nothing.
    #[default]
    Open,
    /// Ended by `/clear`. The next session of the same process inherits its binding.
    Cleared,
    Ended,
    /// Its process is gone and its transcript is collected.
    Closed,
}

/// Whether another session has taken its agent over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Displaced {
    #[default]
    No,
    Untold,
    Told,
}

impl Session {
    pub const SIGNATURE: &str = "session:";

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

    pub fn run_id(&self) -> &str {
        self.run.as_ref().map_or(self.id(), |run| &run.session)
    }

    /// Whose name its commands carry.
    pub fn agent(&self) -> Option<Agent> {
        Agent::of_dir(self.home.as_ref()?)
    }

    /// The name that its commands act under. A teammate that has no workstation yet is still not the user.
    pub fn author(&self) -> Option<String> {
        self.agent().map(|agent| agent.address()).or(self.teammate.clone())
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
        id.filter(|_| self.teammate.is_none() && self.home.is_none())
    }

    pub fn has_hooks(&self) -> bool {
        self.transcript.is_some() || self.heard.is_some()
    }

    pub fn open(&mut self, process: Option<Process>) {
        (self.life, self.process) = (Lifecycle::Open, process);
    }

    /// Teammates of an earlier run cannot be reached from this one, even if they are alive.
    pub fn start_run(&mut self, now: Time) {
        self.run = Some(TeamRun { session: self.id().into(), since: now });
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

    /// Says whether it is a teammate. That undoes a wrong presumption, binding and all.
    pub fn set_post(&mut self, place: Option<TeamPlace>, confirmed: bool) {
        let (name, team) = place.map(|place| (place.name, place.team)).unzip();
        if self.teammate.is_some() && self.teammate != name {
            let Self { key, client, process, .. } = std::mem::take(self);
            *self = Self { key, client, process, ..Self::default() };
        }
        self.client_team = team.or(self.client_team.take());
        (self.teammate, self.confirmed) = (name, confirmed);
    }

    /// Whether the two are a lead and its teammate, or teammates of one lead.
    pub fn runs_with(&self, other: &Self) -> bool {
        let team = |session: &Self| session.agent()?.team().cloned();
        self.run == other.run && team(self).is_some() && team(self) == team(other)
    }

    pub fn bind(&mut self, agent: &Agent, now: Time, client: &dyn Transcripts) {
        if self.active_agent().as_ref() == Some(agent) {
            return;
        }
        if self.active_agent().is_none() && self.progress.recorded_as().is_none() {
            self.progress = RecordingProgress::default();
        }
        self.home = Some(agent.dir());
        self.since = Some(now);
        self.start_run(now);
        (self.displaced, self.gate, self.mail) = Default::default();
        self.fix_start(client);
    }

    /// What was said before the turn in which a session was bound is recorded only if every session is.
    pub fn fix_start(&mut self, client: &dyn Transcripts) {
        if let Some(transcript) = &self.transcript
            && self.home.is_some()
            && !self.progress.has_started()
        {
            let whole = self.teammate.is_some();
            self.progress =
                RecordingProgress::from(if whole { 0 } else { client.turn_start(transcript).unwrap_or(0) });
        }
    }
}
