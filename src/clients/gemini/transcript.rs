//! Reads Gemini CLI's chats: `<profile>/tmp/<project>/chats/session-<time>-<id>.jsonl`.
//!
//! A chat is a log of updates, in which a message is written again each time that it grows.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::Value;

use super::Gemini;
use crate::clients::jsonl::Records;
use crate::format::journal::{Line, TaskState, Verb};
use crate::format::time;
use crate::recorder::client::json::{items, text};
use crate::recorder::client::{Activity, Excerpt, Position, Step, Transcript, Transcripts};
use crate::recorder::files;

const SUMMARY: &str = "<state_snapshot>";

/// What the client and the hooks put in a message of the user's.
const INJECTED: [&str; 3] = ["<session_context>", "System: ", "atwz: you have worked"];

impl Transcripts for Gemini {
    fn read(&self, session: &str, path: &Path, from: Position) -> io::Result<Excerpt> {
        let (mut records, mut steps) = (Records::open(path, from)?, Vec::new());
        let cwd = path.ancestors().nth(2).and_then(project_of);
        // A compression repeats the messages that it keeps under new ids, between its summary and a `$patch`.
        let mut repeated: Option<i64> = None;
        let (mut start, mut summary) = (records.offset(), 0);
        while !records.is_enough(repeated.is_none())
            && let Some(record) = records.next::<Value>()?
        {
            let (id, at) =
                (format!("{session} {}", text(&record["id"])), time::parse_utc(text(&record["timestamp"])));
            if record["$patch"]["removeIds"].is_array()
                || repeated.zip(at).is_some_and(|(since, at)| at.timestamp() > since + 1)
            {
                repeated = None;
            }
            let activities = match text(&record["type"]) {
                _ if repeated.is_some() => Vec::new(),
                "user" => user_message(&record).into_iter().map(|activity| (id.clone(), activity)).collect(),
                "gemini" => said_and_done(&record, &id),
                _ => Vec::new(),
            };
            if matches!(&activities[..], [(_, Activity::Line(line))] if line.verb == Verb::Summary) {
                (repeated, summary) = (at.map(|at| at.timestamp()), start);
            }
            start = records.offset();
            steps.extend(
                activities
                    .into_iter()
                    .map(|(id, activity)| Step { cwd: cwd.clone(), ..Step::new(id, at, activity) }),
            );
        }
        // The next reader must know that the rest of the repeats is still to come.
        if repeated.is_some() && !records.is_enough(false) {
            records.give_back(summary);
        }
        records.excerpt(steps)
    }

    fn transcripts(&self, worktrees: &[PathBuf]) -> Vec<Transcript> {
        let projects =
            super::profile().map(|profile| files::children(&profile.join("tmp"))).unwrap_or_default();
        let ours = projects
            .into_iter()
            .filter(|folder| project_of(folder).is_some_and(|root| files::is_in(worktrees, &root)));
        let transcript = |path: PathBuf| {
            let header: Value = Records::open(&path, Position::default()).ok()?.next().ok()??;
            Some(Transcript {
                session: header["sessionId"].as_str().filter(|_| header["kind"] != "subagent")?.into(),
                path,
            })
        };
        ours.flat_map(|folder| files::children(&folder.join("chats"))).filter_map(transcript).collect()
    }
}

/// Whether a compression's summary was written past `watched`, which it advances.
pub fn has_summary(path: &Path, watched: &mut u64) -> io::Result<bool> {
    let offset = path.metadata()?.len().min(*watched);
    let mut records = Records::open(path, Position { offset, check: None })?;
    let mut found = false;
    while let Some(record) = records.next::<Value>()? {
        found |= record["type"] == "user"
            && matches!(user_message(&record), Some(Activity::Line(line)) if line.verb == Verb::Summary);
    }
    *watched = records.offset();
    Ok(found)
}

/// The project that a folder of the profile is for.
fn project_of(folder: &Path) -> Option<PathBuf> {
    Some(fs::read_to_string(folder.join(".project_root")).ok()?.trim_end().into())
}

fn user_message(record: &Value) -> Option<Activity> {
    let shown =
        Some(&record["displayContent"]).filter(|shown| !shown.is_null()).unwrap_or(&record["content"]);
    let own = |part: &'_ str| match part.strip_prefix("<hook_context>") {
        Some(rest) => rest.split_once("</hook_context>").map_or("", |(_, rest)| rest).trim().to_owned(),
        None => part.to_owned(),
    };
    let said = parts(shown).map(own).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n");
    match said
        .split_once(SUMMARY)
        .filter(|(before, _)| before.trim().is_empty() || before.starts_with("<scratchpad>"))
    {
        Some((_, summary)) => Some(Activity::line(Verb::Summary, summary.replace("</state_snapshot>", ""))),
        None => (!said.is_empty() && !INJECTED.iter().any(|start| said.starts_with(start)))
            .then(|| Activity::line(Verb::User, said)),
    }
}

fn said_and_done(record: &Value, id: &str) -> Vec<(String, Activity)> {
    let said: String = parts(&record["content"]).collect();
    let mut activities =
        Vec::from_iter((!said.trim().is_empty()).then(|| (id.to_owned(), Activity::line(Verb::Said, said))));
    let used = |key: &str| record["tokens"][key].as_u64().unwrap_or(0);
    activities.extend(
        record["tokens"].is_object().then(|| {
            (format!("{id} tokens"), Activity::Tokens(used("total").saturating_sub(used("cached"))))
        }),
    );
    for call in items(&record["toolCalls"]) {
        let (id, tool, input) = (format!("{id} {}", text(&call["id"])), text(&call["name"]), &call["args"]);
        let begun = match tool {
            "write_file" => Activity::edit(&id, text(&input["file_path"]), "", text(&input["content"])),
            "replace" => Activity::edit(
                &id,
                text(&input["file_path"]),
                text(&input["old_string"]),
                text(&input["new_string"]),
            ),
            "write_todos" => Activity::Line(Line::task_list(
                items(&input["todos"])
                    .map(|it| (TaskState::named(text(&it["status"])), text(&it["description"]))),
            )),
            _ => Activity::call(&id, super::call(tool, input)),
        };
        let output = if tool == "run_shell_command" {
            text(&call["result"][0]["functionResponse"]["response"]["output"])
        } else {
            ""
        };
        let failed = output
            .lines()
            .rev()
            .take(4)
            .any(|line| line.strip_prefix("Exit Code: ").is_some_and(|code| code != "0"));
        let ended: Vec<Activity> = match text(&call["status"]) {
            "success" => Activity::result(&id, failed, output).collect(),
            "error" => Activity::result(&id, true, "").collect(),
            "cancelled" => vec![Activity::Refused { call: id.clone() }],
            _ => Vec::new(),
        };
        activities.extend(
            [begun]
                .into_iter()
                .chain(ended)
                .enumerate()
                .map(|(index, activity)| (format!("{id} {index}"), activity)),
        );
    }
    activities
}

/// The texts of a message, which is one or a list of parts.
fn parts(content: &Value) -> impl Iterator<Item = &str> {
    content
        .as_str()
        .into_iter()
        .chain(items(content).filter(|part| part["thought"] != true).filter_map(|part| part["text"].as_str()))
}
