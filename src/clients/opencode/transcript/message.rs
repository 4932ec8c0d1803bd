//! A message of either version, and the pieces into which each version's reader takes it apart.

use serde_json::Value;

use crate::recorder::client::Activity;

pub struct MessageRow {
    pub id: String,
    /// In milliseconds. A fork keeps it, and gives the message a new id.
    pub created: i64,
    /// `user`, `assistant`, or another of the types of version 2.
    pub kind: String,
    pub data: Value,
    /// In version 1.
    pub parts: Vec<PartRow>,
    /// The length of its JSON.
    pub size: usize,
}

pub struct PartRow {
    pub id: String,
    pub created: i64,
    pub data: Value,
}

impl MessageRow {
    /// Whether the client has yet to finish it, or was killed first.
    pub fn is_open(&self) -> bool {
        match self.kind.as_str() {
            "assistant" | "shell" => self.data["time"]["completed"].is_null(),
            "compaction" => self.data["status"] == "running",
            _ => false,
        }
    }
}

/// A part of a message that gives steps.
pub struct Piece {
    pub id: String,
    pub created: i64,
    /// What tells it from the message's other pieces. It stays as the piece grows, and in a copy.
    pub likeness: String,
    pub activities: Vec<Activity>,
    /// The session of a subagent whose work comes with it.
    pub subagent: Option<String>,
}

impl Piece {
    pub fn new(
        id: &str,
        created: i64,
        likeness: &str,
        activities: impl IntoIterator<Item = Activity>,
    ) -> Self {
        let activities = activities.into_iter().collect();
        Self { id: id.into(), created, likeness: likeness.into(), activities, subagent: None }
    }
}

/// What one request to the model used, but for what the provider had in its cache.
pub fn tokens(used: &Value) -> Activity {
    let count = |value: &Value| value.as_u64().unwrap_or(0);
    Activity::Tokens(match count(&used["total"]) {
        0 => {
            let kinds = [&used["input"], &used["output"], &used["reasoning"], &used["cache"]["write"]];
            kinds.into_iter().map(count).fold(0, u64::saturating_add)
        }
        total => total.saturating_sub(count(&used["cache"]["read"])),
    })
}

/// `opencode run` puts quotes around a prompt with a space in it, and a backslash before each of its own.
pub fn unquoted(prompt: &str) -> String {
    let inner = prompt.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    match inner.filter(|inner| inner.contains(' ') && !inner.replace("\\\"", "").contains('"')) {
        Some(inner) => inner.replace("\\\"", "\""),
        None => prompt.into(),
    }
}
