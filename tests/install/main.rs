//! `install` and `uninstall`, on projects that already have files of their own.

mod hook_command;
mod original;
#[path = "../sandbox/mod.rs"]
mod sandbox;
mod settings;
mod skills;

use std::collections::BTreeMap;
use std::fs;

use sandbox::{Sandbox, ZONE, assert_says};
use serde_json::Value;

const SETTINGS: &str = ".claude/settings.json";
const THEIR_SETTINGS: &str = include_str!("../../fixtures/install/settings.json");

/// Every file and folder of the project, but git's and the zone's.
fn files(project: &Sandbox) -> BTreeMap<String, String> {
    let (mut found, mut pending) = (BTreeMap::new(), vec![project.dir.clone()]);
    while let Some(path) = pending.pop() {
        let name = path.strip_prefix(&project.dir).unwrap().display().to_string();
        if [".git", ".atwz", ZONE].contains(&name.as_str()) {
            continue;
        }
        pending.extend(fs::read_dir(&path).into_iter().flatten().map(|entry| entry.unwrap().path()));
        found.insert(name, fs::read(&path).unwrap_or_default().escape_ascii().to_string());
    }
    found
}

fn read(project: &Sandbox, file: &str) -> String {
    fs::read_to_string(project.dir.join(file)).unwrap()
}

fn settings(project: &Sandbox) -> Value {
    serde_json::from_str(read(project, SETTINGS).trim_start_matches('\u{feff}')).unwrap()
}

/// A project with settings, instructions and a skill whose name is one of ours.
fn lived_in() -> Sandbox {
    let project = Sandbox::repository();
    project.write(SETTINGS, THEIR_SETTINGS);
    project.write("CLAUDE.md", b"# Shop\r\nThe caf\xe9 opens at nine.");
    project.write(
        ".claude/skills/checkpoint/SKILL.md",
        "---\nname: checkpoint\n---\nSave the model's weights.\n",
    );
    project
}

#[test]
fn install_starts_a_zone_and_lists_what_it_changed() {
    let project = Sandbox::repository();
    let said = project.ok("-C src install");
    assert_says(
        &said,
        &[".claude/skills/", "16 skills", "5 subagents", "CLAUDE.md", SETTINGS, "/quickstart"],
    );
    assert!(!project.tip().is_empty());
    assert_eq!(project.git("status --porcelain"), "?? .claude/\n?? CLAUDE.md");
    assert_eq!(settings(&project)["env"]["CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS"], "1");
}

#[test]
fn a_dry_run_lists_the_same_changes_and_makes_none() {
    for project in [lived_in(), Sandbox::folder()] {
        let before = files(&project);
        let planned = project.json("install --dry-run");
        assert_eq!(files(&project), before);
        assert!(project.tip().is_empty() && !project.dir.join(".atwz").exists());
        assert_eq!(project.json("install")["changes"], planned["changes"]);

        let installed = files(&project);
        project.ok("uninstall --dry-run");
        assert_eq!(files(&project), installed);
    }
}

#[test]
fn installing_twice_changes_nothing_and_uninstalling_gives_back_every_byte() {
    for flag in ["", "--local"] {
        for project in [lived_in(), Sandbox::repository(), Sandbox::folder()] {
            let before = files(&project);
            project.ok(&format!("install {flag}"));
            let (installed, tip) = (files(&project), project.tip());
            assert_eq!(project.ok(&format!("install {flag}")), "Already installed.\n");
            assert_eq!(files(&project), installed);
            project.ok("uninstall");
            assert_eq!(files(&project), before);
            assert_eq!(project.ok("uninstall"), "Nothing is installed.\n");
            assert_eq!(project.tip(), tip);
        }
    }
}

#[test]
fn a_local_installation_is_invisible_to_git_until_it_is_shared() {
    let project = lived_in();
    project.git("add -A");
    project.git("commit -qm Settings");
    project.ok("install --local");
    assert_eq!(project.git("status --porcelain"), "");
    assert!(read(&project, ".claude/settings.local.json").contains("atwz hook"));

    project.ok("install");
    assert_says(&project.git("status --porcelain"), &[SETTINGS, "CLAUDE.md", ".claude/agents/"]);
    assert!(!project.dir.join(".claude/settings.local.json").exists());
    assert_eq!(project.ok("uninstall --local"), "Nothing is installed.\n");
}

#[test]
fn a_run_that_stops_at_any_write_is_finished_by_the_next() {
    let project = lived_in();
    let before = files(&project);
    let changes = project.json("install")["changes"].clone();
    let installed = files(&project);
    project.ok("uninstall");
    for change in changes.as_array().unwrap() {
        // A folder in the draft's place stops the run there; half a draft is what a kill leaves.
        let draft = project.dir.join(format!("{}.atwz-draft", change["path"].as_str().unwrap()));
        fs::create_dir_all(&draft).unwrap();
        project.fails("install");
        fs::remove_dir(&draft).unwrap();
        fs::write(&draft, "{\"hal").unwrap();
        project.ok("install");
        assert_eq!(files(&project), installed, "{change}");
        project.ok("uninstall");
        assert_eq!(files(&project), before, "{change}");
    }
}

#[test]
fn a_linked_worktree_gets_its_own_files() {
    let project = Sandbox::new();
    let linked = project.beside("linked");
    project.git(&format!("worktree add -q -b feature {}", linked.dir.display()));
    linked.ok("install");
    assert!(linked.dir.join(SETTINGS).exists() && !project.dir.join(".claude").exists());
}

#[test]
fn a_link_is_followed_within_the_project_and_refused_beyond_it() {
    let project = Sandbox::repository();
    project.write("AGENTS.md", "Be kind.\n");
    std::os::unix::fs::symlink("AGENTS.md", project.dir.join("CLAUDE.md")).unwrap();
    project.ok("install");
    assert!(project.dir.join("CLAUDE.md").is_symlink());
    assert_says(&read(&project, "AGENTS.md"), &["Be kind.", "<!-- atwz:start -->"]);
    project.ok("uninstall");
    assert_eq!(read(&project, "CLAUDE.md"), "Be kind.\n");

    let elsewhere = project.beside("elsewhere");
    std::os::unix::fs::symlink(&elsewhere.dir, project.dir.join(".claude")).unwrap();
    assert_says(&project.fails("install"), &[".claude", "out of the project"]);
    assert_eq!(files(&elsewhere).len(), 1);
}

#[test]
fn text_around_the_block_survives_and_a_broken_block_is_refused() {
    let project = Sandbox::repository();
    project.write("CLAUDE.md", "Above.\n");
    project.ok("install");
    let extended = read(&project, "CLAUDE.md") + "\nBelow.\n";
    project.write("CLAUDE.md", extended.replace("<!-- atwz:end -->\n", ""));
    assert_says(&project.fails("install"), &["CLAUDE.md:3", "atwz:end"]);
    project.write("CLAUDE.md", extended);
    project.ok("uninstall");
    assert_eq!(read(&project, "CLAUDE.md"), "Above.\n\nBelow.\n");
}
