//! Sessions that belong to no agent.

use std::fs;

use serde_json::json;

use crate::sandbox::claude::{Client, journal};
use crate::sandbox::{PASSPHRASE, Sandbox, assert_says, feed};

fn installed() -> Sandbox {
    let sandbox = Sandbox::repository();
    sandbox.ok("install");
    sandbox
}

fn worked<'a>(sandbox: &'a Sandbox, request: &str) -> Client<'a> {
    let client = Client::start(sandbox);
    client.user(request);
    client.ran("cargo test");
    client.end_turn("It passes");
    client
}

#[test]
fn each_session_gets_its_own_brief_after_a_compaction_and_a_clear_starts_afresh() {
    let sandbox = installed();
    let (one, other) = (worked(&sandbox, "Port the ledger"), worked(&sandbox, "Restyle the cart"));
    let brief = one.compact();
    assert!(brief.contains("Port the ledger") && !brief.contains("Restyle"), "{brief}");

    other.hook("SessionEnd.clear.lead", json!({}));
    let cleared = other.moved_to("0badcafe-0000-4000-8000-000000000001");
    let brief = cleared.context("SessionStart.clear.lead", json!({}));
    assert!(brief.contains("Restyle the cart") && !brief.contains("ledger"), "{brief}");
    cleared.user("Now the footer");
    cleared.end_turn("Done");
    let brief = sandbox.ok("brief 0badcafe");
    assert!(brief.contains("Now the footer") && !brief.contains("Restyle the cart"), "{brief}");
    assert_eq!(sandbox.json("sessions").as_array().unwrap().len(), 3);
    assert_eq!(sandbox.json("status")["agents"], json!([]));
}

#[test]
fn a_killed_session_is_offered_and_carried_on_in_a_fresh_clone() {
    let mut sandbox = installed();
    sandbox.passphrase = Some(PASSPHRASE);
    let killed = worked(&sandbox, "Port the ledger, and never touch its table");
    killed.user("Go on");
    killed.begin("Bash", json!({ "command": "make migrate" }));
    killed.kill();
    let id = &killed.session[..8];
    let told = Client::unseen(&sandbox).context("SessionStart.startup.lead", json!({}));
    assert_says(&told, &["in the middle of a turn", "Port the ledger", &format!("atwz reactivate {id}")]);
    assert!(told.lines().count() <= 3);

    sandbox.git("clone -q --bare . ../hub.git");
    sandbox.ok("push ../hub.git");
    sandbox.git("clone -q ../hub.git ../clone");
    let clone = sandbox.beside("clone");
    clone.ok("pull");
    assert_says(&clone.ok("sessions"), &[id, "Port the ledger", "main"]);
    assert_says(&clone.ok("reactivate"), &["Port the ledger", &format!("atwz reactivate {id} --launch")]);
    let bin = sandbox.beside("bin");
    bin.write_program("claude", "#!/bin/sh\nprintf %s \"$1\"\n");
    let launched = clone
        .command("sh")
        .args(["-c", &format!("PATH={}:$PATH atwz reactivate {id} --launch", bin.dir.display())])
        .output()
        .unwrap();
    let prompt = String::from_utf8(launched.stdout).unwrap();

    let heir = Client::start(&clone);
    let brief = heir.context("UserPromptSubmit.lead", json!({ "prompt": prompt }));
    assert_says(&brief, &["never touch its table", "make migrate (outcome unknown)"]);
    heir.user(&prompt);
    heir.end_turn("Migrated");
    let brief = heir.compact();
    assert!(
        brief.contains("never touch its table")
            && brief.contains("Migrated")
            && !brief.contains("carry on with"),
        "{brief}"
    );
}

#[test]
fn the_latest_session_is_known_within_a_second() {
    for (earlier, later) in [("a", "b"), ("b", "a")] {
        let sandbox = installed();
        for (id, at) in [(earlier, "2027-02-03T09:00:00.100Z"), (later, "2027-02-03T09:00:00.900Z")] {
            let client = Client::unseen(&sandbox).moved_to(id);
            client.hook("SessionStart.startup.lead", json!({}));
            let message = json!({ "role": "user", "content": format!("Port ledger {id}") });
            client.append(&format!("{}\n", json!({ "type": "user", "timestamp": at, "message": message })));
            client.kill();
        }
        assert_eq!(sandbox.json("reactivate")["session"]["id"], later);
    }
}

#[test]
fn a_session_that_carries_on_is_the_latest_though_its_clock_is_behind() {
    let sandbox = installed();
    let first = worked(sandbox.at("2027-02-03T10:05:00Z"), "Port the ledger");
    first.kill();

    let heir = Client::start(sandbox.at("2027-02-03T10:00:00Z"));
    heir.ok(&format!("atwz reactivate {}", first.session));
    heir.user("Go on");
    heir.end_turn("Migrated");
    heir.kill();
    assert_eq!(sandbox.json("reactivate")["session"]["id"], heir.session);
}

#[test]
fn a_session_takes_its_journal_along_when_it_becomes_an_agent() {
    let sandbox = installed();
    let client = worked(&sandbox, "Port the ledger");
    client.ok("atwz onboard ledger --role Ports");
    assert_eq!(journal(&sandbox, "ledger").matches("Port the ledger").count(), 1);
    assert_says(
        &sandbox.ok(&format!("brief {}", &client.session[..8])),
        &["You are ledger", "Port the ledger"],
    );
}

#[test]
fn nothing_is_recorded_before_install_after_uninstall_or_off_the_record() {
    let sandbox = Sandbox::new();
    worked(&sandbox, "BEFORE");
    sandbox.ok("install");
    let private = Client::unseen(&sandbox);
    let start = private.payload("SessionStart.startup.lead", json!({})).to_string();
    assert!(feed(private.command("atwz").arg("hook").env("ATWZ_RECORD", "0"), start).status.success());
    private.user("PRIVATE");
    private.end_turn("PRIVATE");
    private.kill();
    worked(&sandbox, "DURING");
    sandbox.ok("import --sessions");
    sandbox.ok("uninstall");
    worked(&sandbox, "AFTER");
    let history = sandbox.git("log -p atwz") + &sandbox.record_git("log -p");
    let kept: Vec<_> =
        ["BEFORE", "PRIVATE", "DURING", "AFTER"].into_iter().filter(|it| history.contains(it)).collect();
    assert_eq!(kept, ["DURING"]);
}

#[test]
fn past_transcripts_of_all_worktrees_are_imported_once_dated_and_redacted() {
    let sandbox = Sandbox::repository();
    let linked = sandbox.beside("linked");
    sandbox.git(&format!("worktree add -q {}", linked.dir.display()));
    for (id, folder) in
        [("aaaa1111", &sandbox), ("bbbb2222", &linked), ("cccc3333", &sandbox.beside("project-2"))]
    {
        let said = format!("Deploy {id} with mysql -pS3cr3tPassw0rd");
        let record = json!({ "type": "user", "uuid": id, "cwd": folder.dir, "timestamp": "2027-01-10T08:00:00Z", "message": { "content": said } });
        let name = folder.dir.display().to_string().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        sandbox.beside("home").write(&format!(".claude/projects/{name}/{id}.jsonl"), format!("{record}\n"));
    }
    assert_says(&sandbox.notes("install", ""), &["2 past sessions", "atwz import --sessions"]);
    assert_says(&sandbox.ok("import --sessions --dry-run"), &["Would import 2 sessions"]);
    assert_says(&sandbox.ok("import --sessions"), &["Imported 2 sessions"]);
    let tip = sandbox.record_tip();
    assert_says(&sandbox.ok("import --sessions"), &["Nothing new"]);
    assert_eq!(sandbox.record_tip(), tip);
    assert_says(
        &sandbox.ok("show sessions/2027-01/bbbb2222/journal/2027-01/10.md"),
        &["2027-01-10T08:00:00Z", "mysql -pREDACTED"],
    );
}

#[test]
fn a_hook_gives_up_on_a_held_lock_and_the_next_one_writes_its_turn() {
    let sandbox = installed();
    let client = worked(&sandbox, "First");
    let lock = fs::File::open(sandbox.record_dir().join("atwz/lock")).unwrap();
    lock.lock().unwrap();
    client.user("Held up");
    assert!(client.raw_hook("Stop.lead", json!({ "last_assistant_message": "Late" })).status.success());
    client.say("Late");
    assert!(!sandbox.recorded().contains("Held up"));
    drop(lock);
    client.user("Next");
    client.raw_hook("Stop.lead", json!({ "last_assistant_message": "Done" }));
    assert_eq!(
        journal(&sandbox, &format!("sessions/2027-02/{}", client.session)).matches("Held up").count(),
        1
    );
}
