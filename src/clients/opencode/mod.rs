//! OpenCode: the plugin that stands in for hooks, and the database that stands in for transcripts.

mod transcript;

use std::ffi::OsString;
use std::io::Read;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};

use super::heard::{Heard, text};
use super::install::{InstallState, Installer, MarkedBlock, Options, Plan, Project};
use crate::os::{self, process};
use crate::recorder::client::{
    self, Answer, Call, Client, Env, Event, EventKind, Reply, Shell, Spawn, Speaker, StartKind, Teams,
    ToolResult,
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

    fn hear(&self, input: &mut dyn Read, env: Env) -> Result<Box<dyn client::Payload>> {
        Ok(Box::new(Payload { heard: Heard::read(input)?, database: database(env) }))
    }

    /// A sub-agent is a session of its own, so it never passes for the one that started it.
    fn shell(&self, env: Env) -> Option<Shell> {
        Some(Shell { session: env("ATWZ_OPENCODE_SESSION")?, pid: None })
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
        plan.exclude(project, &HIDDEN, &[PLUGIN])?;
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
        plan.exclude(project, &HIDDEN, &[])?;
        Ok(plan)
    }

    fn survey(&self, project: &Project, _env: Env) -> Result<InstallState> {
        Ok(InstallState { installed: is_installed(project)?, ..InstallState::default() })
    }
}

fn is_installed(project: &Project) -> Result<bool> {
    Ok(project.read(PLUGIN)?.is_some_and(|file| file.starts_with(b"// Installed by `atwz install")))
}

fn database(env: Env) -> Option<PathBuf> {
    Some(
        env("XDG_DATA_HOME")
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

struct Payload {
    heard: Heard,
    database: Option<PathBuf>,
}

impl client::Payload for Payload {
    fn event(&self) -> Result<Option<Event<'_>>> {
        let heard = &self.heard;
        let kind = match heard.text("hook_event_name") {
            _ if heard.0["agent_id"].is_string() && heard.text("tool_name") == "bash" => return Ok(None),
            "start" if heard.text("source") == "reopen" => EventKind::Started(StartKind::New),
            "start" => EventKind::Started(heard.start()),
            "prompt" => EventKind::Prompted,
            "before" => EventKind::BeforeTool,
            "after" => EventKind::AfterTool(ToolResult::Done),
            "idle" => EventKind::TurnEnded { answer: None, continued: false },
            "compacting" => EventKind::Compacting,
            _ => return Ok(None),
        };
        Ok(Some(Event {
            kind,
            speaker: heard.0["agent_id"].as_str().map_or(Speaker::Main, |id| Speaker::Subagent { id }),
            transcript: self.database.as_deref(),
            calls: vec![call(heard.text("tool_name"), &heard.0["tool_input"])],
            pid: heard.0["pid"].as_i64().and_then(|pid| pid.try_into().ok()),
            // The end of a turn cannot be held up.
            attended: false,
            ..heard.event()
        }))
    }

    fn word(&self, answer: Answer) -> Result<Reply> {
        let json = match answer {
            Answer::Context(text) => json!({ "context": text }),
            Answer::Deny(reason) => json!({ "deny": reason }),
            Answer::Sign(caller) => json!({ "args": self.heard.signed(caller) }),
            _ => return Ok(Reply::default()),
        };
        Ok(Reply { stdout: format!("{json}\n"), ..Reply::default() })
    }
}
