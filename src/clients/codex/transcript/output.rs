//! What came of a command: as its item says, or as the model was told in any version's wording.

use serde_json::Value;

use crate::clients::steps::parsed;
use crate::format::journal::Outcome;
use crate::recorder::client::json::{items, text};

/// What Codex tells the model of a call that the user, a policy or a hook did not let run.
const REFUSALS: &[&str] = &[
    "Rejected(",
    "blocked by PreToolUse hook",
    "command rejected",
    "patch rejected",
    "rejected by user",
    "user cancelled MCP tool call",
    "user rejected MCP tool call",
];

pub enum CommandEnd {
    Ended {
        outcome: Outcome,
        output: String,
    },
    /// It goes on, as the process with this id.
    Running(String),
    Refused,
}

impl CommandEnd {
    /// From a `CommandExecution` item, or a legacy `exec_command_end` event.
    pub fn of_item(item: &Value) -> Self {
        let output = match item["aggregated_output"].as_str() {
            Some(output) => output.into(),
            None => [text(&item["stdout"]), text(&item["stderr"])].concat(),
        };
        let outcome = match (text(&item["status"]), item["exit_code"].as_i64()) {
            ("declined", _) => return Self::Refused,
            ("in_progress", _) => return Self::Running(text(&item["process_id"]).into()),
            ("failed", None | Some(0)) => Outcome::Failed,
            (_, Some(-1)) if output.contains("aborted by user") => Outcome::Killed,
            (_, status) => Outcome::of_exit_code(status.unwrap_or(0)),
        };
        Self::Ended { outcome, output }
    }

    /// From the output of a tool, or from one value that a script printed.
    pub fn of_output(told: &str) -> Option<Self> {
        let result = parsed(told);
        if result.is_object() {
            return match result["exit_code"].as_i64().or(result["metadata"]["exit_code"].as_i64()) {
                Some(status) => Some(Self::exited(status, text(&result["output"]))),
                None => result["session_id"].as_u64().map(|process| Self::Running(process.to_string())),
            };
        }
        let (head, output) = told.split_once("\nOutput:").unwrap_or((told, ""));
        let field = |label: &str| head.lines().find_map(|line| line.strip_prefix(label));
        if let Some(status) = field("Exit code: ").or(field("Process exited with code ")) {
            return Some(Self::exited(status.trim().parse().ok()?, output));
        }
        if let Some(process) = field("Process running with session ID ") {
            return Some(Self::Running(process.trim().into()));
        }
        let killed = Self::Ended { outcome: Outcome::Killed, output: String::new() };
        head.lines().any(|line| line.starts_with("aborted")).then_some(killed)
    }

    /// From the text of a call that raised an error.
    pub fn of_error(error: &str) -> Self {
        if REFUSALS.iter().any(|refusal| error.contains(refusal)) {
            return Self::Refused;
        }
        let outcome = if error.contains("timed out") { Outcome::TimedOut } else { Outcome::Failed };
        Self::Ended { outcome, output: error.into() }
    }

    fn exited(status: i64, output: &str) -> Self {
        Self::Ended { outcome: Outcome::of_exit_code(status), output: output.into() }
    }
}

/// The texts of a call's output, which is one text, a list of parts, or in old rollouts an object.
pub fn texts(output: &Value) -> Vec<&str> {
    match output.as_str().or(output["content"].as_str()) {
        Some(whole) => vec![whole],
        None => items(output).filter_map(|part| part["text"].as_str()).collect(),
    }
}

/// The error that ended a script.
pub fn script_error<'a>(texts: &[&'a str]) -> Option<&'a str> {
    if !texts.first()?.starts_with("Script failed") {
        return None;
    }
    texts.iter().rev().find_map(|text| Some(text.rsplit_once("Script error:")?.1.trim()))
}
