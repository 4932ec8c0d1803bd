//! Codex: its hooks, its transcripts, and the installer.

mod config;
mod install;
mod transcript;
mod worktrees;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::patch;
use super::runner::HookRunner;
use crate::caller::variable;
use crate::os::{self, process};
use crate::recorder::client::json::text;
use crate::recorder::client::{
    Answer, Call, Client, Event, EventKind, HookOutput, Payload, Shell, Speaker, Teams, ToolResult,
};
use crate::store::Location;

const TESTED_VERSION: &str = "0.177.3";

pub struct Codex;

impl Teams for Codex {}

impl Client for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn title(&self) -> &'static str {
        "Codex"
    }

    fn parse_event<'a>(&self, payload: &'a Payload) -> Result<Option<Event<'a>>> {
        let (subagent, calls) = (payload["agent_id"].as_str(), calls(payload));
        // A sub-agent's commands cannot pass for the session's, so only its edits are of interest.
        if subagent.is_some() && !calls.iter().any(|call| matches!(call, Call::Edit(_))) {
            return Ok(None);
        }
        let kind = match payload.text("hook_event_name") {
            "SessionStart" => EventKind::Started(payload.start_kind()),
            "SessionEnd" => EventKind::Ended { cleared: payload["reason"] == "clear" },
            "UserPromptSubmit" => EventKind::Prompted,
            "PreToolUse" => EventKind::BeforeTool,
            "PostToolUse" => EventKind::AfterTool(ToolResult::Done),
            "Stop" => EventKind::TurnEnded {
                answer: payload["last_assistant_message"].as_str(),
                continued: payload["stop_hook_active"] == true,
            },
            "PreCompact" => EventKind::Compacting,
            _ => return Ok(None),
        };
        // The daemon that runs an interactive session's hooks serves others too, and outlives them all.
        let runner = HookRunner::find("codex");
        let in_daemon = runner.as_ref().is_some_and(|process| process.has_argument("app-server"));
        let process = runner.filter(|_| !in_daemon);
        Ok(Some(Event {
            kind,
            speaker: subagent.map_or(Speaker::Main, |id| Speaker::Subagent { id }),
            calls,
            in_daemon,
            attended: !process.as_ref().is_some_and(|process| process.has_argument("exec")),
            pid: process.map(|process| process.pid),
            ..payload.common_event()
        }))
    }

    /// On Windows a hook runs under `pwsh -Command`, which would turn the exit status 2 into 1.
    fn render_answer(&self, payload: &Payload, answer: Answer) -> HookOutput {
        match answer {
            Answer::Deny(reason) => payload
                .specific_output(json!({ "permissionDecision": "deny", "permissionDecisionReason": reason })),
            Answer::Block(reason) | Answer::Continue(reason) => {
                json!({ "decision": "block", "reason": reason }).into()
            }
            _ => payload.common_output(answer),
        }
    }

    /// A sub-agent has a thread of its own, so it never passes for the session.
    fn shell(&self) -> Option<Shell> {
        Some(Shell { session: variable("CODEX_THREAD_ID")?, pid: None })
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

    fn reach_worktrees(&self, location: &Location) -> io::Result<()> {
        if self.has_hooks_in(location.project_root()) { worktrees::reach(location) } else { Ok(()) }
    }

    fn launch(&self, prompt: &str, arguments: &[OsString], resumes: Option<&str>) -> Command {
        // The arguments may start with a subcommand, such as `exec`.
        let mut codex = process::program("codex");
        codex.args(arguments).args(resumes.iter().flat_map(|id| ["resume", id])).arg(prompt);
        codex
    }
}

fn profile() -> Option<PathBuf> {
    variable("CODEX_HOME").map(PathBuf::from).or_else(|| Some(os::home()?.join(".codex")))
}

fn calls(payload: &Payload) -> Vec<Call<'_>> {
    let command = text(&payload["tool_input"]["command"]);
    match payload.text("tool_name") {
        "apply_patch" => patch::paths(command).map(Call::Edit).collect(),
        // Codex applies a patch that its shell is given, too.
        "Bash" if command.contains("apply_patch") => {
            patch::paths(command).map(Call::Edit).chain([Call::Shell(command)]).collect()
        }
        "Bash" => vec![Call::Shell(command)],
        tool if tool.starts_with("collaboration") || tool == "update_plan" => vec![Call::Coordination],
        tool => vec![tool.strip_prefix("mcp__atwz__").map_or(Call::Other(tool), Call::Atwz)],
    }
}
