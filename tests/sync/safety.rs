//! What may leave a machine, and what may arrive.

use super::machines::{bare, machine, pair, script};
use super::workers::{rest, wait_until};
use crate::sandbox::{self, Sandbox, assert_says};

#[test]
fn the_first_push_names_its_remote_and_sends_only_the_branch() {
    let laptop = Sandbox::with_team();
    let remote = bare(&laptop, "remote.git");
    laptop.git("remote add --mirror=push origin ../remote.git");
    laptop.git("config push.followTags true");
    laptop.git("tag -a -m Tag zone-tag atwz");
    for command in ["push", "sync", "sync --auto on"] {
        assert_says(&laptop.fails(command), &["must name its remote", "atwz push origin"]);
    }

    laptop.edit("billing/plan.md", "Unsaved\n");
    let tip = laptop.tip();
    assert_says(
        &laptop.ok("push origin --dry-run"),
        &["Would push 5 commits", "billing/README.md", "Unsaved", "plan.md"],
    );
    assert_eq!((laptop.tip(), remote.tip()), (tip, String::new()));
    laptop.fails("push");

    assert_says(&laptop.notes("push origin", ""), &["all who can read it"]);
    assert_eq!(remote.git("for-each-ref --format=%(refname)"), "refs/heads/atwz");
    assert_eq!(remote.stored("billing/plan.md"), "Unsaved\n");
    laptop.checkpoint("billing", "## Goal\nMore\n");
    assert_says(&laptop.ok("status"), &["1 commit", "origin"]);
    assert_eq!(laptop.json("push")["pushed"], 1);
}

#[test]
fn a_secret_that_plain_git_committed_does_not_leave_even_once_deleted() {
    let (laptop, _, remote) = pair();
    let (before, token) = (remote.tip(), format!("ghp_{}", "aB3dE6gH9".repeat(4)));
    laptop.commit_with_git("billing/env.md", format!("use {token}\n"));
    laptop.commit_with_git("billing/env.md", "use the vault\n");
    let error = laptop.fails("push");
    assert_says(&error, &["has a secret", "billing/env.md", "allowed-secrets"]);
    assert!(!error.contains(&token) && remote.tip() == before);

    laptop.write(".git/atwz/allowed-secrets", &token);
    laptop.ok("push");
}

#[test]
fn what_atwz_itself_redacted_or_named_never_stops_a_push() {
    let (laptop, _, _) = pair();
    for length in (20..64).step_by(3) {
        for secret in ["password=aB3dE6gH9kLmQ7x", "https://me:aB3dE6gH9kLmQ7x@example.com/x"] {
            laptop.ok(&format!("decide '{} {secret}' --why Testing --as billing", "x".repeat(length)));
        }
    }
    laptop.ok("onboard api-token --role Works");
    laptop.checkpoint("api-token", "## Goal\naB3dE6gH9kLmQ7x\n");
    laptop.ok("push");
}

#[test]
fn a_remote_that_pushes_elsewhere_is_compared_with_that_place() {
    let (laptop, _, upstream) = pair();
    let (fork, before) = (bare(&laptop, "fork.git"), upstream.tip());
    laptop.git("remote add origin ../remote.git");
    laptop.git("config remote.origin.pushurl ../fork.git");
    for goal in ["One", "Two"] {
        laptop.checkpoint("billing", &format!("## Goal\n{goal}\n"));
        laptop.ok("push origin");
    }
    assert_eq!((fork.tip(), upstream.tip()), (laptop.tip(), before));
}

/// Puts a commit on the remote whose tree is `parent`'s and the given `git mktree` lines.
fn plant(remote: &Sandbox, parent: &str, lines: &str) {
    let name = lines.rsplit('\t').next().unwrap();
    let listing = remote.git(&format!("ls-tree {parent}"));
    let kept: Vec<&str> = listing.lines().filter(|line| !line.ends_with(&format!("\t{name}"))).collect();
    let tree = git_with(remote, "mktree", &format!("{}\n{lines}\n", kept.join("\n")));
    let commit = remote.git(&format!("commit-tree -p {parent} -m Planted {tree}"));
    remote.git(&format!("update-ref refs/heads/atwz {commit}"));
}

fn git_with(remote: &Sandbox, line: &str, input: &str) -> String {
    let output = sandbox::feed(remote.command("git").args(line.split(' ')), input);
    sandbox::stdout(line, output).trim().to_owned()
}

#[test]
fn an_unsafe_tree_is_refused_by_path_before_anything_is_written() {
    let (laptop, _, remote) = pair();
    let good = remote.tip();
    let blob = |content: &str| git_with(&remote, "hash-object -w --stdin", content);
    let folder = |lines: String| git_with(&remote, "mktree", &lines);
    let file = blob("planted\n");
    let inner = folder(format!("100644 blob {file}\tconfig\n"));
    let nested = |line: String| format!("040000 tree {}\tnew", folder(line + "\n"));
    let cases = [
        (nested(format!("040000 tree {inner}\t..")), "new/.."),
        (nested(format!("040000 tree {inner}\t.GIT")), "new/.GIT"),
        (nested(format!("120000 blob {file}\tlink")), "new/link is a symlink"),
        (nested(format!("160000 commit {good}\tmodule")), "new/module is a submodule"),
        (format!("040000 tree {inner}\tBilling"), "Billing and billing"),
        (nested(format!("100644 blob {}\tbig", blob(&"x".repeat(10_000_001)))), "new/big is 10000001 bytes"),
        (format!("100644 blob {}\tatwz.yaml", blob("format: 99\n")), "format 99"),
    ];
    let fresh = machine(&laptop, "fresh");
    for (lines, named) in cases {
        plant(&remote, &good, &lines);
        for command in ["pull", "sync", "pull --reset"] {
            assert_says(&laptop.fails(command), &["refused", named]);
        }
        assert_says(&fresh.fails("pull ../remote.git"), &["refused", named]);
        assert!(!laptop.zone_path("new").exists() && !fresh.zone_path("").exists());
    }

    plant(&remote, &good, &nested(format!("120000 blob {file}\tlink")));
    let clone = laptop.beside("clone");
    clone.git("clone -q ../remote.git .");
    assert_says(&clone.fails("reactivate"), &["refused", "new/link"]);
    plant(&remote, &remote.tip(), &format!("040000 tree {inner}\tnew"));
    laptop.ok("pull");
}

#[test]
fn a_remote_branch_that_is_not_a_zone_is_left_alone() {
    let laptop = Sandbox::new();
    bare(&laptop, "remote.git");
    laptop.git("push -q ../remote.git main:atwz");
    assert_says(&laptop.fails("push ../remote.git"), &["is not a zone", "atwz.branch"]);
    assert_says(&laptop.fails("pull -- --upload-pack=false"), &["cannot be a remote"]);
}

#[test]
fn a_pre_push_hook_has_its_say_unless_the_user_skips_it() {
    let (laptop, _, remote) = pair();
    script(&laptop, ".git/hooks/pre-push", "echo Not on a Friday; exit 1");
    laptop.checkpoint("billing", "## Goal\nMore\n");
    assert_says(&laptop.fails("push"), &["cannot push", "Not on a Friday"]);
    laptop.ok("push --no-verify");
    assert_eq!(remote.tip(), laptop.tip());
}

#[test]
fn a_lost_race_is_merged_and_pushed_again() {
    let (laptop, server, remote) = pair();
    laptop.checkpoint("billing", "## Goal\nFrom the laptop\n");
    server.checkpoint("shop", "## Goal\nFrom the server\n");
    // The hook runs after git has seen the remote's branch, and before it asks to move it.
    script(&laptop, ".git/hooks/pre-push", "unset GIT_DIR; atwz -C ../server push");
    assert_eq!(laptop.json("push")["merged"], true);
    assert_says(&remote.stored("billing/working-context.md"), &["From the laptop"]);
    assert_says(&remote.stored("shop_team/working-context.md"), &["From the server"]);
}

#[test]
fn eight_machines_pushing_at_once_all_get_through() {
    let (laptop, _, remote) = pair();
    let machines: Vec<Sandbox> = (0..8).map(|number| machine(&laptop, &format!("m{number}"))).collect();
    for (number, machine) in machines.iter().enumerate() {
        machine.ok("pull ../remote.git");
        machine.ok(&format!("decide 'Choice {number}' --why Testing --as billing"));
    }
    let pushes: Vec<_> = machines.iter().map(|machine| machine.atwz("push ../remote.git")).collect();
    let pushes: Vec<_> =
        pushes.into_iter().map(|mut push| std::thread::spawn(move || push.output().unwrap())).collect();
    for push in pushes {
        sandbox::stdout("push", push.join().unwrap());
    }
    assert_eq!(remote.stored("billing/decisions.md").matches("Choice ").count(), 8);
}

fn session_starts(machine: &Sandbox) {
    let event = serde_json::json!({"hook_event_name": "SessionStart", "source": "startup", "session_id": "s", "cwd": machine.dir,
        "transcript_path": machine.home().join("s.jsonl")});
    machine.ok_with("hook", event.to_string());
}

#[test]
fn a_session_syncs_only_after_opting_in_and_does_not_wait_for_it() {
    let (laptop, _, remote) = pair();
    let before = remote.tip();
    laptop.checkpoint("billing", "## Goal\nMore\n");
    session_starts(&laptop);
    rest(&laptop);
    assert_eq!(remote.tip(), before);
    laptop.git("config atwz.syncSeconds 0.05");

    // The push cannot end before the hook has returned and the test has opened the gate.
    script(
        &laptop,
        ".git/hooks/pre-push",
        "for _ in $(seq 600); do [ -e gate ] && exit; sleep 0.1; done; exit 1",
    );
    sandbox::stdout(
        "sync",
        laptop.atwz("sync --auto on").env("ATWZ_PASSPHRASE", sandbox::PASSPHRASE).output().unwrap(),
    );
    session_starts(&laptop);
    assert_eq!(remote.tip(), before);
    laptop.write("gate", "");
    wait_until("the push", || remote.tip() != before);
    laptop.ok("sync");

    laptop.git("config atwz.remote ../nowhere.git");
    session_starts(&laptop);
    wait_until("the report", || laptop.ok("status").contains("cannot reach"));
    laptop.ok("sync --auto off");
    rest(&laptop);
}
