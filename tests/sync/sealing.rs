//! The private record: where it stays, and how it travels sealed.

use std::os::unix::fs::PermissionsExt;

use super::machines::{all_objects, asked, clone_of, recording, script};
use crate::sandbox::claude::Client;
use crate::sandbox::{PASSPHRASE, Sandbox, assert_says, feed, stdout};

const OTHER_PASSPHRASE: &str = "some other words altogether";

fn sealed_refs(remote: &Sandbox, name: &str) -> Vec<String> {
    let refs = remote.git("for-each-ref --format=%(refname)");
    refs.lines().filter(|it| it.contains("sealed/") && it.contains(name)).map(String::from).collect()
}

#[track_caller]
fn has_titles(machine: &Sandbox, expected: &[&str]) {
    let sessions = machine.json("sessions -n 100");
    let mut titles: Vec<&str> =
        sessions.as_array().unwrap().iter().map(|it| it["title"].as_str().unwrap()).collect();
    titles.sort();
    assert_eq!(titles, expected);
}

#[test]
fn nothing_that_git_publishes_or_stages_holds_a_prompt() {
    let (laptop, remote) = recording();
    asked(&laptop, "PLAIN-PROMPT");
    let lead = Client::bound(&laptop, "shop");
    lead.user("AGENTS-PROMPT");
    lead.end_turn("AGENTS-ANSWER");
    laptop.ok("report");
    laptop.git("add -A");
    assert_eq!(laptop.git("status --porcelain"), "");
    laptop.ok("push origin");
    let mirror = crate::sync::machines::bare(&laptop, "mirror.git");
    laptop.git("push -q --mirror ../mirror.git");
    for objects in [&laptop, &remote, &mirror].map(all_objects) {
        assert!(!["PROMPT", "ANSWER"].iter().any(|word| objects.contains(word)));
    }
    assert_eq!(laptop.record_dir().metadata().unwrap().permissions().mode() & 0o077, 0);

    laptop.git("gc -q --prune=now");
    assert_says(&laptop.ok("search PLAIN-PROMPT"), &["PLAIN-PROMPT"]);
    assert_says(&laptop.ok("brief shop"), &["AGENTS-PROMPT"]);
}

#[test]
fn a_new_clone_has_the_record_only_with_the_passphrase() {
    let (laptop, remote) = recording();
    laptop.checkpoint("shop-api", "## Goal\nShip refunds\n");
    asked(&laptop, "Port the ledger");
    assert_says(&laptop.ok("push origin --dry-run"), &["in plain", "Sealed", "Port the ledger"]);
    assert_says(&laptop.ok("push origin"), &["Sent 1 session", "sealed"]);

    let stranger = clone_of(&remote, "stranger", None);
    assert_says(&stranger.notes("pull", ""), &["lacks its passphrase", "atwz unlock"]);
    assert_says(&stranger.ok("brief shop-api"), &["Ship refunds"]);
    has_titles(&stranger, &[]);

    let mut own = clone_of(&remote, "own", Some(PASSPHRASE));
    own.git("config user.email elsewhere@example.com");
    assert_says(&own.ok("reactivate"), &["Your work so far", "Port the ledger"]);
    own.passphrase = None;
    asked(&laptop, "Restyle the cart");
    laptop.ok("push");
    own.ok("pull");
    has_titles(&own, &["Port the ledger", "Restyle the cart"]);
}

#[test]
fn with_no_passphrase_the_branch_leaves_and_nothing_claims_that_all_has() {
    let (mut laptop, remote) = recording();
    laptop.passphrase = None;
    asked(&laptop, "Port the ledger");
    assert_says(&laptop.ok("push origin"), &["Pushed", "Stayed here: 1 session", "ATWZ_PASSPHRASE"]);
    assert_eq!((remote.tip(), sealed_refs(&remote, "")), (laptop.tip(), Vec::new()));
    assert!(!laptop.ok("status").contains("Everything is pushed"));
    assert_says(&laptop.fails("sync --auto on"), &["no passphrase is set"]);

    laptop.passphrase = Some("short");
    assert_says(&laptop.fails("push"), &["too short"]);
    laptop.passphrase = Some(PASSPHRASE);
    laptop.ok("push");
    assert_says(&laptop.ok("status"), &["Everything is pushed"]);
}

#[test]
fn a_wrong_passphrase_is_named_and_starts_no_second_record() {
    let (laptop, remote) = recording();
    asked(&laptop, "Port the ledger");
    laptop.ok("push origin");
    let before = remote.git("for-each-ref");
    let clone = clone_of(&remote, "clone", Some(OTHER_PASSPHRASE));
    clone.ok("install --local");
    asked(&clone, "Restyle the cart");
    for command in ["unlock", "push origin"] {
        assert_says(&clone.fails(command), &["the passphrase is wrong"]);
    }
    assert_eq!(remote.git("for-each-ref"), before);
}

#[test]
fn a_changed_passphrase_and_a_new_key_lose_nothing() {
    for how in ["--change", "--reset"] {
        let (mut laptop, remote) = recording();
        asked(&laptop, "Add refunds to orders");
        laptop.ok("push origin");
        asked(&laptop, "Fix the rounding of taxes");
        laptop.passphrase = Some(OTHER_PASSPHRASE);
        laptop.ok(&format!("unlock {how}"));
        laptop.ok("push");
        let old = clone_of(&remote, "old", Some(PASSPHRASE));
        old.ok("status");
        assert_says(&old.fails("unlock"), &["wrong"]);
        let clone = clone_of(&remote, "new", Some(OTHER_PASSPHRASE));
        clone.ok("unlock");
        has_titles(&clone, &["Add refunds to orders", "Fix the rounding of taxes"]);
    }
}

#[test]
fn a_damaged_part_is_reported_and_the_rest_opens_and_a_push_mends_it() {
    let (laptop, remote) = recording();
    let long = Client::start(&laptop);
    long.user("Read the long ledger export");
    for _ in 0..8 {
        long.user(&"A long paste. ".repeat(3_000));
        long.end_turn("Read");
    }
    laptop.ok("push origin");
    asked(&laptop, "Tidy the imports");
    laptop.ok("push");
    let newest = &sealed_refs(&remote, "record-0")[0];
    let sealed = remote.command("git").args(["show", &format!("{newest}:0000.age")]).output().unwrap().stdout;
    let git = |args: &[&str], input: &[u8]| {
        stdout("git", feed(remote.command("git").args(args), input)).trim().to_owned()
    };
    let cut = git(&["hash-object", "-w", "--stdin"], &sealed[..sealed.len() - 10]);
    let tree = git(&["mktree"], format!("100644 blob {cut}\t0000.age\n").as_bytes());
    remote.git(&format!("update-ref {newest} {}", git(&["commit-tree", &tree], b"Cut short")));

    let clone = clone_of(&remote, "clone", Some(PASSPHRASE));
    assert_says(&clone.notes("pull", ""), &["record-0 is damaged", "the rest was read"]);
    has_titles(&clone, &["Read the long ledger export"]);
    assert_says(&laptop.notes("push", ""), &["damaged"]);
    clone.ok("pull");
    has_titles(&clone, &["Read the long ledger export", "Tidy the imports"]);
}

#[test]
fn a_remote_that_was_rolled_back_is_reported_and_filled_again() {
    let (laptop, remote) = recording();
    asked(&laptop, "Add refunds to orders");
    laptop.ok("push origin");
    let part = sealed_refs(&remote, "record-0").remove(0);
    let old = remote.git(&format!("rev-parse {part}"));
    asked(&laptop, "Fix the rounding of taxes");
    laptop.ok("push");
    remote.git(&format!("update-ref {part} {old}"));
    assert_says(&laptop.notes("push", ""), &["rolled back"]);
    let clone = clone_of(&remote, "clone", Some(PASSPHRASE));
    clone.ok("pull");
    has_titles(&clone, &["Add refunds to orders", "Fix the rounding of taxes"]);
}

#[test]
fn machines_of_one_person_that_push_at_once_lose_nothing() {
    let (laptop, remote) = recording();
    laptop.ok("push origin");
    let titles = ["Job 0", "Job 1", "Job 2", "Job 3"];
    let machines = titles.map(|title| {
        let machine = clone_of(&remote, &title.replace(' ', "-"), Some(PASSPHRASE));
        machine.ok("install --local");
        machine.ok("unlock");
        asked(&machine, title);
        machine
    });
    let pushes = machines.each_ref().map(|machine| machine.atwz("push origin"));
    for push in pushes.map(|mut push| std::thread::spawn(move || push.output().unwrap())) {
        stdout("push", push.join().unwrap());
    }
    laptop.ok("pull");
    has_titles(&laptop, &titles);
}

#[test]
fn a_host_that_takes_only_branches_gets_the_record_as_branches() {
    let (laptop, remote) = recording();
    script(&remote, "hooks/update", "case $1 in refs/heads/*) ;; *) exit 1;; esac");
    asked(&laptop, "Port the ledger");
    laptop.ok("push origin");
    assert!(sealed_refs(&remote, "").iter().all(|name| name.starts_with("refs/heads/atwz-sealed/")));
    let clone = clone_of(&remote, "clone", Some(PASSPHRASE));
    clone.ok("pull");
    has_titles(&clone, &["Port the ledger"]);
}

#[test]
fn forgetting_reaches_the_title_the_sealed_copy_other_machines_and_a_later_repeat() {
    const SECRET: &str = "the kestrel flies at dawn";
    let (laptop, remote) = recording();
    let running = Client::start(&laptop);
    running.user(&format!("Remember that {SECRET}"));
    running.end_turn("Noted");
    laptop.ok("push origin");
    let server = clone_of(&remote, "server", Some(PASSPHRASE));
    server.ok("pull");

    laptop.ok_with("forget --text --yes", SECRET);
    running.user("What did I say?");
    running.end_turn(&format!("You said that {SECRET}, earlier"));
    laptop.ok("push");
    server.ok("sync origin");
    let clone = clone_of(&remote, "clone", Some(PASSPHRASE));
    clone.ok("pull");
    for machine in [&laptop, &server, &clone] {
        assert_says(&machine.recorded(), &["Remember that", "You said that", "earlier"]);
        assert!(!machine.record_git("cat-file --batch-all-objects --batch").contains("kestrel"));
        assert!(!machine.ok("sessions").contains("kestrel"));
    }
}

#[test]
fn a_session_that_was_kept_off_the_record_stays_off_in_a_new_clone() {
    let (laptop, remote) = recording();
    let private = Client::unseen(&laptop);
    let start = private.payload("SessionStart.startup.lead", serde_json::json!({})).to_string();
    stdout("hook", feed(private.command("atwz").arg("hook").env("ATWZ_RECORD", "0"), start));
    private.user("OFF-THE-RECORD");
    private.end_turn("Done");
    laptop.ok("push origin");

    laptop.wait_for_upkeep();
    std::fs::remove_dir_all(&laptop.dir).unwrap();
    let clone = clone_of(&remote, "project", Some(PASSPHRASE));
    clone.ok("install --local");
    let resumed = private.restarted();
    resumed.hook("SessionStart.resume.lead", serde_json::json!({}));
    resumed.end_turn("Still here");
    asked(&clone, "Another");
    has_titles(&clone, &["Another"]);
}

#[test]
fn a_clone_of_an_own_clone_takes_a_session_from_it_only_by_name() {
    let (laptop, _) = recording();
    let (id, _) = (asked(&laptop, "Port the ledger"), asked(&laptop, "Restyle the cart"));
    let (own, bobs) = (clone_of(&laptop, "own", None), clone_of(&laptop, "bobs", None));
    bobs.git("config user.email bob@example.com");

    assert!(!bobs.run(&format!("reactivate {id}"), "").status.success());
    own.ok("reactivate");
    has_titles(&own, &[]);
    assert_says(&own.ok(&format!("reactivate {id}")), &["Port the ledger"]);
    has_titles(&own, &["Port the ledger"]);
}
