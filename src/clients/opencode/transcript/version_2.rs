//! The messages of version 2: the table `session_message`.

use rusqlite::Row;

use super::database;
use super::message::{MessageRow, Piece, tokens, unquoted};
use super::tools::{ToolCall, command_outcome, subagents_report};
use crate::clients::steps::between;
use crate::format::journal::{UnknownRecords, Verb};
use crate::recorder::client::Activity;
use crate::recorder::client::json::{items, text};

pub const LATER_MESSAGES: &str = "SELECT id, type, time_created, data FROM session_message
    WHERE session_id = ?1 AND time_created >= ?2 ORDER BY time_created, seq";
pub const EARLIER_MESSAGES: &str = "SELECT id, type, time_created, data FROM session_message
    WHERE session_id = ?1 AND time_created < ?2 ORDER BY time_created DESC, seq DESC";

/// Changes of settings, and the client's instructions to the model. A `user` message is all request.
const LEFT_OUT_MESSAGES: &[&str] =
    &["agent-switched", "location-switched", "model-switched", "skill", "system", "user"];

pub fn message(row: &Row<'_>) -> rusqlite::Result<MessageRow> {
    database::message(row, |data| if data.is_object() { row.get("type") } else { Ok("malformed".into()) })
}

pub fn request(message: &MessageRow) -> Option<Activity> {
    let said = text(&message.data["text"]);
    // The client wraps a goal in its own words, and repeats it with no description until it is met.
    let is_new = message.kind == "user" || text(&message.data["description"]).starts_with("Goal: ");
    if message.data["metadata"]["source"] == "goal" && is_new {
        let objective = between(said, "<untrusted_objective>", "</untrusted_objective>")?;
        return Some(Activity::prompt(
            objective.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"),
        ));
    }
    (message.kind == "user" && !said.trim().is_empty()).then(|| Activity::prompt(unquoted(said)))
}

/// All but its request.
pub fn pieces(message: &MessageRow, unknown: &mut UnknownRecords) -> Vec<Piece> {
    let data = &message.data;
    let whole = |likeness: &str, activities: Vec<Activity>| {
        Piece::new(&message.id, message.created, likeness, activities)
    };
    let mut pieces = match message.kind.as_str() {
        "assistant" => content(message, unknown),
        "synthetic" => Vec::from_iter(notice(message)),
        "shell" => {
            let shell = data["shellID"].as_str().unwrap_or(&message.id);
            let mut activities = vec![Activity::user_ran(shell, text(&data["command"]))];
            if data["status"] != "running" {
                activities.extend(Activity::ended(
                    shell,
                    command_outcome(data),
                    text(&data["output"]["output"]),
                ));
            }
            vec![whole(shell, activities)]
        }
        "compaction" if data["status"] == "completed" => {
            vec![whole("summary", vec![Activity::line(Verb::Summary, text(&data["summary"]))])]
        }
        "compaction" => Vec::new(),
        "idle" if data["outcome"] == "succeeded" => vec![whole("idle", vec![Activity::TurnEnded])],
        "idle" => vec![whole("idle", vec![Activity::Interrupted])],
        kind if LEFT_OUT_MESSAGES.contains(&kind) => Vec::new(),
        kind => {
            unknown.add(&format!("message {kind}"));
            Vec::new()
        }
    };
    if data["tokens"].is_object() && !message.is_open() {
        let end = (data["finish"] == "stop").then_some(Activity::TurnEnded);
        let activities = [tokens(&data["tokens"])].into_iter().chain(end);
        pieces.push(Piece::new(&format!("{} tokens", message.id), message.created, "tokens", activities));
    }
    pieces
}

fn content(message: &MessageRow, unknown: &mut UnknownRecords) -> Vec<Piece> {
    let content = &message.data["content"];
    if !content.is_array() {
        unknown.add("message without content");
    }
    let mut pieces = Vec::new();
    for (index, part) in items(content).enumerate() {
        let id = format!("{} {index}", message.id);
        let created = part["time"]["created"].as_i64().unwrap_or(message.created);
        match text(&part["type"]) {
            // Only the last part of an open message may still grow.
            "text" if message.is_open() && content.get(index + 1).is_none() => {}
            "text" => {
                let said = text(&part["text"]);
                pieces.push(Piece::new(&id, created, said, [Activity::line(Verb::Said, said)]));
            }
            "tool" => {
                let (call_id, name, state) = (text(&part["id"]), text(&part["name"]), &part["state"]);
                pieces.extend(ToolCall { id: &id, created, call_id, name, state, is_users: false }.piece());
            }
            "reasoning" => {}
            kind => unknown.add(&format!("part {kind}")),
        }
    }
    pieces
}

/// Of the client's own messages, those that tell the end of a command or a subagent in the background.
fn notice(message: &MessageRow) -> Option<Piece> {
    let (said, about) = (text(&message.data["text"]), &message.data["metadata"]);
    match text(&about["source"]) {
        "shell" => {
            let output = between(said, "\">\n", "</shell>").unwrap_or_default();
            let end = Activity::ended(about["shellID"].as_str()?, command_outcome(about), output);
            Some(Piece::new(&message.id, message.created, said, end))
        }
        "subagent" => Some(Piece {
            subagent: about["childID"].as_str().map(String::from),
            ..Piece::new(&message.id, message.created, said, [subagents_report(said)])
        }),
        _ => None,
    }
}
