//! The ends of what runs in the background: commands, subagents and workflows.

use std::path::Path;

use serde_json::Value;

use super::elements::part;
use crate::format::journal::{Line, Outcome, Verb};
use crate::format::text::short_id;
use crate::recorder::client::Activity;
use crate::recorder::client::json::text;
use crate::recorder::files;

/// How much of the end of a command's output is searched for its error, in bytes.
const LAST_OUTPUT: u64 = 64 << 10;

/// A task that is over.
pub struct EndedTask {
    /// Each id that it may be known by. The first is the task's own.
    pub ids: Vec<String>,
    /// The run of a workflow, if the client says.
    pub run: Option<String>,
    pub outcome: Outcome,
    /// What a command printed.
    pub output: String,
    /// What a subagent or a workflow answered.
    pub report: Option<String>,
}

impl EndedTask {
    /// From the client's notice. `None` if the task still runs.
    pub fn notified(notification: &str) -> Option<Self> {
        let part = |tag: &str| part(notification, tag);
        let summary = part("summary").unwrap_or_default();
        let code = summary.rsplit_once("exit code ").and_then(|(_, code)| exit_code(code));
        let outcome = outcome(part("status")?, code)?;
        let ids = ["task-id", "shell-id", "agent-id", "tool-use-id"].into_iter().filter_map(part);
        let ids: Vec<String> = ids.map(str::to_owned).collect();
        let name = format!("tasks/{}.output", ids.first()?);
        let is_its_output = |file: &&Path| summary.starts_with("Background command") && file.ends_with(&name);
        let file = part("output-file").map(Path::new).filter(is_its_output);
        let output = file.and_then(|file| files::end_of(file, LAST_OUTPUT).ok()).unwrap_or_default();
        // A workflow's answer is written as JSON.
        let report = part("result").map(|result| serde_json::from_str(result).unwrap_or(result.to_owned()));
        let run = notification.split(['/', '\\']).find(|name| name.starts_with("wf_") && !name.contains(' '));
        Some(Self { ids, run: run.map(str::to_owned), outcome, output, report })
    }

    /// From the result of the tool that asked about it, or stopped it.
    pub fn asked_about(tool: &str, details: &Value) -> Option<Self> {
        let task = if details["task"].is_object() { &details["task"] } else { details };
        let id = ["task_id", "shellId", "shell_id"].iter().find_map(|key| task[key].as_str())?;
        let status =
            if matches!(tool, "TaskStop" | "KillShell") { "killed" } else { task["status"].as_str()? };
        Some(Self {
            ids: vec![id.into()],
            run: None,
            outcome: outcome(status, task["exitCode"].as_i64())?,
            output: ["output", "stdout", "stderr"].map(|key| text(&task[key])).join("\n"),
            report: task["result"].as_str().map(last_words),
        })
    }

    /// The results come first, so that the ids of those steps do not depend on the rest.
    pub fn activities(&self) -> Vec<Activity> {
        let ended = self.ids.iter().map(|id| Activity::ended(id, self.outcome, &self.output).into());
        let (results, outputs): (Vec<_>, Vec<_>) = ended.unzip();
        results.into_iter().chain(outputs).collect()
    }

    /// With the id of its step. The client may give one report several times, in several ways.
    pub fn report(&self) -> Option<(String, Line)> {
        let report = self.report.as_deref()?.trim();
        let who = if self.is_workflow() { "workflow" } else { "subagent" };
        Some((
            format!("{} report {}", self.ids[0], short_id(&[report])),
            Line::new(Verb::Report(who.into()), report),
        ))
    }

    pub fn is_workflow(&self) -> bool {
        self.ids[0].starts_with('w')
    }
}

/// Some versions of the client give a subagent's whole log for its result, with a line for each call.
fn last_words(result: &str) -> String {
    let lines: Vec<&str> = result.lines().collect();
    let last_call = lines.iter().rposition(|line| line.starts_with("[Tool: "));
    lines[last_call.map_or(0, |index| index + 1)..].join("\n")
}

fn outcome(status: &str, code: Option<i64>) -> Option<Outcome> {
    match status {
        "running" | "pending" => None,
        "killed" | "stopped" => Some(Outcome::Killed),
        "completed" => Some(code.map_or(Outcome::Done, Outcome::of_exit_code)),
        _ => Some(code.filter(|code| *code != 0).map_or(Outcome::Failed, Outcome::of_exit_code)),
    }
}

/// The number that `text` starts with.
pub fn exit_code(text: &str) -> Option<i64> {
    text.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}
