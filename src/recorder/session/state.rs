//! What a session's file holds.

use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::gate::Gate;
use super::process::Process;
use super::progress::RecordingProgress;
use super::role::SessionRole;
use crate::format::{Time, ZonePath};
use crate::recorder::client::StartKind;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionState {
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
    #[serde(flatten)]
    pub role: SessionRole,
    pub client_team: Option<String>,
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
