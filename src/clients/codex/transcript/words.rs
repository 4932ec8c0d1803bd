//! The user's words in a rollout: prompts, goals, and answers to questions.

use serde_json::Value;

use super::rollout::Rollout;
use crate::clients::steps::parsed;
use crate::recorder::client::Activity;
use crate::recorder::client::json::{items, text};

/// An editor or the app puts what is open and selected first, and one of these before the user's own words.
const REQUEST_HEADINGS: [&str; 2] = ["\n## My request for Codex:", "\n## My request:"];
/// What Codex sends in the user's name, which a bare rollout does not mark.
const CONTEXTS: [&str; 2] = ["<environment_context>", "<user_instructions>"];

/// What the user typed, if the record is a prompt.
pub fn prompt(rollout: &Rollout, record: &Value) -> Option<String> {
    let payload = &record["payload"];
    let (message, has_attachment) = match (text(&record["type"]), text(&payload["type"])) {
        ("event_msg", "item_completed") if payload["item"]["type"] == "UserMessage" => {
            let content = &payload["item"]["content"];
            (joined(content), items(content).any(|part| part["text"].is_null()))
        }
        ("event_msg", "user_message") if payload["kind"].as_str().is_none_or(|kind| kind == "plain") => {
            let mut images = items(&payload["images"]).chain(items(&payload["local_images"]));
            (text(&payload["message"]).to_owned(), images.next().is_some())
        }
        ("message", _) if rollout.is_bare && record["role"] == "user" => {
            let message = joined(&record["content"]);
            if CONTEXTS.iter().any(|tag| message.starts_with(tag)) {
                return None;
            }
            (message, false)
        }
        _ => return None,
    };
    match without_editor_context(&message).trim() {
        "" => has_attachment.then(|| "[an attachment]".into()),
        typed => Some(typed.into()),
    }
}

fn without_editor_context(message: &str) -> &str {
    let context_and_request = REQUEST_HEADINGS.iter().find_map(|heading| message.rsplit_once(heading));
    match context_and_request {
        Some((context, request)) if context.trim_start().starts_with(['#', '<']) => request,
        _ => message,
    }
}

/// The id and the objective of a goal. Codex repeats it with each change of its status or its cost, and in
/// a fork, so the id is the same for all of those.
pub fn goal<'a>(rollout: &Rollout, record: &'a Value) -> Option<(String, &'a str)> {
    if record["payload"]["type"] != "thread_goal_updated" {
        return None;
    }
    let goal = &record["payload"]["goal"];
    let objective = goal["objective"].as_str()?;
    let thread = rollout.meta["forked_from_id"].as_str().unwrap_or(&rollout.thread);
    Some((format!("{thread} goal {}", crc32fast::hash(objective.as_bytes())), objective))
}

/// The questions of a call of `request_user_input`, each with what the user chose and noted.
pub fn answers(arguments: &Value, output: &str) -> Vec<Activity> {
    let output = parsed(output);
    let mut activities = Vec::new();
    for question in items(&arguments["questions"]) {
        let given = items(&output["answers"][text(&question["id"])]["answers"]).map(text);
        let given: Vec<&str> = given.map(|it| it.strip_prefix("user_note: ").unwrap_or(it)).collect();
        if !given.is_empty() {
            let reply = if question["isSecret"] == true { "[a secret]".into() } else { given.join("; ") };
            activities.extend(Activity::answered(text(&question["question"]), reply));
        }
    }
    activities
}

/// The texts among the parts of a message.
pub fn joined(parts: &Value) -> String {
    items(parts).filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n")
}
