//! Snapshots on a remote: sealed, confirmed, dropped and forgotten; and those of release 0.2.

use std::fs;

use serde_json::json;

use super::code::work;
use super::machines::{bare, machine, script};
use super::workers::{
    code_of, latest, new_clone, noise, objects, project, rest, restorable, snapshots, take_only_branches,
    while_down,
};
use crate::sandbox::claude::Client;
use crate::sandbox::{PASSPHRASE, Sandbox, assert_says, feed, stdout};

const STORE: &str = ".git/atwz/code.git";
const ANOTHER: &str = "quite another set of six words";

fn with(machine: &Sandbox, passphrase: Option<&'static str>) -> Sandbox {
    let mut machine = machine.clone();
    machine.passphrase = passphrase;
    machine
}

fn sealed_code(remote: &Sandbox) -> Vec<String> {
    remote
        .git("for-each-ref --format=%(refname) refs/atwz/sealed/*/code*")
        .lines()
        .map(String::from)
        .collect()
}

#[test]
fn status_vouches_only_for_what_the_remote_has_confirmed() {
    let (laptop, older, remote) = project();
    let is_safe = || laptop.ok("status").contains("Everything is pushed");
    laptop.ok("push origin");
    laptop.ok("code on");
    assert!(!is_safe());
    laptop.ok("code on origin");
    assert!(is_safe());
    laptop.write("README.md", "By hand, and no turn has ended\n");
    assert_says(&laptop.ok("status"), &["Unpushed code: the worktree on `main`", "atwz sync"]);
    assert_says(
        &laptop.ok("push --dry-run"),
        &["Sealed snapshots of code, to origin", "the worktree on `main`"],
    );
    assert!(!restorable(&older).contains("By hand"));
    while_down(&remote, || drop(laptop.fails("sync")));
    assert!(!is_safe());
    for change in
        ["status", "stash -q", "switch -qc side", "commit -q --allow-empty -m Side", "switch -q main"]
    {
        laptop.git(change);
        assert_eq!(is_safe(), change == "switch -qc side", "{change}");
        assert_says(&laptop.ok("sync"), &["Sent", "of code to origin, sealed"]);
        assert!(is_safe(), "{change}");
    }
    assert_says(&restorable(&older), &["Side", "By hand"]);
    assert_says(&laptop.ok("push --dry-run"), &["Nothing to push"]);
    assert!(snapshots(&laptop).iter().all(|it| it["sent"] == true));
}

#[test]
fn a_push_sends_the_code_even_if_the_branch_is_turned_down() {
    let (laptop, older, _) = project();
    laptop.ok("code on origin");
    script(&laptop, ".git/hooks/pre-push", "exit 1");
    work(&laptop);
    laptop.fails("push origin");
    older.ok("code restore");
    assert_eq!(code_of(&older), code_of(&laptop));
}

#[test]
fn without_the_passphrase_nothing_leaves_and_nothing_opens() {
    let (laptop, older, remote) = project();
    let keyless = with(&laptop, None);
    work(&laptop);
    assert_says(&keyless.notes("code on origin", ""), &["not leaving this machine", "ATWZ_PASSPHRASE"]);
    assert_says(&keyless.ok("push origin"), &["Stayed here: your code, because no passphrase is set"]);
    assert_says(&keyless.ok("status"), &["Unpushed code"]);
    assert_eq!(remote.git("for-each-ref refs/atwz"), "");

    laptop.ok("push");
    laptop.git("branch -qm main trunk");
    assert!(!["refund", "on_disk", "/main"].iter().any(|word| objects(&remote, ".").contains(word)));
    with(&older, None).ok("pull");
    assert_says(&with(&older, None).notes("code list", ""), &["lacks its passphrase", "atwz unlock"]);
    assert_says(&with(&older, Some(ANOTHER)).fails("code on origin"), &["passphrase is wrong"]);
    older.ok("unlock");
    with(&older, None).ok("code restore");
    assert_eq!(code_of(&older), code_of(&laptop));
}

#[test]
fn a_new_passphrase_or_key_reaches_the_snapshots_wherever_they_go() {
    for (how, record_remote) in
        [("change", "origin"), ("reset", "origin"), ("change", "../own.git"), ("reset", "../own.git")]
    {
        let (laptop, older, _) = project();
        bare(&laptop, "own.git");
        laptop.ok(&format!("push {record_remote}"));
        work(&laptop);
        laptop.write("large.bin", noise(1, 300_000));
        laptop.ok("code on origin");
        with(&laptop, Some(ANOTHER)).ok(&format!("unlock --{how}"));
        assert_says(&older.fails("code restore"), &["passphrase is wrong"]);
        assert_eq!(with(&older, Some(ANOTHER)).notes("code restore", ""), "", "{how} {record_remote}");
        assert_eq!(code_of(&older), code_of(&laptop));
        assert_says(&laptop.ok("status"), &["Everything is pushed"]);
    }
}

#[test]
fn a_reset_without_the_old_key_leaves_the_old_snapshots_to_the_old_passphrase() {
    let (laptop, older, _) = project();
    laptop.write("old.txt", "UNDER THE OLD KEY\n");
    laptop.ok("push origin");
    laptop.ok("code on origin");
    let older = with(&older, Some(ANOTHER));
    older.ok("unlock --reset");
    older.ok("pull");
    older.write("new.txt", "UNDER THE NEW KEY\n");
    assert_eq!(older.notes("code on origin", ""), "");
    let [new, old] = [("new", ANOTHER), ("old", PASSPHRASE)]
        .map(|(name, passphrase)| restorable(&with(&new_clone(&laptop, name), Some(passphrase))));
    assert!(new.contains("THE NEW KEY") && old.contains("THE OLD KEY"));
}

#[test]
fn a_sending_costs_what_is_new_and_parts_stay_few() {
    let (laptop, older, remote) = project();
    let bytes = || objects(&remote, ".").len();
    laptop.write("large.bin", noise(0, 2_000_000));
    laptop.git("add .");
    laptop.git("commit -qm Large");
    laptop.ok("code on origin");
    let first = bytes();
    for step in 1..=70 {
        laptop.write("steps.txt", "A step\n".repeat(step));
        laptop.ok(if step % 5 == 0 { "code on origin" } else { "code on" });
    }
    assert!(bytes() - first < first / 4, "{first} bytes, and then {}", bytes());
    assert!(sealed_code(&remote).len() <= 4);
    older.ok("code restore");
    assert_eq!(code_of(&older), code_of(&laptop));
}

#[test]
fn machines_that_send_at_once_lose_nothing() {
    for takes_only_branches in [false, true] {
        let (laptop, server, remote) = project();
        if takes_only_branches {
            take_only_branches(&remote);
        }
        laptop.ok("push origin");
        server.ok("pull");
        for round in 0..3 {
            let sendings = [(&laptop, "laptop"), (&server, "server")].map(|(machine, name)| {
                machine.write(&format!("{name}-{round}.bin"), noise(fastrand::u64(..), 200_000));
                machine.atwz("code on origin").stdout(std::process::Stdio::piped()).spawn().unwrap()
            });
            for sending in sendings {
                assert_says(&stdout("code on", sending.wait_with_output().unwrap()), &["is on origin"]);
            }
        }
        let clone = new_clone(&laptop, "new");
        assert_eq!(clone.notes("code list", ""), "");
        assert_eq!(snapshots(&clone).len(), 6);
    }
}

#[test]
fn damage_on_the_remote_is_named_and_the_next_push_mends_it() {
    for fault in ["garbled head", "missing part", "rolled back"] {
        let (laptop, older, remote) = project();
        laptop.write("large.bin", noise(1, 300_000));
        laptop.ok("push origin");
        laptop.ok("code on origin");
        let (head, part) = (sealed_code(&remote).remove(0), sealed_code(&remote).remove(1));
        let before = remote.git(&format!("rev-parse {head}"));
        work(&laptop);
        laptop.ok("push");
        remote.git(&match fault {
            "garbled head" => format!("update-ref {head} main"),
            "missing part" => format!("update-ref -d {part}"),
            _ => format!("update-ref {head} {before}"),
        });
        let readable = snapshots(&older).len();
        assert_eq!(readable, usize::from(fault != "missing part"), "{fault}");
        assert_says(&laptop.notes("code list", ""), &["your snapshots on origin", "a push sends all"]);
        assert_says(&laptop.ok("status"), &["Unpushed code"]);
        laptop.ok("push");
        older.ok("code restore");
        assert_eq!(code_of(&older), code_of(&laptop), "{fault}");
    }
}

#[test]
fn a_rejection_makes_no_branch_and_a_spell_of_them_makes_none_for_good() {
    let (laptop, older, remote) = project();
    let branches = || remote.git("for-each-ref refs/heads/atwz-sealed");
    script(&remote, "hooks/pre-receive", "[ -e failed ] || ! touch failed");
    laptop.ok("code on origin");
    assert!(remote.dir.join("failed").exists() && branches().is_empty());

    take_only_branches(&remote);
    laptop.write("large.bin", noise(1, 300_000));
    with(&laptop, Some(ANOTHER)).ok("push origin");
    assert_ne!(branches(), "");
    fs::remove_file(remote.dir.join("hooks/pre-receive")).unwrap();
    work(&laptop);
    laptop.ok("push");
    assert_eq!(branches(), "");
    older.ok("code restore");
    assert_eq!(code_of(&older), code_of(&laptop));
}

#[test]
fn a_dropped_snapshot_goes_from_here_the_remote_and_the_other_machines() {
    let (laptop, server, _) = project();
    laptop.write("unwanted.txt", "UNWANTED\n");
    laptop.ok("code on origin");
    let id = latest(&laptop, "/main")["id"].clone();
    fs::remove_file(laptop.dir.join("unwanted.txt")).unwrap();
    laptop.write("wanted.txt", "Wanted\n");
    laptop.ok("code on origin");
    server.ok("init");
    server.write("server.txt", "ON THE SERVER\n");
    server.ok("code on origin");
    laptop.ok("code on");
    laptop.write("local.txt", "STAYS HERE\n");
    laptop.ok("code on");

    assert_says(&laptop.fails("code drop 0000000"), &["no snapshot"]);
    assert_says(&laptop.ok(&format!("code drop {id}")), &["Dropped 1 snapshot"]);
    server.ok("code on origin");
    let clone = new_clone(&laptop, "new");
    for machine in [&laptop, &server, &clone] {
        assert_says(&restorable(machine), &["Wanted"]);
        assert!(!objects(machine, STORE).contains("UNWANTED"));
    }
    assert!(!objects(&clone, STORE).contains("STAYS HERE"));
    let place = snapshots(&clone).into_iter().find(|it| it["files"].get("server.txt").is_some()).unwrap();
    clone.ok(&format!("code drop {}", place["place"].as_str().unwrap().split('/').next().unwrap()));
    assert!(!restorable(&new_clone(&laptop, "newer")).contains("ON THE SERVER"));
}

#[test]
fn forget_takes_a_text_out_of_every_snapshot_and_keeps_the_rest_of_each() {
    const TEXT: &str = "marmalade42";
    let (laptop, server, remote) = project();
    laptop.ok("push origin");
    laptop.write("README.md", format!("Stashed {TEXT}\n"));
    laptop.git("stash -q");
    laptop.git(&format!("switch -qc {TEXT}"));
    laptop.write(&format!("{TEXT}.txt"), format!("Committed {TEXT}\n"));
    laptop.git("add .");
    laptop.git(&format!("commit -qm 'Use {TEXT}'"));
    laptop.write("scratch.txt", format!("Kept beside {TEXT}\n"));
    laptop.write("large.bin", noise(1, 300_000));
    laptop.ok("code on origin");
    server.ok("pull");
    server.write("server.txt", format!("Served {TEXT}\n"));
    server.ok("code on origin");
    fs::remove_file(server.dir.join("server.txt")).unwrap();
    assert_says(
        &laptop.ok_with("forget --text", TEXT),
        &["Would remove it from 2 snapshots", "scratch.txt", "next snapshot"],
    );
    for step in [
        "clean -qf",
        "switch -q main",
        &format!("branch -qD {TEXT}"),
        "stash drop -q",
        "reflog expire --expire=now --all",
        "gc -q --prune=now",
    ] {
        laptop.git(step);
    }
    laptop.ok("code off");

    laptop.ok("code list");
    while_down(&remote, || {
        assert_says(
            &laptop.ok_with("forget --text --yes", TEXT),
            &["Removed it from 3 snapshots", "server.txt"],
        );
        assert_says(&laptop.ok("status"), &["origin still has snapshots that were removed here"]);
    });
    laptop.ok("push");
    rest(&laptop);
    assert_says(&laptop.ok("status"), &["Everything is pushed"]);
    for machine in [&laptop, &server, &new_clone(&laptop, "new")] {
        let kept = restorable(machine);
        assert!(
            ["Stashed", "Committed", "Kept beside", "Served", "Use"]
                .iter()
                .all(|it| kept.contains(&format!("{it} FORGOTTEN")))
        );
        assert!(!objects(machine, STORE).contains(TEXT));
        assert_eq!(machine.git(&format!("--git-dir {STORE} fsck --no-dangling")), "");
    }
}

/// A clone as release 0.2.0 left it after `code on origin`, with two snapshots, and its remote with the later one.
fn upgraded() -> (Sandbox, Sandbox) {
    let laptop = machine(&Sandbox::folder(), "laptop");
    let export = fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/snapshots/0.2.txt")).unwrap();
    stdout("fast-import", feed(laptop.command("git").args(["fast-import", "--quiet"]), export));
    let remote = bare(&laptop, "remote.git");
    laptop.git("reset -q --hard main");
    laptop.git("remote add origin ../remote.git");
    laptop.git("push -q origin main refs/atwz/code/*:refs/atwz/code/*");
    laptop.ok("install --local");
    laptop.git("config atwz.code origin");
    laptop.write(".git/atwz/code-sent-181fdd46fc4a", "{}");
    (laptop, remote)
}

#[track_caller]
fn assert_has_the_work_of_0_2(machine: &Sandbox) {
    assert_eq!(machine.git("log -1 '--format=%D %s' --decorate-refs=refs/heads"), "refunds Add refunds");
    assert_eq!(machine.git("show :README.md"), "A shop, staged");
    assert_eq!(fs::read_to_string(machine.dir.join("README.md")).unwrap(), "A shop, on disk\n");
    assert_eq!(fs::read_to_string(machine.dir.join("notes.txt")).unwrap(), "Untracked\n");
}

#[test]
fn snapshots_of_0_2_restore_from_here_and_from_a_remote_but_a_colleagues_only_by_name() {
    let (laptop, remote) = upgraded();
    laptop.ok("code off");
    assert_says(&laptop.ok("code diff c765347"), &["An experiment"]);
    assert_eq!(laptop.git("for-each-ref refs/atwz/code refs/atwz/past-code"), "");
    laptop.git("gc -q --prune=now");
    while_down(&remote, || drop(laptop.ok("code restore")));
    assert_has_the_work_of_0_2(&laptop);

    for name in ["hidden", "branch"] {
        let clone = new_clone(&laptop, name);
        clone.ok("code restore");
        assert_has_the_work_of_0_2(&clone);
        remote.git("update-ref refs/heads/atwz-code/laptop-7dd35b/main f443f9a");
        remote.git("update-ref -d refs/atwz/code/laptop-7dd35b/main");
    }
    let colleague = new_clone(&laptop, "colleague");
    colleague.git("config user.email bob@example.com");
    assert_says(&colleague.fails("code restore"), &["atwz code list"]);
    assert_says(&colleague.ok("code drop --plain"), &["Took 0 plain"]);
    assert_says(&colleague.ok("code restore f443f9a"), &["Test User's"]);
    assert_has_the_work_of_0_2(&colleague);
}

#[test]
fn an_upgraded_clone_is_told_until_it_has_a_passphrase_and_can_remove_its_plain_snapshots() {
    let (laptop, remote) = upgraded();
    let told =
        || Client::unseen(&laptop).hook("SessionStart.startup.lead", json!({}))["systemMessage"].to_string();
    for _ in 0..2 {
        assert_says(&told(), &["no passphrase", "atwz code on origin", "atwz code drop --plain"]);
    }
    let laptop = with(&laptop, Some(PASSPHRASE));
    assert_says(&laptop.notes("code on origin", ""), &["are not sealed", "atwz code drop --plain"]);
    assert!(!told().contains("passphrase"));
    assert_says(&laptop.ok("status"), &["atwz code drop --plain"]);
    assert_says(&laptop.ok("code drop --plain"), &["Took 1 plain snapshot"]);
    assert!(!laptop.ok("status").contains("--plain"));
    remote.git("gc -q --prune=now");
    assert!(!objects(&remote, ".").contains("refund"));
    let clone = new_clone(&laptop, "new");
    clone.ok("code restore f443f9a");
    assert_has_the_work_of_0_2(&clone);
}

#[test]
fn forget_takes_a_plain_snapshot_with_the_text_off_the_remote() {
    let (laptop, remote) = upgraded();
    laptop.ok_with("forget --text --yes", "on disk");
    rest(&laptop);
    assert_eq!(remote.git("for-each-ref refs/atwz/code"), "");
    assert_says(&laptop.ok("code diff f443f9a"), &["A shop, FORGOTTEN"]);
}
