//! Snapshots of the code that was never pushed.

use std::fs;

use serde_json::json;

use crate::client::Client;
use crate::machines::script;
use crate::sandbox::{Sandbox, assert_says};
use crate::workers::{code_of, edit, latest, project, rest, sync_by_itself, take_only_branches, turn};

fn token() -> String {
    format!("ghp_{}", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hI6")
}

/// An unpushed commit on a new branch, and every kind of change that is not committed.
fn work(machine: &Sandbox) {
    machine.git("switch -qc refunds");
    machine.write("src/refund.rs", "fn refund() {}\n");
    machine.write("old.txt", "Old\n");
    machine.git("add .");
    machine.git("commit -qm 'Add refunds'");
    machine.write("src/main.rs", "fn main() { staged() }\n");
    machine.git("add src/main.rs");
    machine.git("mv old.txt new.txt");
    machine.write("src/main.rs", "fn main() { on_disk() }\r\n");
    machine.write("notes/환불 plan.bin", [0, 159, 146, 150, 255]);
    script(machine, "run", "exit");
    std::os::unix::fs::symlink("src/main.rs", machine.dir.join("link")).unwrap();
    fs::remove_file(machine.dir.join("README.md")).unwrap();
}

/// Takes a snapshot and sends it with the zone. Returns what the user was told.
fn send(machine: &Sandbox) -> String {
    let notes = machine.notes("code on origin", "");
    rest(machine);
    machine.ok("push origin");
    notes
}

fn snapshots_on(remote: &Sandbox) -> String {
    remote.git("for-each-ref --format=%(refname) refs/atwz/ refs/heads/atwz-code/")
}

#[test]
fn restore_gives_commits_as_commits_and_the_rest_as_it_was() {
    let (laptop, older, _) = project();
    work(&laptop);
    send(&laptop);
    assert_says(
        &older.ok("code diff"),
        &["1 unpushed commit", "not here", "Add refunds", "+fn main() { on_disk() }"],
    );
    assert_says(&older.ok("code restore"), &["on `refunds`"]);
    assert_eq!(code_of(&older), code_of(&laptop));
    assert_says(&older.fails("code restore"), &["here already"]);
    assert_eq!(older.git("fsck --strict --no-dangling"), "");
}

#[test]
fn a_snapshot_changes_nothing_of_the_users_and_runs_none_of_their_hooks() {
    let (laptop, older, remote) = project();
    laptop.write("README.md", "Stashed\n");
    laptop.git("stash -q");
    work(&laptop);
    let billing = Client::bound(&laptop, "billing");
    let hooks =
        "pre-commit post-commit pre-push post-checkout post-index-change reference-transaction fsmonitor";
    for machine in [&laptop, &older] {
        for hook in hooks.split(' ') {
            script(machine, &format!(".git/hooks/{hook}"), "echo $0 >>\"$HOME/ran\"");
        }
    }
    let look = || {
        let files = ["HEAD", "index", "logs/HEAD", "logs/refs/stash"]
            .map(|name| fs::read(laptop.dir.join(".git").join(name)).unwrap());
        (
            files,
            laptop.git("for-each-ref refs/heads/main refs/heads/refunds refs/stash refs/tags"),
            laptop.git("branch"),
        )
    };
    let before = look();
    laptop.git("config core.fsmonitor .git/hooks/fsmonitor");
    assert_says(&laptop.ok("code on origin"), &["Everyone who can read origin"]);
    edit(&billing, &laptop, "src/tax.rs", "const RATE: u8 = 19;\n");
    turn(&billing, "Taxed");
    rest(&laptop);

    older.ok("code restore");
    assert!(look() == before);
    assert_eq!(fs::read_to_string(laptop.home().join("ran")).ok(), None);
    assert_eq!(snapshots_on(&remote).lines().count(), 1);
    assert!(older.dir.join("src/tax.rs").exists());
}

#[test]
fn ignored_files_stay_out_and_secret_and_large_ones_are_named_once() {
    let (laptop, _, remote) = project();
    let billing = Client::bound(&laptop, "billing");
    laptop.write("once.log", "Committed\n");
    laptop.git("add -f once.log");
    laptop.git("commit -qm Log");
    laptop.ok("code on origin");
    laptop.git("rm -q --cached once.log");
    for ignored in ["build.log", "once.log"] {
        laptop.write(ignored, "IGNORED\n");
    }
    laptop.write("deploy.sh", format!("TOKEN={}\n", token()));
    laptop.write("staged.sh", format!("export TOKEN={}\n", token()));
    laptop.git("add staged.sh");
    laptop.write("staged.sh", "export TOKEN=\n");
    laptop.write("dump.sql", vec![b'x'; 10_000_001]);
    laptop.write("kept.txt", "Kept\n");
    let told: Vec<String> =
        (0..3).map(|_| (turn(&billing, "Done"), rest(&laptop)).0).filter(|it| !it.is_empty()).collect();
    assert_eq!(told.len(), 1, "{told:?}");
    for part in
        ["deploy.sh (it holds a secret", "staged.sh (it holds a secret", "dump.sql (it is over 10 MB)"]
    {
        assert_says(&told[0], &[part]);
    }
    assert_says(&laptop.ok("code list"), &["kept.txt", "left out: deploy.sh"]);
    let sent = remote.git("cat-file --batch-all-objects --batch");
    assert!(sent.contains("Kept") && !["IGNORED", &token(), "xxxxxxxx"].iter().any(|it| sent.contains(it)));
}

#[test]
fn a_secret_in_an_unpushed_commit_keeps_the_snapshot_here_until_it_is_rewritten() {
    let (laptop, _, remote) = project();
    laptop.write("deploy.sh", format!("TOKEN={}\n", token()));
    laptop.git("add .");
    laptop.git("commit -qm Deploy");
    laptop.git("rm -q deploy.sh");
    laptop.git("commit -qm 'Take it out'");
    let billing = Client::bound(&laptop, "billing");
    sync_by_itself(&laptop);
    laptop.ok("code on origin");
    rest(&laptop);
    assert_says(&turn(&billing, "Deployed"), &["stays on this machine", "holds a secret"]);
    rest(&laptop);
    assert_eq!(turn(&billing, "Again"), "");
    rest(&laptop);
    assert_eq!((snapshots_on(&remote), remote.tip()), (String::new(), laptop.tip()));

    laptop.git("reset -q --hard origin/main");
    turn(&billing, "Rewritten");
    rest(&laptop);
    assert_ne!(snapshots_on(&remote), "");
    assert!(!remote.git("cat-file --batch-all-objects --batch").contains(&token()));
    assert!(!laptop.ok("status").contains("secret"));
}

#[test]
fn a_file_under_a_filter_comes_back_as_it_was_on_disk() {
    let (laptop, older, _) = project();
    let clean = script(
        &laptop,
        "../clean",
        "id=$(tee \"$HOME/new\" | cksum | tr ' ' -); mv \"$HOME/new\" \"$HOME/$id\"; echo $id",
    );
    laptop.git(&format!("config --global filter.big.clean {clean}"));
    laptop.git("config --global filter.big.smudge 'cat \"$HOME/$(cat)\"'");
    laptop.write(".gitattributes", "*.psd filter=big\n");
    laptop.write("logo.psd", "First\n");
    laptop.write("icon.psd", "Icon\n");
    laptop.git("add .");
    laptop.git("commit -qm Draw");
    laptop.write("logo.psd", "Second\n");
    laptop.git("add .");
    laptop.write("logo.psd", "And a third\n");
    laptop.write("new.psd", "New\n");
    send(&laptop);
    older.ok("code restore");
    assert_eq!(code_of(&older), code_of(&laptop));
}

#[test]
fn a_committed_file_whose_content_is_in_lfs_is_named() {
    let (laptop, older, _) = project();
    let pointer =
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 9\n", "4d7a".repeat(16));
    laptop.write("logo.psd", pointer);
    laptop.write(".gitattributes", "*.psd filter=lfs\n");
    laptop.git("add .");
    laptop.git("commit -qm Draw");
    assert_says(&send(&laptop), &["logo.psd", "Git LFS"]);
    assert_says(&older.ok("code restore"), &["left out: logo.psd", "Git LFS"]);
}

#[test]
fn a_submodule_and_a_nested_repository_are_skipped_with_a_reason() {
    let (laptop, older, _) = project();
    laptop.git("-c protocol.file.allow=always submodule -q add ../remote.git vendor");
    laptop.git("commit -qm Vendor");
    laptop.write("vendor/README.md", "Changed\n");
    laptop.git("init -q --template= nested");
    laptop.write("nested/file", "Nested\n");
    laptop.write("kept.txt", "Kept\n");
    assert_says(&send(&laptop), &["vendor (it is a repository of its own)", "nested/"]);
    older.ok("code restore");
    assert_eq!(older.git("rev-parse HEAD"), laptop.git("rev-parse HEAD"));
    assert_eq!(older.git("status --porcelain"), "?? kept.txt");
}

#[test]
fn a_rebase_is_waited_out_and_a_merge_in_conflict_keeps_its_files() {
    let (laptop, older, _) = project();
    for (branch, text) in [("theirs", "Theirs\n"), ("ours", "Ours\n")] {
        laptop.git(&format!("switch -qc {branch} main"));
        laptop.write("README.md", text);
        laptop.git("commit -qam Change");
    }
    let clash = |verb: &str| {
        assert!(!laptop.command("git").args([verb, "theirs"]).output().unwrap().status.success())
    };
    clash("rebase");
    assert_says(&send(&laptop), &["a rebase is in progress"]);
    assert_eq!(laptop.json("code list"), json!([]));
    laptop.git("rebase --abort");
    clash("merge");
    send(&laptop);
    older.ok("code restore");
    assert_says(&fs::read_to_string(older.dir.join("README.md")).unwrap(), &["<<<<", "Ours", "Theirs"]);
}

#[test]
fn a_detached_head_comes_back_detached() {
    let (laptop, older, _) = project();
    work(&laptop);
    laptop.git("switch -q --detach");
    send(&laptop);
    assert_says(&older.ok("code restore"), &["a detached HEAD"]);
    assert_eq!(code_of(&older), code_of(&laptop));
}

#[test]
fn work_from_before_the_first_commit_comes_back() {
    let laptop = crate::machines::machine(&Sandbox::folder(), "laptop");
    let (other, remote) =
        (crate::machines::machine(&laptop, "other"), crate::machines::bare(&laptop, "remote.git"));
    for machine in [&laptop, &other] {
        machine.git(&format!("remote add origin {}", remote.dir.display()));
    }
    laptop.ok("init");
    laptop.write("staged.txt", "Staged\n");
    laptop.git("add .");
    laptop.write("loose.txt", "Loose\n");
    send(&laptop);
    other.ok("code restore");
    assert_eq!(code_of(&other), code_of(&laptop));
}

#[test]
fn local_snapshots_undo_a_hard_reset_and_an_unchanged_worktree_makes_none() {
    let (laptop, _, remote) = project();
    let billing = Client::bound(&laptop, "billing");
    sync_by_itself(&laptop);
    assert_says(&laptop.ok("code on"), &["kept on this machine"]);
    work(&laptop);
    let code = code_of(&laptop);
    for now in ["2027-02-03T09:01:00Z", "2027-02-03T09:02:00Z"] {
        laptop.at(now);
        turn(&billing, "Done");
        rest(&laptop);
        assert_eq!(laptop.json("code list").as_array().unwrap().len(), 2);
    }
    laptop.git("reset -q --hard main");
    laptop.git("clean -qfd");
    turn(&billing, "I tidied up");
    rest(&laptop);
    laptop.git("reflog expire --expire=now --all");
    laptop.git("gc -q --prune=now");
    laptop.ok("code restore");
    assert_eq!(code_of(&laptop), code);
    assert_eq!(snapshots_on(&remote), "");

    laptop.ok("code off");
    turn(&billing, "Unseen");
    rest(&laptop);
    assert_eq!(laptop.json("code list").as_array().unwrap().len(), 3);
}

#[test]
fn earlier_snapshots_are_bounded_in_number_and_age() {
    let laptop = Sandbox::new();
    let take = |number: usize| {
        laptop.write("count", number.to_string());
        laptop.ok("code on");
    };
    let kept = || laptop.git("for-each-ref refs/atwz/past-code/").lines().count();
    (0..53).for_each(take);
    assert_eq!(kept(), 50);
    laptop.at("2027-02-18T09:00:00Z");
    take(99);
    assert_eq!(kept(), 1);
    take(100);
    assert_eq!(kept(), 2, "the old one was the latest until a moment ago");
}

#[test]
fn restore_overwrites_nothing_and_names_the_way_out() {
    let (laptop, older, _) = project();
    assert_says(&laptop.fails("code restore"), &["no snapshot", "atwz code on"]);
    assert_says(&laptop.fails("code on nowhere"), &["no remote"]);
    work(&laptop);
    send(&laptop);
    let refuses = |why: &str| {
        let before = code_of(&older);
        assert_says(&older.fails("code restore"), &[why, "--to DIR"]);
        assert_eq!(code_of(&older), before);
    };
    older.ok("reactivate");
    for path in ["README.md", "run", "notes", "src/refund.rs"] {
        older.write(path, "Mine\n");
        refuses(path);
        older.git("clean -qfd");
        older.git("reset -q --hard");
    }
    older.git("switch -qc refunds");
    older.git("commit -q --allow-empty -m Mine");
    refuses("the branch `refunds` has commits here");
    assert_says(&older.fails("code restore --to src"), &["not empty"]);
    assert_says(&older.fails("code restore 0000000"), &["no snapshot", "atwz code list"]);

    let before = code_of(&older);
    assert_says(&older.ok("code restore --to ../rescued"), &["a detached HEAD"]);
    laptop.git("switch -q --detach");
    assert_eq!((code_of(&older), code_of(&older.beside("rescued"))), (before, code_of(&laptop)));
}

#[test]
fn restore_keeps_what_only_the_index_has() {
    let laptop = Sandbox::new();
    laptop.write("src/main.rs", "On disk\n");
    laptop.ok("code on");
    laptop.write("src/main.rs", "Only staged\n");
    laptop.git("add .");
    laptop.write("src/main.rs", "On disk\n");
    let id = latest(&laptop, "/main")["id"].clone();
    assert_says(&laptop.fails(&format!("code restore {id}")), &["work of its own: src/main.rs"]);
}

#[test]
fn each_worktree_has_its_snapshot_which_says_who_edited_what() {
    let (laptop, older, remote) = project();
    take_only_branches(&remote);
    laptop.git("worktree add -q ../pages");
    let pages = laptop.beside("pages");
    sync_by_itself(&laptop);
    laptop.ok("code on origin");
    for (machine, agent, path) in [(&laptop, "billing", "src/tax.rs"), (&pages, "shop", "src/page.rs")] {
        let client = Client::bound(machine, agent);
        edit(&client, machine, path, "const RATE: u8 = 19;\n");
        turn(&client, "Done");
    }
    rest(&laptop);
    assert_eq!(snapshots_on(&remote).matches("refs/heads/atwz-code/").count(), 2);
    older.ok("reactivate");
    assert_eq!(latest(&older, "/main")["files"], json!({ "src/tax.rs": ["billing"] }));
    assert_says(
        &older.ok(&format!("code diff {}", latest(&older, "/wt-pages")["id"])),
        &["src/page.rs", "shop", "+const RATE"],
    );
    assert_says(&older.ok("code restore"), &["src/tax.rs", "has work too", "--to"]);
    assert_says(&older.ok("code restore --to ../rescued"), &["on `pages`"]);
    assert_eq!([code_of(&older), code_of(&older.beside("rescued"))], [code_of(&laptop), code_of(&pages)]);
}

#[test]
fn a_turn_keeps_what_it_did_in_another_worktree() {
    let (laptop, _, _) = project();
    laptop.ok("code on");
    laptop.git("worktree add -q ../pages");
    let billing = Client::bound(&laptop, "billing");
    billing.bash("echo Drawn >../pages/page.html");
    turn(&billing, "Done");
    rest(&laptop);
    assert_eq!(latest(&laptop, "/wt-pages")["files"], json!({ "page.html": [] }));
}

#[test]
fn a_brief_and_reactivate_say_what_code_is_not_here() {
    for with_snapshots in [true, false] {
        let (laptop, older, _) = project();
        sync_by_itself(&laptop);
        if with_snapshots {
            laptop.ok("code on origin");
        }
        laptop.git("switch -qc taxes");
        laptop.git("commit -q --allow-empty -m Begin");
        let lead = Client::bound(&laptop, "shop");
        let api = lead.spawn(crate::client::Mode::InProcess, "shop-api");
        edit(&api, &laptop, "src/tax.rs", "const RATE: u8 = 19;\n");
        laptop.write("by-shell.txt", "Generated\n");
        turn(&api, "Taxed");
        rest(&laptop);
        assert!(!laptop.ok("brief shop-api").contains("Warning"));

        for said in [older.notes("reactivate shop", ""), older.ok("brief shop-api")] {
            assert_says(
                &said,
                &["the branch `taxes`", "code commit", "not here", "by-shell.txt", "src/tax.rs"],
            );
            assert_eq!(said.contains("atwz code restore"), with_snapshots, "{said}");
        }
        if with_snapshots {
            older.ok("code restore");
            let brief = older.ok("brief shop-api");
            assert!(!brief.contains("Warning"), "{brief}");
        }
    }
}
