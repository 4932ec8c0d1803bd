//! What atwz needs from an agent client, in terms that are the same for all of them.
//!
//! A [`Client`] translates and decides nothing. It turns a hook's [`Payload`] into an [`Event`], an
//! [`Answer`] into what its hook must print, and its transcripts into [`Step`]s. `clients/` has one for each.

mod call;
mod event;
pub mod json;
mod payload;
pub mod search;
pub mod shell;
mod step;
mod teams;
mod transcript;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde_json::{Map, Value};

pub use self::call::{Call, Spawn};
pub use self::event::{Event, EventKind, Speaker, StartKind, TeamPlace, ToolResult};
pub use self::payload::{Answer, HookOutput, LONGEST_PAYLOAD, Payload};
pub use self::search::{FoundTranscript, Header, Search, TranscriptStamp};
pub use self::shell::Purpose;
pub use self::step::{Activity, Rewind, Step, subagent_work};
pub use self::teams::{ClientTeam, FirstMessage, ListedTeammate, Teams};
pub use self::transcript::{Excerpt, Position, Transcripts};
use super::session::Session;
use crate::error::ErrorKind;
use crate::store::Location;

/// One agent client, such as Claude Code. The default methods suit a client that lacks the feature.
pub trait Client: Transcripts + Teams + Sync {
    /// As `--client` spells it.
    fn name(&self) -> &'static str;

    /// As people spell it.
    fn title(&self) -> &'static str;

    /// `None` for an event that is of no use, or that another client sent.
    fn parse_event<'a>(&self, payload: &'a Payload) -> Result<Option<Event<'a>>>;

    fn render_answer(&self, payload: &Payload, answer: Answer) -> HookOutput {
        payload.common_output(answer)
    }

    /// The project of the session that runs a hook, if the client names one.
    fn project(&self) -> Option<PathBuf> {
        None
    }

    /// The session whose shell runs a command.
    fn shell(&self) -> Option<Shell> {
        None
    }

    /// The session that calls an MCP tool, given the call's `_meta`.
    fn mcp_session(&self, _meta: &Map<String, Value>) -> Option<String> {
        None
    }

    /// Whether its shell may be barred from the repository, so that an agent saves with the MCP tools.
    fn writes_through_mcp(&self) -> bool {
        false
    }

    /// If [`Client::shell`] can never tell, the hook names the session in each `atwz` command.
    fn has_anonymous_shell(&self) -> bool {
        false
    }

    /// The most that the model takes from one hook.
    fn context_limit(&self) -> Limit {
        Limit::Bytes(9_800)
    }

    /// If not, what a session is told at its start waits for its first prompt.
    fn listens_at_start(&self) -> bool {
        true
    }

    /// If not, what an agent is told about a call waits until the call has run.
    fn listens_before_tool(&self) -> bool {
        false
    }

    /// For a client with no event after a compaction: whether there was one past `watched`, which it advances.
    fn has_compacted(&self, _transcript: &Path, _watched: &mut u64) -> bool {
        false
    }

    /// The settings files of a worktree that may hold our hooks.
    fn hook_files(&self) -> &'static [&'static str];

    /// Whether this worktree's settings run our hooks.
    fn has_hooks_in(&self, worktree: &Path) -> bool {
        let mut files =
            self.hook_files().iter().flat_map(|file| std::fs::read_to_string(worktree.join(file)));
        // The command is one string, or a program and a list of arguments. Naming our MCP server is not enough.
        files.any(|text| text.contains("atwz hook") || text.contains("\"atwz\"") && text.contains("\"hook\""))
    }

    /// For a client that runs the main worktree's hooks only in a linked one that has some file: gives that
    /// file to those that lack it.
    fn reach_worktrees(&self, _location: &Location) -> std::io::Result<()> {
        Ok(())
    }

    /// Whether this worktree has committed files that say that the project uses atwz with this client.
    fn is_wanted_in(&self, _worktree: &Path) -> bool {
        false
    }

    /// What to do about a session that runs no hooks, in a project that is meant to have them.
    fn why_unhooked(&self, worktree: &Path) -> Option<String> {
        if self.has_hooks_in(worktree) {
            return Some(format!("start {} in the project's root", self.title()));
        }
        self.is_wanted_in(worktree).then(|| "run `atwz install`, and start the client again".into())
    }

    /// Starts an interactive session on `prompt`, with the user's `arguments`: a new one, or the one that it `resumes`.
    fn launch(&self, prompt: &str, arguments: &[OsString], resumes: Option<&str>) -> Command;

    /// The prompt that runs one of our skills, if it is installed in this worktree.
    fn skill(&self, _worktree: &Path, _skill: &str) -> Option<String> {
        None
    }
}

/// What the environment of a client's shell says of the session that it belongs to.
#[derive(Clone)]
pub struct Shell {
    pub session: String,
    pub pid: Option<i32>,
}

/// The length of a text, in the unit that a client counts.
#[derive(Clone, Copy)]
pub enum Limit {
    Bytes(usize),
    Utf16(usize),
}

impl Limit {
    /// The room that `text` leaves, if it fits.
    pub fn after(self, text: &str) -> Option<Self> {
        match self {
            Self::Bytes(most) => most.checked_sub(text.len()).map(Self::Bytes),
            Self::Utf16(most) => most.checked_sub(text.encode_utf16().count()).map(Self::Utf16),
        }
    }

    /// No longer text can fit.
    pub fn characters(self) -> usize {
        let (Self::Bytes(most) | Self::Utf16(most)) = self;
        most
    }
}

/// Every client that atwz knows. The first is the default, and owns the session files that name none.
#[derive(Clone, Copy)]
pub struct Clients(pub &'static [&'static dyn Client]);

impl Clients {
    pub fn of(self, session: &Session) -> &'static dyn Client {
        *self.0.iter().find(|client| client.name() == session.client).unwrap_or(&self.0[0])
    }

    pub fn named(self, name: Option<&str>) -> Result<&'static dyn Client> {
        let Some(name) = name else { return Ok(self.0[0]) };
        self.0.iter().copied().find(|client| client.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<&str> = self.0.iter().map(|client| client.name()).collect();
            ErrorKind::NotFound
                .refuse(format!("there is no client {name:?}"), format!("name one of {}", names.join(", ")))
        })
    }
}
