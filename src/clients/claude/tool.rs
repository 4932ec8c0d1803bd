//! Claude Code's tool calls, as both hook payloads and transcripts spell them.

use serde::Deserialize;
use serde_json::Value;

use super::lenient::Field;
use super::shell::{self, Purpose};
use crate::model::{WorkFile, ZONE_DIR};

/// The arguments that we read. Any tool may use these names for any type, hence `Field`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Input {
    command: Field,
    file_path: Field,
    notebook_path: Field,
    to: Field,
    message: Field,
    name: Field,
    description: Field,
    prompt: Field,
    model: Field,
    subagent_type: Field,
    isolation: Field,
    task_id: Field,
}

/// The parts of a tool's result that we read. None of them is the tool's output.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Response {
    pub success: Field,
    pub status: Field,
    pub name: Field,
    pub agent_id: Field,
    pub team_name: Field,
    pub model: Field,
    pub task_type: Field,
    /// Of a stopped teammate, the description it was spawned with.
    pub command: Field,
}

impl Response {
    pub fn failed(&self) -> bool {
        *self.success == false
    }
}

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

impl<'a> Call<'a> {
    pub fn of(tool: &'a str, input: &'a Input) -> Self {
        let text = |value: &'a Field| value.as_str().unwrap_or_default();
        match tool {
            "Bash" => Self::Shell(text(&input.command)),
            "Write" | "Edit" | "MultiEdit" => Self::Edit(text(&input.file_path)),
            "NotebookEdit" => Self::Edit(text(&input.notebook_path)),
            "Read" => Self::Read(text(&input.file_path)),
            "SendMessage" => match &*input.message {
                Value::String(message) => Self::Message { to: text(&input.to), text: message },
                reply if reply["type"] == "shutdown_response" && reply["approve"] == true => Self::Leave,
                _ => Self::Coordination,
            },
            "Agent" => Self::Spawn(Spawn {
                name: input.name.as_str().filter(|_| input.isolation.is_null()),
                description: text(&input.description),
                prompt: text(&input.prompt),
                model: input.model.as_str(),
                subagent_type: input.subagent_type.as_str(),
            }),
            "TaskStop" => Self::Stop(text(&input.task_id)),
            "ListAgents" | "Skill" | "TaskCreate" | "TaskGet" | "TaskList" | "TaskUpdate" | "TodoWrite"
            | "ToolSearch" => Self::Coordination,
            _ => Self::Other(tool),
        }
    }

    /// Whether a checkpoint would have something to say about this call.
    pub fn purpose(self) -> Purpose {
        let in_zone = |path: &str| path.contains(ZONE_DIR);
        match self {
            Self::Shell(line) => shell::purpose(line),
            Self::Edit(path) if in_zone(path) && path.ends_with(WorkFile::CHECKPOINT) => Purpose::Checkpoint,
            Self::Edit(path) | Self::Read(path) if in_zone(path) => Purpose::Bookkeeping,
            Self::Edit(_) | Self::Read(_) | Self::Other(_) => Purpose::Work,
            Self::Spawn(spawn) if spawn.name.is_none() => Purpose::Work,
            _ => Purpose::Bookkeeping,
        }
    }
}
