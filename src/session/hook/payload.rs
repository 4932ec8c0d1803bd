//! What Claude Code sends a hook on standard input.

use std::io::{BufReader, Read};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use crate::clients::claude::lenient;
use crate::clients::claude::tool::{self, Input, Response};
use crate::session::Call;

/// A longer payload, such as that of a large Write, is parsed as it arrives and not kept.
const LONGEST_KEPT: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    SessionStart,
    SessionEnd,
    UserPromptSubmit,
    PreToolUse,
    PostToolUse,
    PostToolUseFailure,
    SubagentStart,
    SubagentStop,
    Stop,
    StopFailure,
    TeammateIdle,
    PreCompact,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Payload {
    pub hook_event_name: String,
    pub session_id: String,
    pub transcript_path: Option<PathBuf>,
    pub cwd: Option<PathBuf>,
    pub agent_id: Option<String>,
    pub agent_transcript_path: Option<PathBuf>,
    pub teammate_name: Option<String>,
    pub team_name: Option<String>,
    pub source: Option<String>,
    pub reason: Option<String>,
    pub last_assistant_message: Option<String>,
    pub stop_hook_active: bool,
    tool_name: String,
    #[serde(deserialize_with = "lenient::object")]
    tool_input: Input,
    #[serde(deserialize_with = "lenient::object")]
    pub tool_response: Response,
    #[serde(skip)]
    bytes: Vec<u8>,
}

impl Payload {
    pub fn read(mut input: impl Read) -> Result<Self> {
        let mut bytes = Vec::with_capacity(4096);
        input.by_ref().take(LONGEST_KEPT).read_to_end(&mut bytes)?;
        let payload = if (bytes.len() as u64) < LONGEST_KEPT {
            serde_json::from_slice(&bytes).map(|payload| Self { bytes, ..payload })
        } else {
            let mut input = bytes.chain(input).take(lenient::LONGEST);
            let payload = serde_json::from_reader(BufReader::new(&mut input));
            ensure!(
                payload.is_ok() || input.limit() > 0,
                "standard input is longer than {} MiB",
                lenient::LONGEST >> 20
            );
            payload
        };
        payload.context("standard input is not a hook's JSON")
    }

    /// `None` for an event that we know and have no use for.
    pub fn event(&self) -> Result<Option<Event>> {
        Ok(Some(match self.hook_event_name.as_str() {
            "SessionStart" => Event::SessionStart,
            "SessionEnd" => Event::SessionEnd,
            "UserPromptSubmit" => Event::UserPromptSubmit,
            "PreToolUse" => Event::PreToolUse,
            "PostToolUse" => Event::PostToolUse,
            "PostToolUseFailure" => Event::PostToolUseFailure,
            "SubagentStart" => Event::SubagentStart,
            "SubagentStop" => Event::SubagentStop,
            "Stop" => Event::Stop,
            "StopFailure" => Event::StopFailure,
            "TeammateIdle" => Event::TeammateIdle,
            "PreCompact" => Event::PreCompact,
            "Notification" | "PermissionRequest" | "PostCompact" | "TaskCompleted" | "TaskCreated" => {
                return Ok(None);
            }
            unknown => anyhow::bail!("unknown event {unknown:?}"),
        }))
    }

    pub fn call(&self) -> Call<'_> {
        tool::call(&self.tool_name, &self.tool_input)
    }

    /// All of the tool's arguments, for a rewrite, which must give back those that it leaves alone.
    pub fn whole_input(&self) -> Result<Value> {
        let mut payload: Value =
            serde_json::from_slice(&self.bytes).context("the call is too long to rewrite")?;
        Ok(payload["tool_input"].take())
    }
}
