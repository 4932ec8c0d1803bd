//! Codex: its hooks, its transcripts, and the installer.

mod install;
mod transcript;

use std::ffi::OsString;
use std::io::Read;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use serde_json::{Map, Value};

use super::heard::{self, Heard, text};
use crate::os::{self, process};
use crate::recorder::client::{
    self, Answer, Call, Client, Env, Event, EventKind, Reply, Shell, Speaker, Teams, ToolResult,
};

pub struct Codex;

impl Teams for Codex {}

impl Client for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn title(&self) -> &'static str {
        "Codex"
    }

    fn hear(&self, input: &mut dyn Read, _env: Env) -> Result<Box<dyn client::Payload>> {
        Ok(Box::new(Payload(Heard::read(input)?)))
    }

    /// A sub-agent has a thread of its own, so it never passes for the session.
    fn shell(&self, env: Env) -> Option<Shell> {
        Some(Shell { session: env("CODEX_THREAD_ID")?, pid: None })
    }

    fn mcp_session(&self, meta: &Map<String, Value>) -> Option<String> {
        meta.get("threadId")?.as_str().map(String::from)
    }

    fn writes_through_mcp(&self) -> bool {
        true
    }

    fn hook_files(&self) -> &'static [&'static str] {
        &[install::HOOKS]
    }

    fn launch(&self, prompt: &str, arguments: &[OsString], resumes: Option<&str>) -> Command {
        // The arguments may start with a subcommand, such as `exec`.
        let mut codex = process::program("codex");
        codex.args(arguments).args(resumes.iter().flat_map(|id| ["resume", id])).arg(prompt);
        codex
    }
}

fn profile(env: Env) -> Option<PathBuf> {
    env("CODEX_HOME").map(PathBuf::from).or_else(|| Some(os::home()?.join(".codex")))
}

struct Payload(Heard);

impl Payload {
    fn calls(&self) -> Vec<Call<'_>> {
        let command = text(&self.0.0["tool_input"]["command"]);
        match self.0.text("tool_name") {
            "Bash" => vec![Call::Shell(command)],
            "apply_patch" => {
                let file = |line| {
                    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "]
                        .iter()
                        .find_map(|mark| str::strip_prefix(line, mark))
                };
                command.lines().filter_map(file).map(Call::Edit).collect()
            }
            tool if tool.starts_with("collaboration") || tool == "update_plan" => vec![Call::Coordination],
            tool => vec![tool.strip_prefix("mcp__atwz__").map_or(Call::Other(tool), Call::Atwz)],
        }
    }
}

impl client::Payload for Payload {
    fn event(&self) -> Result<Option<Event<'_>>> {
        let Self(heard) = self;
        let kind = match heard.text("hook_event_name") {
            // A sub-agent's commands cannot pass for the session's, so only its edits are of interest.
            _ if heard.0["agent_id"].is_string() && heard.text("tool_name") != "apply_patch" => {
                return Ok(None);
            }
            "SessionStart" => EventKind::Started(heard.start()),
            "SessionEnd" => EventKind::Ended { cleared: heard.text("reason") == "clear" },
            "UserPromptSubmit" => EventKind::Prompted,
            "PreToolUse" => EventKind::BeforeTool,
            "PostToolUse" => EventKind::AfterTool(ToolResult::Done),
            "Stop" => EventKind::TurnEnded {
                answer: heard.0["last_assistant_message"].as_str(),
                continued: heard.0["stop_hook_active"] == true,
            },
            "PreCompact" => EventKind::Compacting,
            _ => return Ok(None),
        };
        // The daemon that runs an interactive session's hooks serves others too, and outlives them all.
        let own_process =
            heard::runner("codex").filter(|(_, words)| !words.iter().any(|word| word == "app-server"));
        Ok(Some(Event {
            kind,
            speaker: heard.0["agent_id"].as_str().map_or(Speaker::Main, |id| Speaker::Subagent { id }),
            calls: self.calls(),
            attended: !own_process.as_ref().is_some_and(|(_, words)| words.iter().any(|word| word == "exec")),
            pid: own_process.map(|(pid, _)| pid),
            ..heard.event()
        }))
    }

    fn word(&self, answer: Answer) -> Result<Reply> {
        Ok(self.0.word(answer))
    }
}
