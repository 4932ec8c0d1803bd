//! What `doctor` finds, and what `--fix` mends.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{CHECKPOINT, backdate, overwrite};
use crate::sandbox::transcript::Transcript;
use crate::sandbox::{BINARY, Sandbox, ZONE, assert_says, stdout};

fn worked() -> Sandbox {
    let project = Sandbox::with_agent();
    project.work("Earlier work");
    project.at("2027-02-03T10:00:00Z").work("Latest work");
    project
}

/// Runs with a PATH of only git and what the test put in `bin`, so that no real client is found.
fn doctor(project: &Sandbox, options: &str) -> Value {
    let bin = project.beside("bin").dir;
    let git = stdout("sh", project.command("sh").args(["-c", "command -v git"]).output().unwrap());
    let _ = symlink(git.trim(), bin.join("git"));
    let output = project.atwz(&format!("doctor --json {options}")).env("PATH", bin).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["healthy"], output.status.success());
    report
}

/// The findings of one check, a line each.
fn findings(report: &Value, check: &str) -> String {
    let found = report["findings"].as_array().unwrap().iter().filter(|finding| finding["check"] == check);
    let text = |finding: &Value, key: &str| finding[key].as_str().unwrap_or_default().to_owned();
    found.map(|f| format!("{}: {} {}\n", text(f, "status"), text(f, "message"), text(f, "hint"))).collect()
}

/// `doctor` names the damage and leaves it; `--fix` leaves the latest work on a sound branch.
#[track_caller]
fn assert_mended(project: &Sandbox, complaint: &str) {
    for _ in 0..2 {
        assert_says(&findings(&doctor(project, ""), "store"), &[complaint, "atwz doctor --fix"]);
    }
    let report = doctor(project, "--fix");
    assert_eq!(report["healthy"], true, "{report:#}");
    assert_says(&findings(&report, "store"), &["fixed", complaint]);
    assert!(findings(&doctor(project, ""), "store").starts_with("ok"));
    assert!(project.stored(CHECKPOINT).contains("Latest work"));
    assert!(project.working(CHECKPOINT).contains("Latest work"));
    assert!(project.git("log atwz").contains("Earlier work"));
    project.assert_sound();
}

#[test]
fn a_sound_zone_passes_and_is_not_changed() {
    let project = worked();
    let tip = project.tip();
    let report = doctor(&project, "--fix");
    for check in ["store", "files", "index"] {
        assert!(findings(&report, check).starts_with("ok"), "{report:#}");
    }
    assert_eq!(project.tip(), tip);
}

#[test]
fn says_so_where_there_is_no_zone() {
    let project = Sandbox::repository();
    assert_says(&findings(&doctor(&project, "--fix"), "store"), &["no zone", "atwz init"]);
    assert!(!project.git_path("atwz").exists());
}

#[test]
fn mends_refs_that_a_power_cut_emptied() {
    let (branch, keep) = ("refs/heads/atwz", "refs/atwz/keep");
    for emptied in [&[branch][..], &[keep], &[branch, keep]] {
        let project = worked();
        let tip = project.tip();
        emptied.iter().for_each(|name| overwrite(&project.git_path(name), ""));
        assert_mended(&project, "empty or garbled");
        assert_eq!(project.tip(), tip);
    }
}

#[test]
fn finds_the_commits_that_keep_had_not_caught_up_with() {
    let project = worked();
    let tip = project.tip();
    project.git("update-ref refs/atwz/keep atwz~2");
    overwrite(&project.git_path("refs/heads/atwz"), "\0\0\0\0");
    assert_mended(&project, "empty or garbled");
    assert_eq!(project.tip(), tip);
}

#[test]
fn makes_lost_files_and_folders_again_from_the_working_copy() {
    for (object, content) in [(CHECKPOINT, ""), (CHECKPOINT, "garbage"), ("billing", ""), ("", "")] {
        let project = worked();
        let tip = project.tip();
        overwrite(&project.loose_object(&format!("atwz:{object}")), content);
        assert_mended(&project, "cannot be read whole");
        assert_eq!(project.tip(), tip);
    }
}

#[test]
fn saves_the_working_files_again_when_the_last_commit_is_lost() {
    let project = worked();
    overwrite(&project.loose_object("atwz"), "");
    assert_mended(&project, "cannot be read whole");
}

#[test]
fn removes_an_empty_object_that_nothing_names() {
    let project = worked();
    project.write(&format!(".git/objects/ab/{}", "c".repeat(38)), "");
    assert_mended(&project, "1 empty object");
}

#[test]
fn brings_back_a_deleted_branch() {
    let project = worked();
    project.git("branch -D atwz");
    assert_mended(&project, "was deleted");
}

#[test]
fn removes_a_lock_only_once_it_is_abandoned() {
    let project = worked();
    let lock = project.git_path("refs/heads/atwz.lock");
    fs::write(&lock, "").unwrap();
    doctor(&project, "--fix");
    backdate(&lock, 11);
    assert_mended(&project, "left by a crash");
}

#[test]
fn reports_a_hole_in_the_past_that_a_remote_can_fill_and_keeps_the_branch() {
    let project = worked();
    project.git("init -q --bare ../hub.git");
    project.ok("push ../hub.git");
    let tip = project.tip();
    fs::remove_file(project.loose_object(&format!("atwz^:{CHECKPOINT}"))).unwrap();
    assert_says(&findings(&doctor(&project, "--fix"), "store"), &["history cannot be read", "--refetch"]);
    assert_eq!(project.tip(), tip);
}

#[test]
fn saves_edits_and_checks_out_what_is_missing() {
    let project = worked();
    project.edit("billing/plan.md", "An edit\n");
    project.edit(CHECKPOINT, "");
    fs::remove_file(project.git_path("info/exclude")).unwrap();
    let found = findings(&doctor(&project, ""), "files");
    assert_says(&found, &["not saved: billing/plan.md", "emptied", CHECKPOINT, ZONE]);
    doctor(&project, "--fix");
    assert!(findings(&doctor(&project, ""), "files").starts_with("ok"));
    assert_eq!(project.stored("billing/plan.md"), "An edit\n");
    assert!(project.working(CHECKPOINT).contains("Latest work"));
    assert_eq!(project.git("status --porcelain"), "");
}

#[test]
fn rebuilds_a_damaged_index() {
    let project = worked();
    project.ok("search Earlier");
    let mut state = fs::read_dir(project.git_path("atwz/private")).unwrap().flatten().map(|file| file.path());
    let is_index = |name: &str| name.starts_with("index-") && name.ends_with(".sqlite");
    let index = state.find(|file| is_index(file.file_name().unwrap().to_str().unwrap())).unwrap();
    overwrite(&index, &"garbage ".repeat(1_000));
    assert!(findings(&doctor(&project, ""), "index").starts_with("warning"));
    assert!(findings(&doctor(&project, "--fix"), "index").starts_with("fixed"));
    assert!(findings(&doctor(&project, ""), "index").starts_with("ok"));
}

#[test]
fn checks_which_atwz_the_hooks_would_run() {
    let project = worked();
    assert_says(&findings(&doctor(&project, ""), "hooks"), &["not installed", "atwz install"]);
    project.ok("install");
    assert_says(&findings(&doctor(&project, ""), "path"), &["problem", "not on PATH"]);
    project.beside("bin").write_program("atwz", "#!/usr/bin/env node\n");
    assert_says(&findings(&doctor(&project, ""), "path"), &["problem", "npm"]);
    let program = project.beside("bin").dir.join("atwz");
    fs::remove_file(&program).unwrap();
    symlink(BINARY, program).unwrap();
    let report = doctor(&project, "");
    assert!(findings(&report, "path").starts_with("ok") && findings(&report, "hooks").starts_with("ok"));
}

#[test]
fn compares_the_clients_version_by_number() {
    let project = worked();
    project.ok("install");
    assert_says(&findings(&doctor(&project, ""), "client"), &["warning", "no version"]);
    for (version, status) in [("2.1.99", "warning"), ("2.10.0", "ok"), ("3.0.0", "warning")] {
        project.beside("bin").write_program("claude", format!("#!/bin/sh\necho '{version} (Claude Code)'\n"));
        assert_says(&findings(&doctor(&project, ""), "client"), &[status, version]);
    }
}

#[test]
fn shows_what_went_wrong_in_hooks() {
    let project = worked();
    project.ok("install");
    project.ok_with("hook", "{ not JSON");
    assert_says(&findings(&doctor(&project, "--fix"), "hooks"), &["warning", "1 failure"]);
    assert!(findings(&doctor(&project, ""), "hooks").starts_with("ok"));

    project.write(".claude/settings.json", "{ \"hooks\": ");
    assert_says(&findings(&doctor(&project, "--fix"), "hooks"), &["problem", "settings.json"]);
}

#[test]
fn brings_forward_a_branch_that_was_moved_back() {
    let project = worked();
    project.git("branch -f atwz atwz^");
    assert_mended(&project, "moved away from saved work");
}

#[test]
fn leaves_git_gc_working_after_a_write_was_pruned() {
    let project = worked();
    project.git("update-ref refs/atwz/seen/1234567 atwz");
    project.git("update-ref refs/atwz/backup/1234567 atwz");
    project.git("update-ref --create-reflog refs/heads/atwz atwz^");
    project.git("update-ref refs/heads/atwz refs/atwz/keep");
    for object in ["atwz:billing", "atwz^{tree}", "atwz"].map(|revision| project.loose_object(revision)) {
        fs::remove_file(object).unwrap();
    }
    assert_mended(&project, "cannot be read whole");
    project.git("gc -q");
}

/// A record with a pack that `atwz pack` has checked, and a newer one. Their files are returned in that order.
fn recorded() -> (Sandbox, [PathBuf; 2]) {
    let project = Sandbox::with_agent();
    let packs = || {
        let files = fs::read_dir(project.record_dir().join("objects/pack")).unwrap().flatten();
        Vec::from_iter(files.map(|file| file.path()).filter(|file| file.extension().unwrap() == "pack"))
    };
    project.ok("note --pin --mine 'Tabs, not spaces'");
    project.ok("pack");
    let old = packs().remove(0);
    project.ok("note --pin --mine 'Short lines'");
    let new = packs().into_iter().find(|pack| *pack != old).unwrap();
    assert!(!findings(&doctor(&project, ""), "record").contains("in the record"));
    (project, [old, new])
}

#[test]
fn damage_to_the_record_is_found_whether_or_not_its_pack_was_checked_before() {
    for which in 0..2 {
        let (project, packs) = recorded();
        let mut content = fs::read(&packs[which]).unwrap();
        content[20..40].fill(0);
        fs::remove_file(&packs[which]).unwrap();
        fs::write(&packs[which], content).unwrap();
        assert_says(&findings(&doctor(&project, ""), "record"), &["problem", "doctor --fix"]);
    }
}

#[test]
fn a_packing_does_not_vouch_for_a_record_that_has_lost_a_pack() {
    let (project, [old, _]) = recorded();
    fs::remove_file(old.with_extension("idx")).unwrap();
    fs::remove_file(old).unwrap();
    for _ in 0..2 {
        assert_says(&findings(&doctor(&project, ""), "record"), &["problem", "doctor --fix"]);
        project.ok("pack");
    }
}

#[test]
fn only_fix_reads_a_checked_pack_whose_file_looks_the_same() {
    let (project, [old, _]) = recorded();
    let (mut content, modified) = (fs::read(&old).unwrap(), old.metadata().unwrap().modified().unwrap());
    content[20..40].fill(0);
    fs::remove_file(&old).unwrap();
    fs::write(&old, content).unwrap();
    fs::File::open(&old).unwrap().set_modified(modified).unwrap();
    assert!(!findings(&doctor(&project, ""), "record").contains("in the record"));
    assert_says(&findings(&doctor(&project, "--fix"), "record"), &["in the record"]);
}

#[test]
fn a_record_that_loses_any_one_write_keeps_the_sessions_of_all_the_others() {
    const REQUESTS: [&str; 4] = ["Round the totals", "Add refunds", "Mend the footer", "Test the footer"];
    for (lost, part) in [(0, "pack"), (1, "pack"), (2, "pack"), (3, "pack"), (1, "idx")] {
        let project = Sandbox::repository();
        project.ok("install --solo");
        let dir = project.record_dir().join("objects/pack");
        let mut packs: Vec<PathBuf> = Vec::new();
        let mut transcripts = [(); 3].map(|()| Transcript::new(&project));
        for (number, request) in REQUESTS.iter().enumerate() {
            project.at(&format!("2027-02-03T09:0{number}:00Z"));
            transcripts[number.min(2)].turn(request).hook(&project, "Stop", json!({}));
            let mut files = fs::read_dir(&dir).unwrap().map(|file| file.unwrap().path());
            packs.push(files.find(|it| it.extension().unwrap() == "pack" && !packs.contains(it)).unwrap());
        }
        project.wait_for_upkeep();
        let file = packs[lost].with_extension(part);
        overwrite(&file, &"\0".repeat(file.metadata().unwrap().len() as usize));

        assert_says(&findings(&doctor(&project, ""), "record"), &["problem", "in the record"]);
        assert_says(&findings(&doctor(&project, "--fix"), "record"), &["fixed", "in the record"]);
        assert!(!findings(&doctor(&project, ""), "record").contains("problem"));
        // The last write has the whole page of its session, and so the request before it too.
        let kept = REQUESTS.iter().enumerate().filter(|(number, _)| *number != lost || lost == 2);
        let recorded = project.recorded();
        kept.for_each(|(_, request)| assert_says(&recorded, &[request]));

        transcripts[2].turn("Ship the marmalade42").hook(&project, "Stop", json!({}));
        project.ok("pack");
        assert_says(&project.ok("search Ship"), &["marmalade42"]);
        project.ok_with("forget --text --yes", "marmalade42");
        assert!(
            fs::read_dir(&dir).unwrap().all(|file| file
                .unwrap()
                .file_name()
                .to_str()
                .unwrap()
                .starts_with("pack-"))
        );
        assert_eq!(project.record_git("fsck --strict --no-dangling"), "");
    }
}
