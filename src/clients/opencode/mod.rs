//! OpenCode: the plugin that stands in for hooks, and the database that stands in for transcripts.

mod install;
mod transcript;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};

use super::patch;
use crate::caller::variable;
use crate::os::{self, process};
use crate::recorder::client::json::text;
use crate::recorder::client::{
    Answer, Call, Client, Event, EventKind, HookOutput, Payload, Shell, Spawn, Speaker, Teams, ToolResult,
};

/// The newest of the two versions that the tests run.
const TESTED_VERSION: &str = "2.2.5";

// Each as version 1 and as version 2 names it.
const SHELL_TOOLS: [&str; 2] = ["bash", "shell"];
const PATCH_TOOLS: [&str; 2] = ["apply_patch", "patch"];
const SPAWN_TOOLS: [&str; 2] = ["task", "subagent"];

pub struct OpenCode;

impl Teams for OpenCode {}

impl Client for OpenCode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn title(&self) -> &'static str {
        "OpenCode"
    }

    fn parse_event<'a>(&self, payload: &'a Payload) -> Result<Option<Event<'a>>> {
        let subagent = payload["agent_id"].as_str();
        let (tool, input) = (payload.text("tool_name"), &payload["tool_input"]);
        if subagent.is_some() && SHELL_TOOLS.contains(&tool) {
            return Ok(None);
        }
        let kind = match payload.text("hook_event_name") {
            "start" => EventKind::Started(payload.start_kind()),
            "prompt" => EventKind::Prompted,
            "before" => EventKind::BeforeTool,
            "after" => EventKind::AfterTool(ToolResult::Done),
            "idle" => EventKind::TurnEnded { answer: None, continued: false },
            "compacting" => EventKind::Compacting,
            _ => return Ok(None),
        };
        let calls = if PATCH_TOOLS.contains(&tool) {
            patch::paths(text(&input["patchText"])).map(Call::Edit).collect()
        } else {
            vec![call(tool, input)]
        };
        // The service of version 2 serves every terminal, and outlives them all.
        let in_daemon = payload["in_daemon"] == true;
        Ok(Some(Event {
            kind,
            speaker: subagent.map_or(Speaker::Main, |id| Speaker::Subagent { id }),
            transcript: transcript::holding(payload.text("session_id")),
            calls,
            pid: payload["pid"].as_i64().filter(|_| !in_daemon).and_then(|pid| pid.try_into().ok()),
            in_daemon,
            // The end of a turn cannot be held up.
            attended: false,
            ..payload.common_event()
        }))
    }

    fn render_answer(&self, payload: &Payload, answer: Answer) -> HookOutput {
        match answer {
            Answer::Context(text) => json!({ "context": text }).into(),
            Answer::Deny(reason) => json!({ "deny": reason }).into(),
            Answer::Sign(caller) => json!({ "args": payload.signed_tool_input(caller) }).into(),
            _ => HookOutput::default(),
        }
    }

    /// A sub-agent is a session of its own, so it never passes for the one that started it.
    fn shell(&self) -> Option<Shell> {
        // The plugin sets the first for version 1, and version 2 sets the second by itself.
        let session = variable("ATWZ_OPENCODE_SESSION").or_else(|| variable("OPENCODE_SESSION_ID"))?;
        Some(Shell { session, pid: None })
    }

    fn hook_files(&self) -> &'static [&'static str] {
        &[install::PLUGIN]
    }

    fn launch(&self, prompt: &str, arguments: &[OsString], resumes: Option<&str>) -> Command {
        let is_headless = arguments.first().is_some_and(|first| first == "run");
        let mut opencode = process::program("opencode");
        opencode
            .args(arguments)
            .args(resumes.iter().flat_map(|id| ["--session", id]))
            .args((!is_headless).then_some("--prompt"))
            .arg(prompt);
        opencode
    }
}

fn data_folder() -> Option<PathBuf> {
    let shared =
        variable("XDG_DATA_HOME").map(PathBuf::from).or_else(|| Some(os::home()?.join(".local/share")));
    Some(shared?.join("opencode"))
}

/// A patch is no single call, but one for each of its files.
fn call<'a>(tool: &'a str, input: &'a Value) -> Call<'a> {
    match tool {
        _ if SHELL_TOOLS.contains(&tool) => Call::Shell(text(&input["command"])),
        _ if SPAWN_TOOLS.contains(&tool) => {
            Call::Spawn(Spawn { description: text(&input["description"]), ..Spawn::default() })
        }
        "write" | "edit" | "multiedit" => Call::Edit(file_of(input)),
        "read" => Call::Read(file_of(input)),
        "todowrite" | "todoread" | "skill" | "plan_enter" | "plan_exit" => Call::Coordination,
        _ => tool.strip_prefix("atwz_").map_or(Call::Other(tool), Call::Atwz),
    }
}

fn file_of(input: &Value) -> &str {
    input["filePath"].as_str().unwrap_or(text(&input["path"]))
}
