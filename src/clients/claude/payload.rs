//! What Claude Code sends a hook, and how it takes an answer.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::transcript::{self, BRIEF_CLOSE, BRIEF_OPEN};
use super::{names, tool};
use crate::caller::variable;
use crate::recorder::client::json::text;
use crate::recorder::client::{
    Answer, Call, Event, EventKind, HookOutput, Payload, Speaker, StartKind, TeamPlace, ToolResult,
};
use crate::recorder::files;

pub fn parse_event(payload: &Payload) -> Result<Option<Event<'_>>> {
    if is_from_another_client(payload) {
        return Ok(None);
    }
    let call = tool::call(payload.text("tool_name"), &payload["tool_input"]);
    let predecessor = predecessor(payload);
    let kind = match payload.text("hook_event_name") {
        "SessionStart" if predecessor.is_some() => EventKind::Started(StartKind::Resumed),
        "SessionStart" => EventKind::Started(payload.start_kind()),
        "SessionEnd" => EventKind::Ended { cleared: payload["reason"] == "clear" },
        "UserPromptSubmit" => EventKind::Prompted,
        "PreToolUse" => EventKind::BeforeTool,
        "PostToolUse" => EventKind::AfterTool(tool_result(call, &payload["tool_response"])),
        "PostToolUseFailure" => EventKind::ToolFailed,
        "SubagentStart" => EventKind::Woken,
        "Stop" | "SubagentStop" => EventKind::TurnEnded {
            answer: payload["last_assistant_message"].as_str(),
            continued: payload["stop_hook_active"] == true,
        },
        "StopFailure" => EventKind::TurnFailed,
        "TeammateIdle" => EventKind::Idle,
        "PreCompact" => EventKind::Compacting,
        "Notification" | "PermissionRequest" | "PostCompact" | "TaskCompleted" | "TaskCreated" => {
            return Ok(None);
        }
        unknown => bail!("unknown event {unknown:?}"),
    };
    // Under `claude -p` there are no teams either.
    let attended = variable("CLAUDE_CODE_ENTRYPOINT").is_none_or(|entry| entry != "sdk-cli");
    Ok(Some(Event {
        kind,
        predecessor,
        speaker: speaker(payload),
        calls: vec![call],
        is_powershell: payload["tool_name"] == "PowerShell",
        // A command goes into the background when asked to, and when it takes too long.
        detached: payload["tool_input"]["run_in_background"] == true
            || payload["tool_response"]["backgroundTaskId"].is_string(),
        pid: super::pid(),
        pane: variable("TMUX_PANE"),
        attended,
        // A user who quits gives a reason of their own. `other` is a closed terminal, or the end of `claude -p`.
        hung_up: attended && payload["reason"] == "other",
        ..payload.common_event()
    }))
}

pub fn render_answer(payload: &Payload, answer: Answer) -> HookOutput {
    let rewritten = |input: Value| payload.specific_output(json!({ "updatedInput": input }));
    match answer {
        Answer::Deny(reason) => payload
            .specific_output(json!({ "permissionDecision": "deny", "permissionDecisionReason": reason })),
        Answer::Run(line) => rewritten(payload.tool_input_with("command", line)),
        Answer::Spawn { briefing, model } => {
            let own = transcript::without_brief(text(&payload["tool_input"]["prompt"]));
            let briefing = briefing.replace(BRIEF_CLOSE, "");
            let prompt = format!("{own}\n\n{BRIEF_OPEN}\n{}\n{BRIEF_CLOSE}", briefing.trim_end());
            let mut input = payload.tool_input_with("prompt", prompt);
            if !input["model"].is_string()
                && let Some(family) = model.as_deref().and_then(names::model_family)
            {
                input["model"] = family.into();
            }
            rewritten(input)
        }
        Answer::Continue(reason) => json!({ "decision": "block", "reason": reason }).into(),
        Answer::EndTurn => json!({ "continue": false, "stopReason": "atwz: checkpoint saved" }).into(),
        _ => payload.common_output(answer),
    }
}

/// Cursor and Copilot CLI run the hooks of Claude Code's settings too, and Copilot imitates its payloads.
fn is_from_another_client(payload: &Payload) -> bool {
    let transcript_name = Path::new(payload.text("transcript_path")).file_stem();
    let is_own_transcript = transcript_name.is_some_and(|name| name == payload.text("session_id"));
    !payload["cursor_version"].is_null()
        || !payload["tool_result"].is_null()
        || payload.text("hook_event_name").starts_with(char::is_lowercase)
        || (!payload["timestamp"].is_null() && !is_own_transcript)
}

fn tool_result<'a>(call: Call<'a>, response: &'a Value) -> ToolResult<'a> {
    match (call, response["name"].as_str()) {
        _ if response["success"] == false => ToolResult::Failed,
        (Call::Spawn(spawn), Some(name)) if response["status"] == "teammate_spawned" => ToolResult::Spawned {
            name,
            id: response["agent_id"].as_str().filter(|id| names::teammate_in_id(id).is_some()),
            team: response["team_name"].as_str(),
            model: spawn.model.or(response["model"].as_str()),
            role: transcript::without_brief(spawn.prompt),
        },
        (Call::Stop(task), _) => {
            // For a teammate, `command` is the description that it was spawned with.
            let is_teammate = text(&response["task_type"]).contains("teammate");
            let description = if is_teammate { response["command"].as_str() } else { None };
            ToolResult::Stopped { name: transcript::addressee(task), description }
        }
        _ => ToolResult::Done,
    }
}

fn speaker(payload: &Payload) -> Speaker<'_> {
    if let Some(id) = payload["agent_id"].as_str() {
        let Some(name) = names::teammate_in_id(id) else { return Speaker::Subagent { id } };
        let transcript = payload["agent_transcript_path"].as_str().map(PathBuf::from);
        return Speaker::Teammate { id, name, transcript };
    }
    match (payload["teammate_name"].as_str(), payload["team_name"].as_str()) {
        (Some(name), Some(team)) => Speaker::Named(TeamPlace { name: name.into(), team: team.into() }),
        _ => Speaker::Main,
    }
}

/// `/bg` forks the session into a job, whose state names the original. Any other fork has none.
fn predecessor(payload: &Payload) -> Option<String> {
    if payload["source"] != "fork" {
        return None;
    }
    let state: Value = files::json(&Path::new(&variable("CLAUDE_JOB_DIR")?).join("state.json"))?;
    if state["sessionId"].is_string() && state["sessionId"] != payload["session_id"] {
        return None;
    }
    state["movedFromSessionId"].as_str().map(String::from)
}
