//! The store packs itself, and leaves the user's objects alone.

use std::time::Duration;
use std::{env, fs, thread};

use crate::sandbox::{Sandbox, stdout};

fn packs(project: &Sandbox) -> Vec<String> {
    let files = fs::read_dir(project.git_path("objects/pack")).unwrap().flatten();
    let names = files.map(|file| file.file_name().into_string().unwrap());
    names.filter(|name| name.ends_with(".idx")).collect()
}

#[test]
fn packing_starts_by_itself() {
    let project = Sandbox::with_agent();
    let first = project.loose_object("atwz");
    for round in 0..12 {
        (0..90).for_each(|n| project.edit(&format!("billing/many/{n}.md"), format!("{round} {n}\n")));
        project.ok("save");
    }
    for _ in 0..6_000 {
        if first.exists() {
            thread::sleep(Duration::from_millis(50));
        }
    }
    assert!(!first.exists());
    crate::sync::workers::finish(&project, "packing");
    project.assert_sound();
}

#[test]
fn packs_stay_few_and_the_users_objects_stay_as_they_are() {
    let project = Sandbox::repository();
    project.git("gc -q");
    let theirs = packs(&project);
    project.write("draft.txt", "Nothing names this\n");
    let unreachable = project.loose_object(&project.git("hash-object -w draft.txt"));
    let project = project.staffed();
    for step in 0..12 {
        project.work(&format!("Step {step}"));
        project.ok("pack");
    }
    assert!(unreachable.exists() && packs(&project).contains(&theirs[0]));
    assert!(project.git("count-objects").starts_with("1 objects"));
    assert!(packs(&project).len() <= 5, "{:?}", packs(&project));
    project.assert_sound();
}

#[test]
fn packs_that_git_maintenance_has_indexed_stay_while_later_ones_are_merged() {
    let project = Sandbox::with_agent();
    project.ok("pack");
    project.git("multi-pack-index write");
    let indexed = packs(&project);
    for step in 0..4 {
        project.work(&format!("Step {step}"));
        project.ok("pack");
    }
    assert!(packs(&project).contains(&indexed[0]) && packs(&project).len() <= 3, "{:?}", packs(&project));
    project.git("multi-pack-index verify");
    project.assert_sound();
}

#[test]
fn no_pack_goes_away_that_a_git_gc_has_seen() {
    let project = Sandbox::with_agent();
    project.ok("pack");
    (0..8).for_each(|step| project.work(&format!("Step {step}")));
    // As if `git gc` began, and listed the packs, just when git had written the merged one.
    let bin = project.beside("bin");
    let script = r#"#!/bin/sh
        PATH=${PATH#*:}
        git "$@" || exit
        case "$*" in *--no-reuse-delta*) touch "$DOT_GIT/gc.pid"; ls -A "$DOT_GIT/objects/pack" >"$DOT_GIT/seen";; esac"#;
    bin.write_program("git", script);
    let path = format!("{}:{}", bin.dir.display(), env::var("PATH").unwrap());
    let mut pack = project.atwz("pack");
    stdout("pack", pack.env("PATH", path).env("DOT_GIT", project.dir.join(".git")).output().unwrap());

    let seen = fs::read_to_string(project.git_path("seen")).unwrap();
    let gone: Vec<_> =
        seen.lines().filter(|name| !project.git_path("objects/pack").join(name).exists()).collect();
    assert!(seen.lines().count() >= 4 && gone.is_empty(), "{gone:?} of\n{seen}");
}

fn has_only_gits_names(project: &Sandbox) -> bool {
    let mut files = fs::read_dir(project.git_path("objects/pack")).unwrap().flatten();
    files.all(|file| {
        let name = file.file_name().into_string().unwrap();
        name.starts_with("pack-") && !name.ends_with(".keep")
    })
}

#[test]
fn packs_have_gits_names() {
    let project = Sandbox::with_agent();
    project.ok("pack");
    (0..120).for_each(|n| project.edit(&format!("billing/many/{n}.md"), n.to_string()));
    project.ok("save");
    assert!(has_only_gits_names(&project) && packs(&project).len() == 2);
    project.assert_sound();
}

#[test]
fn loose_commits_behind_a_packed_one_are_packed() {
    let project = Sandbox::with_agent();
    let first = project.loose_object("atwz");
    (0..120).for_each(|n| project.edit(&format!("billing/many/{n}.md"), n.to_string()));
    project.ok("save");
    project.ok("pack");
    assert!(!first.exists());
}

#[test]
fn the_record_keeps_its_full_packs_in_a_multi_pack_index() {
    let project = Sandbox::with_agent();
    project.ok("note --pin --mine 'Tabs, not spaces'");
    let record = project.beside("project/.git/atwz/record.git");
    let index = record.dir.join("objects/pack/multi-pack-index");
    project.ok("pack");
    assert!(!index.exists());

    let blobs: String = (100_000..180_000).map(|number| format!("blob\ndata 6\n{number}\n")).collect();
    fs::write(project.home().join("blobs"), blobs).unwrap();
    let mut import = record.command("git");
    import.args(["fast-import", "--quiet"]).stdin(fs::File::open(project.home().join("blobs")).unwrap());
    assert!(import.status().unwrap().success());
    project.ok("pack");
    assert!(index.exists() && !project.git_path("objects/pack/multi-pack-index").exists());
    assert!(project.ok("brief billing").contains("Tabs, not spaces"));

    // It names the old packs, so it must not outlive them.
    project.ok_with("forget --text --yes", "not spaces");
    record.git("fsck --strict");
    assert!(project.ok("brief billing").contains("Tabs, FORGOTTEN"));
}

fn after_writes_to_the_record(count: usize) -> Sandbox {
    let project = Sandbox::with_agent();
    for number in 0..count {
        project.ok(&format!("note --pin --mine 'Rule {number}'"));
    }
    project.wait_for_upkeep();
    project
}

#[test]
fn the_record_gains_a_pack_with_each_write_and_still_has_few() {
    let project = after_writes_to_the_record(45);
    let counts = project.record_git("count-objects -v");
    let count =
        |name| counts.lines().find_map(|line| line.strip_prefix(name)).unwrap().parse::<u32>().unwrap();
    assert!(count("count: ") == 0 && count("packs: ") < 20, "{counts}");
    assert_eq!(project.record_git("fsck --strict --no-dangling"), "");
    assert_eq!(project.record_git("rev-list --count main"), "45");
}

#[test]
fn a_packing_that_the_record_calls_for_leaves_the_projects_objects_alone() {
    let project = after_writes_to_the_record(21);
    assert!(project.record_dir().join("atwz/verified").exists());
    assert!(project.loose_object("atwz").exists());
}
