//! What is kept of a command: how it ended, its error, its commits and its edits.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;
use crate::sandbox::claude::Client;
use crate::sandbox::transcript::Transcript;

fn imported(sandbox: &Sandbox, session: &Transcript) -> Vec<String> {
    sandbox.ok("import --sessions");
    session.steps(sandbox)
}

#[test]
fn a_failure_keeps_its_error_redacted_and_no_other_output() {
    let sandbox = Sandbox::new();
    let mut session = Transcript::new(&sandbox);
    let token = format!("ghp_{}", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hI6");
    session.user("Ship it");
    session.ran("./deploy", Err(&format!("Exit code 1\nAda,4242\nfatal: {token} has expired\nBob,5555")));
    session.ran("go test | tail", Ok("Ada,4242\n--- FAIL: TestTax (0.01s)"));
    session.ran("cat build.log | tail", Ok("error[E0308]: of another day"));
    let expected = [
        "User: Ship it",
        "Ran: ./deploy (failed)",
        "Error: fatal: REDACTED has expired",
        "Ran: go test | tail",
        "Error: --- FAIL: TestTax (0.01s)",
        "Ran: cat build.log | tail",
    ];
    assert_eq!(imported(&sandbox, &session), expected);
}

#[test]
fn a_command_that_was_stopped_is_told_from_one_that_failed_or_never_ran() {
    let sandbox = Sandbox::new();
    let mut session = Transcript::new(&sandbox);
    let refusal = Err("The user doesn't want to proceed with this tool use.");
    session.user("Test it").ran("slow", Err("Exit code 143\nCommand timed out after 2m 0s"));
    session.ran("greedy", Err("Exit code 137")).ran("declined", refusal);
    let interrupted = session.begin("Bash", json!({ "command": "interrupted" }));
    session.append(&json!({ "type": "call-started", "toolUseId": interrupted }));
    session.finish(&interrupted, refusal, Value::Null);
    session.user("<bash-input>ls nope</bash-input>");
    session.user("<bash-stdout></bash-stdout><bash-stderr>ls: nope: No such file or directory</bash-stderr>");
    let expected = [
        "Ran: slow (timed out)",
        "Ran: greedy (killed)",
        "Refused: declined",
        "Ran: interrupted (killed)",
        "Ran by the user: ls nope (failed)",
        "Error: ls: nope: No such file or directory",
    ];
    assert_eq!(imported(&sandbox, &session)[1..], expected);
}

#[test]
fn a_background_command_that_fails_in_a_later_turn_keeps_its_error() {
    let sandbox = Sandbox::new();
    sandbox.ok("install");
    let mut session = Transcript::new(&sandbox);
    let call = session.user("Build it").begin("Bash", json!({ "command": "make all" }));
    session.finish(&call, Ok("Running"), json!({ "backgroundTaskId": "b1" })).say("Started");
    session.hook(&sandbox, "Stop", json!({}));
    sandbox.write("tasks/b1.output", "compiling\nmain.c:3:1: error: expected ';'\n");
    session.user(&format!(
        "<task-notification>\n<task-id>b1</task-id>\n<output-file>{}</output-file>\n<status>failed</status>\n\
         <summary>Background command \"make\" failed with exit code 2</summary>\n</task-notification>",
        sandbox.dir.join("tasks/b1.output").display()
    ));
    session.hook(&sandbox, "Stop", json!({}));
    assert_eq!(
        session.steps(&sandbox)[3..],
        ["Ended: make all (failed)", "Error: main.c:3:1: error: expected ';'"]
    );
}

#[test]
fn a_commit_keeps_its_subject_however_it_was_made() {
    let sandbox = Sandbox::new();
    let mut commit = sandbox.command("git");
    commit.args(["commit", "-q", "--allow-empty", "-m", "In the reflog"]);
    assert!(commit.env("GIT_COMMITTER_DATE", "2027-02-03T08:00:00Z").status().unwrap().success());
    let mut session = Transcript::new(&sandbox);
    session.user("Commit");
    session.ran("git commit -m x && git push", Err("Exit code 1\n[main 3f2a9c1] Reported\nfatal: no remote"));
    session.ran("git add . && git commit -qm \"$(cat <<'EOF'\nIn the reflog\n\nWhy\nEOF\n)\"", Ok(""));
    session.ran("git commit --quiet -m Listed && git log --oneline -1", Ok("77aa001 Listed"));
    session.ran("git commit -q -F - <<EOF\nElsewhere\nEOF", Ok(""));
    session.ran("git commit -q -m Rejected", Err("Exit code 1"));
    session.ran("echo 'git commit -q -m Quoted'", Ok(""));
    let steps = imported(&sandbox, &session);
    let commits: Vec<&str> = steps.iter().filter_map(|step| step.strip_prefix("Committed: ")).collect();
    let logged = format!("{} In the reflog", &sandbox.git("rev-parse HEAD")[..7]);
    assert_eq!(commits, ["3f2a9c1 Reported", &logged, "77aa001 Listed", "? Elsewhere"]);
}

#[test]
fn a_file_that_a_command_wrote_is_noted_unless_git_ignores_it() {
    let sandbox = Sandbox::new();
    sandbox.ok("install");
    sandbox.write(".gitignore", "*.log\n");
    sandbox.write("earlier.txt", "by hand\n");
    let earlier = std::time::SystemTime::now() - std::time::Duration::from_secs(60);
    sandbox.git("add -A");
    sandbox.git("commit -qm Ignore");
    sandbox.write("earlier.txt", "by hand, again\n");
    std::fs::File::options()
        .append(true)
        .open(sandbox.dir.join("earlier.txt"))
        .unwrap()
        .set_modified(earlier)
        .unwrap();

    let noted = edits_noted(&sandbox, "python3 make.py earlier.txt > out.log", &["made/tax.py", "out.log"]);
    assert_eq!(noted, ["Edited: made/tax.py"]);
}

#[test]
fn what_another_session_wrote_meanwhile_is_not_put_down_to_a_command() {
    let sandbox = Sandbox::new();
    sandbox.ok("install");
    let _other = Client::start(&sandbox);
    let noted = edits_noted(&sandbox, "echo Shop >> NOTES.md", &["NOTES.md", "refunds.txt"]);
    assert_eq!(noted, ["Edited: NOTES.md"]);
}

/// What a new session's journal has after a command, while which these files were written.
fn edits_noted(sandbox: &Sandbox, command: &str, written: &[&str]) -> Vec<String> {
    let now = || json!({ "timestamp": chrono::Utc::now().to_rfc3339() });
    let call = json!([{ "type": "tool_use", "id": "1", "name": "Bash", "input": { "command": command } }]);
    let mut session = Transcript::new(sandbox);
    session.user("Generate").record("assistant", call, now());
    for file in written {
        sandbox.write(file, "made\n");
    }
    session.record("user", json!([{ "type": "tool_result", "tool_use_id": "1", "content": "" }]), now());
    session.hook(sandbox, "Stop", json!({}));
    session.steps(sandbox).split_off(2)
}
