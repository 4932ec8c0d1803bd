//! The store packs itself, and leaves the user's objects alone.

use std::fs;
use std::thread;
use std::time::Duration;

use crate::sandbox::Sandbox;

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
    fs::File::open(project.git_path("atwz/packing")).unwrap().lock().unwrap();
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
fn packs_that_git_maintenance_has_indexed_are_not_removed() {
    let project = Sandbox::with_agent();
    project.ok("pack");
    project.git("multi-pack-index write");
    let indexed = packs(&project);
    for step in 0..4 {
        project.work(&format!("Step {step}"));
        project.ok("pack");
    }
    assert!(packs(&project).contains(&indexed[0]));
    project.assert_sound();
}
