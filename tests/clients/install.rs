use std::fs;

use super::CLIENTS;
use crate::sandbox::{Sandbox, assert_says};

const USERS_FILES: [(&str, &str); 4] = [
    (
        ".codex/config.toml",
        "# my comment\nmodel = \"mine\"  # and another\n\n[mcp_servers.db]\ncommand = \"db\"",
    ),
    (".codex/hooks.json", r#"{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"mine"}]}]}}"#),
    (".gemini/settings.json", "{\r\n\t// my comment\r\n\t\"theme\": \"mine\" /* and another */\r\n}\r\n"),
    (".opencode/plugins/mine.js", "// mine\n"),
];

fn read(project: &Sandbox, path: &str) -> String {
    fs::read_to_string(project.dir.join(path)).unwrap()
}

fn doctor(project: &Sandbox) -> String {
    // With the machine's own PATH, it would run the developer's clients to ask for their versions.
    let output = project.atwz("doctor").env("PATH", "").output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_users_files_keep_their_comments_and_get_their_bytes_back() {
    let project = Sandbox::repository();
    USERS_FILES.iter().for_each(|(path, text)| project.write(path, text));
    for client in CLIENTS {
        let install = format!("install --client {client}");
        assert_ne!(project.json(&install)["changes"][0], serde_json::Value::Null);
        assert_eq!(project.json(&install)["changes"], serde_json::json!([]));
    }
    assert_says(&read(&project, ".codex/config.toml"), &[USERS_FILES[0].1, "[mcp_servers.atwz]"]);
    assert_says(&read(&project, ".codex/hooks.json"), &["mine", "atwz hook --client codex"]);
    let kept = ["// my comment", "/* and another */", "atwz hook --client gemini"];
    assert_says(&read(&project, ".gemini/settings.json"), &kept);

    project.ok("uninstall");
    USERS_FILES.iter().for_each(|(path, text)| assert_eq!(read(&project, path), *text));
    assert!(!project.dir.join(".opencode/plugins/atwz.js").exists());
}

#[test]
fn git_sees_no_installation_and_uninstall_leaves_nothing() {
    for client in CLIENTS {
        let project = Sandbox::repository();
        project.ok(&format!("install --client {client}"));
        assert_eq!(project.git("status --porcelain"), "");
        project.ok(&format!("uninstall --client {client}"));
        assert!(!project.dir.join(format!(".{client}")).exists(), "{client}");
    }
}

#[test]
fn a_broken_settings_file_is_refused_before_anything_is_written() {
    for (client, path) in [("codex", ".codex/config.toml"), ("gemini", ".gemini/settings.json")] {
        let project = Sandbox::repository();
        project.write(path, "{ [");
        assert_says(&project.fails(&format!("install --client {client}")), &[path]);
        assert_eq!(project.git("status --porcelain --ignored -uall"), format!("?? {path}"));
    }
}

#[test]
fn doctor_says_what_keeps_each_client_from_running_the_hooks() {
    let project = Sandbox::repository();
    assert_says(&project.notes("install --client codex", ""), &["until they are approved"]);
    project.ok("install --client gemini");
    project.ok("install --client opencode");
    let plugin = ".opencode/plugins/atwz.js";
    project.write(plugin, read(&project, plugin) + "// of an older release\n");
    let troubles = ["until they are approved", "that it trusts", "atwz install --client opencode"];
    assert_says(&doctor(&project), &troubles);

    let (home, root) = (project.beside("home"), project.dir.display());
    home.write(".codex/config.toml", format!("[hooks.state.\"{root}/.codex/hooks.json:stop:0:0\"]\n"));
    home.write(".gemini/trustedFolders.json", format!("{{\"{root}\": \"TRUST_FOLDER\"}}"));
    project.ok("install --client opencode");
    let report = doctor(&project);
    assert!(!troubles.iter().any(|trouble| report.contains(trouble)), "{report}");
}

#[test]
fn install_leaves_the_hooks_to_claude_codes_plugin() {
    let project = Sandbox::repository();
    project.ok("install");
    project.beside("home").write(".claude/settings.json", r#"{"enabledPlugins": {"atwz@atwz": true}}"#);
    assert_says(&doctor(&project), &["each runs twice"]);

    project.ok("uninstall --client claude");
    project.ok("install");
    assert!(!project.dir.join(".claude/settings.local.json").exists());
    assert_says(&doctor(&project), &["installed, with no recent failure"]);
}
