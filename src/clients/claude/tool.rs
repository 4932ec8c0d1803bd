//! Claude Code's tool calls, as both hook payloads and transcripts spell them.

use serde::Deserialize;
use serde_json::Value;

use super::lenient::Field;
use crate::recorder::client::{Call, Spawn};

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

pub fn call<'a>(tool: &'a str, input: &'a Input) -> Call<'a> {
    let text = |value: &'a Field| value.as_str().unwrap_or_default();
    match tool {
        "Bash" => Call::Shell(text(&input.command)),
        "Write" | "Edit" | "MultiEdit" => Call::Edit(text(&input.file_path)),
        "NotebookEdit" => Call::Edit(text(&input.notebook_path)),
        "Read" => Call::Read(text(&input.file_path)),
        "SendMessage" => match &*input.message {
            Value::String(message) => Call::Message { to: text(&input.to), text: message },
            reply if reply["type"] == "shutdown_response" && reply["approve"] == true => Call::Leave,
            _ => Call::Coordination,
        },
        "Agent" => Call::Spawn(Spawn {
            name: input.name.as_str().filter(|_| input.isolation.is_null()),
            description: text(&input.description),
            prompt: text(&input.prompt),
            model: input.model.as_str(),
            subagent_type: input.subagent_type.as_str(),
        }),
        "TaskStop" => Call::Stop(text(&input.task_id)),
        "ListAgents" | "Skill" | "TaskCreate" | "TaskGet" | "TaskList" | "TaskUpdate" | "TodoWrite"
        | "ToolSearch" => Call::Coordination,
        _ => tool.strip_prefix("mcp__atwz__").map_or(Call::Other(tool), Call::Atwz),
    }
}
