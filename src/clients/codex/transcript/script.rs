//! What a call of the model's asks for.
//!
//! Newer models call one tool, `exec`, with JavaScript that calls the others. Only what such a script gives
//! literally can be told from its source. A command that it computes is known once its item comes.

use serde_json::Value;

use crate::format::journal::{Line, TaskState};
use crate::recorder::client::json::{items, text};

/// How many calls of one script are looked at. The items tell of the others.
const MOST_CALLS: usize = 100;

/// A use of the shell. Each gives one result, in this order.
pub enum ShellUse {
    Run(String),
    /// Waits for more from the process with this id.
    Poll(String),
}

#[derive(Default)]
pub struct Intent {
    pub shell: Vec<ShellUse>,
    pub patch: Option<String>,
    pub tasks: Option<Line>,
    /// Whether the model sets itself a goal, which then is not the user's.
    pub sets_goal: bool,
}

impl Intent {
    /// `input` is what a tool without `arguments` is given.
    pub fn of(tool: &str, arguments: &Value, input: &str) -> Self {
        let mut intent = Self::default();
        match tool {
            "exec" => return Self::of_script(input),
            "exec_command" => intent.run(text(&arguments["cmd"])),
            "shell" | "shell_command" | "container.exec" | "local_shell" => {
                match &Vec::from_iter(items(&arguments["command"]).map(text))[..] {
                    ["apply_patch" | "applypatch", patch] => intent.patch = Some((*patch).into()),
                    _ => intent.run(&command_line(&arguments["command"])),
                }
            }
            "write_stdin" => intent.shell.push(ShellUse::Poll(arguments["session_id"].to_string())),
            "apply_patch" => intent.patch = Some(arguments["input"].as_str().unwrap_or(input).into()),
            "update_plan" => intent.tasks = Some(task_list(arguments)),
            "create_goal" => intent.sets_goal = true,
            _ => {}
        }
        intent
    }

    fn of_script(source: &str) -> Self {
        let mut intent = Self::default();
        for (at, prefix) in source.match_indices("tools.").take(MOST_CALLS) {
            let Some((tool, arguments)) = source[at + prefix.len()..].split_once('(') else { break };
            match tool {
                "exec_command" => intent.run(&field(arguments, "cmd").unwrap_or_default()),
                "shell_command" => intent.run(&field(arguments, "command").unwrap_or_default()),
                "write_stdin" => intent.shell.extend(field(arguments, "session_id").map(ShellUse::Poll)),
                "apply_patch" => intent.patch = literal(arguments),
                "update_plan" => intent.tasks = object(arguments).as_ref().map(task_list),
                "create_goal" => intent.sets_goal = true,
                _ => {}
            }
        }
        intent
    }

    fn run(&mut self, line: &str) {
        if is_patch(line) {
            self.patch = Some(line.into());
        } else if !line.is_empty() {
            self.shell.push(ShellUse::Run(line.into()));
        }
    }
}

/// Codex applies a patch that is given to its shell, and runs nothing.
fn is_patch(line: &str) -> bool {
    line.trim_start().starts_with("apply_patch <<") && line.contains("*** Begin Patch")
}

/// The line that a shell was given, or else the words of a command that ran without one.
pub fn command_line(command: &Value) -> String {
    let words: Vec<&str> = items(command).map(text).collect();
    let takes_a_line = |flag: &str| ["-c", "-lc", "-command", "/c"].contains(&&*flag.to_ascii_lowercase());
    match words[..] {
        [] => text(command).into(),
        [line] => line.into(),
        [.., flag, line] if takes_a_line(flag) => line.into(),
        _ => shlex::try_join(words.iter().copied()).unwrap_or_else(|_| words.join(" ")),
    }
}

/// The value of the field `name` of the object that starts `source`.
fn field(source: &str, name: &str) -> Option<String> {
    let fields = source.trim_start().strip_prefix('{')?;
    let (before, after) = fields.split_once(name)?;
    if before.contains('}') {
        return None;
    }
    literal(after.trim_start_matches('"').trim_start().strip_prefix(':')?)
}

/// The object that starts `source`, and ends the arguments of a call.
fn object(source: &str) -> Option<Value> {
    jsonc_parser::parse_to_serde_value(&source[..=source.find("})")?], &Default::default()).ok()
}

/// The string or the number that starts `source`, unless it is only a part of an expression.
fn literal(source: &str) -> Option<String> {
    let mut values = serde_json::Deserializer::from_str(source).into_iter::<Value>();
    let value = values.next()?.ok()?;
    let is_whole = source[values.byte_offset()..].trim_start().starts_with([',', '}', ')']);
    match value {
        Value::String(string) if is_whole => Some(string),
        Value::Number(number) if is_whole => Some(number.to_string()),
        _ => None,
    }
}

fn task_list(arguments: &Value) -> Line {
    let steps = items(&arguments["plan"]);
    Line::task_list(steps.map(|step| (TaskState::named(text(&step["status"])), text(&step["step"]))))
}
