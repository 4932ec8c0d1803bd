//! What the hooks of several clients have in common: JSON in Claude Code's manner.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::jsonl;
use crate::os::process;
use crate::recorder::client::{Answer, Event, Reply, StartKind};

/// No payload is read beyond this many bytes.
pub const LONGEST: u64 = 32 << 20;

pub struct Heard(pub Value);

impl Heard {
    pub fn read(input: &mut dyn Read) -> Result<Self> {
        let mut bytes = Vec::with_capacity(4096);
        input.take(LONGEST).read_to_end(&mut bytes)?;
        jsonl::parse(&bytes).map(Self).context("standard input is not a hook's JSON")
    }

    pub fn text(&self, key: &str) -> &str {
        text(&self.0[key])
    }

    pub fn start(&self) -> StartKind {
        match self.text("source") {
            "resume" => StartKind::Resumed,
            "clear" => StartKind::Cleared,
            "compact" => StartKind::Compacted,
            _ => StartKind::New,
        }
    }

    /// The fields that all spell alike.
    pub fn event(&self) -> Event<'_> {
        let path = |key| self.0[key].as_str().filter(|path| !path.is_empty()).map(Path::new);
        Event {
            name: self.text("hook_event_name"),
            session: self.text("session_id"),
            transcript: path("transcript_path"),
            cwd: path("cwd"),
            prompt: self.0["prompt"].as_str(),
            call_id: self.text("tool_use_id"),
            ..Event::default()
        }
    }

    /// The answers that all take alike. Any other is not given.
    pub fn word(&self, answer: Answer) -> Reply {
        match answer {
            Answer::Context(text) => self.specific(json!({ "additionalContext": text })),
            Answer::Deny(reason) | Answer::Block(reason) | Answer::Continue(reason) => {
                Reply { stderr: reason + "\n", status: 2, ..Reply::default() }
            }
            _ => Reply::default(),
        }
    }

    /// The arguments of a call of one of our MCP tools, with its caller named.
    pub fn signed(&self, caller: String) -> Value {
        let mut input = self.0["tool_input"].as_object().cloned().unwrap_or_default();
        if text(&self.0["tool_input"]["agent"]).trim().is_empty() {
            input.insert("agent".into(), caller.into());
        }
        input.into()
    }

    pub fn specific(&self, mut fields: Value) -> Reply {
        fields["hookEventName"] = self.text("hook_event_name").into();
        Reply { stdout: format!("{}\n", json!({ "hookSpecificOutput": fields })), ..Reply::default() }
    }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The process of `program` that has run this hook, itself or through a shell, and its arguments.
pub fn runner(program: &str) -> Option<(i32, Vec<String>)> {
    let is_program = |word: &String| {
        Path::new(word).file_stem().is_some_and(|name| name == program) && !word.contains(' ')
    };
    process::ancestors()
        .take(3)
        .find(|(_, words)| words.iter().filter(|word| !word.starts_with('-')).take(2).any(is_program))
}
