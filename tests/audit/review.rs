//! `why` for a line, a commit and a range.

use std::fs;

use serde_json::{Value, json};

use super::column;
use super::play::{append, become_person, commit, commit_by_hand, recording};
use crate::sandbox::claude::{Client, Mode};
use crate::sandbox::{Sandbox, assert_says};

const FILE: &str = "src/refund.rs";
const REFUND: &str = "fn refund(order: Order) {\n    ledger.credit(order.total);\n}\n";
const RETRY: &str = "fn retry(refund: Refund) {\n    queue.push_later(refund);\n}\n";
const FIRST: &str = "Add refunds, and never touch the invoices";
const SECOND: &str = "Retry the refunds that time out";

/// On the branch `refunds`, Ada's session writes a function and then Bob's another, in one commit by hand.
fn two_sessions() -> Sandbox {
    let sandbox = recording();
    sandbox.git("checkout -qb refunds");
    for (now, person, request, code) in [("10", "Ada", FIRST, REFUND), ("12", "Bob", SECOND, RETRY)] {
        become_person(sandbox.at(&format!("2027-02-04T{now}:00:00Z")), person);
        let client = Client::start(&sandbox);
        client.user(request);
        append(&sandbox, &client, FILE, code);
        client.end_turn("Done");
    }
    commit_by_hand(sandbox.at("2027-02-04T14:00:00Z"), "Add refunds");
    sandbox
}

/// Each origin's first request, confidence and evidence.
fn told(origins: &Value) -> Vec<[String; 3]> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let one = |it: &Value| [&it["requests"][0]["text"], &it["confidence"], &it["evidence"]].map(text);
    origins.as_array().unwrap().iter().map(one).collect()
}

fn of_line(sandbox: &Sandbox, line: &str) -> Vec<[String; 3]> {
    told(&sandbox.json(&format!("why {line}"))["line"]["origins"])
}

#[test]
fn each_line_of_a_commit_goes_back_to_its_own_request_and_person() {
    let sandbox = two_sessions();
    assert_eq!(of_line(&sandbox, "src/refund.rs:2"), [[FIRST, "certain", "lines"]]);
    assert_eq!(of_line(&sandbox, "src/refund.rs:5:9"), [[SECOND, "certain", "lines"]]);
    assert_eq!(of_line(&sandbox, "src/refund.rs:6"), [[SECOND, "likely", "nearby"]]);
    let line = &sandbox.json("-C src why refund.rs:2")["line"];
    assert_eq!(line["commit"]["id"], sandbox.git("rev-parse HEAD"));
    assert_eq!(line["origins"][0]["requests"][0]["person"], "Ada <ada@example.com>");
    assert_says(
        &sandbox.ok("why src/refund.rs:2"),
        &["ledger.credit", "Add refunds", "session ", "certain", "Ada: ", FIRST],
    );

    assert_eq!(
        told(&sandbox.json("why HEAD")["origins"]),
        [[FIRST, "certain", "lines"], [SECOND, "certain", "lines"]]
    );
    assert_says(
        &sandbox.ok("why src/refund.rs"),
        &["Requests that led to edits", "Bob: ", SECOND, "Ada: ", FIRST],
    );
    assert_eq!(sandbox.json("why src/refund.rs -n 1")["more_origins"], true);
}

#[test]
fn the_answer_survives_an_amend_a_rebase_a_squash_and_a_rename_in_a_clone_without_the_old_commits() {
    let sandbox = two_sessions();
    sandbox.at("2027-02-20T10:00:00Z").git("commit -q --amend -m 'Refund orders'");
    sandbox.git("checkout -q main");
    sandbox.write("README.md", "Moved on\n");
    commit_by_hand(&sandbox, "Move on");
    sandbox.git("rebase -q main refunds");
    assert_eq!(of_line(&sandbox, "src/refund.rs:2"), [[FIRST, "certain", "lines"]]);

    sandbox.at("2027-04-01T10:00:00Z").git("checkout -q main");
    sandbox.git("merge -q --squash refunds");
    commit_by_hand(&sandbox, "Squashed");
    sandbox.git("branch -qD refunds");
    sandbox.git("mv src/refund.rs src/money.rs");
    commit_by_hand(&sandbox, "Rename");
    sandbox.ok("share --yes main~2..main");
    let clone = sandbox.beside("clone");
    clone.git(&format!("clone -q --no-local {} .", sandbox.dir.display()));
    clone.ok("pull origin");
    assert_eq!(of_line(&clone, "src/money.rs:5"), [[SECOND, "certain", "lines"]]);
    assert_eq!(told(&clone.json("why HEAD~")["origins"]).len(), 2);
}

#[test]
fn code_written_by_hand_is_not_laid_at_a_sessions_door() {
    let sandbox = two_sessions();
    sandbox.write(FILE, format!("{REFUND}{RETRY}const BY_HAND: bool = true;\n"));
    assert!(of_line(sandbox.at("2027-02-04T14:05:00Z"), "src/refund.rs:7").is_empty());
    commit_by_hand(&sandbox, "By hand");
    assert_says(
        &sandbox.ok("why src/refund.rs:7"),
        &["By hand", "No recorded session accounts for this line"],
    );
    assert_eq!(sandbox.json("why HEAD")["commits"][0]["confidence"], Value::Null);
    assert_says(&sandbox.ok("why main.."), &["Add refunds\n", "By hand (by Bob, in no recorded session)"]);
}

#[test]
fn weaker_evidence_is_called_so() {
    let sandbox = recording();
    let client = Client::start(sandbox.at("2027-02-04T10:00:00Z"));
    client.user(FIRST);
    append(&sandbox, &client, FILE, REFUND);
    client.end_turn("Done");
    sandbox.write(FILE, format!("{REFUND}const BY_HAND: bool = true;\n"));
    assert_eq!(sandbox.json("why src/refund.rs:2")["line"]["commit"], Value::Null);
    assert_eq!(of_line(&sandbox, "src/refund.rs:2"), [[FIRST, "certain", "lines"]]);
    assert_eq!(of_line(&sandbox, "src/refund.rs:4"), [[FIRST, "possible", "nearby"]]);

    sandbox.write(FILE, REFUND.replace('(', " ("));
    commit_by_hand(sandbox.at("2027-02-04T11:00:00Z"), "Reformatted");
    assert_eq!(told(&sandbox.json("why HEAD")["origins"]), [[FIRST, "possible", "timing"]]);
}

#[test]
fn what_a_shell_wrote_is_known_by_who_committed_it_even_after_a_rewrite() {
    for (options, rewrite) in [("-m Schema", "-m Reworded"), ("-qm 'Generate the schema'", "--no-edit")] {
        let sandbox = recording();
        let client = Client::start(sandbox.at("2027-02-04T10:00:00Z"));
        client.user("Generate the schema from the models");
        sandbox.write("schema.sql", "CREATE TABLE refunds (id INTEGER);\n");
        client.ran("make test");
        commit(&sandbox, &client, options);
        client.end_turn("Done");
        sandbox.at("2027-02-09T10:00:00Z").git(&format!("commit -q --amend {rewrite}"));
        let why = sandbox.json("why HEAD");
        assert_eq!(told(&why["origins"]), [["Generate the schema from the models", "likely", "commit"]]);
        assert_eq!(column(&why["checks"], "command"), ["make test"]);
    }
}

#[test]
fn a_range_is_markdown_with_what_was_asked_decided_rejected_and_tested() {
    let sandbox = recording();
    sandbox.ok("decide 'Something earlier' --why Unrelated --as billing");
    sandbox.at("2027-02-04T10:00:00Z").git("checkout -qb refunds");
    let client = Client::bound(&sandbox, "billing");
    client.user("Add refunds <script>\n# Not a heading");
    client.end_turn("Shall I?");
    client.user("Yes");
    let first = sandbox.json("decide 'Key by order' --why Unique --as billing");
    let id = first["id"].as_str().unwrap();
    sandbox.ok(&format!(
        "decide 'Key by refund' --why Splits --alternative 'A random key' --supersedes {id} --as billing"
    ));
    sandbox.ok("decide 'Elsewhere' --why Unrelated --as shop-ui");
    append(&sandbox, &client, FILE, REFUND);
    client.ran("cargo clippy");
    client.finish(&client.begin("Bash", json!({ "command": "cargo test" })), true);
    append(&sandbox, &client, "src/retry.rs", RETRY);
    client.ran("cargo test 2>&1 | tail");
    client.ran("ls tests");
    commit(&sandbox, &client, "-m 'Add refunds and a test'");
    client.end_turn("Done");
    sandbox.at("2027-02-04T11:00:00Z");
    client.user("Now for something completely different");
    sandbox.ok("decide 'Something later' --why Unrelated --as billing");
    client.ran("npm test");
    client.end_turn("Done");

    let expected = format!(
        "## Goal

- Add refunds \\<script> # Not a heading

## Decided

- Key by refund — Splits

## Rejected

- Key by order, replaced by: Key by refund
- A random key, in favour of: Key by refund

## Tests run

- `cargo clippy`: ended without an error, before the last edit
- `cargo test`: ended without an error (the last of 2 runs)

## Commits

- {} Add refunds and a test

_Quoted by `atwz why` from a private record of agent sessions. Read it before you publish it._
",
        sandbox.git("rev-parse --short=7 HEAD"),
    );
    assert_eq!(sandbox.ok("why main..refunds"), expected);
    assert_says(
        &sandbox.ok("why src/refund.rs:1"),
        &["Decided meanwhile", "Key by refund", "rejected: A random key"],
    );

    sandbox.git("checkout -q main");
    sandbox.git("merge -q --no-ff refunds -m Merge");
    assert_eq!(sandbox.ok("why HEAD"), expected);
}

#[test]
fn a_teammates_request_is_its_leads_message() {
    let sandbox = recording();
    let lead = Client::bound(sandbox.at("2027-02-04T10:00:00Z"), "shop");
    let api = lead.spawn(Mode::InProcess, "shop-api");
    api.hear("team-lead", SECOND);
    append(&sandbox, &api, FILE, RETRY);
    api.end_turn("Done");
    let origin = &sandbox.json("why src/refund.rs:2")["line"]["origins"][0];
    assert_eq!((&origin["agent"], &origin["requests"][0]["text"]), (&"shop-api".into(), &SECOND.into()));
    assert_eq!(origin["requests"][0]["person"], Value::Null);
}

#[test]
fn what_names_nothing_is_refused_and_a_file_comes_before_a_branch() {
    let sandbox = two_sessions();
    assert_says(&sandbox.fails("why main..nowhere"), &["no commit \"nowhere\"", "hint"]);
    assert_says(&sandbox.fails("why 0123456789ab"), &["no commit"]);
    assert_says(&sandbox.fails("why atwz"), &["of the zone", "atwz show"]);
    assert_says(&sandbox.ok("why HEAD..HEAD"), &["no commits"]);
    for line in ["0", "99", "99999999999999999999999"] {
        assert_says(&sandbox.notes(&format!("why src/refund.rs:{line}"), ""), &["has no line"]);
    }
    assert_eq!(sandbox.json("-C src why ../gone.rs")["file"], "gone.rs");
    fs::create_dir(sandbox.dir.join("refunds")).unwrap();
    assert_eq!(sandbox.json("why refunds")["file"], "refunds");
}

#[test]
fn a_request_from_earlier_in_the_line_of_work_explains_the_code() {
    let sandbox = recording();
    let first = Client::start(&sandbox);
    first.user(FIRST);
    first.kill();
    let heir = Client::start(sandbox.at("2027-02-04T10:00:00Z"));
    heir.ok(&format!("atwz reactivate {}", first.session));
    heir.user("Go on");
    heir.ok("atwz decide 'Credit the whole total' --why 'Parts come later'");
    append(&sandbox, &heir, FILE, REFUND);
    heir.end_turn("Done");
    assert_eq!(of_line(&sandbox, "src/refund.rs:2"), [[FIRST, "certain", "lines"]]);
    for question in ["why src/refund.rs:2", "why src/refund.rs"] {
        assert_says(&sandbox.ok(question), &["Credit the whole total"]);
    }
}

#[test]
fn neither_a_later_turn_nor_timing_alone_gets_the_credit_for_anothers_commit() {
    let sandbox = recording();
    let client = Client::start(sandbox.at("2027-02-04T10:00:00Z"));
    client.user(FIRST);
    append(&sandbox, &client, FILE, REFUND);
    client.end_turn("Done");

    sandbox.write(FILE, RETRY);
    sandbox.at("2027-02-04T11:00:00Z").git("add -A");
    sandbox.git("commit -qm Retry --author 'Bob <bob@example.com>'");
    sandbox.at("2027-02-04T11:02:00Z");
    client.user(SECOND);
    append(&sandbox, &client, FILE, RETRY);
    client.end_turn("Done");
    assert_eq!(sandbox.json("why HEAD")["origins"], json!([]));
}
