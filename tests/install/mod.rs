//! `install` and `uninstall`, on projects that already have files of their own.

mod hook_command;
mod original;
mod settings;
mod skills;

use std::collections::BTreeMap;
use std::fs;

use crate::sandbox::{Sandbox, ZONE, assert_says};
use serde_json::Value;

const SETTINGS: &str = ".claude/settings.json";
const LOCAL: &str = ".claude/settings.local.json";
const RULE: &str = ".claude/rules/atwz.md";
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
    json_in(project, SETTINGS)
}

fn json_in(project: &Sandbox, file: &str) -> Value {
    serde_json::from_str(read(project, file).trim_start_matches('\u{feff}')).unwrap()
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
        &[
            ".claude/skills/",
            "16 skills",
            "5 subagents",
            SETTINGS,
            RULE,
            LOCAL,
            "every session",
            "Nothing leaves this machine yet",
            "sync --auto on",
        ],
    );
    assert!(!project.tip().is_empty());
    assert_eq!(project.git("status --porcelain"), "?? .claude/");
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
            assert!(project.ok(&format!("install {flag}")).starts_with("Already installed.\nNothing leaves"));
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
    assert_eq!(json_in(&project, LOCAL)["hooks"]["Stop"][0]["hooks"][0]["args"][0], "hook");

    project.ok("install");
    assert_says(&project.git("status --porcelain"), &[SETTINGS, ".claude/agents/", ".claude/rules/"]);
    project.ok("uninstall --local");
    assert!(project.dir.join(RULE).exists() && !project.dir.join(LOCAL).exists());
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
fn a_linked_worktree_gets_its_own_files_and_the_main_one_the_hooks() {
    let project = Sandbox::new();
    let linked = project.beside("linked");
    project.git(&format!("worktree add -q -b feature {}", linked.dir.display()));
    linked.ok("install");
    assert!(linked.dir.join(SETTINGS).exists() && !project.dir.join(SETTINGS).exists());
    assert_eq!(read(&project, LOCAL), read(&linked, LOCAL));
    assert_says(&linked.notes("uninstall", ""), &[&project.dir.display().to_string(), "still has the files"]);
}

#[test]
fn a_link_is_followed_within_the_project_and_refused_beyond_it() {
    let project = Sandbox::repository();
    let instructions = "Be kind.\n## Working with agent-team-work-zone\nRead it.\n";
    project.write("AGENTS.md", instructions);
    std::os::unix::fs::symlink("AGENTS.md", project.dir.join("CLAUDE.md")).unwrap();
    project.ok("install --switch");
    assert!(project.dir.join("CLAUDE.md").is_symlink());
    assert_eq!(read(&project, "AGENTS.md"), "Be kind.\n");
    project.ok("uninstall");
    assert_eq!(read(&project, "CLAUDE.md"), instructions);

    let elsewhere = project.beside("elsewhere");
    std::os::unix::fs::symlink(&elsewhere.dir, project.dir.join(".claude")).unwrap();
    assert_says(&project.fails("install"), &[".claude", "out of the project"]);
    assert_eq!(files(&elsewhere).len(), 1);
}

#[test]
fn text_around_the_block_survives_and_a_broken_block_is_refused() {
    let project = Sandbox::repository();
    let (config, extended) = (".codex/config.toml", "above = 1\n\n# atwz:start\n# atwz:end\n\nbelow = 2\n");
    project.write(config, extended.replace("# atwz:end\n", ""));
    assert_says(&project.fails("install --client codex"), &["config.toml:3", "atwz:end"]);
    project.write(config, extended);
    project.ok("uninstall");
    assert_eq!(read(&project, config), "above = 1\n\nbelow = 2\n");
}

#[test]
fn the_upgrade_step_from_release_0_1_gives_hooks_that_need_no_shell() {
    let project = Sandbox::new();
    let old = "command -v atwz >/dev/null || exit 0; IFS=:; for d in $PATH; do :; done; exec atwz hook";
    let hooks =
        serde_json::json!({ "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": old }] }] } });
    project.write(SETTINGS, hooks.to_string());
    project.ok("uninstall");
    assert_says(&project.ok("install"), &["From now on every session"]);
    assert!(settings(&project)["hooks"].is_null() && project.dir.join(RULE).exists());
    let hook = &json_in(&project, LOCAL)["hooks"]["Stop"][0]["hooks"][0];
    assert_eq!((&hook["command"], &hook["args"][0]), (&"atwz".into(), &"hook".into()));
}

#[test]
fn a_repository_in_the_home_folder_leaves_the_users_own_settings_alone() {
    let home = Sandbox::folder().beside("home");
    home.git("init -q");
    assert_says(&home.beside("home/scratch").fails("install"), &["home folder", "git init"]);
    assert!(!home.dir.join(".claude").exists());
}

#[test]
fn doctor_finds_the_setting_that_has_the_last_word_on_hooks() {
    let project = Sandbox::repository();
    project.ok("install");
    let is_named =
        || String::from_utf8(project.run("doctor", "").stdout).unwrap().contains("disableAllHooks");
    project.beside("home").write(SETTINGS, r#"{"disableAllHooks": true}"#);
    assert!(is_named());
    project.write(SETTINGS, r#"{"disableAllHooks": false}"#);
    assert!(!is_named());
}

#[test]
fn a_solo_installation_is_light_and_unseen_until_teams_are_added() {
    let project = Sandbox::repository();
    let before = files(&project);
    project.ok("install --solo");
    assert_eq!(project.git("status --porcelain"), "");
    assert_eq!(files(&project).len() - before.len(), 4, "two files, in two folders");
    assert!(json_in(&project, LOCAL)["env"].is_null());
    let rule = read(&project, ".claude/rules/atwz.local.md");
    assert!(rule.len() < 300 && rule.contains("atwz recall"), "{rule}");
    assert!(!String::from_utf8(project.run("doctor", "").stdout).unwrap().contains("out of date"));

    assert_says(&project.ok("install"), &["16 skills", "Agent Teams"]);
    assert_says(&project.notes("install --solo", ""), &["for teams stay"]);
    project.ok("uninstall");
    assert_eq!(files(&project), before);
}

#[test]
fn what_every_session_is_shown_stays_under_1800_characters() {
    let project = Sandbox::repository();
    project.ok("install");
    let is_listed =
        |line: &&str| ["name: ", "description: ", "tools: "].iter().any(|key| line.starts_with(key));
    let listed: usize = files(&project)
        .values()
        .map(|text| text.split("\\n").filter(is_listed).map(str::len).sum::<usize>())
        .sum();
    let rule = read(&project, RULE);
    assert!(listed > 1_000 && listed + rule.len() < 1_800, "{listed}");
    assert!(!rule.contains("lead") && !rule.contains("workstation"), "{rule}");
}

#[test]
fn uninstalling_in_one_worktree_keeps_another_s_files_and_the_user_s_patterns_hidden() {
    let project = Sandbox::new();
    let linked = project.beside("linked");
    project.git(&format!("worktree add -q -b feature {}", linked.dir.display()));
    let exclude = ".git/info/exclude";
    let before = read(&project, exclude);
    for client in ["claude --local", "codex", "gemini", "opencode"] {
        project.ok(&format!("install --client {client}"));
        linked.ok(&format!("install --client {client}"));
    }
    linked.ok("uninstall");
    assert_eq!(project.git("status --porcelain"), "");
    project.ok("uninstall");
    assert_eq!(read(&project, exclude), before);

    project.ok("install --solo");
    project.write(exclude, read(&project, exclude).replace("/.claude/rules", "/mine.txt\n/.claude/rules"));
    project.write("mine.txt", "");
    for command in ["install --local", "uninstall"] {
        project.ok(command);
        assert_eq!(project.git("status --porcelain"), "", "{command}");
    }
}
