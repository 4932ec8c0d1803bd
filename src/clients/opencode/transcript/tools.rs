//! A tool call of either version, with what came of it.

use serde_json::Value;

use super::message::Piece;
use crate::clients::opencode::{self, PATCH_TOOLS, SHELL_TOOLS, SPAWN_TOOLS, file_of};
use crate::clients::patch::{self, FileEdit};
use crate::clients::steps::{between, refused, report, result};
use crate::format::journal::{Line, Outcome, TaskState, Verb};
use crate::recorder::client::json::{items, text};
use crate::recorder::client::{Activity, Call};

/// The client's own tools that only look, or that run others. Any other comes from an MCP server or a plugin.
const LOOKING_TOOLS: &[&str] = &[
    "batch",
    "codesearch",
    "execute",
    "glob",
    "grep",
    "invalid",
    "list",
    "lsp",
    "question",
    "webfetch",
    "websearch",
];

pub struct ToolCall<'a> {
    pub id: &'a str,
    pub created: i64,
    /// The model's id of it.
    pub call_id: &'a str,
    pub name: &'a str,
    pub state: &'a Value,
    /// Whether it is a command that the user ran with `!`.
    pub is_users: bool,
}

enum CallEnd<'a> {
    Running,
    Ended(Outcome),
    /// With the user's reason, if one was given.
    Refused(Option<&'a str>),
}

impl ToolCall<'_> {
    /// `None` while the model is still writing it.
    pub fn piece(&self) -> Option<Piece> {
        if matches!(text(&self.state["status"]), "pending" | "streaming") {
            return None;
        }
        let metadata = &self.state["metadata"];
        let subagent = metadata["sessionId"].as_str().or(metadata["sessionID"].as_str());
        Some(Piece {
            subagent: subagent.filter(|_| SPAWN_TOOLS.contains(&self.name)).map(String::from),
            ..Piece::new(self.id, self.created, self.call_id, self.activities())
        })
    }

    fn activities(&self) -> Vec<Activity> {
        let (id, end) = (self.id, self.end());
        let ending = |id: &str| match end {
            CallEnd::Running => None,
            CallEnd::Ended(outcome) => Some(result(id, outcome)),
            CallEnd::Refused(_) => Some(refused(id)),
        };
        let mut activities = match self.edits() {
            Some(edits) => patch::activities(id, &edits, ending),
            None => vec![self.start()],
        };
        match end {
            CallEnd::Ended(Outcome::Done) => activities.extend(self.success()),
            CallEnd::Ended(outcome) if SHELL_TOOLS.contains(&self.name) => {
                activities.extend(Activity::ended(id, outcome, self.error()));
            }
            _ => activities.extend(ending(id)),
        }
        if let CallEnd::Refused(Some(reason)) = end {
            activities.push(Activity::line(Verb::Objection, reason));
        }
        activities
    }

    fn edits(&self) -> Option<Vec<FileEdit>> {
        let input = &self.state["input"];
        let replacement =
            |edit: &Value| FileEdit::new(file_of(input), text(&edit["oldString"]), text(&edit["newString"]));
        match self.name {
            "write" => Some(vec![FileEdit::new(file_of(input), "", text(&input["content"]))]),
            "edit" => Some(vec![replacement(input)]),
            "multiedit" => Some(items(&input["edits"]).map(replacement).collect()),
            name if PATCH_TOOLS.contains(&name) => {
                let asked = patch::edits(text(&input["patchText"]));
                let applied = items(&self.state["metadata"]["files"]).map(|file| {
                    let diff = file["patch"].as_str().unwrap_or(text(&file["diff"]));
                    let path = file["filePath"].as_str().unwrap_or(text(&file["file"]));
                    FileEdit::of_diff(path, file["movePath"].as_str(), diff)
                });
                Some(if asked.is_empty() { applied.collect() } else { asked })
            }
            _ => None,
        }
    }

    fn start(&self) -> Activity {
        let input = &self.state["input"];
        match opencode::call(self.name, input) {
            Call::Shell(line) if self.is_users => Activity::user_ran(self.id, line),
            _ if self.name == "todowrite" => {
                let todos = items(&input["todos"]);
                let tasks =
                    todos.map(|todo| (TaskState::named(text(&todo["status"])), text(&todo["content"])));
                Activity::Line(Line::task_list(tasks))
            }
            call @ Call::Other(tool) if !LOOKING_TOOLS.contains(&tool) => {
                let line = Some(Line::new(Verb::Called, tool));
                Activity::Call { call: self.id.into(), line, purpose: call.purpose() }
            }
            call => Activity::call(self.id, call),
        }
    }

    fn error(&self) -> &str {
        self.state["error"].as_str().unwrap_or(text(&self.state["error"]["message"]))
    }

    fn end(&self) -> CallEnd<'_> {
        let (error, kind) = (self.error(), text(&self.state["error"]["type"]));
        let is_rule =
            error.contains("specified a rule which prevents") || error.starts_with("Permission denied: ");
        match text(&self.state["status"]) {
            "completed" => CallEnd::Ended(Outcome::Done),
            "error" if error.contains("The user rejected permission") => {
                CallEnd::Refused(error.split_once("with the following feedback: ").map(|(_, reason)| reason))
            }
            "error" if is_rule || error.starts_with("atwz: ") || error.starts_with("The user declined") => {
                CallEnd::Refused(None)
            }
            "error" if kind == "permission.rejected" => CallEnd::Refused(Some(error)),
            "error" if kind == "aborted" || error == "Tool execution aborted" => {
                CallEnd::Ended(Outcome::Killed)
            }
            "error" => CallEnd::Ended(Outcome::Failed),
            _ => CallEnd::Running,
        }
    }

    /// The end of a call that the client counts as completed. It says so of a command that failed, too.
    fn success(&self) -> Vec<Activity> {
        let (id, metadata) = (self.id, &self.state["metadata"]);
        let output = self.state["output"].as_str().unwrap_or(text(&self.state["content"][0]["text"]));
        if SHELL_TOOLS.contains(&self.name) {
            if let Some(task) = metadata["shellID"].as_str().filter(|_| metadata["status"] == "running") {
                return vec![Activity::Detached { call: id.into(), task: task.into() }];
            }
            let notes = ["<shell_metadata>", "<bash_metadata>", "<metadata>"];
            let (output, note) = notes.iter().find_map(|tag| output.rsplit_once(tag)).unwrap_or((output, ""));
            let outcome = if note.contains("exceeding timeout") {
                Outcome::TimedOut
            } else if note.contains("User aborted the command") {
                Outcome::Killed
            } else {
                command_outcome(metadata)
            };
            return Activity::ended(id, outcome, output.strip_prefix("(no output)").unwrap_or(output)).into();
        }
        let mut activities = vec![result(id, Outcome::Done)];
        if self.name == "question" {
            for (question, given) in items(&self.state["input"]["questions"]).zip(items(&metadata["answers"]))
            {
                let reply = items(given).map(text).collect::<Vec<_>>().join("; ");
                if !reply.is_empty() {
                    activities.extend(Activity::answered(text(&question["question"]), reply));
                }
            }
        } else if SPAWN_TOOLS.contains(&self.name)
            && metadata["status"] != "running"
            && metadata["background"] != true
        {
            activities.push(subagents_report(output));
        }
        activities
    }
}

/// From the fields in which either version says how a command ended.
pub fn command_outcome(ended: &Value) -> Outcome {
    if ended["timeout"] == true || ended["status"] == "timeout" {
        return Outcome::TimedOut;
    }
    if ended["signal"].is_string() || ended["status"] == "killed" || ended["state"] == "cancelled" {
        return Outcome::Killed;
    }
    match ended.get("exit") {
        Some(exit) => exit.as_i64().map_or(Outcome::Killed, Outcome::of_exit_code),
        None => Outcome::Done,
    }
}

/// What a subagent said last, without the client's wrapping.
pub fn subagents_report(told: &str) -> Activity {
    let in_version_1 = || {
        between(told, "<task_result>", "</task_result>").or(between(told, "<task_error>", "</task_error>"))
    };
    let in_version_2 = || between(told.strip_prefix("<subagent ")?, "\n", "</subagent>");
    let bare = told.split_once("<task_metadata>").map_or(told, |(said, _)| said);
    report("", in_version_2().or_else(in_version_1).unwrap_or(bare))
}
