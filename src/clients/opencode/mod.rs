//! OpenCode: the plugin that stands in for hooks, and the database that stands in for transcripts.

mod transcript;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};

use super::install::{InstallState, Installer, MarkedBlock, Options, Plan, Project};
use crate::caller::variable;
use crate::os::{self, process};
use crate::recorder::client::json::text;
use crate::recorder::client::{
    Answer, Call, Client, Event, EventKind, HookOutput, Payload, Shell, Spawn, Speaker, Teams, ToolResult,
};

const PLUGIN: &str = ".opencode/plugins/atwz.js";
const SOURCE: &str = include_str!("plugin.js");
const HIDDEN: MarkedBlock =
    MarkedBlock::between("# atwz install --client opencode: start", "# atwz install --client opencode: end");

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
        if subagent.is_some() && payload["tool_name"] == "bash" {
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
        Ok(Some(Event {
            kind,
            speaker: subagent.map_or(Speaker::Main, |id| Speaker::Subagent { id }),
            transcript: database(),
            calls: vec![call(payload.text("tool_name"), &payload["tool_input"])],
            pid: payload["pid"].as_i64().and_then(|pid| pid.try_into().ok()),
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
        Some(Shell { session: variable("ATWZ_OPENCODE_SESSION")?, pid: None })
    }

    fn hook_files(&self) -> &'static [&'static str] {
        &[PLUGIN]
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

impl Installer for OpenCode {
    fn tested_version(&self) -> &'static str {
        "1.19.5"
    }

    fn install(&self, project: &Project, _options: Options) -> Result<Plan> {
        let mut plan = Plan::default();
        plan.hide(project, &HIDDEN, &[PLUGIN])?;
        if !is_installed(project)? {
            plan.back_up(project, PLUGIN, project.read(PLUGIN)?.as_deref())?;
        }
        plan.write(project, PLUGIN, Some(SOURCE.into()), "hooks, the MCP server")?;
        Ok(plan)
    }

    fn uninstall(&self, project: &Project, _local_only: bool) -> Result<Plan> {
        let mut plan = Plan::default();
        if is_installed(project)? {
            let before = plan.take_backup(project, PLUGIN)?;
            plan.write(project, PLUGIN, before, "")?;
        }
        plan.unhide(project, &HIDDEN, &[PLUGIN])?;
        Ok(plan)
    }

    fn survey(&self, project: &Project) -> Result<InstallState> {
        Ok(InstallState { installed: is_installed(project)?, ..InstallState::default() })
    }
}

fn is_installed(project: &Project) -> Result<bool> {
    Ok(project.read(PLUGIN)?.is_some_and(|file| file.starts_with(b"// Installed by `atwz install")))
}

fn database() -> Option<PathBuf> {
    Some(
        variable("XDG_DATA_HOME")
            .map(PathBuf::from)
            .or_else(|| Some(os::home()?.join(".local/share")))?
            .join("opencode/opencode.db"),
    )
}

fn call<'a>(tool: &'a str, input: &'a Value) -> Call<'a> {
    match tool {
        "bash" => Call::Shell(text(&input["command"])),
        "write" | "edit" => Call::Edit(text(&input["filePath"])),
        "read" => Call::Read(text(&input["filePath"])),
        "task" => Call::Spawn(Spawn { description: text(&input["description"]), ..Default::default() }),
        "todowrite" | "todoread" | "skill" => Call::Coordination,
        _ => tool.strip_prefix("atwz_").map_or(Call::Other(tool), Call::Atwz),
    }
}
