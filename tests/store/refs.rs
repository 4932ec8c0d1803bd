//! The ref and its objects, after git or a crash has been at them.

use std::fs;
use std::time::Duration;

use super::{CHECKPOINT, backdate, objective, overwrite};
use crate::sandbox::{Sandbox, assert_says};

#[test]
fn a_deleted_branch_comes_back_with_its_history_even_after_gc() {
    let project = Sandbox::with_agent();
    project.work("First");
    let before = project.tip();
    project.git("branch -D atwz");
    project.git("gc -q --prune=now");
    assert!(project.ok("brief billing").contains("First"));
    assert_eq!(project.tip(), "", "reading must not write");
    project.work("Second");
    assert_eq!(project.git("rev-parse atwz^"), before);
}

#[test]
fn a_packed_branch_is_continued_without_locking_packed_refs() {
    let project = Sandbox::with_agent();
    project.git("pack-refs --all");
    let before = project.tip();
    fs::write(project.git_path("packed-refs.lock"), "").unwrap();
    project.work("After packing");
    assert_eq!(project.git("rev-parse atwz^"), before);
}

#[test]
fn an_unreadable_ref_never_starts_a_new_root() {
    let project = Sandbox::with_agent();
    overwrite(&project.git_path("refs/heads/atwz"), "");
    assert_says(&project.fails("init"), &["refs/heads/atwz", "atwz doctor --fix"]);
    assert_eq!(fs::read(project.git_path("refs/heads/atwz")).unwrap(), b"");
}

#[test]
fn an_object_that_a_crash_emptied_is_not_relied_on() {
    let project = Sandbox::with_agent();
    project.edit("billing/notes.md", "Worth keeping\n");
    let blob = project.git("hash-object -w _agent_team_work_zone/billing/notes.md");
    overwrite(&project.loose_object(&blob), "");
    project.ok("save");
    assert_eq!(project.stored("billing/notes.md"), "Worth keeping\n");
    project.assert_sound();
}

#[test]
fn an_old_unreachable_object_is_freshened_when_a_commit_needs_it() {
    let project = Sandbox::with_agent();
    project.edit("billing/notes.md", "Worth keeping\n");
    let object = project.loose_object(&project.git("hash-object -w _agent_team_work_zone/billing/notes.md"));
    backdate(&object, 60 * 24 * 30);
    project.ok("save");
    let age = fs::metadata(object).unwrap().modified().unwrap().elapsed().unwrap_or_default();
    assert!(age < Duration::from_secs(24 * 3600));
}

#[test]
fn a_lock_that_git_may_still_hold_is_broken_only_after_ten_minutes() {
    let project = Sandbox::with_agent();
    let lock = project.git_path("refs/heads/atwz.lock");
    fs::write(&lock, "").unwrap();
    backdate(&lock, 8);
    assert_says(&project.fails_with("checkpoint --as billing", objective("Wait")), &["atwz.lock", "hint:"]);
    assert!(lock.exists());
    backdate(&lock, 11);
    project.work("Go ahead");
    assert!(!lock.exists());
}

#[test]
fn entries_that_atwz_cannot_read_survive_its_writes() {
    let project = Sandbox::with_agent();
    let plain = project.beside("plain");
    project.git("worktree add -q ../plain atwz");
    std::os::unix::fs::symlink("../atwz.yaml", plain.dir.join("billing/link")).unwrap();
    plain.write("billing/back\\slash", "odd\n");
    // git sorts a folder as if its name ended in a slash, which falls between these two.
    ["billing/a.b", "billing/a/b", "billing/a0"].iter().for_each(|path| plain.write(path, "x\n"));
    plain.git("add -A");
    plain.git(&format!(
        "update-index --add --cacheinfo 160000,{},billing/module",
        project.git("rev-parse HEAD")
    ));
    plain.git("commit -qm 'By hand'");
    plain.git("switch -q --detach");
    project.work("Beside them");
    assert_eq!(project.git("diff --name-only --diff-filter=DT atwz^ atwz"), "");
    assert!(project.zone_path("billing/link").symlink_metadata().is_err());
    project.assert_sound();
}

#[test]
fn a_large_write_goes_in_as_one_sound_pack() {
    for format in ["sha1", "sha256"] {
        let project = Sandbox::folder();
        project.git(&format!("init -q --object-format={format}"));
        let project = project.staffed();
        (0..300).for_each(|n| project.edit(&format!("billing/many/{n}.md"), format!("{n}\n").repeat(n)));
        project.ok("save");
        assert!(project.git("count-objects -v").contains("\npacks: 1\n"));
        assert_eq!(project.stored("billing/many/2.md"), "2\n2\n");
        project.assert_sound();
    }
}

#[test]
fn a_branch_that_was_moved_back_goes_forward_again() {
    for collect in ["count-objects", "gc -q --prune=now"] {
        let project = Sandbox::with_agent();
        ["First", "Second", "Third"].iter().for_each(|text| project.work(text));
        let before = project.tip();
        project.git("branch -f atwz atwz~2");
        project.git(collect);
        assert!(project.ok("brief billing").contains("Third"));
        assert_eq!(project.git("rev-parse refs/atwz/keep"), before);
        assert_says(&project.notes("note Onwards --as billing", ""), &["moved back", "atwz undo"]);
        assert_eq!(project.git("rev-parse atwz^"), before);
        assert_eq!(project.notes("note Again --as billing", ""), "");
    }
}

#[test]
fn a_branch_that_was_put_on_another_line_leaves_the_old_one_under_a_ref() {
    let project = Sandbox::with_agent();
    ["First", "Second"].iter().for_each(|text| project.work(text));
    let before = project.tip();
    project.git("branch -f atwz atwz^");
    project.commit_with_git("billing/plan.md", "By hand\n");
    let backup = format!("refs/atwz/backup/{}", &before[..7]);
    assert_says(&project.notes("note Onwards --as billing", ""), &[&backup, "atwz restore"]);
    assert_eq!(project.git(&format!("rev-parse {backup}")), before);
    assert_eq!(project.stored("billing/plan.md"), "By hand\n");
    project.ok(&format!("restore billing --at {}", &before[..7]));
    assert!(project.stored(CHECKPOINT).contains("Second"));
}
