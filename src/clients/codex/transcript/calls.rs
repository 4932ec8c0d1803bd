//! Joins the model's calls with what came of them, so that each command and each patch is one step.
//!
//! A command may be reported up to three times: in the call, in its item, and in the call's output. A slow
//! one's item comes after later calls. One that the sandbox or a hook refused, or that ran at a kill, has no
//! item. All reports give steps under the id of the call, so the recorder takes the first of each.

use std::collections::VecDeque;

use serde_json::Value;

use super::output::{self, CommandEnd};
use super::rollout::Rollout;
use super::script::{Intent, ShellUse, command_line};
use super::words;
use crate::clients::patch::{self, FileEdit};
use crate::clients::steps::{numbered, parsed, refused, result};
use crate::format::Time;
use crate::format::journal::Outcome;
use crate::recorder::client::json::{items, text};
use crate::recorder::client::{Activity, Call, Step};

/// How far into the rollout a call is waited for, in bytes. An item that comes later is a step of its own.
const PATIENCE: u64 = 1 << 20;
/// How many calls, and how many commands, are waited for at once.
const MOST_AWAITED: usize = 256;

/// Where a record is, and the id that it has if it names none.
#[derive(Clone, Copy)]
pub struct RecordPlace<'a> {
    pub id: &'a str,
    pub at: Option<Time>,
    pub offset: u64,
}

/// A call that has no output yet.
pub struct OpenCall {
    pub tool: String,
    pub arguments: Value,
    call_id: String,
    /// What the ids of its steps start with.
    id: String,
    offset: u64,
    intent: Intent,
}

struct AwaitedCommand {
    id: String,
    line: String,
    at: Option<Time>,
    offset: u64,
    process: Option<String>,
    /// Whether its start has been given as a step.
    is_announced: bool,
    /// Whether an output has told its end. Its item may still follow.
    has_ended: bool,
}

#[derive(Default)]
pub struct Calls {
    open: VecDeque<OpenCall>,
    commands: VecDeque<AwaitedCommand>,
}

impl Calls {
    /// Whether a reader could start here and give the same ids.
    pub fn is_at_rest(&self) -> bool {
        self.open.is_empty() && self.commands.is_empty()
    }

    pub fn sets_goal(&self) -> bool {
        self.open.iter().any(|call| call.intent.sets_goal)
    }

    pub fn open(&self, call_id: &str) -> Option<&OpenCall> {
        self.open.iter().rfind(|call| call.call_id == call_id)
    }

    pub fn begin(&mut self, thread: &str, call: &Value, place: RecordPlace<'_>) -> Vec<Step> {
        let mut steps = self.announce();
        let id = format!("{thread} {}", call["id"].as_str().unwrap_or(place.id));
        let (tool, arguments) = match call["action"].as_object() {
            Some(action) => ("local_shell".into(), action.clone().into()),
            None => (tool_name(call), parsed(text(&call["arguments"]))),
        };
        let mut intent = Intent::of(&tool, &arguments, text(&call["input"]));
        steps.extend(numbered(place.id, place.at, intent.tasks.take().map(Activity::Line)));
        for (index, shell) in intent.shell.iter().enumerate() {
            if let ShellUse::Run(line) = shell {
                self.commands.push_back(AwaitedCommand {
                    id: format!("{id} {index}"),
                    line: line.clone(),
                    at: place.at,
                    offset: place.offset,
                    process: None,
                    is_announced: false,
                    has_ended: false,
                });
            }
        }
        let call_id = text(&call["call_id"]).into();
        self.open.push_back(OpenCall { tool, arguments, call_id, id, offset: place.offset, intent });
        steps
    }

    /// Takes a `CommandExecution` item, or a legacy `exec_command_end` event.
    pub fn end_command(&mut self, item: &Value, place: RecordPlace<'_>) -> Vec<Step> {
        let (line, end) = (command_line(&item["command"]), CommandEnd::of_item(item));
        if item["source"] == "user_shell" {
            return steps_of_command(place.id, Activity::user_ran(place.id, &line), end, place.at);
        }
        let process = item["process_id"].as_str();
        let awaited = (self.commands.iter())
            .rposition(|command| process.is_some() && command.process.as_deref() == process)
            .or_else(|| self.commands.iter().rposition(|command| command.line == line));
        let id = awaited.map_or(place.id, |index| &self.commands[index].id).to_owned();
        if let Some(index) = awaited.filter(|_| !matches!(end, CommandEnd::Running(_))) {
            self.commands.remove(index);
        }
        steps_of_command(&id, Activity::call(&id, Call::Shell(&line)), end, place.at)
    }

    /// Takes a `FileChange` item, or a legacy `patch_apply_end` event.
    pub fn end_patch(&mut self, item: &Value, place: RecordPlace<'_>) -> Vec<Step> {
        let call_id = item["call_id"].as_str().unwrap_or(text(&item["id"]));
        let own = self.open.iter().rposition(|call| call.call_id == call_id);
        if let Some(index) = own.or(self.open.iter().rposition(|call| call.intent.patch.is_some())) {
            self.open[index].intent.patch = None;
        }
        let changes = item["changes"].as_object().into_iter().flatten();
        let edits: Vec<FileEdit> = changes.map(|(path, change)| file_edit(path, change)).collect();
        let end = |id: &str| match text(&item["status"]) {
            "declined" => Some(refused(id)),
            "failed" => Some(result(id, Outcome::Failed)),
            _ if item["success"] == false => Some(result(id, Outcome::Failed)),
            _ => Some(result(id, Outcome::Done)),
        };
        numbered(place.id, place.at, patch::activities(place.id, &edits, end))
    }

    /// Takes a call's output, and returns the call too.
    pub fn end(
        &mut self,
        rollout: &Rollout,
        record: &Value,
        at: Option<Time>,
    ) -> Option<(OpenCall, Vec<Step>)> {
        let index = self.open.iter().rposition(|call| record["call_id"] == *call.call_id)?;
        let call = self.open.remove(index)?;
        let texts = output::texts(&record["output"]);
        let whole = texts.join("\n");
        // The user may have declined it, or it may still run. Its item will say which.
        if rollout.has_items() && whole.starts_with("aborted") {
            return Some((call, Vec::new()));
        }
        let mut ends: Vec<CommandEnd> = texts.iter().filter_map(|told| CommandEnd::of_output(told)).collect();
        let error = if call.tool == "exec" {
            output::script_error(&texts)
        } else {
            Some(whole.as_str()).filter(|_| ends.is_empty() && !whole.starts_with("Success"))
        };

        let mut steps = Vec::new();
        if let Some(patch) = &call.intent.patch {
            // A script's patch that was applied has its item. Without one, only an error says what came of it.
            let end = match error {
                Some(error) if call.intent.shell.is_empty() => Some(CommandEnd::of_error(error)),
                _ if call.tool == "exec" => None,
                _ => ends.pop().or(Some(CommandEnd::Ended { outcome: Outcome::Done, output: whole.clone() })),
            };
            steps.extend(end.iter().flat_map(|end| steps_of_patch(&call.id, patch, end, at)));
        }
        // Results say nothing of whose they are, so they count only if each use of the shell has one.
        if ends.len() + 1 == call.intent.shell.len() {
            let is_about_the_shell =
                |error: &&str| call.tool != "exec" || error.to_lowercase().contains("command");
            ends.extend(error.filter(is_about_the_shell).map(CommandEnd::of_error));
        }
        if ends.len() == call.intent.shell.len() {
            for (index, (shell, end)) in call.intent.shell.iter().zip(ends).enumerate() {
                steps.extend(self.settle(&format!("{} {index}", call.id), shell, end, at));
            }
        }
        let id = format!("{} {}", rollout.thread, call.call_id);
        if call.tool == "request_user_input" {
            steps.extend(numbered(&id, at, words::answers(&call.arguments, &whole)));
        } else if call.tool.starts_with("mcp__") {
            // In all but the oldest rollouts, an item or an event has given these steps with the true outcome.
            steps.extend(numbered(&id, at, mcp_call(&id, &call.tool, None)));
        }
        Some((call, steps))
    }

    fn settle(&mut self, id: &str, shell: &ShellUse, end: CommandEnd, at: Option<Time>) -> Vec<Step> {
        let command = self.commands.iter_mut().rfind(|command| match shell {
            ShellUse::Run(_) => command.id == id,
            ShellUse::Poll(process) => command.process.as_ref() == Some(process),
        });
        let Some(command) = command else { return Vec::new() };
        match &end {
            CommandEnd::Running(process) => command.process = Some(process.clone()),
            _ => command.has_ended = true,
        }
        command.is_announced = true;
        steps_of_command(&command.id, Activity::call(&command.id, Call::Shell(&command.line)), end, at)
    }

    /// The starts of the commands of which nothing has been heard. They wait until the model goes on, so that
    /// they follow a patch that their script applied first.
    pub fn announce(&mut self) -> Vec<Step> {
        let mut steps = Vec::new();
        for command in self.commands.iter_mut().filter(|command| !command.is_announced) {
            command.is_announced = true;
            steps.extend(numbered(
                &command.id,
                command.at,
                [Activity::call(&command.id, Call::Shell(&command.line))],
            ));
        }
        steps
    }

    pub fn end_turn(&mut self) {
        self.open.clear();
        self.commands.retain(|command| !command.has_ended);
    }

    /// Stops waiting for what began long before `offset`.
    pub fn expire(&mut self, offset: u64) {
        let is_stale = |since: u64, waiting: usize| offset - since > PATIENCE || waiting > MOST_AWAITED;
        // The newest call may have an output that is longer than our patience.
        while self.open.len() > 1 && is_stale(self.open[0].offset, self.open.len()) {
            self.open.pop_front();
        }
        while self
            .commands
            .front()
            .is_some_and(|it| it.is_announced && is_stale(it.offset, self.commands.len()))
        {
            self.commands.pop_front();
        }
    }
}

impl OpenCall {
    pub fn asks_for_a_secret(&self) -> bool {
        items(&self.arguments["questions"]).any(|question| question["isSecret"] == true)
    }
}

/// A call of the tool `mcp__SERVER__TOOL`, and its end.
pub fn mcp_call(id: &str, name: &str, error: Option<&str>) -> [Activity; 2] {
    let call = name.strip_prefix("mcp__atwz__").map_or(Call::Other(name), Call::Atwz);
    let end = match error.map(CommandEnd::of_error) {
        None => result(id, Outcome::Done),
        Some(CommandEnd::Ended { outcome, .. }) => result(id, outcome),
        Some(_) => refused(id),
    };
    [Activity::call(id, call), end]
}

fn tool_name(call: &Value) -> String {
    match text(&call["namespace"]).trim_end_matches('_') {
        server if server.starts_with("mcp__") => format!("{server}__{}", text(&call["name"])),
        _ => text(&call["name"]).into(),
    }
}

fn steps_of_command(id: &str, start: Activity, end: CommandEnd, at: Option<Time>) -> Vec<Step> {
    match end {
        CommandEnd::Ended { outcome, output } => {
            numbered(id, at, [start].into_iter().chain(Activity::ended(id, outcome, &output)))
        }
        CommandEnd::Refused => numbered(id, at, [start, refused(id)]),
        CommandEnd::Running(_) => {
            let mut steps = numbered(id, at, [start]);
            let detached = Activity::Detached { call: id.into(), task: id.into() };
            steps.push(Step::new(format!("{id} detached"), at, detached));
            steps
        }
    }
}

fn steps_of_patch(call: &str, patch: &str, end: &CommandEnd, at: Option<Time>) -> Vec<Step> {
    let id = format!("{call} patch");
    let end = |id: &str| match end {
        CommandEnd::Ended { outcome, .. } => Some(result(id, *outcome)),
        CommandEnd::Refused => Some(refused(id)),
        CommandEnd::Running(_) => None,
    };
    numbered(&id, at, patch::activities(&id, &patch::edits(patch), end))
}

fn file_edit(path: &str, change: &Value) -> FileEdit {
    // Older versions nest the fields under the kind of the change.
    let nested = ["add", "delete", "update"].into_iter().find_map(|kind| Some((kind, change.get(kind)?)));
    let (kind, change) = nested.unwrap_or((text(&change["type"]), change));
    match kind {
        "add" => FileEdit::new(path, "", text(&change["content"])),
        "delete" => FileEdit::new(path, "", ""),
        _ => FileEdit::of_diff(path, change["move_path"].as_str(), text(&change["unified_diff"])),
    }
}
