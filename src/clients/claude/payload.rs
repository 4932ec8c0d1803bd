//! What Claude Code sends a hook, and how it takes an answer.

use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::lenient::{self, Field};
use super::names;
use super::tool::{self, Input, Response};
use super::transcript::{self, BRIEF_CLOSE, BRIEF_OPEN};
use crate::clients::heard::LONGEST;
use crate::clients::jsonl;
use crate::recorder::client::{
    self, Answer, Call, Env, Event, EventKind, Reply, Speaker, StartKind, TeamPlace, ToolResult,
};
use crate::recorder::files;

/// The status with which a hook blocks on purpose.
const BLOCK: u8 = 2;

/// A longer payload, such as that of a large Write, is parsed as it arrives and not kept.
const LONGEST_KEPT: u64 = 1 << 20;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Payload {
    hook_event_name: String,
    session_id: String,
    transcript_path: Option<PathBuf>,
    cwd: Option<PathBuf>,
    agent_id: Option<String>,
    agent_transcript_path: Option<PathBuf>,
    teammate_name: Option<String>,
    team_name: Option<String>,
    prompt: Field,
    source: Option<String>,
    reason: Option<String>,
    last_assistant_message: Option<String>,
    stop_hook_active: bool,
    /// Only other clients send these.
    cursor_version: Option<IgnoredAny>,
    timestamp: Option<IgnoredAny>,
    tool_result: Option<IgnoredAny>,
    tool_name: String,
    tool_use_id: String,
    #[serde(deserialize_with = "lenient::object")]
    tool_input: Input,
    #[serde(deserialize_with = "lenient::object")]
    tool_response: Response,
    #[serde(skip)]
    bytes: Vec<u8>,
    #[serde(skip)]
    env: Option<Env>,
}

impl Payload {
    pub fn read(mut input: impl Read, env: Env) -> Result<Self> {
        let mut bytes = Vec::with_capacity(4096);
        input.by_ref().take(LONGEST_KEPT).read_to_end(&mut bytes)?;
        let payload = if (bytes.len() as u64) < LONGEST_KEPT {
            jsonl::parse::<Self>(&bytes).map(|payload| Self { bytes, ..payload })
        } else {
            let mut input = bytes.chain(input).take(LONGEST);
            let payload = serde_json::from_reader(BufReader::new(&mut input));
            ensure!(
                payload.is_ok() || input.limit() > 0,
                "standard input is longer than {} MiB",
                LONGEST >> 20
            );
            payload
        };
        Ok(Self { env: Some(env), ..payload.context("standard input is not a hook's JSON")? })
    }

    /// Cursor and Copilot CLI run the hooks of Claude Code's settings too, and Copilot imitates its payloads.
    fn is_foreign(&self) -> bool {
        let is_own_transcript = self
            .transcript_path
            .as_ref()
            .and_then(|path| path.file_stem())
            .is_some_and(|stem| *stem == *self.session_id);
        self.cursor_version.is_some()
            || self.tool_result.is_some()
            || self.hook_event_name.starts_with(char::is_lowercase)
            || (self.timestamp.is_some() && !is_own_transcript)
    }

    fn kind(&self) -> Result<Option<EventKind<'_>>> {
        Ok(Some(match self.hook_event_name.as_str() {
            _ if self.is_foreign() => return Ok(None),
            "SessionStart" => EventKind::Started(match self.source.as_deref() {
                Some("resume") => StartKind::Resumed,
                Some("clear") => StartKind::Cleared,
                Some("compact") => StartKind::Compacted,
                Some("fork") if self.predecessor().is_some() => StartKind::Resumed,
                _ => StartKind::New,
            }),
            "SessionEnd" => EventKind::Ended { cleared: self.reason.as_deref() == Some("clear") },
            "UserPromptSubmit" => EventKind::Prompted,
            "PreToolUse" => EventKind::BeforeTool,
            "PostToolUse" => EventKind::AfterTool(self.effect()),
            "PostToolUseFailure" => EventKind::ToolFailed,
            "SubagentStart" => EventKind::Woken,
            "Stop" | "SubagentStop" => EventKind::TurnEnded {
                answer: self.last_assistant_message.as_deref(),
                continued: self.stop_hook_active,
            },
            "StopFailure" => EventKind::TurnFailed,
            "TeammateIdle" => EventKind::Idle,
            "PreCompact" => EventKind::Compacting,
            "Notification" | "PermissionRequest" | "PostCompact" | "TaskCompleted" | "TaskCreated" => {
                return Ok(None);
            }
            unknown => anyhow::bail!("unknown event {unknown:?}"),
        }))
    }

    fn call(&self) -> Call<'_> {
        tool::call(&self.tool_name, &self.tool_input)
    }

    fn effect(&self) -> ToolResult<'_> {
        let response = &self.tool_response;
        match (self.call(), response.name.as_str()) {
            _ if response.failed() => ToolResult::Failed,
            (Call::Spawn(spawn), Some(name)) if *response.status == "teammate_spawned" => {
                ToolResult::Spawned {
                    name,
                    id: response.agent_id.as_str().filter(|id| names::teammate_in_id(id).is_some()),
                    team: response.team_name.as_str(),
                    model: spawn.model.or(response.model.as_str()),
                    role: transcript::without_brief(spawn.prompt),
                }
            }
            (Call::Stop(task), _) => {
                let of_teammate = response.task_type.as_str().is_some_and(|kind| kind.contains("teammate"));
                let description = response.command.as_str().filter(|_| of_teammate);
                ToolResult::Stopped { name: transcript::addressee(task), description }
            }
            _ => ToolResult::Done,
        }
    }

    fn speaker(&self) -> Speaker<'_> {
        match (self.agent_id.as_deref(), self.teammate_name.clone().zip(self.team_name.clone())) {
            (Some(id), _) => names::teammate_in_id(id).map_or(Speaker::Subagent { id }, |name| {
                Speaker::Teammate { id, name, transcript: self.agent_transcript_path.clone() }
            }),
            (None, Some((name, team))) => Speaker::Named(TeamPlace { name, team }),
            (None, None) => Speaker::Main,
        }
    }

    /// `/bg` forks the session into a job, whose state names the original. Any other fork has none.
    fn predecessor(&self) -> Option<String> {
        let job =
            self.source.as_deref().filter(|source| *source == "fork").and(self.env?("CLAUDE_JOB_DIR"))?;
        let state: Value = files::json(&Path::new(&job).join("state.json"))?;
        let is_ours = state["sessionId"].as_str().is_none_or(|id| id == self.session_id);
        state["movedFromSessionId"].as_str().filter(|_| is_ours).map(String::from)
    }

    /// A command goes into the background when asked to, and when it takes too long.
    fn is_detached(&self) -> bool {
        let whole = (self.tool_name == "Bash").then(|| jsonl::parse::<Value>(&self.bytes).ok()).flatten();
        whole.is_some_and(|it| {
            it["tool_input"]["run_in_background"] == true
                || it["tool_response"]["backgroundTaskId"].is_string()
        })
    }

    /// All of the tool's arguments, for a rewrite, which must give back those that it leaves alone.
    fn rewritten(&self, change: impl FnOnce(&mut Value)) -> Result<Value> {
        let mut payload: Value = jsonl::parse(&self.bytes).context("the call is too long to rewrite")?;
        change(&mut payload["tool_input"]);
        Ok(self.specific(json!({ "updatedInput": payload["tool_input"] })))
    }

    fn specific(&self, mut fields: Value) -> Value {
        fields["hookEventName"] = self.hook_event_name.as_str().into();
        json!({ "hookSpecificOutput": fields })
    }
}

impl client::Payload for Payload {
    fn event(&self) -> Result<Option<Event<'_>>> {
        let variable = |name| self.env?(name);
        // Under `claude -p` there are no teams either.
        let attended = variable("CLAUDE_CODE_ENTRYPOINT").is_none_or(|entry| entry != "sdk-cli");
        Ok(self.kind()?.map(|kind| Event {
            name: &self.hook_event_name,
            kind,
            session: &self.session_id,
            predecessor: self.predecessor(),
            speaker: self.speaker(),
            transcript: self.transcript_path.as_deref(),
            cwd: self.cwd.as_deref(),
            prompt: self.prompt.as_str(),
            calls: vec![self.call()],
            call_id: &self.tool_use_id,
            detached: self.agent_id.is_some() && self.is_detached(),
            pid: variable("CLAUDE_PID").and_then(|pid| pid.parse().ok()),
            pane: variable("TMUX_PANE"),

            attended,
            // A user who quits gives a reason of their own. `other` is a closed terminal, or the end of `claude -p`.
            hung_up: attended && self.reason.as_deref() == Some("other"),
        }))
    }

    fn word(&self, answer: Answer) -> Result<Reply> {
        let json = match answer {
            Answer::Nothing | Answer::Sign(_) => return Ok(Reply::default()),
            Answer::Block(reason) => {
                return Ok(Reply { stderr: reason + "\n", status: BLOCK, ..Reply::default() });
            }
            Answer::Context(text) => self.specific(json!({ "additionalContext": text })),
            Answer::Deny(reason) => {
                self.specific(json!({ "permissionDecision": "deny", "permissionDecisionReason": reason }))
            }
            Answer::Run(line) => self.rewritten(|input| input["command"] = line.into())?,
            Answer::Spawn { briefing, model } => self.rewritten(|input| {
                let own = transcript::without_brief(input["prompt"].as_str().unwrap_or_default());
                let briefing = briefing.replace(BRIEF_CLOSE, "");
                input["prompt"] =
                    format!("{own}\n\n{BRIEF_OPEN}\n{}\n{BRIEF_CLOSE}", briefing.trim_end()).into();
                if let (None, Some(model)) =
                    (input["model"].as_str(), model.as_deref().and_then(names::model_family))
                {
                    input["model"] = model.into();
                }
            })?,
            Answer::Continue(reason) => json!({ "decision": "block", "reason": reason }),
            Answer::EndTurn => json!({ "continue": false, "stopReason": "atwz: checkpoint saved" }),
        };
        Ok(Reply { stdout: format!("{json}\n"), ..Reply::default() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_character_does_not_spoil_a_payload() {
        let json = br#"{"hook_event_name": "Stop", "last_assistant_message": "done \ud83d"}"#;
        let payload = Payload::read(&json[..], |_| None).unwrap();
        assert_eq!(payload.last_assistant_message.as_deref(), Some("done \u{fffd}"));
    }
}
