//! Reads Codex's rollouts: `<profile>/sessions/YYYY/MM/DD/rollout-<time>-<thread>.jsonl`.
//!
//! The model calls its tools from a script. What came of them is in the completed items, and only a
//! command that never completed is taken from the script's source.

use std::io;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Codex;
use crate::clients::jsonl::Records;
use crate::format::journal::{Line, TaskState, Verb};
use crate::format::{Time, time};
use crate::recorder::client::json::{items, text};
use crate::recorder::client::{Activity, Call, Excerpt, Position, Step, Transcript, Transcripts};
use crate::recorder::files;

impl Transcripts for Codex {
    fn read(&self, session: &str, path: &Path, from: Position) -> io::Result<Excerpt> {
        let meta = opening(path).unwrap_or_default();
        let mut reader = Reader { session, steps: Vec::new(), script: None };
        let mut records = Records::open(path, from)?;
        let (mut start, mut script) = (records.offset(), records.offset());
        while !records.is_enough(reader.script.is_none())
            && let Some(record) = records.next::<Value>()?
        {
            if is_script(&record) {
                script = start;
            }
            reader.take(&record, &records.stand_in_id(session));
            start = records.offset();
        }
        // Only a reader that has seen the script gives a command's item the id that it has now.
        if reader.script.as_ref().is_some_and(|(_, commands)| !commands.is_empty())
            && !records.is_enough(false)
        {
            records.give_back(script);
        }
        reader.close_script();
        for step in &mut reader.steps {
            (step.cwd, step.branch) = (meta["cwd"].as_str().map(PathBuf::from), None);
        }
        if let Some(first) = reader.steps.first_mut().filter(|_| from.offset == 0) {
            first.branch = meta["git"]["branch"].as_str().map(String::from);
        }
        records.excerpt(reader.steps)
    }

    fn transcripts(&self, worktrees: &[PathBuf]) -> Vec<Transcript> {
        let mut paths: Vec<PathBuf> =
            super::profile().map(|profile| profile.join("sessions")).into_iter().collect();
        for _ in ["year", "month", "day", "file"] {
            paths = paths.iter().flat_map(|folder| files::children(folder)).collect();
        }
        let transcript = |path: PathBuf| {
            let meta = opening(&path).filter(|meta| meta["parent_thread_id"].is_null())?;
            files::is_in(worktrees, Path::new(meta["cwd"].as_str()?))
                .then(|| Transcript { session: text(&meta["id"]).into(), path })
        };
        paths.into_iter().filter_map(transcript).collect()
    }
}

fn opening(path: &Path) -> Option<Value> {
    let mut first: Value = Records::open(path, Position::default()).ok()?.next().ok()??;
    (first["type"] == "session_meta").then(|| first["payload"].take())
}

fn is_script(record: &Value) -> bool {
    record["type"] == "response_item"
        && matches!(text(&record["payload"]["type"]), "custom_tool_call" | "function_call")
}

/// Each with its id first.
type Commands = Vec<(String, String)>;

struct Reader<'a> {
    session: &'a str,
    steps: Vec<Step>,
    /// The commands of the script that is running, which no item has reported yet.
    script: Option<(Option<Time>, Commands)>,
}

impl Reader<'_> {
    fn take(&mut self, record: &Value, stand_in: &str) {
        let (payload, at) = (&record["payload"], time::parse_utc(text(&record["timestamp"])));
        let activities = match (text(&record["type"]), text(&payload["type"])) {
            ("event_msg", "item_completed") => return self.item(&payload["item"], at, stand_in),
            _ if is_script(record) => {
                self.close_script();
                let source = payload["input"].as_str().unwrap_or(text(&payload["arguments"]));
                let call = format!("{} {}", self.session, payload["id"].as_str().unwrap_or(stand_in));
                self.script = Some((
                    at,
                    commands_in(source)
                        .enumerate()
                        .map(|(index, command)| (format!("{call} {index}"), command))
                        .collect(),
                ));
                plan(payload).into_iter().collect()
            }
            ("event_msg", "task_complete") => vec![Activity::TurnEnded],
            ("event_msg", "turn_aborted") => vec![Activity::Interrupted],
            ("event_msg", "token_count") => {
                let used = |key: &str| payload["info"]["last_token_usage"][key].as_u64().unwrap_or(0);
                vec![Activity::Tokens(
                    used("input_tokens")
                        .saturating_sub(used("cached_input_tokens"))
                        .saturating_add(used("output_tokens")),
                )]
            }
            ("compacted", _) => vec![Activity::line(Verb::Summary, text(&payload["message"]))],
            _ => Vec::new(),
        };
        if matches!(activities[..], [Activity::TurnEnded | Activity::Interrupted]) {
            self.close_script();
        }
        self.push(stand_in, at, activities);
    }

    fn item(&mut self, item: &Value, at: Option<Time>, stand_in: &str) {
        let said = || items(&item["content"]).map(|part| text(&part["text"])).collect::<Vec<_>>().join("\n");
        let (mut id, failed) = (stand_in.to_owned(), item["status"] != "completed");
        let activities = match text(&item["type"]) {
            kind @ ("UserMessage" | "AgentMessage") => {
                self.close_script();
                vec![Activity::line(if kind == "UserMessage" { Verb::User } else { Verb::Said }, said())]
            }
            "CommandExecution" => {
                let command = items(&item["command"]).last().map_or("", text);
                // It keeps the id that it has if a reader comes while it runs.
                if let Some((_, commands)) = &mut self.script
                    && let Some(index) = commands.iter().position(|(_, known)| known == command)
                {
                    id = commands.remove(index).0;
                }
                let result = Activity::result(&id, failed, text(&item["aggregated_output"]));
                [Activity::call(&id, Call::Shell(command))].into_iter().chain(result).collect()
            }
            "FileChange" => {
                let changes = item["changes"].as_object().into_iter().flatten();
                changes
                    .flat_map(|(path, change)| {
                        [edit(&id, path, change)].into_iter().chain(Activity::result(&id, failed, ""))
                    })
                    .collect()
            }
            "McpToolCall" => {
                let (tool, name) =
                    (text(&item["tool"]), format!("mcp__{}__{}", text(&item["server"]), text(&item["tool"])));
                let call = if item["server"] == "atwz" { Call::Atwz(tool) } else { Call::Other(&name) };
                [Activity::call(&id, call)].into_iter().chain(Activity::result(&id, failed, "")).collect()
            }
            "SubAgentActivity" if item["kind"] == "started" => {
                vec![Activity::line(Verb::Spawned, text(&item["agent_path"]))]
            }
            _ => Vec::new(),
        };
        self.push(&id, at, activities);
    }

    /// What is left of a script was running at a kill, or was refused. Nothing tells which.
    fn close_script(&mut self) {
        let (at, commands) = self.script.take().unwrap_or_default();
        for (id, command) in commands {
            self.push(&id, at, vec![Activity::call(&id, Call::Shell(&command))]);
        }
    }

    fn push(&mut self, id: &str, at: Option<Time>, activities: Vec<Activity>) {
        self.steps.extend(
            activities
                .into_iter()
                .enumerate()
                .map(|(index, activity)| Step::new(format!("{id} {index}"), at, activity)),
        );
    }
}

/// The texts that a script gives as `cmd`, where it gives them literally.
fn commands_in(source: &str) -> impl Iterator<Item = String> {
    source.split("cmd").skip(1).filter_map(|rest| {
        let value = rest.trim_start_matches('"').strip_prefix(':')?;
        serde_json::Deserializer::from_str(value).into_iter::<String>().next()?.ok()
    })
}

/// The client's list of tasks, from the arguments of `update_plan`.
fn plan(call: &Value) -> Option<Activity> {
    let source = match text(&call["name"]) {
        "update_plan" => text(&call["arguments"]),
        _ => {
            let (_, rest) = text(&call["input"]).split_once("update_plan(")?;
            &rest[..=rest.find("})")?]
        }
    };
    let plan: Value = jsonc_parser::parse_to_serde_value(source, &Default::default()).ok()?;
    Some(Activity::Line(Line::task_list(
        items(&plan["plan"]).map(|step| (TaskState::named(text(&step["status"])), text(&step["step"]))),
    )))
}

fn edit(id: &str, path: &str, change: &Value) -> Activity {
    let side = |own: char| {
        let lines =
            text(&change["unified_diff"]).lines().filter_map(move |line| line.strip_prefix([own, ' ']));
        lines.flat_map(|line| [line, "\n"]).collect::<String>()
    };
    match text(&change["type"]) {
        "add" => Activity::edit(id, path, "", text(&change["content"])),
        _ => Activity::edit(id, path, &side('-'), &side('+')),
    }
}
