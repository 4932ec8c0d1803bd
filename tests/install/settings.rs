//! Other people's settings survive.

use serde_json::{Value, json};

use super::{LOCAL, SETTINGS, THEIR_SETTINGS, files, json_in, lived_in, read, settings};
use crate::sandbox::{Sandbox, assert_says};

#[test]
fn their_hooks_keys_order_and_spelling_survive() {
    let project = lived_in();
    project.write(LOCAL, THEIR_SETTINGS);
    project.ok("install");
    let kept = [
        r"https:\/\/json",
        "\t\"model\"",
        r#""deny": ["Read(.env)"]"#,
        "9.0e1",
        r"lint.sh caf\u00e9",
        "\t\"env\"",
    ];
    assert_says(&read(&project, SETTINGS), &kept);
    assert_says(&read(&project, LOCAL), &kept[..5]);
    assert_eq!(json_in(&project, LOCAL)["hooks"]["TeammateIdle"].as_array().unwrap().len(), 2);
    assert_eq!(read(&project, SETTINGS).matches("Bash(atwz status *)").count(), 1);
}

#[test]
fn settings_in_any_dress_come_back_as_they_were() {
    let minified = serde_json::from_str::<Value>(THEIR_SETTINGS).unwrap().to_string();
    let windows = format!("\u{feff}{}", THEIR_SETTINGS.replace('\n', "\r\n"));
    let twice = r#"{"hooks": {"Stop": []}, "hooks": {}, "env": {}}"#;
    let project = Sandbox::new();
    for theirs in ["", "{}", &minified, &windows, twice] {
        project.write(LOCAL, theirs);
        project.ok("install");
        assert!(json_in(&project, LOCAL)["hooks"]["PreCompact"].is_array(), "{theirs}");
        let text = read(&project, LOCAL);
        assert!(theirs != windows || text.matches('\n').count() == text.matches("\r\n").count());
        project.ok("uninstall");
        assert_eq!(read(&project, LOCAL), theirs);
    }
}

#[test]
fn bad_settings_are_refused_before_anything_is_written() {
    let project = Sandbox::repository();
    for (theirs, place) in [
        ("{\n\"model\": \"opus\",\n}", "settings.json:3"),
        ("{ // mine\n}", "settings.json:1"),
        ("[]", "settings.json:1"),
        (r#"{"hooks": []}"#, "\"hooks\" is not an object"),
        (r#"{"permissions": {"allow": "all"}}"#, "\"allow\" is not a list"),
    ] {
        project.write(if place.contains("hooks") { LOCAL } else { SETTINGS }, theirs);
        project.write(if place.contains("hooks") { SETTINGS } else { LOCAL }, "{}");
        let before = files(&project);
        assert_says(&project.fails("install"), &[place, "hint:"]);
        assert_eq!(files(&project), before);
    }
}

#[test]
fn uninstall_keeps_what_was_added_since() {
    let project = Sandbox::repository();
    project.write(LOCAL, THEIR_SETTINGS);
    project.ok("install --local");
    let (mut edited, mut expected) =
        (json_in(&project, LOCAL), serde_json::from_str::<Value>(THEIR_SETTINGS).unwrap());
    let bell = json!({"type": "command", "command": "ring-bell"});
    edited["hooks"]["PreCompact"][0]["hooks"].as_array_mut().unwrap().push(bell.clone());
    expected["hooks"]["PreCompact"] = json!([{"hooks": [bell]}]);
    for settings in [&mut edited, &mut expected] {
        settings["permissions"]["allow"].as_array_mut().unwrap().push(json!("WebSearch"));
    }
    project.write(LOCAL, format!("{edited:#}"));
    assert!(project.ok("install --local").starts_with("Already installed.\n"));
    project.ok("uninstall");
    assert_eq!(json_in(&project, LOCAL), expected);
}

#[test]
fn uninstall_keeps_a_value_that_was_changed_since() {
    let project = Sandbox::repository();
    project.ok("install --local");
    let (mut edited, teams_off) =
        (json_in(&project, LOCAL), json!({"CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS": "0"}));
    edited["env"] = teams_off.clone();
    project.write(LOCAL, format!("{edited:#}"));
    project.ok("uninstall");
    assert_eq!(json_in(&project, LOCAL), json!({ "env": teams_off }));
}

#[test]
fn a_colleague_can_uninstall_what_was_committed() {
    let project = Sandbox::repository();
    let theirs = "{\n  \"permissions\": {\n    \"allow\": [\n      \"WebSearch\"\n    ]\n  }\n}\n";
    project.write(SETTINGS, theirs);
    let before = files(&project);
    project.ok("install");
    project.git("add -A");
    project.git("commit -qm Install");
    let clone = project.beside("clone");
    clone.git(&format!("clone -q {} .", project.dir.display()));
    clone.ok("uninstall");
    assert_eq!(files(&clone), before);
}

#[test]
fn a_hook_that_the_user_adapted_is_not_doubled() {
    let project = Sandbox::repository();
    let adapted = json!([{"hooks": [{"type": "command", "command": "\"/opt/my tools/atwz\" hook"}]}]);
    project.write(SETTINGS, json!({"hooks": {"Stop": adapted}}).to_string());
    project.ok("install");
    assert_eq!(settings(&project)["hooks"]["Stop"], adapted);
    let local = json_in(&project, LOCAL);
    assert!(local["hooks"]["Stop"].is_null() && local["hooks"]["PreCompact"].is_array());
}

#[test]
fn settings_that_defeat_the_installation_stay_and_are_pointed_out() {
    let project = Sandbox::repository();
    project.write(
        SETTINGS,
        r#"{"disableAllHooks": true, "env": {"CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS": "0"}}"#,
    );
    assert_says(&project.notes("install", ""), &["AGENT_TEAMS to \"0\"", "disableAllHooks"]);
    assert_eq!(settings(&project)["env"]["CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS"], "0");
}

#[test]
fn permissions_name_real_commands_and_none_that_shares_or_destroys() {
    let project = Sandbox::repository();
    project.ok("install");
    let settings = settings(&project);
    let (edit, commands) = settings["permissions"]["allow"].as_array().unwrap().split_last().unwrap();
    assert_eq!(edit, "Edit(/_agent_team_work_zone/**)");
    for rule in commands {
        let command = rule.as_str().unwrap().strip_prefix("Bash(atwz ").unwrap().strip_suffix(" *)").unwrap();
        assert!(!["push", "pull", "sync", "rm", "restore", "install", "hook"].contains(&command));
        project.ok(&format!("help '{command}'"));
    }
}
