//! What a hook is sent, and what it says back.

use std::io::Read;
use std::ops::Index;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::event::{Event, StartKind};
use super::json::{self, BoundedValue, text};
use crate::format::journal::Outcome;

/// In bytes. The same limit holds for a record of a transcript.
pub const LONGEST_PAYLOAD: u64 = 32 << 20;

/// The JSON object on a hook's standard input.
///
/// All clients follow Claude Code's field names, so they share this type. Each makes an [`Event`] of it.
pub struct Payload {
    fields: Value,
}

/// What atwz tells a client, in the same terms for all. None of the answers approves a command.
#[derive(Debug, PartialEq)]
pub enum Answer {
    Nothing,
    /// Text for the model.
    Context(String),
    /// Refuses the tool call, with a reason.
    Deny(String),
    /// Another line for the shell, which the permission rules then judge.
    Run(String),
    /// Whom a call of one of our MCP tools comes from, unless it says so itself.
    Sign(String),
    /// What a spawn gains: its member's role and brief, and its model unless the call names one.
    Spawn {
        briefing: String,
        model: Option<String>,
    },
    /// Keeps a teammate from going idle.
    Block(String),
    /// Gives a lead or a solo agent one more thing to do before its turn ends.
    Continue(String),
    /// Ends the turn without another word from the model.
    EndTurn,
}

/// An [`Answer`] as one client reads it.
#[derive(Default)]
pub struct HookOutput {
    /// What goes to standard output, unless it is null.
    pub json: Value,
    /// A reason to block, which goes to standard error with the exit status 2.
    pub blocks: Option<String>,
}

impl Payload {
    pub fn parse(input: impl Read) -> Result<Self> {
        let mut bytes = Vec::with_capacity(4096);
        input.take(LONGEST_PAYLOAD + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= LONGEST_PAYLOAD, "standard input is longer than 32 MiB");
        let BoundedValue(fields) = serde_json::from_str(&json::well_formed(&bytes))
            .context("standard input is not a hook's JSON")?;
        ensure!(fields.is_object(), "standard input is not a hook's JSON: it is no object");
        Ok(Self { fields })
    }

    pub fn text(&self, key: &str) -> &str {
        text(&self[key])
    }

    pub fn start_kind(&self) -> StartKind {
        match self.text("source") {
            "resume" => StartKind::Resumed,
            "clear" => StartKind::Cleared,
            "compact" => StartKind::Compacted,
            _ => StartKind::New,
        }
    }

    /// The fields of an event that all clients spell alike.
    pub fn common_event(&self) -> Event<'_> {
        let path = |key| self[key].as_str().filter(|path| !path.is_empty()).map(Path::new);
        Event {
            name: self.text("hook_event_name"),
            session: self.text("session_id"),
            transcript: path("transcript_path").map(Path::to_owned),
            cwd: path("cwd"),
            prompt: self["prompt"].as_str(),
            call_id: self.text("tool_use_id"),
            output: self.output(),
            ..Event::default()
        }
    }

    /// Claude Code has `error` or `stdout`, Gemini CLI `llmContent`, and the others bare text with no status.
    fn output(&self) -> Option<(Outcome, &str)> {
        let response = &self["tool_response"];
        if let Some(told) = response["llmContent"].as_str() {
            let outcome = if told.contains("\nExit Code: ") { Outcome::Failed } else { Outcome::Done };
            return Some((outcome, told.split_once("Output: ").map_or(told, |(_, output)| output)));
        }
        let shapes = [
            (Outcome::Failed, &self["error"]),
            (Outcome::Done, &response["stdout"]),
            (Outcome::Unknown, response),
        ];
        shapes.into_iter().find_map(|(outcome, text)| Some((outcome, text.as_str()?)))
    }

    /// Renders the answers that most clients take alike, and drops the others.
    pub fn common_output(&self, answer: Answer) -> HookOutput {
        match answer {
            Answer::Context(text) => self.specific_output(json!({ "additionalContext": text })),
            Answer::Deny(reason) | Answer::Block(reason) | Answer::Continue(reason) => {
                HookOutput { json: Value::Null, blocks: Some(reason) }
            }
            _ => HookOutput::default(),
        }
    }

    /// Wraps `fields` as the `hookSpecificOutput` for this event.
    pub fn specific_output(&self, mut fields: Value) -> HookOutput {
        fields["hookEventName"] = self["hook_event_name"].clone();
        json!({ "hookSpecificOutput": fields }).into()
    }

    /// The tool's arguments with one of them replaced. A rewrite must give back those that it leaves alone.
    pub fn tool_input_with(&self, key: &str, value: String) -> Value {
        let mut input = self["tool_input"].as_object().cloned().unwrap_or_default();
        input.insert(key.into(), value.into());
        input.into()
    }

    /// The arguments of a call of one of our MCP tools, with `caller` as its agent unless it names one.
    pub fn signed_tool_input(&self, caller: String) -> Value {
        if text(&self["tool_input"]["agent"]).trim().is_empty() {
            self.tool_input_with("agent", caller)
        } else {
            self["tool_input"].clone()
        }
    }
}

impl Index<&str> for Payload {
    type Output = Value;

    fn index(&self, key: &str) -> &Value {
        &self.fields[key]
    }
}

impl From<Value> for HookOutput {
    fn from(json: Value) -> Self {
        Self { json, blocks: None }
    }
}
