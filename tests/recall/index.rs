//! The index: who builds it, and what becomes of it.

use std::fs;
use std::path::PathBuf;

use super::*;
use crate::sandbox::assert_says;

fn index_file(sandbox: &Sandbox) -> PathBuf {
    sandbox.dir.join(".git/atwz/private/recall-1.sqlite")
}

fn is_indexed(sandbox: &Sandbox, word: &str) -> bool {
    fs::read(index_file(sandbox)).is_ok_and(|file| String::from_utf8_lossy(&file).contains(word))
}

#[test]
fn no_hook_builds_the_index_and_an_import_has_the_worker_do_it() {
    let sandbox = installed();
    let message = json!({ "role": "user", "content": format!("{REQUEST} {REASON}") });
    let said = json!({ "type": "user", "cwd": sandbox.dir, "timestamp": "2027-01-05T09:00:00Z", "message": message });
    let folder = sandbox.dir.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let folder = sandbox.home().join(".claude/projects").join(folder);
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("5e551011-0000-4000-8000-000000000000.jsonl"), format!("{said}\n")).unwrap();
    sandbox.ok("import --sessions");
    settle(&sandbox);
    assert!(is_indexed(&sandbox, "healthy"));

    let client = Client::start(&sandbox);
    settle(&sandbox);
    fs::remove_file(index_file(&sandbox)).unwrap();
    assert_eq!(unasked::prompt(&client, QUESTION), "");
    assert!(!index_file(&sandbox).exists());
    assert_says(&unasked::prompt(&Client::start(&sandbox), QUESTION), &[REASON]);
}

#[test]
fn an_index_that_grew_turn_by_turn_answers_as_a_new_one_does() {
    let sandbox = installed();
    let clients = [Client::start(&sandbox), Client::start(&sandbox)];
    for turn in 0..6 {
        let client = &clients[turn % 2];
        client.user(&format!("Tune the kestrel cache, round {turn}"));
        client.ran("make");
        fail(client, "make", LINKER_ERROR);
        client.end_turn(&"The kestrel cache is warmer now. ".repeat(turn + 1));
        settle(&sandbox);
    }
    let grown = ask(&sandbox, "kestrel cache warmer libkestrel");
    assert_says(&grown, &["round 0", "round 4"]);
    fs::write(index_file(&sandbox), "not a database").unwrap();
    let rebuilt = ask(&sandbox, "kestrel cache warmer libkestrel");
    let sorted = |printed: &str| {
        let mut lines = Vec::from_iter(printed.lines().map(str::to_owned));
        lines.sort();
        lines
    };
    assert_eq!(sorted(&rebuilt), sorted(&grown));
}

#[test]
fn what_is_forgotten_leaves_the_index_and_purging_removes_it() {
    let sandbox = installed();
    talk(&sandbox, REQUEST, &format!("{REASON} Ask Wolfeschlegel about it."));
    let client = Client::start(&sandbox);
    settle(&sandbox);
    assert!(is_indexed(&sandbox, "Wolfeschlegel"));
    sandbox.ok_with("forget --text --yes", "Wolfeschlegel");
    assert!(!is_indexed(&sandbox, "olfeschlegel"));
    assert!(!unasked::prompt(&client, QUESTION).contains("Wolfeschlegel"));
    let printed = ask(&sandbox, QUESTION);
    assert!(printed.contains(REASON) && !printed.contains("Wolfeschlegel"), "{printed}");
    sandbox.ok("uninstall --purge --yes");
    assert!(!index_file(&sandbox).exists());
}
