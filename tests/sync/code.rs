//! What snapshots hold, and how they come back.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::machines::{bare, script};
use super::workers::{
    branches_and_stash, code_of, edit, latest, new_clone, objects, project, rest, restorable, snapshots,
    sync_by_itself, take_only_branches, turn,
};
use crate::sandbox::claude::Client;
use crate::sandbox::{PASSPHRASE, Sandbox, assert_says, feed, stdout};

fn token() -> String {
    format!("ghp_{}", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hI6")
}

/// An unpushed commit on a new branch, and every kind of change that is not committed.
pub fn work(machine: &Sandbox) {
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
    let (laptop, older, _) = project();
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
    assert_says(&laptop.ok("code on origin"), &["is on origin, sealed"]);
    edit(&billing, &laptop, "src/tax.rs", "const RATE: u8 = 19;\n");
    turn(&billing, "Taxed");
    rest(&laptop);

    older.ok("code restore");
    assert!(look() == before);
    assert_eq!(fs::read_to_string(laptop.home().join("ran")).ok(), None);
    assert!(older.dir.join("src/tax.rs").exists());
}

#[test]
fn ignored_and_large_files_stay_out_and_no_secret_does() {
    let (laptop, older, remote) = project();
    let billing = Client::bound(&laptop, "billing");
    laptop.write("once.log", "Committed\n");
    laptop.write("committed.sh", format!("TOKEN={}\n", token()));
    laptop.git("add -f once.log committed.sh");
    laptop.git("commit -qm Log");
    laptop.ok("code on origin");
    laptop.git("rm -q --cached once.log");
    for ignored in ["build.log", "once.log"] {
        laptop.write(ignored, "IGNORED\n");
    }
    laptop.write("deploy.sh", format!("export TOKEN={}\n", token()));
    laptop.write("dump.sql", vec![b'x'; 10_000_001]);
    let told: Vec<String> =
        (0..3).map(|_| (turn(&billing, "Done"), rest(&laptop)).0).filter(|it| !it.is_empty()).collect();
    assert_eq!(told, ["atwz: snapshots leave out dump.sql (it is over 10 MB)"]);
    laptop.ok("push origin");
    assert_says(&laptop.ok("status"), &["leave out dump.sql", "Everything else is pushed"]);
    assert_says(&older.ok("code restore"), &["deploy.sh", "left out: dump.sql"]);
    let kept = restorable(&older);
    assert!(kept.matches(&token()).count() >= 2 && !kept.contains("IGNORED"));
    assert!(![&token(), "deploy.sh"].iter().any(|it| objects(&remote, ".").contains(it)));
}

#[test]
fn what_only_its_owner_could_read_comes_back_so_and_is_shown_only_on_request() {
    let (laptop, older, _) = project();
    let mode = |path: &str| older.dir.join(path).metadata().unwrap().permissions().mode() & 0o777;
    for path in [".pgpass", "keys/deploy", "open.txt"] {
        laptop.write(path, format!("IN {path}\n"));
    }
    for (path, mode) in [(".pgpass", 0o600), ("keys", 0o700), ("open.txt", 0o644)] {
        fs::set_permissions(laptop.dir.join(path), fs::Permissions::from_mode(mode)).unwrap();
    }
    send(&laptop);
    let diff = older.ok("code diff");
    assert_says(&diff, &["not shown: .pgpass", "not shown: keys/deploy", "IN open.txt"]);
    assert_eq!(diff.matches("+IN").count(), 1);
    assert_says(&older.ok("code diff --private"), &["IN .pgpass", "IN keys/deploy"]);
    older.ok("code restore");
    assert_eq!(code_of(&older), code_of(&laptop));
    assert_eq!([mode(".pgpass"), mode("keys"), mode("open.txt") & 0o640], [0o600, 0o700, 0o640]);
}

#[test]
fn every_branch_and_the_stash_come_back_with_the_worktree() {
    let (laptop, older, _) = project();
    work(&laptop);
    laptop.ok("code on origin");
    laptop.git("stash push -qu -m 'Half a refund'");
    laptop.write("README.md", "Second thoughts\n");
    laptop.git("stash -q");
    laptop.git("switch -qc hotfix main");
    laptop.git("commit -q --allow-empty -m Hotfix");
    laptop.git("switch -q main");
    laptop.ok("push origin");
    assert_says(&restorable(&older), &["Half a refund", "on_disk()", "+exit"]);
    assert_says(&older.ok("code restore"), &["`hotfix`", "`refunds`", "Half a refund"]);
    assert_eq!(branches_and_stash(&older), branches_and_stash(&laptop));
    for machine in [&laptop, &older] {
        machine.git("stash drop -q");
        machine.git("switch -q refunds");
        machine.git("stash pop -q --index");
    }
    assert_eq!(code_of(&older), code_of(&laptop));
    assert_says(&older.fails("code restore"), &["here already"]);
    assert_eq!(older.git("fsck --strict --no-dangling"), "");
}

#[test]
fn a_commit_that_any_remote_has_is_not_unpushed() {
    let (laptop, older, _) = project();
    bare(&laptop, "private.git");
    laptop.git("remote add private ../private.git");
    laptop.git("switch -qc fix");
    laptop.write("fix.txt", "UNDER EMBARGO\n");
    laptop.git("add .");
    laptop.git("commit -qm Fix");
    laptop.git("push -q private fix");
    laptop.write("more.txt", "More\n");
    send(&laptop);
    assert_eq!(latest(&laptop, "/main")["unpushed"], 0);
    assert_says(&older.fails("code restore"), &["which no remote of this clone has", "--to DIR"]);
    assert!(!objects(&older, ".git/atwz/code.git").contains("EMBARGO"));

    assert_says(&older.ok("code restore --to ../files"), &["only the files", "more.txt"]);
    assert_eq!(fs::read_to_string(older.beside("files").dir.join("more.txt")).unwrap(), "More\n");
    older.git("remote add private ../private.git");
    older.ok("code restore");
    assert_eq!(code_of(&older), code_of(&laptop));
}

#[test]
fn commits_of_a_branch_that_the_remote_has_deleted_are_unpushed_again() {
    let (laptop, _, remote) = project();
    work(&laptop);
    laptop.git("push -q origin refunds");
    send(&laptop);
    remote.git("branch -qD refunds");
    remote.git("gc -q --prune=now");
    laptop.ok("sync");
    let clone = new_clone(&laptop, "new");
    clone.ok("code restore");
    assert_eq!(code_of(&clone), code_of(&laptop));
}

#[test]
fn a_shallow_or_partial_clone_restores_and_takes_snapshots() {
    let (laptop, _, remote) = project();
    remote.git("config uploadpack.allowFilter true");
    work(&laptop);
    send(&laptop);
    let ahead = new_clone(&laptop, "ahead");
    ahead.write("src/main.rs", "fn main() { later() }\n");
    ahead.git("commit -qam Later");
    ahead.git("push -q");
    for (name, how) in
        [("shallow", "--depth=1"), ("blobless", "--filter=blob:none"), ("treeless", "--filter=tree:0")]
    {
        let clone = laptop.beside(name);
        clone.git(&format!("clone -q --template= {how} file://{} .", remote.dir.display()));
        assert_says(&clone.ok("code diff"), &["Add refunds", "on_disk()"]);
        clone.ok("code restore");
        assert_eq!(code_of(&clone), code_of(&laptop), "{name}");
        assert_eq!(clone.notes("code on", ""), "", "{name}");
        assert_says(&clone.ok("doctor"), &["snapshots of code are whole"]);
    }
}

#[test]
fn work_goes_to_a_second_machine_and_back() {
    let (laptop, server, _) = project();
    work(&laptop);
    laptop.write("scratch.txt", "Scratch\n");
    send(&laptop);
    server.ok("pull");
    server.ok("code restore");
    server.git("commit -q --amend -m 'Add refunds, and more'");
    server.write("src/main.rs", "fn main() { on_the_server() }\n");
    fs::remove_file(server.dir.join("scratch.txt")).unwrap();
    // Its clock is behind.
    server.at("2027-02-03T08:00:00Z").ok("code on origin");

    laptop.write("src/refund.rs", "fn refund() { since() }\n");
    assert_says(&laptop.fails("code restore"), &["work of its own: src/refund.rs\n"]);
    laptop.git("checkout -q src/refund.rs");
    laptop.ok("code restore");
    assert_eq!(code_of(&laptop), code_of(&server));
    laptop.write("src/main.rs", "fn main() { back_home() }\n");
    laptop.ok("sync");
    assert_says(&laptop.fails("code restore"), &["here already"]);
    server.ok("code restore");
    assert_eq!(code_of(&server), code_of(&laptop));
    let third = new_clone(&laptop, "third");
    third.ok("code restore");
    assert_eq!(code_of(&third), code_of(&laptop));
}

#[test]
fn a_bare_restore_takes_no_colleagues_work_and_no_abandoned_work() {
    let (laptop, mut colleague, _) = project();
    laptop.git("worktree add -q ../try");
    laptop.beside("try").write("junk.txt", "Abandoned\n");
    laptop.write("mine.txt", "Mine\n");
    send(&laptop);
    laptop.git("worktree remove --force ../try");
    laptop.at("2027-02-03T10:00:00Z").ok("sync");
    colleague.passphrase = Some("a colleague has other words");
    colleague.git("config user.email bob@example.com");
    colleague.ok("pull");
    colleague.write("theirs.txt", "Theirs\n");
    colleague.at("2027-02-03T11:00:00Z").ok("code on origin");
    assert!(!restorable(&colleague).contains("Mine"));

    let clone = new_clone(&laptop, "new");
    assert!(!clone.ok("code restore").contains("has work too"));
    assert_eq!(clone.git("status --porcelain"), "?? mine.txt");
    for machine in [&clone, &laptop] {
        assert_says(&machine.fails("code restore --to ../other"), &["here already"]);
    }
}

#[test]
fn a_launch_offers_the_code_and_restores_it_in_its_own_worktree() {
    let (laptop, older, _) = project();
    laptop.git("worktree add -q ../pages");
    let pages = laptop.beside("pages");
    sync_by_itself(&laptop);
    laptop.ok("code on origin");
    for (machine, agent) in [(&laptop, "billing"), (&pages, "shop")] {
        machine.git("commit -q --allow-empty -m Begin");
        let client = Client::bound(machine, agent);
        edit(&client, machine, &format!("{agent}.rs"), "const RATE: u8 = 19;\n");
        turn(&client, "Done");
    }
    rest(&laptop);
    let bin = laptop.beside("bin");
    script(&bin, "claude", "pwd; ls *.rs || true");
    let launch = |line: &str, answer: Option<&str>| {
        let line = format!("PATH={}:$PATH atwz reactivate --launch {line}", bin.dir.display());
        let mut command = older.command(if answer.is_some() { "script" } else { "sh" });
        command.args(if answer.is_some() { vec!["-qec", &line, "/dev/null"] } else { vec!["-c", &line] });
        let output = feed(&mut command, answer.unwrap_or_default());
        String::from_utf8_lossy(&output.stderr).into_owned() + &stdout("launch", output)
    };
    assert_says(
        &launch("billing", None),
        &["a snapshot has 1 unpushed commit, 1 uncommitted file", "--restore"],
    );
    assert!(!launch("billing", Some("n\n")).contains("\nbilling.rs"));
    assert_says(
        &launch("billing", Some("\n")),
        &["Restore 1 unpushed commit", "[Y/n]", "/older\r\nbilling.rs"],
    );
    assert_says(&launch("shop --restore", None), &["restored 1 unpushed commit", "/older-pages\nshop.rs"]);
    assert_eq!(older.beside("older-pages").git("rev-parse pages"), pages.git("rev-parse HEAD"));
    assert!(!launch("shop", None).contains("a snapshot has"));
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
fn a_rebase_or_a_merge_in_conflict_keeps_its_files() {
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
    send(&laptop);
    assert_says(
        &laptop.ok(&format!("code diff {}", latest(&laptop, "/main")["id"])),
        &["<<<<", "Theirs", "Ours"],
    );
    assert!(snapshots(&laptop).iter().any(|it| it["kind"] == "branch" && it["branch"] == "ours"));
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
    let mut laptop = crate::sync::machines::machine(&Sandbox::folder(), "laptop");
    laptop.passphrase = Some(PASSPHRASE);
    let (other, remote) = (
        crate::sync::machines::machine(&laptop, "other"),
        crate::sync::machines::bare(&laptop, "remote.git"),
    );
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
    assert_eq!(remote.git("for-each-ref refs/atwz/sealed/*/code*"), "");

    laptop.ok("code off");
    turn(&billing, "Unseen");
    rest(&laptop);
    assert_eq!(laptop.json("code list").as_array().unwrap().len(), 3);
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
    assert_eq!(remote.git("for-each-ref refs/heads/atwz-sealed/*/code").lines().count(), 1);
    older.ok("reactivate");
    assert_eq!(latest(&older, "/main")["files"], json!({ "src/tax.rs": ["billing"] }));
    assert_says(
        &older.ok(&format!("code diff {}", latest(&older, "/wt-pages")["id"])),
        &["src/page.rs", "shop", "+const RATE"],
    );
    assert_says(&older.ok("code restore"), &["src/tax.rs", "has work too", "--to"]);
    assert_says(&older.fails("code restore"), &["here already, but not that of", "/wt-pages", "--to"]);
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
        let api = lead.spawn(crate::sandbox::claude::Mode::InProcess, "shop-api");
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

#[test]
fn a_brief_promises_no_code_that_did_not_leave() {
    let (laptop, older, _) = project();
    sync_by_itself(&laptop);
    laptop.ok("code on origin");
    let billing = Client::bound(&laptop, "billing");
    edit(&billing, &laptop, "src/tax.rs", "const RATE: u8 = 19;\n");
    turn(&billing, "Taxed");
    rest(&laptop);
    laptop.ok("code on");
    edit(&billing, &laptop, "src/fee.rs", "const FEE: u8 = 2;\n");
    turn(&billing, "Charged");
    rest(&laptop);
    assert_says(
        &older.ok("reactivate billing"),
        &["a part of that work; no snapshot has your last src/fee.rs."],
    );

    edit(&billing, &laptop, "src/tax.rs", "const RATE: u8 = 21;\n");
    turn(&billing, "Raised");
    rest(&laptop);
    let brief = older.ok("reactivate billing");
    assert!(brief.contains("src/tax.rs") && !brief.contains("code restore"), "{brief}");
}
