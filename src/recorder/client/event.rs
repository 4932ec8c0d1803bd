//! What a client's hook reports, in the same terms for every client.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::call::Call;
use crate::format::journal::Outcome;

#[derive(Default)]
pub struct Event<'a> {
    /// The client's own word for it, for the log.
    pub name: &'a str,
    pub kind: EventKind<'a>,
    /// The client's id of the session.
    pub session: &'a str,
    /// The session that this one starts as the continuation of, in another process.
    pub predecessor: Option<String>,
    pub speaker: Speaker<'a>,
    /// Where the client keeps the session's main conversation. Only its own reader opens this.
    pub transcript: Option<PathBuf>,
    pub cwd: Option<&'a Path>,
    /// What has just been submitted.
    pub prompt: Option<&'a str>,
    /// What the tool call does. One patch may edit several files.
    pub calls: Vec<Call<'a>>,
    /// Whether a shell call's line is PowerShell's.
    pub is_powershell: bool,
    /// The client's id of that call.
    pub call_id: &'a str,
    /// How that call ended, as far as the client says, and what it printed.
    pub output: Option<(Outcome, &'a str)>,
    /// Whether the client has left that call running in the background. It matters only for guests.
    pub detached: bool,
    /// The client's process, if it lives and dies with the session.
    pub pid: Option<i32>,
    /// Whether hooks run in a daemon, whose environment is that of whichever terminal started it.
    pub in_daemon: bool,
    /// The terminal pane that the client runs in.
    pub pane: Option<String>,
    /// Whether a turn can be prolonged, with someone there to wait for it.
    pub attended: bool,
    /// Whether the session ends because its terminal was closed, or the system is going down.
    pub hung_up: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum EventKind<'a> {
    Started(StartKind),
    #[default]
    Prompted,
    BeforeTool,
    AfterTool(ToolResult<'a>),
    /// A tool failed, and the client has an event of its own for that.
    ToolFailed,
    /// A teammate or a subagent starts, or wakes.
    Woken,
    /// `prolonged` if a hook has already kept this turn going.
    TurnEnded {
        answer: Option<&'a str>,
        continued: bool,
    },
    TurnFailed,
    /// A teammate is about to wait for mail.
    Idle,
    Compacting,
    /// `cleared` if the same process goes on, as a new session.
    Ended {
        cleared: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StartKind {
    New,
    Resumed,
    Cleared,
    Compacted,
}

/// What came of a tool call.
#[derive(Clone, Copy, PartialEq)]
pub enum ToolResult<'a> {
    Done,
    Failed,
    /// A teammate runs under `name`. It has an `id` if it shares the session.
    Spawned {
        name: &'a str,
        id: Option<&'a str>,
        team: Option<&'a str>,
        model: Option<&'a str>,
        role: &'a str,
    },
    /// A task was stopped. It may be a teammate, known by name or by the description of its spawn.
    Stopped {
        name: &'a str,
        description: Option<&'a str>,
    },
}

/// Which of the session's conversations speaks.
#[derive(Default)]
pub enum Speaker<'a> {
    #[default]
    Main,
    /// The main one, which the client says is a teammate's.
    Named(TeamPlace),
    /// A teammate that shares the session, and so its shell, with its lead.
    Teammate {
        id: &'a str,
        name: &'a str,
        transcript: Option<PathBuf>,
    },
    Subagent {
        id: &'a str,
    },
}

impl<'a> Speaker<'a> {
    /// The id and the name of one that shares the main conversation's shell. A subagent's name is empty.
    pub fn guest(&self) -> Option<(&'a str, &'a str)> {
        match *self {
            Self::Main | Self::Named(_) => None,
            Self::Teammate { id, name, .. } => Some((id, name)),
            Self::Subagent { id } => Some((id, "")),
        }
    }
}

/// A teammate's place in the client's own team.
#[derive(Clone, PartialEq)]
pub struct TeamPlace {
    pub name: String,
    pub team: String,
}
