//! The messages of version 1: the tables `message` and `part`.

use std::path::Path;

use rusqlite::{Connection, Row};
use serde_json::Value;

use super::database;
use super::message::{MessageRow, PartRow, Piece, tokens, unquoted};
use super::tools::{ToolCall, subagents_report};
use crate::clients::steps::{between, plan_in};
use crate::format::journal::{UnknownRecords, Verb};
use crate::recorder::client::Activity;
use crate::recorder::client::json::text;

pub const LATER_MESSAGES: &str = "SELECT id, time_created, data FROM message
    WHERE session_id = ?1 AND time_created >= ?2 ORDER BY time_created, id";
pub const EARLIER_MESSAGES: &str = "SELECT id, time_created, data FROM message
    WHERE session_id = ?1 AND time_created < ?2 ORDER BY time_created DESC, id DESC";

/// Attachments, reasoning, the client's snapshots of files, and marks of what other parts report.
const LEFT_OUT_PARTS: &[&str] = &[
    "agent",
    "compaction",
    "file",
    "patch",
    "reasoning",
    "retry",
    "snapshot",
    "step-start",
    "subtask",
    "text",
];

/// The message that the client puts before a command that the user ran with `!`.
const USERS_COMMAND: &str = "The following tool was executed by the user";

pub fn message(row: &Row<'_>) -> rusqlite::Result<MessageRow> {
    database::message(row, |data| Ok(text(&data["role"]).into()))
}

pub fn load_parts(database: &Connection, message: &mut MessageRow) -> rusqlite::Result<()> {
    let mut query = database
        .prepare_cached("SELECT id, time_created, data FROM part WHERE message_id = ?1 ORDER BY id")?;
    let mut rows = query.query([&message.id])?;
    while let Some(row) = rows.next()? {
        let (data, size) = database::json(row, "data")?;
        message.size += size;
        message.parts.push(PartRow { id: row.get("id")?, created: row.get("time_created")?, data });
    }
    Ok(())
}

/// The client marks the texts that it adds: files, an editor's selection, reminders.
pub fn request(message: &MessageRow) -> Option<Activity> {
    if message.kind != "user" {
        return None;
    }
    let parts = || message.parts.iter().map(|part| &part.data);
    if let Some(command) =
        parts().filter(|part| part["type"] == "subtask").find_map(|part| part["command"].as_str())
    {
        return Some(Activity::slash_command(format!("/{command}")));
    }
    let typed: Vec<String> =
        parts().filter(|part| is_spoken(part)).map(|part| unquoted(text(&part["text"]))).collect();
    Some(typed.join("\n")).filter(|typed| !typed.trim().is_empty()).map(Activity::prompt)
}

/// Whether the commands in the reply to this message are the user's.
pub fn announces_a_command(message: &MessageRow) -> bool {
    message.parts.iter().any(|part| part.data["synthetic"] == true && part.data["text"] == USERS_COMMAND)
}

fn is_spoken(part: &Value) -> bool {
    part["type"] == "text" && part["synthetic"] != true && part["ignored"] != true
}

/// All but its request.
pub fn pieces(
    message: &MessageRow,
    folder: &Path,
    is_users_command: bool,
    unknown: &mut UnknownRecords,
) -> Vec<Piece> {
    if !matches!(message.kind.as_str(), "user" | "assistant") {
        unknown.add(&format!("message {}", message.kind));
        return Vec::new();
    }
    let is_summary = message.data["summary"] == true;
    let mut pieces = Vec::new();
    for PartRow { id, created, data: part } in &message.parts {
        let said = text(&part["text"]);
        match text(&part["type"]) {
            "text" if message.kind == "user" && !is_spoken(part) => {
                pieces.extend(notice(id, *created, said, folder))
            }
            "text" if message.kind == "assistant" && is_spoken(part) => {
                if !message.is_open() || !part["time"]["end"].is_null() {
                    let verb = if is_summary { Verb::Summary } else { Verb::Said };
                    pieces.push(Piece::new(id, *created, said, [Activity::line(verb, said)]));
                }
            }
            "tool" => {
                let (call_id, name, state) = (text(&part["callID"]), text(&part["tool"]), &part["state"]);
                let call =
                    ToolCall { id, created: *created, call_id, name, state, is_users: is_users_command };
                pieces.extend(call.piece());
            }
            "step-finish" => {
                let end = (part["reason"] == "stop" && !is_summary).then_some(Activity::TurnEnded);
                pieces.push(Piece::new(
                    id,
                    *created,
                    "tokens",
                    [tokens(&part["tokens"])].into_iter().chain(end),
                ));
            }
            kind if LEFT_OUT_PARTS.contains(&kind) => {}
            kind => unknown.add(&format!("part {kind}")),
        }
    }
    if message.data["error"].is_object() {
        pieces.push(Piece::new(&message.id, message.created, "error", [Activity::Interrupted]));
    }
    pieces
}

/// Of the client's own texts, those about an approved plan and about a subagent in the background.
fn notice(id: &str, created: i64, notice: &str, folder: &Path) -> Option<Piece> {
    if let Some(rest) = notice.strip_prefix("<task id=\"") {
        let subagent = rest.split_once('"').map(|(session, _)| session.into());
        return Some(Piece { subagent, ..Piece::new(id, created, notice, [subagents_report(notice)]) });
    }
    let file = between(notice.strip_prefix("The plan")?, " at ", " has been approved")?;
    // The path starts at the top of the worktree.
    let found = folder.ancestors().map(|top| top.join(file)).find(|path| path.exists());
    Some(Piece::new(id, created, notice, [plan_in(&found.unwrap_or_else(|| file.into()))]))
}
