//! What is the user's, and what the subagents'.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;
use crate::sandbox::transcript::Transcript;

#[test]
fn a_prompt_that_looks_like_the_clients_own_is_kept_whole() {
    let sandbox = Sandbox::new();
    let mut session = Transcript::new(&sandbox);
    let unmarked = [
        "/tmp is full",
        "<command-line> flags are odd",
        "<system-reminder> is which tag?",
        "<bash-input>ls</bash-input> shows up in my log",
        "[Request interrupted by user] is what I see",
    ];
    let typed = ["<system-reminder>x</system-reminder> why?", "Stop hook feedback: is too loud"];
    for prompt in unmarked {
        session.user(prompt);
    }
    for prompt in typed {
        session.record(
            "user",
            prompt.into(),
            json!({ "origin": { "kind": "human" }, "promptSource": "typed" }),
        );
    }
    session.user("<ide_selection>let secret = 1;</ide_selection>").user("<local-command-stdout>cut short");
    sandbox.ok("import --sessions");
    let expected: Vec<String> =
        unmarked.iter().chain(&typed).map(|prompt| format!("User: {prompt}")).collect();
    assert_eq!(session.steps(&sandbox), expected);
}

#[test]
fn a_slash_command_alone_makes_no_session_and_a_prompt_like_one_does() {
    let sandbox = Sandbox::new();
    let (mut command, mut prompt) = (Transcript::new(&sandbox), Transcript::new(&sandbox));
    command.user("<command-name>/model</command-name>\n<command-args>opus</command-args>");
    prompt.user("/tmp is full");
    sandbox.ok("import --sessions");
    assert_eq!(
        (command.card(&sandbox), &prompt.card(&sandbox)["title"]),
        (Value::Null, &json!("/tmp is full"))
    );
}

#[test]
fn subagents_and_workflows_that_end_in_a_later_turn_give_their_edits_tokens_and_reports_once() {
    let sandbox = Sandbox::new();
    sandbox.ok("install");
    let mut session = Transcript::new(&sandbox);
    let call = session.user("Split it up").begin("Agent", json!({ "description": "tax" }));
    session.finish(&call, Ok("Launched"), json!({ "isAsync": true, "agentId": "a1" }));
    let call = session.begin("Workflow", json!({}));
    session.finish(
        &call,
        Ok("Launched"),
        json!({ "status": "async_launched", "taskId": "w1", "runId": "wf_1" }),
    );
    let mut subagent = session.subagent("agent-a1.jsonl");
    subagent.user("Not the user").wrote(&sandbox.dir.join("early.py"), "");
    session.say("Started").hook(&sandbox, "Stop", json!({}));

    subagent.wrote(&sandbox.dir.join("late.py"), "");
    session.subagent("workflows/wf_1/agent-a2.jsonl").wrote(&sandbox.dir.join("flow.py"), "");
    for (task, result) in [("a1", "Tax is in"), ("w1", "\"All ran\""), ("a1", "Tax is in")] {
        session.user(&format!(
            "<task-notification><task-id>{task}</task-id><status>completed</status><result>{result}</result></task-notification>"
        ));
    }
    session.hook(&sandbox, "Stop", json!({}));
    let expected = [
        "User: Split it up",
        "Spawned: a subagent, for tax",
        "Edited: early.py",
        "Spawned: a workflow",
        "Answer: Started",
        "Edited: late.py",
        "Report of subagent: Tax is in",
        "Edited: flow.py",
        "Report of workflow: All ran",
    ];
    assert_eq!(session.steps(&sandbox), expected);
    assert_eq!(session.card(&sandbox)["tokens"], 60);
}

#[test]
fn a_subagents_log_of_calls_is_no_part_of_its_report() {
    let sandbox = Sandbox::new();
    let mut session = Transcript::new(&sandbox);
    let call = session.user("Review it").begin("TaskOutput", json!({ "task_id": "a1" }));
    let result = "[Tool: Write] {\"content\":\"let rate = 1;\"}\nThe rate is wrong";
    session.finish(
        &call,
        Ok(""),
        json!({ "task": { "task_id": "a1", "status": "completed", "result": result } }),
    );
    sandbox.ok("import --sessions");
    assert_eq!(session.steps(&sandbox)[1..], ["Report of subagent: The rate is wrong"]);
}

#[test]
fn an_edit_has_its_path_in_the_repository_whichever_worktree_it_was_in() {
    let sandbox = Sandbox::new();
    let (beside, removed) = (sandbox.beside("beside").dir, sandbox.dir.join(".claude/worktrees/removed"));
    sandbox.git(&format!("worktree add -q {}", beside.display()));
    let mut session = Transcript::new(&sandbox);
    session.user("Edit").wrote(&beside.join("src/a.rs"), "").wrote(&removed.join("src/b.rs"), "");
    session.wrote(&sandbox.home().join("notes.txt"), "");
    sandbox.ok("import --sessions");
    let outside = format!("Edited: {}", sandbox.home().join("notes.txt").display());
    assert_eq!(session.steps(&sandbox)[1..], ["Edited: src/a.rs", "Edited: src/b.rs", &outside]);
}
