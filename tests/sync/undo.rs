//! Taking one action back, with the history kept.

use super::machines::{converge, pair};
use crate::sandbox::claude::Client;
use crate::sandbox::{Sandbox, assert_says};

/// Runs a command, and returns its commit.
fn act(sandbox: &Sandbox, line: &str) -> String {
    sandbox.ok(line);
    sandbox.tip()
}

fn decide(sandbox: &Sandbox, words: &str) -> String {
    sandbox.json(&format!("decide {words} --why 'It fits' --as billing"))["id"].as_str().unwrap().into()
}

#[test]
fn each_kind_of_action_is_reversed_by_a_new_commit() {
    let sandbox = Sandbox::with_team();
    sandbox.checkpoint("billing", "## Goal\nSend invoices\n");
    sandbox.ok("task add 'Read the ledger' --as billing");
    for (line, input) in [
        ("checkpoint --as billing", "## Goal\nSomething else\n"),
        ("task add 'Chase debts' --as billing", ""),
        ("task done ledger --as billing", ""),
        ("note 'A thought' --as billing", ""),
        ("promise add 'The totals' --to shop --as billing", ""),
        ("send --to shop --subject Numbers --as billing", "Whose?\n"),
        ("promote billing", ""),
        ("team add shop shop-db --role 'Keeps the data'", ""),
        ("rm billing/TODO.md", ""),
    ] {
        let before = sandbox.tip();
        sandbox.ok_with(line, input);
        let done = sandbox.tip();
        let undone = sandbox.json(if line.contains("--as") { "undo --as billing" } else { "undo" });
        assert_eq!(undone["undone"], done, "{line}");
        assert_eq!(sandbox.git("rev-parse atwz^"), done, "{line}");
        assert_eq!(sandbox.git(&format!("diff {before} atwz")), "", "{line}");
        assert_says(&sandbox.ok("status"), &["Everything is saved"]);
    }
    assert_says(&sandbox.ok("brief billing"), &["Send invoices", "Read the ledger"]);
    sandbox.ok("doctor");
}

#[test]
fn later_work_stays() {
    let sandbox = Sandbox::with_team();
    sandbox.checkpoint("billing", "## Goal\nSend invoices\n");
    sandbox.checkpoint("billing", "## Goal\nWrong goal\n");
    let wrong = [
        sandbox.tip(),
        act(&sandbox, "task add 'Wrong task' --as billing"),
        act(&sandbox, "note 'Wrong note' --as billing"),
    ];
    sandbox.at("2027-02-03T10:00:00Z").checkpoint("billing", "## Next\nLater step\n");
    sandbox.ok("task add 'Later task' --as billing");
    sandbox.ok("note 'Later note' --as billing");
    for commit in wrong {
        sandbox.ok(&format!("undo {} --as billing", &commit[..7]));
    }
    let files = ["working-context", "TODO", "notes"]
        .map(|name| sandbox.working(&format!("billing/{name}.md")))
        .concat();
    assert_says(&files, &["Send invoices", "Later step", "Later task", "Later note"]);
    assert!(!files.contains("Wrong"), "{files}");
}

#[test]
fn a_bare_undo_walks_back_through_the_callers_own_actions_and_can_itself_be_undone() {
    let sandbox = Sandbox::with_team();
    let [first, second] = ["First", "Second"].map(|note| act(&sandbox, &format!("note {note} --as billing")));
    sandbox.ok("note Others --as shop-api");
    let billing = Client::bound(&sandbox, "billing");
    billing.end_turn("A turn is no action");
    for commit in [second, first] {
        assert_eq!(sandbox.json("undo --as billing")["undone"], commit);
    }
    sandbox.ok(&format!("undo {} --as billing", sandbox.tip()));
    let notes = sandbox.stored("billing/notes.md");
    assert!(notes.contains("First") && !notes.contains("Second"), "{notes}");
    assert_says(&sandbox.fails("undo --as shop-ui"), &["no recent action"]);
}

#[test]
fn a_rename_is_undone_with_the_work_done_under_the_new_name() {
    let sandbox = Sandbox::with_team();
    let billing = Client::bound(&sandbox, "billing");
    sandbox.ok("note Earlier --as billing");
    let renamed = act(&sandbox, "rename billing invoices");
    sandbox.ok("note Later --as invoices");
    billing.end_turn("A turn under the new name");
    sandbox.ok(&format!("undo {renamed}"));
    assert!(!sandbox.stored_paths().iter().any(|path| path.starts_with("invoices/")));
    assert_says(&sandbox.working("billing/notes.md"), &["Earlier", "Later"]);
    assert_says(&sandbox.ok("brief billing"), &["A turn under the new name"]);
    assert_says(&billing.ok("atwz use"), &["billing"]);
}

#[test]
fn an_undone_decision_is_retracted_and_what_it_superseded_stands_again() {
    let sandbox = Sandbox::with_team();
    let first = decide(&sandbox, "'Round down'");
    decide(&sandbox, &format!("'Round up' --supersedes {first}"));
    sandbox.at("2027-02-03T10:00:00Z").ok("undo --as billing");
    sandbox.checkpoint("billing", "## Decisions\n- Bill weekly: cash is short\n");
    sandbox.ok("undo --as billing");
    let brief = sandbox.ok("brief billing");
    assert!(
        brief.contains("Round down") && !brief.contains("Round up") && !brief.contains("weekly"),
        "{brief}"
    );
    assert_says(&sandbox.ok("log --decisions"), &["Round up"]);
}

#[test]
fn a_retracted_decision_leaves_the_brief_everywhere_and_keeps_its_reason() {
    let (laptop, server, _) = pair();
    let id = decide(&laptop, "'Round down'");
    assert_eq!(laptop.run(&format!("decide --retract {id}"), "").status.code(), Some(2));
    assert_says(&laptop.fails("decide --retract 0000000 --why None"), &["no decision"]);
    laptop.at("2027-02-03T10:00:00Z").ok(&format!("decide --retract {} --why 'The law changed'", &id[..7]));
    assert_says(&laptop.fails(&format!("decide --retract {id} --why Again")), &["no longer stands"]);
    converge(&laptop, &server);
    assert!(!server.ok("brief billing").contains("Round down"));
    assert_says(&server.ok("log --decisions"), &["Round down", "The law changed"]);
    laptop.at("2027-02-03T11:00:00Z").ok("undo");
    assert_says(&laptop.ok("brief billing"), &["Round down"]);
}

#[test]
fn what_cannot_be_undone_is_refused_with_the_reason() {
    let (laptop, server, _) = pair();
    let refuses =
        |commit: &str, why: &str| assert_says(&laptop.fails(&format!("undo {commit}")), &[why, "hint:"]);
    refuses("0000000", "no commit");
    refuses(&laptop.git("rev-parse main"), "not in the zone's history");
    refuses(&laptop.git("rev-list --max-parents=0 atwz"), "starts the zone");
    let client = Client::bound(&laptop, "billing");
    client.end_turn("Done");
    laptop.ok(&format!("share {} --yes", client.session));
    refuses(&laptop.tip(), "shares sessions");
    server.ok("note Elsewhere --as shop");
    converge(&server, &laptop);
    refuses(&laptop.tip(), "joins two machines");

    let note = act(&laptop, "note Mine --as billing");
    refuses(&format!("{note} --as shop-api"), "is an action of billing");
    laptop.ok(&format!("undo {note}"));
    refuses(&note, "nothing is left");

    laptop.checkpoint("billing", "## Goal\nSecond\n");
    let second = laptop.tip();
    laptop.checkpoint("billing", "## Goal\nThird\n");
    refuses(&second, "later work in billing/working-context.md");
    let hired = act(&laptop, "onboard support --role Answers");
    laptop.ok("note Working --as support");
    refuses(&hired, "later work in support/");

    laptop.ok_with("forget --text --yes", "Working");
    refuses(&laptop.tip(), "for good");
}

#[test]
fn a_bare_undo_finds_my_last_action_behind_a_merge_a_colleague_and_an_unsaved_edit() {
    let (laptop, server, _) = pair();
    laptop.ok("task add OLDER --as billing");
    laptop.at("2027-02-03T09:01:00Z").ok("task add LATEST --as billing");
    server.git("config user.email bob@example.com");
    server.at("2027-02-03T09:02:00Z").ok("note BOBS-NOTE --as billing");
    server.ok("push");
    laptop.at("2027-02-03T09:03:00Z").ok("sync");
    laptop.edit("billing/draft.md", "UNSAVED");

    assert_says(&laptop.ok("undo --as billing"), &["LATEST"]);
    assert_says(&laptop.ok("undo --as billing"), &["OLDER"]);
    assert_says(&laptop.stored("billing/notes.md"), &["BOBS-NOTE"]);
    assert_eq!(laptop.working("billing/draft.md"), "UNSAVED");
}
