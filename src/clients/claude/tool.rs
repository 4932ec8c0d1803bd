//! Claude Code's tool calls, as both hook payloads and transcripts spell them.

use serde_json::Value;

use crate::recorder::client::json::text;
use crate::recorder::client::{Call, Spawn};

pub fn call<'a>(tool: &'a str, input: &'a Value) -> Call<'a> {
    match tool {
        "Bash" | "PowerShell" => Call::Shell(text(&input["command"])),
        "Write" | "Edit" | "MultiEdit" => Call::Edit(text(&input["file_path"])),
        "NotebookEdit" => Call::Edit(text(&input["notebook_path"])),
        "Read" => Call::Read(text(&input["file_path"])),
        "SendMessage" => match &input["message"] {
            Value::String(message) => Call::Message { to: text(&input["to"]), text: message },
            reply if reply["type"] == "shutdown_response" && reply["approve"] == true => Call::Leave,
            _ => Call::Coordination,
        },
        "Agent" => Call::Spawn(Spawn {
            // An agent in a worktree of its own is always a plain subagent.
            name: if input["isolation"].is_null() { input["name"].as_str() } else { None },
            description: text(&input["description"]),
            prompt: text(&input["prompt"]),
            model: input["model"].as_str(),
            subagent_type: input["subagent_type"].as_str(),
        }),
        "TaskStop" => Call::Stop(text(&input["task_id"])),
        "ListAgents" | "Skill" | "TaskCreate" | "TaskGet" | "TaskList" | "TaskUpdate" | "TodoWrite"
        | "ToolSearch" => Call::Coordination,
        _ => tool.strip_prefix("mcp__atwz__").map_or(Call::Other(tool), Call::Atwz),
    }
}
