//! A tool call of Gemini CLI's, with what came of it.

use std::path::Path;

use serde_json::Value;

use super::words;
use crate::clients::gemini;
use crate::clients::steps::{between, parsed, plan_in, refused, report, result};
use crate::format::journal::{Line, Outcome, TaskState, Verb};
use crate::recorder::client::Activity;
use crate::recorder::client::json::{items, text};

/// What the client tells the model of a call that a policy or a hook did not let run.
const REFUSALS: [&str; 3] = ["denied by policy", "Tool execution blocked", "stopped by hook"];
/// The lines that the client puts after a command's output.
const TRAILERS: [&str; 4] = ["Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: "];

/// Its start and, once it is over, its end.
pub fn activities(id: &str, call: &Value) -> Vec<Activity> {
    let (tool, arguments) = (text(&call["name"]), &call["args"]);
    let mut activities = vec![start(id, tool, arguments)];
    let told = told(call);
    match text(&call["status"]) {
        "cancelled" if was_running(call, told) => activities.extend(Activity::ended(id, Outcome::Killed, "")),
        "cancelled" => activities.push(refused(id)),
        "error" if REFUSALS.iter().any(|refusal| told.contains(refusal)) => activities.push(refused(id)),
        "error" if tool == "run_shell_command" => activities.extend(command_end(id, told, Outcome::Failed)),
        "error" => activities.push(result(id, Outcome::Failed)),
        "success" if tool == "run_shell_command" => activities.extend(command_end(id, told, Outcome::Done)),
        "success" => {
            activities.push(result(id, Outcome::Done));
            activities.extend(sequel(tool, arguments, told));
        }
        _ => {}
    }
    activities
}

fn start(id: &str, tool: &str, arguments: &Value) -> Activity {
    let argument = |name: &str| text(&arguments[name]);
    match tool {
        "write_file" => Activity::edit(id, argument("file_path"), "", argument("content")),
        "replace" => {
            Activity::edit(id, argument("file_path"), argument("old_string"), argument("new_string"))
        }
        "write_todos" => {
            let todos = items(&arguments["todos"]);
            let tasks =
                todos.map(|todo| (TaskState::named(text(&todo["status"])), text(&todo["description"])));
            Activity::Line(Line::task_list(tasks))
        }
        _ => Activity::call(id, gemini::call(tool, arguments)),
    }
}

/// What the model was told, without the mark that says not to trust it.
fn told(call: &Value) -> &str {
    let returned = &call["result"];
    let part = items(returned).find(|part| part.get("functionResponse").is_some()).unwrap_or(returned);
    let response = &part["functionResponse"]["response"];
    let told = returned.as_str().or(response["output"].as_str()).unwrap_or(text(&response["error"]));
    if told.starts_with("<untrusted_context>") {
        return between(told, "<untrusted_context>", "</untrusted_context>").unwrap_or(told);
    }
    told
}

/// A call is cancelled when the user declines it, and also when the user stops it.
fn was_running(call: &Value, told: &str) -> bool {
    let error = text(&call["result"][0]["functionResponse"]["response"]["error"]);
    let signs = ["cancelled tool execution", "before it could complete", "Operation cancelled."];
    signs.iter().any(|sign| told.contains(sign) || error.contains(sign))
}

/// `unless_told` is the outcome if the text names none.
fn command_end(id: &str, told: &str, unless_told: Outcome) -> Vec<Activity> {
    if told.starts_with("Command moved to background") || told.starts_with("Command is running in background")
    {
        return vec![Activity::Detached { call: id.into(), task: id.into() }];
    }
    let so_far = || told.split_once("before it was cancelled:").map_or("", |(_, output)| output);
    let (outcome, output) = if told.starts_with("Command was automatically cancelled") {
        (Outcome::TimedOut, so_far())
    } else if told.starts_with("Command was cancelled") {
        (Outcome::Killed, so_far())
    } else {
        outcome_and_output(told, unless_told)
    };
    Activity::ended(id, outcome, output).into()
}

fn outcome_and_output(told: &str, unless_told: Outcome) -> (Outcome, &str) {
    // A hook's context, or a note on one, may follow the last of the client's lines.
    let last_line = told.rfind("\nProcess Group PGID: ").or(told.rfind("\n\n<hook_context>"));
    let mut output = told[..last_line.unwrap_or(told.len())].trim_end();
    let (mut status, mut is_signalled) = (None, false);
    loop {
        let (rest, line) = output.rsplit_once('\n').unwrap_or(("", output));
        if !TRAILERS.iter().any(|label| line.starts_with(label)) && line != "Error: (none)" {
            break;
        }
        status = status.or(line.strip_prefix("Exit Code: ").and_then(|code| code.parse::<i64>().ok()));
        is_signalled |= line.strip_prefix("Signal: ").is_some_and(|signal| !matches!(signal, "(none)" | "0"));
        output = rest;
    }
    let outcome =
        if is_signalled { Outcome::Killed } else { status.map_or(unless_told, Outcome::of_exit_code) };
    // Older versions repeat the command first.
    let output = output.split_once("Output: ").map_or(output, |(_, output)| output);
    (outcome, if output == "(empty)" { "" } else { output })
}

/// What a tool's result says beyond its success.
fn sequel(tool: &str, arguments: &Value, told: &str) -> Vec<Activity> {
    match tool {
        "ask_user" => {
            let answers = words::answers(arguments, told).into_iter();
            answers.flat_map(|(question, reply)| Activity::answered(question, reply)).collect()
        }
        "exit_plan_mode" => verdict_on_a_plan(told),
        _ if told.starts_with("Subagent '") => {
            let name = told.split('\'').nth(1).unwrap_or_default();
            let said = told.split_once("\nResult:").map_or("", |(_, said)| said);
            let said = said.split_once("<hook_context>").map_or(said, |(said, _)| said);
            let fields = parsed(said);
            vec![report(name, fields["response"].as_str().unwrap_or(said))]
        }
        _ => Vec::new(),
    }
}

fn verdict_on_a_plan(told: &str) -> Vec<Activity> {
    if let Some(rejection) = told.strip_prefix("Plan rejected.") {
        let feedback = between(rejection, "User feedback:", "\n\nThe plan is stored at:");
        let objection = feedback.map(|feedback| Activity::line(Verb::Objection, feedback));
        return [Activity::line(Verb::Refused, "the plan")].into_iter().chain(objection).collect();
    }
    let file =
        told.lines().find_map(|line| line.strip_prefix("The approved implementation plan is stored at: "));
    file.map(|file| plan_in(Path::new(file))).into_iter().collect()
}
