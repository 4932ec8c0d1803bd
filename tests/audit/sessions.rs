//! Plain sessions, people and old decisions, as the questions about the past see them.

use super::column;
use super::play::{append, become_person, recording};
use crate::sandbox::claude::Client;
use crate::sandbox::{Sandbox, assert_says};

fn two_turns(sandbox: &Sandbox) -> Client<'_> {
    become_person(sandbox, "Ada");
    let client = Client::start(sandbox);
    client.user("Paint the bikeshed");
    append(sandbox, &client, "shed.css", "body { background: teal; }\n");
    client.end_turn("Painted");
    client.user("Now varnish it");
    client.end_turn("Varnished");
    client
}

#[test]
fn log_has_a_line_for_a_session_and_its_turns_when_asked() {
    let sandbox = recording();
    let id = two_turns(&sandbox).session;
    let log = sandbox.ok("log");
    assert_says(&log, &["Ada", &format!("session {}: Paint the bikeshed", &id[..8])]);
    assert_eq!(log.matches("session ").count(), 1);
    let turns = sandbox.json(&format!("log {}", &id[..8]));
    assert_eq!(column(&turns, "summary"), ["Varnished", "Painted"]);
    assert_eq!((&turns[0]["session"], &turns[0]["person"]), (&id.into(), &"Ada <ada@example.com>".into()));
}

#[test]
fn search_and_diff_find_what_a_session_was_asked_once_and_by_whom() {
    let sandbox = recording();
    let client = two_turns(&sandbox);
    let id = &client.session;
    assert_eq!(column(&sandbox.json("search bikeshed"), "session"), [id.as_str()]);
    assert_says(
        &sandbox.ok(&format!("search bikeshed --agent {id}")),
        &["Ada", "session ", "Paint the bikeshed"],
    );
    assert_says(
        &sandbox.ok("diff"),
        &["Paint the bikeshed", "Asked", "Now varnish it", "Varnished", "shed.css"],
    );
    assert_eq!(column(&sandbox.json(&format!("diff {id} -n 1"))["asked"], "text"), ["Now varnish it"]);

    client.ok("atwz use billing");
    append(&sandbox, &client, "shed.css", "body { opacity: 0.9; }\n");
    client.end_turn("Bound");
    assert_says(&sandbox.shown_below("billing/journal"), &["Paint the bikeshed", "Bound"]);
    assert_eq!(sandbox.json("search bikeshed").as_array().unwrap().len(), 1);
    assert_says(&sandbox.ok("why shed.css:2"), &["billing", "Paint the bikeshed", "Now varnish it"]);
}

#[test]
fn marks_and_fingerprints_are_neither_searched_nor_shown() {
    let sandbox = recording();
    let id = two_turns(&sandbox).session;
    let page = sandbox.recorded();
    let print = &page.split_once("shed.css <!-- ").unwrap().1[..4];
    for words in ["cursor", "offset", "mid_turn", &format!("'\"css {print}\"'")] {
        assert!(sandbox.ok(&format!("search {words}")).starts_with("Nothing found."));
    }
    for question in [format!("log -p {id}"), "search shed.css".into()] {
        let answer = sandbox.ok(&question);
        assert!(answer.contains("Edited: shed.css") && !answer.contains("<!--"), "{answer}");
    }
}

#[test]
fn notes_of_uncommitted_code_are_routine() {
    let sandbox = Sandbox::with_team();
    let tree = sandbox.git("rev-parse atwz^{tree}");
    let commit = sandbox.git(&format!(
        "commit-tree {tree} -p atwz -m 'user: code: 2 uncommitted files' -m 'Atwz-Kind: code'"
    ));
    sandbox.git(&format!("update-ref refs/heads/atwz {commit}"));
    assert_eq!(column(&sandbox.json("log -n 1"), "kind"), ["onboard"]);
    assert_eq!(column(&sandbox.json("log -n 1 --all"), "kind"), ["code"]);
    assert!(sandbox.ok("search uncommitted").starts_with("Nothing found."));
}

#[test]
fn a_decision_has_its_person_and_a_retraction_does_not_stand() {
    let sandbox = Sandbox::with_team();
    become_person(&sandbox, "Ada");
    let id = sandbox.json("decide 'Cache src/main.rs' --why Speed --as billing")["id"]
        .as_str()
        .unwrap()
        .to_owned();
    become_person(sandbox.at("2027-02-04T10:00:00Z"), "Bob");
    sandbox.ok(&format!("decide --retract {id} --why Stale"));

    let decisions = sandbox.json("log --decisions");
    assert_eq!(column(&decisions, "person"), ["Bob <bob@example.com>", "Ada <ada@example.com>"]);
    assert_eq!(column(&sandbox.json("why src/main.rs")["causes"], "person"), column(&decisions, "person"));
    assert_eq!(
        [&decisions[0]["retraction"], &decisions[0]["stands"], &decisions[1]["stands"]],
        [true, false, false]
    );
    let listed = sandbox.ok("log --decisions");
    assert_says(&listed, &["retraction", "by Bob", "superseded by", "by Ada"]);
    assert!(!listed.contains("stands") && !sandbox.ok("log --decisions --markdown").contains("Standing"));
}

#[test]
fn decisions_that_move_to_older_files_are_listed_and_found_once() {
    let sandbox = Sandbox::with_team();
    let choices: String =
        (0..300).map(|n| format!("- Choice n{n}x | Reason: {}\n", "long ".repeat(50))).collect();
    sandbox.checkpoint("billing", &format!("## Decisions\n{choices}"));
    let first = sandbox.tip();
    sandbox.at("2027-02-04T10:00:00Z").ok("decide 'One more' --why Because --as billing");
    assert!(sandbox.stored_paths().iter().any(|path| path.contains("older-decisions/")));

    assert_eq!(sandbox.json("log --decisions").as_array().unwrap().len(), 301);
    assert_eq!(column(&sandbox.json("search n7x"), "commit"), [first]);
    let root = sandbox.git("commit-tree atwz^{tree} -m Squashed");
    sandbox.git(&format!("update-ref refs/heads/atwz {root}"));
    sandbox.git("update-ref refs/atwz/keep atwz");
    assert_eq!(sandbox.json("log --decisions").as_array().unwrap().len(), 301);
}
