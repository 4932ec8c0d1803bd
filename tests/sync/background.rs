//! Syncing that nobody waits for, and what `reactivate` fetches.

use std::fs;
use std::net::TcpListener;

use serde_json::json;

use super::machines::{bare, script};
use super::workers::{
    edit, finish, hold_up, latest, project, rest, sync_by_itself, turn, wait_until, while_down,
};
use crate::sandbox::claude::{Client, journal};
use crate::sandbox::{PASSPHRASE, Sandbox, assert_says};

fn has_failed(machine: &Sandbox) -> bool {
    machine.ok("status").contains("The last automatic sync failed")
}

#[test]
fn a_turn_a_checkpoint_and_a_decision_each_reach_the_remote_by_themselves() {
    let (laptop, older, remote) = project();
    let billing = Client::bound(&laptop, "billing");
    sync_by_itself(&laptop);
    turn(&billing, "The ledger adds up");
    rest(&laptop);
    older.ok("pull");
    assert_says(&journal(&older, "billing"), &["The ledger adds up"]);
    laptop.checkpoint("shop-api", "## Goal\nRefund orders\n");
    rest(&laptop);
    assert_eq!(remote.tip(), laptop.tip());
    laptop.ok("decide 'Round down' --why 'The law says so' --as billing");
    rest(&laptop);
    assert_says(&remote.stored("billing/decisions.md"), &["Round down"]);
    assert_says(&laptop.ok("status"), &["Everything is pushed"]);

    let before = remote.git("for-each-ref");
    laptop.ok("sync --auto off");
    turn(&billing, "This stays here");
    rest(&laptop);
    assert_eq!(remote.git("for-each-ref"), before);
}

#[test]
fn writes_during_a_push_go_in_one_more_round_with_the_snapshot() {
    let (laptop, older, remote) = project();
    let billing = Client::bound(&laptop, "billing");
    sync_by_itself(&laptop);
    laptop.ok("code on origin");
    rest(&laptop);
    script(
        &remote,
        "hooks/pre-receive",
        "grep -o '[a-z0-9-]*$' >>pushes; for _ in $(seq 900); do [ -e gate ] && exit; sleep 0.1; done",
    );
    laptop.ok("note First --as billing");
    wait_until("the first push", || remote.dir.join("pushes").exists());
    for number in 0..8 {
        laptop.ok(&format!("note 'Note {number}' --as billing"));
    }
    edit(&billing, &laptop, "src/tax.rs", "const RATE: u8 = 19;\n");
    turn(&billing, "Taxed");
    finish(&laptop, "snapshots");
    remote.write("gate", "");
    rest(&laptop);
    assert_eq!(fs::read_to_string(remote.dir.join("pushes")).unwrap(), "atwz\nrecord-0\ncode\natwz\n");
    assert_eq!(remote.tip(), laptop.tip());
    assert_eq!(latest(&older, "/main")["id"], latest(&laptop, "/main")["id"]);
}

#[test]
fn a_failure_is_told_once_and_the_work_leaves_when_the_remote_is_back() {
    let (laptop, _, remote) = project();
    let billing = Client::bound(&laptop, "billing");
    sync_by_itself(&laptop);
    for outage in ["First outage", "Second outage"] {
        while_down(&remote, || {
            laptop.ok(&format!("note '{outage}' --as billing"));
            wait_until("the failure", || has_failed(&laptop));
            assert_says(&turn(&billing, "One"), &["syncing has failed", "cannot reach origin"]);
            assert_eq!(turn(&billing, "Two"), "");
            assert_says(&laptop.ok("status"), &["Unpushed", "since 2027-02-03 09:00"]);
        });
        rest(&laptop);
        assert_eq!(remote.tip(), laptop.tip());
        assert!(!has_failed(&laptop));
    }
}

#[test]
fn a_session_starts_by_saying_since_when_work_has_not_left() {
    let (laptop, _, _) = project();
    let said = || Client::unseen(&laptop).hook("SessionStart.startup.lead", json!({})).to_string();
    laptop.ok("push origin");
    laptop.at("2027-02-03T10:00:00Z").ok("note Later --as billing");
    laptop.at("2027-02-03T12:00:00Z");
    assert_says(&said(), &["since 2027-02-03 10:00", "has not left this machine"]);
    laptop.ok("push");
    assert!(!said().contains("has not left"));
}

#[test]
fn a_silent_remote_holds_up_no_turn_no_snapshot_and_no_other_remote() {
    let (laptop, _, _) = project();
    let billing = Client::bound(&laptop, "billing");
    sync_by_itself(&laptop);
    laptop.ok("code on");
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    laptop.git(&format!("remote set-url origin git://{}/remote.git", silent.local_addr().unwrap()));
    laptop.ok("note Waiting --as billing");
    let call = silent.accept().unwrap();

    edit(&billing, &laptop, "src/tax.rs", "const RATE: u8 = 19;\n");
    turn(&billing, "Taxed");
    finish(&laptop, "snapshots");
    let snapshot =
        laptop.git("--git-dir .git/atwz/code.git log -p --diff-merges=first-parent --no-walk HEAD^@");
    assert_says(&snapshot, &["src/tax.rs", "19"]);
    let spare = bare(&laptop, "spare.git");
    laptop.ok("push ../spare.git");
    assert_eq!(spare.tip(), laptop.tip());
    assert_says(&laptop.notes("reactivate shop", ""), &["the state is that of", "no answer in 3 seconds"]);

    laptop.ok("sync --auto off");
    drop((call, silent));
    rest(&laptop);
}

/// A laptop whose worker is in a push that hangs in `hook`, which is the remote's or else its own.
fn with_a_hanging_push(hook: &str) -> Sandbox {
    let (laptop, _, remote) = project();
    sync_by_itself(&laptop);
    laptop.ok("code on origin");
    hold_up(if hook.starts_with(".git") { &laptop } else { &remote }, hook);
    laptop.write("work.txt", "Unpushed\n");
    turn(&Client::bound(&laptop, "billing"), "Worked");
    laptop.ok("note Waiting --as billing");
    wait_until("the push", || laptop.home().join("reached").exists());
    laptop
}

#[test]
fn a_push_that_hangs_is_reported_and_gives_way_to_other_commands() {
    for hook in ["hooks/pre-receive", ".git/hooks/pre-push"] {
        let laptop = with_a_hanging_push(hook);
        wait_until("the report", || laptop.ok("status").contains("an automatic push has been waiting"));
        // None of these could end while it waited for the push, which hangs until the gate goes.
        assert_says(&laptop.notes("reactivate shop", ""), &["fetched 0 new commits"]);
        if hook.ends_with("pre-push") {
            wait_until("the failure", || laptop.ok("status").contains("to let another atwz command through"));
        }
        assert_says(&laptop.ok("code list"), &["work.txt"]);
        laptop.ok("pull");
        laptop.ok_with("forget --text --yes", "Nowhere to be found");
        fs::remove_file(laptop.home().join("gate")).unwrap();
        rest(&laptop);
        assert_says(&laptop.ok("status"), &["Everything is pushed"]);
    }
}

#[test]
fn a_push_that_hangs_at_a_terminal_is_named_and_not_waited_for() {
    let (laptop, _, _) = project();
    laptop.ok("push origin");
    laptop.ok("note Waiting --as billing");
    hold_up(&laptop, ".git/hooks/pre-push");
    let mut push = laptop.atwz("push").stdout(std::process::Stdio::null()).spawn().unwrap();
    wait_until("the push", || laptop.home().join("reached").exists());
    assert_says(&laptop.fails("pull"), &["`atwz push` (process", "still holds"]);
    assert_says(&laptop.ok("reactivate shop"), &["Runs the storefront"]);
    fs::remove_file(laptop.home().join("gate")).unwrap();
    assert!(push.wait().unwrap().success());
}

#[test]
fn uninstall_ends_a_worker_whose_push_hangs_or_keeps_failing() {
    let laptop = with_a_hanging_push("hooks/pre-receive");
    laptop.ok("uninstall");
    rest(&laptop);
    let hook = fs::read_to_string(laptop.home().join("reached")).unwrap();
    wait_until("the end of git", || {
        !laptop
            .command("sh")
            .args(["-c", &format!("ps -o stat= -p {} | grep -qv Z", hook.trim())])
            .status()
            .unwrap()
            .success()
    });

    let (laptop, _, remote) = project();
    sync_by_itself(&laptop);
    laptop.git("config atwz.syncSeconds 600");
    while_down(&remote, || {
        laptop.ok("note Waiting --as billing");
        laptop.ok("uninstall --purge --yes");
        rest(&laptop);
        assert!(!laptop.dir.join(".git/atwz").exists());
    });
}

#[test]
fn reactivate_fetches_says_how_old_the_state_is_and_works_offline() {
    let (laptop, older, remote) = project();
    laptop.ok("push origin");
    assert_says(&older.ok("reactivate"), &["Runs the storefront"]);
    let billing = Client::bound(&laptop, "billing");
    turn(&billing, "The ledger adds up");
    laptop.ok("push");

    older.at("2027-02-03T09:02:00Z");
    assert_says(
        &older.notes("reactivate billing", ""),
        &["fetched", "2m ago", "billing seems to be running on another machine"],
    );
    older.at("2027-02-03T12:00:00Z");
    while_down(&remote, || {
        let notes = older.notes("reactivate billing", "");
        assert_says(&notes, &["3h ago", "not all could be fetched"]);
        assert!(!notes.contains("running"), "{notes}");
        assert_says(&older.ok("reactivate billing"), &["The ledger adds up"]);
    });
}

#[test]
fn install_says_that_nothing_leaves_yet_and_a_first_push_warns_of_an_empty_remote() {
    let laptop = Sandbox::repository();
    assert_says(&laptop.ok("install"), &["leaves this machine", "atwz sync --auto on", "atwz code on"]);
    let remote = bare(&laptop, "remote.git");
    laptop.git(&format!("remote add origin {}", remote.dir.display()));
    assert_says(&laptop.notes("push origin", ""), &["had no branch yet", "default branch"]);
    assert!(!project().0.notes("push origin", "").contains("default branch"));
}

#[test]
fn after_uninstall_nothing_is_recorded_or_sent_and_a_purge_leaves_no_trace() {
    let mut laptop = Sandbox::repository();
    laptop.passphrase = Some(PASSPHRASE);
    let remote = bare(&laptop, "remote.git");
    laptop.git(&format!("remote add origin {}", remote.dir.display()));
    laptop.git("push -q origin main");
    crate::sync::workers::take_only_branches(&remote);
    laptop.write("draft.txt", "Mine\n");
    let look = || {
        let files = "find . -type f ! -path './.git/objects/*' -size +0 | sort | xargs cksum";
        let files = laptop.command("sh").args(["-c", files]).output().unwrap();
        (crate::sandbox::stdout("find", files), laptop.git("cat-file --batch-all-objects --batch-check"))
    };
    let before = look();

    laptop.ok("install");
    laptop.ok("onboard billing --role 'Sends the invoices'");
    laptop.git("config atwz.syncSeconds 0.05");
    sync_by_itself(&laptop);
    laptop.ok("code on origin");
    let billing = Client::bound(&laptop, "billing");
    turn(&billing, "Recorded");
    rest(&laptop);
    laptop.ok("search Recorded");
    laptop.ok("pack");

    laptop.ok("uninstall");
    let refs = (laptop.git("for-each-ref"), remote.git("for-each-ref"));
    laptop.write("src/later.rs", "fn later() {}\n");
    turn(&billing, "Not recorded");
    rest(&laptop);
    assert_eq!((laptop.git("for-each-ref"), remote.git("for-each-ref")), refs);

    fs::remove_file(laptop.dir.join("src/later.rs")).unwrap();
    laptop.ok("uninstall --purge --yes");
    assert_eq!(look(), before);
    assert_eq!(laptop.git("fsck --strict"), "");
}
