//! Gemini CLI: its hooks, its transcripts, and the installer.

mod install;
mod transcript;

use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};

use super::heard::{self, Heard, text};
use crate::os::{self, process};
use crate::recorder::client::{
    self, Answer, Call, Client, Env, Event, EventKind, Reply, StartKind, Teams, ToolResult,
};

pub struct Gemini;

impl Teams for Gemini {}

impl Client for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn title(&self) -> &'static str {
        "Gemini CLI"
    }

    fn hear(&self, input: &mut dyn Read, _env: Env) -> Result<Box<dyn client::Payload>> {
        Ok(Box::new(Payload(Heard::read(input)?)))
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

fn profile(env: Env) -> Option<PathBuf> {
    Some(env("GEMINI_CLI_HOME").map(PathBuf::from).or_else(os::home)?.join(".gemini"))
}

fn call<'a>(tool: &'a str, input: &'a Value) -> Call<'a> {
    match tool {
        "run_shell_command" => Call::Shell(text(&input["command"])),
        "write_file" | "replace" => Call::Edit(text(&input["file_path"])),
        "read_file" => Call::Read(text(&input["file_path"])),
        "write_todos" | "activate_skill" => Call::Coordination,
        _ => tool.strip_prefix("mcp_atwz_").map_or(Call::Other(tool), Call::Atwz),
    }
}

struct Payload(Heard);

impl client::Payload for Payload {
    fn event(&self) -> Result<Option<Event<'_>>> {
        let Self(heard) = self;
        let kind = match heard.text("hook_event_name") {
            "SessionStart" => EventKind::Started(heard.start()),
            "SessionEnd" => EventKind::Ended { cleared: heard.text("reason") == "clear" },
            "BeforeAgent" => EventKind::Prompted,
            "BeforeTool" => EventKind::BeforeTool,
            "AfterTool" => EventKind::AfterTool(ToolResult::Done),
            // Its `prompt_response` joins all that the turn said, and the transcript has the answer already.
            "AfterAgent" => {
                EventKind::TurnEnded { answer: None, continued: heard.0["stop_hook_active"] == true }
            }
            _ => return Ok(None),
        };
        let (event, runner) = (heard.event(), heard::runner("gemini"));
        Ok(Some(Event {
            kind,
            // At a resume it names a transcript that it then deletes.
            transcript: event.transcript.filter(|_| kind != EventKind::Started(StartKind::Resumed)),
            calls: vec![call(heard.text("tool_name"), &heard.0["tool_input"])],
            attended: !runner
                .as_ref()
                .is_some_and(|(_, words)| words.iter().any(|word| word == "-p" || word == "--prompt")),
            pid: runner.map(|(pid, _)| pid),
            ..event
        }))
    }

    fn word(&self, answer: Answer) -> Result<Reply> {
        let input = match answer {
            Answer::Run(line) => {
                let mut input = self.0.0["tool_input"].clone();
                input["command"] = line.into();
                input
            }
            Answer::Sign(caller) => self.0.signed(caller),
            _ => return Ok(self.0.word(answer)),
        };
        Ok(self.0.specific(json!({ "tool_input": input })))
    }
}
