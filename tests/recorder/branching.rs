//! Rewinds and forks.

use serde_json::{Value, json};

use crate::sandbox::transcript::Transcript;
use crate::sandbox::{Sandbox, assert_says};

fn requests(sandbox: &Sandbox, session: &Transcript) -> Vec<String> {
    session.steps(sandbox).into_iter().filter(|step| step != "Answer: Done").collect()
}

#[test]
fn a_rewind_is_the_same_whether_hooks_or_an_import_see_it() {
    for has_hooks in [true, false] {
        let sandbox = Sandbox::new();
        sandbox.ok("install");
        let turn = |session: &mut Transcript, request| {
            session.turn(request);
            if has_hooks {
                session.hook(&sandbox, "Stop", json!({}));
            }
        };
        let mut session = Transcript::new(&sandbox);
        turn(&mut session, "Port the ledger");
        let point = session.last.clone();
        turn(&mut session, "Drop the table");
        turn(&mut session, "Drop the backup");
        session.last = point;
        session.record("attachment", json!([]), json!({ "attachment": { "type": "date" } }));
        turn(&mut session, "Add an index");
        session.last = Value::Null;
        session.record("system", json!([]), json!({ "subtype": "compact_boundary" }));
        turn(&mut session, "Tune it");
        sandbox.ok("import --sessions");
        let expected = [
            "User: Port the ledger",
            "User: Drop the table",
            "User: Drop the backup",
            "Requests taken back: 2",
            "User: Add an index",
            "User: Tune it",
        ];
        assert_eq!(requests(&sandbox, &session), expected);
    }
}

#[test]
fn a_first_request_that_was_taken_back_is_not_the_title() {
    let sandbox = Sandbox::new();
    let mut session = Transcript::new(&sandbox);
    session.turn("Drop the old table of orders");
    sandbox.ok("import --sessions");
    session.last = Value::Null;
    session.turn("Add an index to the orders");
    sandbox.ok("import --sessions");
    assert_eq!(session.card(&sandbox)["title"], "Add an index to the orders");
}

#[test]
fn a_fork_inherits_what_came_before_it_and_counts_only_its_own_tokens() {
    let sandbox = Sandbox::new();
    let mut origin = Transcript::new(&sandbox);
    origin.turn("Port the ledger");
    let (mut fork, copy) = (origin.fork(), origin.fork());
    origin.turn("Try Postgres");
    sandbox.ok("install");
    origin.hook(&sandbox, "Stop", json!({}));
    fork.turn("Try SQLite");
    sandbox.ok("import --sessions");

    assert_eq!(requests(&sandbox, &fork), ["User: Try SQLite"]);
    for (session, tokens) in [(&origin, 20), (&fork, 10), (&copy, 0)] {
        assert_eq!(session.card(&sandbox)["tokens"], tokens);
        let brief = sandbox.ok(&format!("brief {}", session.id));
        assert_says(&brief, &["Port the ledger"]);
        assert_eq!(brief.contains("Try Postgres"), session.id == origin.id, "{brief}");
    }
}

#[test]
fn a_fork_brings_back_nothing_of_an_origin_that_was_forgotten() {
    let sandbox = Sandbox::new();
    let mut origin = Transcript::new(&sandbox);
    origin.turn("Words about a colleague");
    let mut before = origin.fork();
    before.turn("Carry on");
    sandbox.ok("import --sessions");
    sandbox.ok(&format!("forget {} --yes", origin.id));
    let (mut after, _copy) = (origin.fork(), origin.fork());
    after.turn("Carry on");
    std::fs::remove_file(&origin.path).unwrap();
    sandbox.ok("import --sessions");

    assert!(!sandbox.record_git("log -p").contains("colleague"));
    for fork in [before, after] {
        let brief = sandbox.ok(&format!("brief {}", fork.id));
        assert!(brief.contains("Carry on") && !brief.contains("colleague"), "{brief}");
    }
}
