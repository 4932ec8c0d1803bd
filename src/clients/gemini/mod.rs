//! Gemini CLI: its hooks, its transcripts, and the installer.

mod install;
mod settings;
mod transcript;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};

use super::runner::HookRunner;
use crate::caller::variable;
use crate::os::{self, process};
use crate::recorder::client::json::text;
use crate::recorder::client::{
    Answer, Call, Client, Event, EventKind, HookOutput, Payload, Spawn, StartKind, Teams, ToolResult,
};

const TESTED_VERSION: &str = "0.72.0";

pub struct Gemini;

impl Teams for Gemini {}

impl Client for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn title(&self) -> &'static str {
        "Gemini CLI"
    }

    fn parse_event<'a>(&self, payload: &'a Payload) -> Result<Option<Event<'a>>> {
        let kind = match payload.text("hook_event_name") {
            "SessionStart" => EventKind::Started(payload.start_kind()),
            "SessionEnd" => EventKind::Ended { cleared: payload["reason"] == "clear" },
            "BeforeAgent" => EventKind::Prompted,
            "BeforeTool" => EventKind::BeforeTool,
            "AfterTool" => EventKind::AfterTool(ToolResult::Done),
            // Its `prompt_response` joins all that the turn said, and the transcript has the answer already.
            "AfterAgent" => {
                EventKind::TurnEnded { answer: None, continued: payload["stop_hook_active"] == true }
            }
            _ => return Ok(None),
        };
        let process = HookRunner::find("gemini");
        let mut event = Event {
            kind,
            calls: vec![call(payload.text("tool_name"), &payload["tool_input"])],
            attended: !process
                .as_ref()
                .is_some_and(|it| it.has_argument("-p") || it.has_argument("--prompt")),
            pid: process.map(|process| process.pid),
            ..payload.common_event()
        };
        // At a resume it names a transcript that it then deletes.
        if kind == EventKind::Started(StartKind::Resumed) {
            event.transcript = None;
        }
        Ok(Some(event))
    }

    fn render_answer(&self, payload: &Payload, answer: Answer) -> HookOutput {
        let input = match answer {
            Answer::Run(line) => payload.tool_input_with("command", line),
            Answer::Sign(caller) => payload.signed_tool_input(caller),
            _ => return payload.common_output(answer),
        };
        payload.specific_output(json!({ "tool_input": input }))
    }

    fn has_anonymous_shell(&self) -> bool {
        true
    }

    /// Its rule for `atwz` commands does not cover a heredoc.
    fn writes_through_mcp(&self) -> bool {
        true
    }

    /// What it is told then joins the user's first message, which a resume drops whole.
    fn listens_at_start(&self) -> bool {
        false
    }

    fn has_compacted(&self, transcript: &Path, watched: &mut u64) -> bool {
        transcript::has_summary(transcript, watched).unwrap_or(false)
    }

    fn hook_files(&self) -> &'static [&'static str] {
        &[install::SETTINGS]
    }

    fn launch(&self, prompt: &str, arguments: &[OsString], resumes: Option<&str>) -> Command {
        // A last `-p` asks for a run with no terminal, and takes the prompt as its value.
        let is_headless = arguments.last().is_some_and(|last| last == "-p" || last == "--prompt");
        let mut gemini = process::program("gemini");
        gemini
            .args(resumes.iter().flat_map(|id| ["--resume", id]))
            .args(arguments)
            .args((!is_headless).then_some("--prompt-interactive"))
            .arg(prompt);
        gemini
    }
}

fn profile() -> Option<PathBuf> {
    Some(variable("GEMINI_CLI_HOME").map(PathBuf::from).or_else(os::home)?.join(".gemini"))
}

fn call<'a>(tool: &'a str, input: &'a Value) -> Call<'a> {
    match tool {
        "run_shell_command" => Call::Shell(text(&input["command"])),
        "write_file" | "replace" => Call::Edit(text(&input["file_path"])),
        "read_file" => Call::Read(text(&input["file_path"])),
        "invoke_agent" => Call::Spawn(Spawn { description: text(&input["prompt"]), ..Spawn::default() }),
        "write_todos" | "activate_skill" | "update_topic" => Call::Coordination,
        _ if tool.starts_with("tracker_") => Call::Coordination,
        _ => tool.strip_prefix("mcp_atwz_").map_or(Call::Other(tool), Call::Atwz),
    }
}
