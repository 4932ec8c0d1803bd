use std::fs;
use std::os::unix::fs::symlink;

use super::API;
use crate::sandbox::{Sandbox, ZONE, assert_says};

const PLAN: &str = "one\ntwo\nthree\nfour\nfive\nsix\nseven\n";

fn with_plan() -> Sandbox {
    let sandbox = Sandbox::with_team();
    sandbox.edit("billing/plan.md", PLAN);
    sandbox.ok("save");
    sandbox
}

#[test]
fn pending_edits_are_committed_first_and_in_their_owners_name() {
    let sandbox = Sandbox::with_team();
    sandbox.edit(&format!("{API}/notes.md"), "mine\n");
    sandbox.edit("billing/notes.md", "theirs\n");
    sandbox.edit("shop_team/notes.md", "the lead's\n");
    sandbox.checkpoint("shop", "## Goal\nLead.");
    assert_eq!(sandbox.git("log -2 --format=%s atwz"), "shop: checkpoint: Lead.\nshop: edit: notes.md");
    sandbox.ok("save --as shop");
    assert_eq!(
        sandbox.git("log -2 --format='%an %s' atwz"),
        "shop-api shop-api: edit: notes.md\nbilling billing: edit: notes.md"
    );
}

#[test]
fn reading_sees_unsaved_edits_and_commits_nothing() {
    let sandbox = Sandbox::with_team();
    let tip = sandbox.tip();
    sandbox.edit("billing/working-context.md", "## Goal\nChase invoices.");
    assert_says(&sandbox.ok("brief billing"), &["Chase invoices."]);
    assert_says(&sandbox.ok("status"), &["billing/working-context.md"]);
    assert_eq!(sandbox.tip(), tip);
}

#[test]
fn a_missing_or_emptied_file_is_checked_out_again() {
    let sandbox = with_plan();
    let tip = sandbox.tip();
    sandbox.edit("billing/plan.md", "");
    fs::remove_file(sandbox.zone_path("billing/README.md")).unwrap();
    sandbox.ok("save");
    assert_eq!(sandbox.working("billing/plan.md"), PLAN);
    assert_eq!(sandbox.working("billing/README.md"), sandbox.stored("billing/README.md"));
    sandbox.git("clean -fdxq");
    sandbox.ok("save");
    assert_eq!((sandbox.working("billing/plan.md"), sandbox.tip()), (PLAN.into(), tip));
}

#[test]
fn only_rm_deletes_and_only_ones_own_files() {
    let sandbox = with_plan();
    assert_says(
        &sandbox.fails("rm billing/plan.md --as shop-api"),
        &["only in its own workstation", "ask billing"],
    );
    assert_says(&sandbox.fails("rm atwz.yaml"), &["cannot be removed"]);
    sandbox.edit("billing/plan.md", "last words\n");
    sandbox.ok(&format!("-C {ZONE}/billing rm plan.md --as billing"));
    assert!(!sandbox.zone_path("billing/plan.md").exists());
    assert_eq!(sandbox.git("show atwz^:billing/plan.md"), "last words");
}

#[test]
fn a_file_has_moved_when_it_turns_up_at_exactly_one_new_path() {
    let sandbox = with_plan();
    fs::remove_file(sandbox.zone_path("billing/plan.md")).unwrap();
    sandbox.edit("billing/old/plan.md", PLAN);
    sandbox.ok("save");
    assert_eq!(
        sandbox.git("show --format= --name-status atwz"),
        "R100\tbilling/plan.md\tbilling/old/plan.md"
    );

    fs::remove_file(sandbox.zone_path("billing/old/plan.md")).unwrap();
    sandbox.edit("billing/a/plan.md", PLAN);
    sandbox.edit("billing/b/plan.md", PLAN);
    sandbox.ok("save");
    assert_eq!(sandbox.working("billing/old/plan.md"), PLAN);
}

#[test]
fn an_edit_merges_with_what_the_branch_did_meanwhile() {
    let sandbox = with_plan();
    sandbox.commit_with_git("billing/plan.md", PLAN.replace("one", "ONE"));
    sandbox.edit("billing/plan.md", PLAN.replace("seven", "SEVEN"));
    sandbox.ok("save");
    let both = PLAN.replace("one", "ONE").replace("seven", "SEVEN");
    assert_eq!((sandbox.stored("billing/plan.md"), sandbox.working("billing/plan.md")), (both.clone(), both));
}

#[test]
fn where_both_changed_one_line_the_other_version_is_kept() {
    let sandbox = with_plan();
    sandbox.commit_with_git("billing/plan.md", PLAN.replace("four", "branch"));
    sandbox.edit("billing/plan.md", PLAN.replace("four", "disk"));
    // This command concerns another agent, so its checkout is what runs into the edit.
    assert_says(
        &sandbox.notes("checkpoint --as shop", "## Goal\nLead."),
        &["billing/plan.md", "the edit won"],
    );
    assert_says(&sandbox.stored("billing/plan.md"), &["disk"]);
    assert_says(&sandbox.ok("brief billing"), &["Unsettled conflicts", "atwz settle billing/plan.md"]);
    sandbox.ok("settle billing/plan.md --keep other");
    assert_says(&sandbox.working("billing/plan.md"), &["branch"]);
}

#[test]
fn a_stale_file_never_rewinds_the_branch_even_with_its_base_lost() {
    for lose_bases in [false, true] {
        let sandbox = with_plan();
        sandbox.commit_with_git("billing/plan.md", "newer\n");
        let tip = sandbox.tip();
        if lose_bases {
            sandbox.wait_for_upkeep();
            fs::remove_dir_all(sandbox.dir.join(".git/atwz")).unwrap();
        }
        sandbox.ok("save");
        assert_eq!((sandbox.working("billing/plan.md"), sandbox.tip()), ("newer\n".into(), tip));
    }
}

#[test]
fn an_edit_that_keeps_size_and_mtime_is_seen() {
    let sandbox = with_plan();
    let file = sandbox.zone_path("billing/plan.md");
    let modified = fs::metadata(&file).unwrap().modified().unwrap();
    // Once its times are old enough to be trusted, a reader remembers them.
    std::thread::sleep(std::time::Duration::from_millis(3_100));
    sandbox.ok("status");
    sandbox.edit("billing/plan.md", PLAN.to_uppercase());
    fs::File::options().write(true).open(&file).unwrap().set_modified(modified).unwrap();
    sandbox.ok("save");
    assert_eq!(sandbox.stored("billing/plan.md"), PLAN.to_uppercase());
}

#[test]
fn a_late_write_follows_a_promotion() {
    let sandbox = with_plan();
    sandbox.ok("promote billing");
    assert!(!sandbox.zone_path("billing").exists());
    sandbox.edit("billing_team/plan.md", PLAN.replace("one", "ONE"));
    sandbox.ok("save");
    sandbox.edit("billing/plan.md", PLAN.replace("seven", "SEVEN"));
    sandbox.ok("save");
    assert_says(&sandbox.working("billing_team/plan.md"), &["ONE", "SEVEN"]);
    assert!(!sandbox.zone_path("billing").exists());
}

#[test]
fn a_late_write_follows_a_document_to_the_archive() {
    let sandbox = Sandbox::with_team();
    let sent = sandbox.json_with("send --to shop --subject Rates --as billing", "Please check.");
    let (id, path) = (sent["id"].as_str().unwrap(), sent["path"].as_str().unwrap());
    sandbox.ok(&format!("mark {id} resolved --as shop"));
    let open = sandbox.working(path);
    sandbox.ok(&format!("archive {id} --as billing"));
    sandbox.edit(path, format!("{open}\nOne more thing.\n"));
    sandbox.ok("save");
    assert_says(&sandbox.stored(&path.replace("meeting_room", "archive/2027-02")), &["One more thing."]);
    assert!(!sandbox.zone_path(path).exists());
}

#[test]
fn symlinks_are_never_read_or_written_through() {
    let sandbox = with_plan();
    let outside = sandbox.beside("outside");
    outside.write("secret.md", "private\n");
    symlink(outside.dir.join("secret.md"), sandbox.zone_path("billing/working-context.md")).unwrap();
    fs::remove_dir_all(sandbox.zone_path(API)).unwrap();
    symlink(&outside.dir, sandbox.zone_path(API)).unwrap();
    for agent in ["billing", "shop-api"] {
        assert_says(&sandbox.notes(&format!("checkpoint --as {agent}"), "## Goal\nGo."), &["symlink"]);
    }
    assert_says(&sandbox.notes("save", ""), &["symlink"]);
    assert_eq!(fs::read_dir(&outside.dir).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(outside.dir.join("secret.md")).unwrap(), "private\n");
    assert!(!sandbox.git("log -p atwz").contains("private"));
}

#[test]
fn no_command_changes_the_users_head_index_or_status() {
    let sandbox = Sandbox::repository();
    sandbox.write("staged.txt", "staged");
    sandbox.git("add staged.txt");
    sandbox.write("src/main.rs", "unstaged");
    let state = || {
        let index = fs::read(sandbox.dir.join(".git/index")).unwrap();
        (
            sandbox.git("rev-parse HEAD --symbolic-full-name HEAD"),
            index,
            sandbox.git("--no-optional-locks status --porcelain -uall"),
        )
    };
    let before = state();
    for line in [
        "init",
        "onboard billing --role Bills",
        "checkpoint --as billing",
        "decide A --why B --as billing",
        "save",
        "rm billing/TODO.md",
        "restore billing --at now",
        "reactivate",
        "status",
        "log",
        "blame billing",
    ] {
        sandbox.ok_with(line, "## Goal\nBill.");
        assert_eq!(state(), before, "{line}");
    }
}

#[test]
fn a_late_append_adds_to_the_moved_file() {
    let sandbox = with_plan();
    sandbox.ok("promote billing");
    sandbox.edit("billing/plan.md", "eight\n");
    sandbox.ok("save");
    assert_eq!(sandbox.working("billing_team/plan.md"), format!("{PLAN}eight\n"));
}

#[test]
fn overwriting_their_files_loses_no_decision_and_no_open_promise() {
    let sandbox = Sandbox::with_team();
    sandbox.ok("decide 'Bill monthly' --why Cheap --as billing");
    sandbox.ok("promise add 'Send the totals' --as billing");
    sandbox.edit("billing/decisions.md", "# Decisions\n");
    sandbox.edit("billing/commitments.md", "# Promises\n");
    assert_says(&sandbox.notes("save", ""), &["put back"]);
    assert_says(&sandbox.ok("brief billing"), &["Send the totals", "Bill monthly"]);
}

#[test]
fn atwzs_own_files_stay_when_they_are_moved_aside() {
    let sandbox = Sandbox::with_team();
    sandbox.ok("decide 'Bill monthly' --why Cheap --as billing");
    sandbox.ok("promise add 'Send the totals' --as billing");
    sandbox.checkpoint("billing", "## Goal\nChase invoices.");
    fs::create_dir(sandbox.zone_path("billing/old")).unwrap();
    for (from, to) in [
        ("billing/decisions.md", "billing/old/decisions.md"),
        ("billing/commitments.md", "billing/commitments.old.md"),
        ("billing/working-context.md", "billing/old/working-context.md"),
        ("shop_team/TEAMMATE_INFO.json", "billing/old/TEAMMATE_INFO.json"),
    ] {
        fs::rename(sandbox.zone_path(from), sandbox.zone_path(to)).unwrap();
        sandbox.ok("save");
        assert_eq!(sandbox.working(from), sandbox.stored(to));
    }
    assert_says(&sandbox.ok("brief billing"), &["Chase invoices.", "Send the totals", "Bill monthly"]);
}
