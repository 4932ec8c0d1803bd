//! Tool calls, by what they do.

use super::shell::{self, Purpose};
use crate::format::{WorkFile, ZONE_DIR};

#[derive(Clone, Copy)]
pub enum Call<'a> {
    Shell(&'a str),
    Edit(&'a str),
    Read(&'a str),
    Message {
        to: &'a str,
        text: &'a str,
    },
    /// A teammate agrees to shut down.
    Leave,
    Spawn(Spawn<'a>),
    Stop(&'a str),
    /// Finding tools, agents and tasks, and other calls that change nothing in the project.
    Coordination,
    /// One of our own MCP tools.
    Atwz(&'a str),
    Other(&'a str),
}

#[derive(Clone, Copy, Default)]
pub struct Spawn<'a> {
    /// Absent when the call can only start a plain subagent.
    pub name: Option<&'a str>,
    pub description: &'a str,
    pub prompt: &'a str,
    pub model: Option<&'a str>,
    pub subagent_type: Option<&'a str>,
}

impl Call<'_> {
    /// Whether a checkpoint would have something to say about this call.
    pub fn purpose(self) -> Purpose {
        let in_zone = |path: &str| path.contains(ZONE_DIR);
        match self {
            Self::Shell(line) => shell::purpose(line),
            Self::Edit(path) if in_zone(path) && path.ends_with(WorkFile::CHECKPOINT) => Purpose::Checkpoint,
            Self::Edit(path) | Self::Read(path) if in_zone(path) => Purpose::Bookkeeping,
            Self::Atwz("checkpoint") => Purpose::Checkpoint,
            Self::Edit(_) | Self::Read(_) | Self::Other(_) => Purpose::Work,
            Self::Spawn(spawn) if spawn.name.is_none() => Purpose::Work,
            _ => Purpose::Bookkeeping,
        }
    }
}
