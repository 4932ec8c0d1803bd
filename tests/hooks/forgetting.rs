//! What was forgotten does not come back from a transcript.

use std::fs;

use crate::sandbox::Sandbox;
use crate::sandbox::claude::{Client, journal};

const SECRET: &str = "zanzibar-quokka";

/// Whether any file or any object has it, on the branch or in the record.
fn is_stored(sandbox: &Sandbox, text: &str) -> bool {
    let has_object = |git_dir| {
        let dump = ["--git-dir", git_dir, "cat-file", "--batch-all-objects", "--batch"];
        let objects = sandbox.command("git").args(dump).output().unwrap();
        assert!(objects.status.success(), "{objects:?}");
        String::from_utf8_lossy(&objects.stdout).contains(text)
    };
    sandbox.wait_for_upkeep();
    let files = sandbox.command("grep").args(["-rqF", text, "."]).status().unwrap();
    [".git", ".git/atwz/record.git"].into_iter().any(has_object) || files.success()
}

#[test]
fn a_text_is_recorded_neither_from_the_turn_under_way_nor_by_recovery() {
    let sandbox = Sandbox::with_team();
    let billing = Client::bound(&sandbox, "billing");
    billing.user(&format!("Log in with {SECRET}"));
    billing.end_turn(&format!("I used {SECRET}"));
    billing.user(&format!("Forget {SECRET}, and keep this request"));
    billing
        .begin("Bash", serde_json::json!({ "command": format!("echo {SECRET} | atwz forget --text --yes") }));
    assert!(is_stored(&sandbox, SECRET));
    sandbox.ok_with("forget --text --yes", SECRET);
    assert!(!is_stored(&sandbox, SECRET));

    sandbox.at("2027-02-03T09:05:00Z");
    billing.end_turn("It is gone");
    let recorded = journal(&sandbox, "billing");
    assert!(recorded.contains("Forget FORGOTTEN, and keep this request") && recorded.contains("It is gone"));
    billing.user(&format!("Once more, {SECRET}"));
    billing.kill();
    fs::remove_file(sandbox.dir.join(".git/atwz/recorded.sqlite")).unwrap();
    sandbox.ok("reactivate billing");
    let recorded = journal(&sandbox, "billing");
    assert_eq!(
        ["Log in with", "Once more, REDACTED"].map(|text| recorded.matches(text).count()),
        [1, 1],
        "{recorded}"
    );
    assert!(!is_stored(&sandbox, SECRET));
}

#[test]
fn a_session_goes_from_an_agents_journal_and_is_not_recorded_again() {
    let sandbox = Sandbox::with_team();
    let first = Client::bound(&sandbox, "billing");
    first.user("The first request");
    first.end_turn("The first answer");
    first.kill();
    let second = Client::bound(&sandbox, "billing");
    second.user(&format!("About {SECRET}"));
    second.end_turn(&format!("More on {SECRET}"));
    assert!(is_stored(&sandbox, SECRET));
    sandbox.ok(&format!("forget {} --yes", second.session));
    assert!(!is_stored(&sandbox, SECRET));
    sandbox.at("2027-02-03T09:05:00Z");
    second.user(&format!("Again {SECRET}"));
    second.end_turn("Again");
    assert!(!is_stored(&sandbox, SECRET));
    assert!(journal(&sandbox, "billing").contains("The first answer"));
}

#[test]
fn old_entries_go_only_when_that_is_asked_for() {
    let sandbox = Sandbox::with_team();
    let billing = Client::bound(&sandbox, "billing");
    billing.user(&format!("About {SECRET}"));
    billing.end_turn("Noted");
    sandbox.at("2027-03-05T09:00:00Z");
    billing.user("A later request");
    billing.end_turn("A later answer");
    sandbox.ok("forget --before 2027-03-01 --yes");
    assert!(journal(&sandbox, "billing").contains(SECRET));
    sandbox.ok("forget --before 2027-03-01 --journals --yes");
    assert!(!is_stored(&sandbox, SECRET));
    assert!(journal(&sandbox, "billing").contains("A later request"));
}
