use super::column;
use crate::sandbox::{Sandbox, assert_says, feed, stdout};

/// Commits an entry as the recorder would.
fn record(sandbox: &Sandbox, now: &str, steps: &str) {
    let entry = format!("### {now} — steps\n{steps}\n\n");
    let message = "billing: journal: steps\n\nAtwz-Agent: billing\nAtwz-Kind: journal\n";
    let seconds = chrono::DateTime::parse_from_rfc3339(now).unwrap().timestamp();
    let stream = format!(
        "commit refs/heads/atwz\ncommitter billing <user@example.com> {seconds} +0000\ndata {}\n{message}from {}\n\
         M 100644 inline billing/journal/{}/{}.md\ndata {}\n{entry}",
        message.len(),
        sandbox.tip(),
        &now[..7],
        &now[8..10],
        entry.len(),
    );
    stdout("fast-import", feed(sandbox.command("git").args(["fast-import", "--quiet"]), stream));
}

#[test]
fn why_lists_what_names_the_file_with_reasons_and_code_commits() {
    let sandbox = Sandbox::with_team();
    sandbox.ok("decide 'Keep src/main.rs tiny' --why 'It cannot be tested' --as shop-api");
    sandbox.ok("decide 'Split tests/main.rs' --why 'Another file' --as shop-api");
    sandbox.at("2027-02-04T10:00:00Z").ok("task add 'Parse flags in main.rs' --as shop-api");
    sandbox
        .at("2027-02-05T10:00:00Z")
        .ok("handoff give --to billing --why 'They know the flags' --as shop-api");

    let why = sandbox.json("why src/main.rs");
    assert_eq!(column(&why["causes"], "kind"), ["decision", "handoff", "task"]);
    assert_eq!(column(&why["causes"], "reason"), ["It cannot be tested", "They know the flags", ""]);
    assert_eq!(why["causes"][0]["code"], sandbox.git("rev-parse HEAD"));
    assert_eq!(sandbox.json("-C src why main.rs:1")["causes"], why["causes"]);
    assert_eq!(sandbox.json(&format!("why {}/src/main.rs", sandbox.dir.display())), why);
    assert_says(&sandbox.ok("why src/other.rs"), &["No decision, task or handoff", "atwz search"]);
}

#[test]
fn why_lists_what_was_decided_while_the_file_was_edited_and_no_more() {
    let sandbox = Sandbox::with_team();
    let decide =
        |now: &str, text: &str| sandbox.at(now).ok(&format!("decide '{text}' --why Because --as billing"));
    decide("2027-02-04T10:00:00Z", "The day before");
    decide("2027-02-05T09:50:00Z", "Just before");
    sandbox.ok("decide 'Somebody else' --why Because --as shop-ui");
    record(&sandbox, "2027-02-05T10:00:00Z", "- Edited: src/tax.rs\n- Edited: src/rate.rs (failed)");
    decide("2027-02-05T10:05:00Z", "Just after");
    sandbox.at("2027-02-05T10:10:00Z").checkpoint("billing", "## Goal\nSomething new.\n");
    decide("2027-02-05T10:20:00Z", "The next piece of work");

    let why = sandbox.json("why src/tax.rs");
    assert_eq!(column(&why["causes"], "text"), ["Just after", "Just before"]);
    assert_eq!(column(&why["editors"], "agent"), ["billing"]);
    assert!(column(&sandbox.json("why src/rate.rs")["causes"], "text").is_empty());
}

#[test]
fn a_checkpoints_critical_files_tie_its_decisions_to_them() {
    let sandbox = Sandbox::with_team();
    sandbox.checkpoint(
        "billing",
        "## Decisions\n- Round half to even\n## Critical Files\n- `src/tax.rs`: the rounding\n",
    );
    let why = sandbox.json("why src/tax.rs");
    assert_eq!(
        (&why["causes"][0]["text"], &why["causes"][0]["link"]),
        (&"Round half to even".into(), &"listed".into())
    );
}

#[test]
fn log_folds_the_recorders_entries_away_until_asked() {
    let sandbox = Sandbox::with_team();
    record(&sandbox, "2027-02-05T10:00:00Z", "- Edited: src/tax.rs");
    let newest = |options: &str| column(&sandbox.json(&format!("log -n 1 {options}")), "kind");
    assert_eq!(newest(""), ["onboard"]);
    for options in ["--all", "--kind journal", "billing/journal"] {
        assert_eq!(newest(options), ["journal"]);
    }
}
