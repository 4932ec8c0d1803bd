//! What a tool's call and its result say happened.

use serde_json::Value;

use super::elements::Peeled;
use super::incoming;
use super::records::{Block, Record};
use super::tasks::{self, EndedTask};
use crate::clients::claude::tool;
use crate::format::journal::{Line, Outcome, TaskState, Verb};
use crate::format::text::short_id;
use crate::recorder::client::json::{items, text};
use crate::recorder::client::{Activity, Call, Purpose};

/// How the result of a call that never ran begins, in clients that do not mark it.
const REFUSALS: [&str; 9] = [
    "The user doesn't want to",
    "Permission to use ",
    "Permission for this ",
    "Claude requested permissions",
    "This command requires approval",
    "PreToolUse:",
    "Hook PreToolUse:",
    "<tool_use_error>Sibling tool call errored",
    "<tool_use_error>Cancelled",
];

const EXIT_CODE: &str = "Exit code ";

/// A call that has no result yet.
#[derive(Default)]
pub struct Pending {
    /// The index of its step.
    pub step: usize,
    tool: String,
    /// The arguments of a tool whose line is written only once it has succeeded.
    input: Value,
    is_command: bool,
    pub starts_subagent: bool,
    /// Whether the client has said that it runs. Stopping it then looks just like refusing it.
    pub has_started: bool,
}

pub fn begin(block: &Block, step: usize) -> (Activity, Pending) {
    let input: Value = block.input.value();
    // The tool that starts subagents had another name in earlier versions.
    let call = match tool::call(if block.name == "Task" { "Agent" } else { &block.name }, &input) {
        Call::Message { to, text } => Call::Message { to: incoming::addressee(to), text },
        call => call,
    };
    let mut activity = Activity::call(&block.id, call);
    if let (Call::Edit(path), Activity::Call { line, .. }) = (call, &mut activity) {
        *line = Some(edit(path, &input));
    }
    if block.name == "Workflow" {
        let line = Some(Line::new(Verb::Spawned, "a workflow"));
        activity = Activity::Call { call: block.id.clone(), line, purpose: Purpose::Work };
    }
    let is_kept = matches!(block.name.as_str(), "ExitPlanMode" | "TaskCreate" | "TaskUpdate" | "TodoWrite");
    let pending = Pending {
        step,
        tool: block.name.clone(),
        is_command: matches!(call, Call::Shell(_)),
        starts_subagent: matches!(call, Call::Spawn(spawn) if spawn.name.is_none()),
        has_started: false,
        input: if is_kept { input } else { Value::Null },
    };
    (activity, pending)
}

fn edit(path: &str, input: &Value) -> Line {
    let changes = input["edits"].as_array().map_or(std::slice::from_ref(input), Vec::as_slice);
    let mut line = Line::new(Verb::Edited, path);
    for change in changes {
        let after = ["new_string", "content", "new_source"].iter().find_map(|key| change[key].as_str());
        line.absorb(Line::edit(path, text(&change["old_string"]), after.unwrap_or_default()));
    }
    line
}

/// What the client adds to a result for its own use. Those of the tools that only read are not worth parsing.
pub fn details(record: &Record, call: &Pending) -> Value {
    match call.tool.as_str() {
        "Read" | "Grep" | "Glob" | "WebFetch" | "WebSearch" => Value::Null,
        _ => record.tool_use_result.value(),
    }
}

/// Makes the line of an edit more exact, now that the whole file is known.
pub fn refine(begun: &mut Activity, details: &Value) {
    let Activity::Call { line: Some(line @ Line { verb: Verb::Edited, .. }), .. } = begun else { return };
    match (details["originalFile"].as_str(), details["content"].as_str()) {
        (Some(before), Some(after)) => *line = Line::edit(&line.text, before, after),
        (Some(file), None) => line.locate(file, text(&details["oldString"])),
        _ => {}
    }
}

pub fn end(block: &Block, record: &Record, call: &Pending, details: &Value) -> Vec<Activity> {
    let id = block.id.clone();
    if block.is_error == Some(true) {
        let output = block.output();
        if let Some(refused) = refusal(block, &output, record, call) {
            return refused;
        }
        let outcome = failure(&output, record);
        // The call may be in an earlier excerpt.
        if call.is_command || output.starts_with(EXIT_CODE) {
            return Activity::ended(&id, outcome, &output).into();
        }
        return vec![Activity::Result { call: id, outcome }];
    }
    if details["success"] == false {
        return vec![Activity::Result { call: id, outcome: Outcome::Failed }];
    }
    if let Some(task) = details["backgroundTaskId"].as_str() {
        return vec![Activity::Detached { call: id, task: task.into() }];
    }
    let outcome = if details["interrupted"] == true { Outcome::Killed } else { Outcome::Done };
    if call.is_command || details["stdout"].is_string() {
        return Activity::ended(&id, outcome, &block.output()).into();
    }
    let mut activities = vec![Activity::Result { call: id, outcome }];
    activities.extend(answers(details));
    activities.extend(planned(call, details).map(Activity::Line));
    activities
}

/// How a call failed, by what the client has put before and after its output.
fn failure(output: &str, record: &Record) -> Outcome {
    let says = |words: &str| {
        output.lines().take(2).chain(output.lines().next_back()).any(|it| it.starts_with(words))
    };
    if says("Command timed out") {
        Outcome::TimedOut
    } else if says("[Request interrupted by user") || text(&record.tool_denial_kind).contains("interrupt") {
        Outcome::Killed
    } else {
        let code = output.strip_prefix(EXIT_CODE).and_then(tasks::exit_code).filter(|code| *code != 0);
        code.map_or(Outcome::Failed, Outcome::of_exit_code)
    }
}

fn refusal(block: &Block, output: &str, record: &Record, call: &Pending) -> Option<Vec<Activity>> {
    let is_denied = record.tool_denial_kind.as_str().is_some_and(|kind| !kind.contains("interrupt"));
    if !is_denied && !REFUSALS.iter().any(|refusal| output.starts_with(refusal)) {
        return None;
    }
    let is_by_user = output.starts_with(REFUSALS[0]) || output.starts_with(REFUSALS[2]);
    let quoted =
        if is_by_user { output.split_once("the user said:\n").map(|(_, words)| words) } else { None };
    let words = record.user_feedback.as_str().or(quoted).map(|words| {
        Peeled::of(words.split("\n\nNote: The user's next message").next().unwrap_or(words)).rest
    });
    let words = words.filter(|words| !words.starts_with("The user wants to clarify these questions"));
    let id = block.id.clone();
    let mut activities = vec![if call.has_started && call.is_command && output.starts_with(REFUSALS[0]) {
        Activity::Result { call: id, outcome: Outcome::Killed }
    } else {
        Activity::Refused { call: id }
    }];
    // With no words, it may be that the plan was approved for a new session to carry out.
    activities.extend(
        (call.tool == "ExitPlanMode" && words.is_some()).then(|| Activity::line(Verb::Refused, "the plan")),
    );
    activities.extend(words.map(|words| Activity::line(Verb::Objection, words)));
    Some(activities)
}

/// Each question that the user answered, and the answer with any note.
fn answers(details: &Value) -> Vec<Activity> {
    let answers = if details["questions"].is_array() { details["answers"].as_object() } else { None };
    let pair = |(question, answer): (&String, &Value)| {
        let chosen = answer.as_array().map_or(std::slice::from_ref(answer), Vec::as_slice).iter();
        let words: Vec<&str> =
            chosen.chain([&details["annotations"][question]["notes"]]).filter_map(Value::as_str).collect();
        Activity::answered(question, words.join("\n"))
    };
    answers.into_iter().flatten().flat_map(pair).collect()
}

/// The plan that was approved, or a change to the client's tasks.
fn planned(call: &Pending, details: &Value) -> Option<Line> {
    let input = &call.input;
    let id = |id: &Value| id.as_str().map(str::to_owned).or(id.as_u64().map(|id| id.to_string()));
    match call.tool.as_str() {
        "TodoWrite" => {
            let todos = input["todos"].as_array()?.iter();
            Some(Line::task_list(
                todos.map(|it| (TaskState::named(text(&it["status"])), text(&it["content"]))),
            ))
        }
        "TaskCreate" => {
            let subject = text(&input["subject"]);
            let id = id(&details["task"]["id"]).unwrap_or_else(|| short_id(&[subject]));
            Some(Line::new(Verb::Task(id, TaskState::Open), subject))
        }
        "TaskUpdate" => {
            if !input["status"].is_string() && !input["subject"].is_string() {
                return None;
            }
            let state = TaskState::named(text(&input["status"]));
            Some(Line::new(Verb::Task(id(&input["taskId"])?, state), text(&input["subject"])))
        }
        // The call may be in an earlier excerpt: the user takes their time over a plan.
        "ExitPlanMode" | "" if details["awaitingLeaderApproval"] != true => {
            Some(Line::new(Verb::Plan, details["plan"].as_str().or(input["plan"].as_str())?))
        }
        _ => None,
    }
}

/// The subagent that a call waited for, or the background task that it asked about or stopped.
pub fn ended_task(call: &Pending, details: &Value) -> Option<EndedTask> {
    let Some(agent) = details["agentId"].as_str() else { return EndedTask::asked_about(&call.tool, details) };
    let report: Vec<&str> = items(&details["content"]).filter_map(|block| block["text"].as_str()).collect();
    let report = Some(report.join("\n"));
    Some(EndedTask {
        ids: vec![agent.into()],
        run: None,
        outcome: Outcome::Done,
        output: String::new(),
        report,
    })
}
