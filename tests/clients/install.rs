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

#[test]
fn what_others_put_between_our_markers_outlasts_install_and_uninstall() {
    let path = ".codex/config.toml";
    for (added, keeps_server) in
        [("\n[mcp_servers.docs]\ncommand = \"docs\"\n", false), ("enabled = true\n", true)]
    {
        let project = Sandbox::repository();
        project.ok("install --client codex");
        let config = read(&project, path).replace("# atwz:end", &format!("{added}# atwz:end"));
        project.write(path, &config);
        project.ok("install --client codex");
        assert_eq!(read(&project, path), config);

        project.ok("uninstall --client codex");
        let server = "[mcp_servers.atwz]\ncommand = \"atwz\"\nargs = [\"mcp\"]\n";
        assert_eq!(read(&project, path), [if keeps_server { server } else { "" }, added].concat());
    }
}

#[test]
fn a_solo_installation_has_no_server_until_a_full_one_follows() {
    let servers = [
        ("codex", ".codex/config.toml", "mcp_servers"),
        ("gemini", ".gemini/settings.json", "mcpServers"),
        ("opencode", ".opencode/plugins/atwz.js", "HAS_SERVER = true"),
    ];
    for (client, path, server) in servers {
        let project = Sandbox::repository();
        let has_server =
            || fs::read_to_string(project.dir.join(path)).is_ok_and(|text| text.contains(server));
        project.ok(&format!("install --client {client} --solo"));
        assert!(!has_server() && !doctor(&project).contains("out of date"), "{client}");
        project.ok(&format!("install --client {client}"));
        assert!(has_server(), "{client}");
    }
}

#[test]
fn doctor_names_each_setting_that_turns_the_hooks_off() {
    let settings = [
        ("codex", ".codex/config.toml", "[features]\nhooks = false", "features.hooks"),
        ("codex", ".codex/config.toml", "features.codex_hooks = false", "codex_hooks"),
        ("codex", ".codex/config.toml", "profile = 'p'\nprofiles.p.features.hooks = false", "profiles.p"),
        ("codex", ".codex/config.toml", "projects.'ROOT'.trust_level = 'untrusted'", "trust_level"),
        (
            "codex",
            ".codex/config.toml",
            "hooks.state.'ROOT/.codex/hooks.json:pre_tool_use:0:0'.enabled = false",
            "pre_tool_use",
        ),
        (
            "gemini",
            ".gemini/settings.json",
            "// off\n{\"hooksConfig\": {\"enabled\": false}}",
            "hooksConfig.enabled",
        ),
        (
            "gemini",
            ".gemini/settings.json",
            r#"{"hooksConfig": {"disabled": ["atwz hook --client gemini"]}}"#,
            "hooksConfig.disabled",
        ),
        ("opencode", ".config/opencode/opencode.jsonc", r#"{"plugins": ["-atwz"]}"#, "-atwz"),
    ];
    for (client, path, setting, named) in settings {
        let project = Sandbox::repository();
        project.ok(&format!("install --client {client}"));
        assert!(!doctor(&project).contains("do nothing"));
        project.beside("home").write(path, setting.replace("ROOT", project.dir.to_str().unwrap()));
        assert_says(&doctor(&project), &[named, "so the hooks do nothing"]);
    }
}

#[test]
fn geminis_longest_rule_of_trust_decides() {
    let project = Sandbox::repository();
    project.ok("install --client gemini");
    let (root, above) = (project.dir.display(), project.dir.parent().unwrap().display());
    for (rules, is_trusted) in [
        (format!(r#"{{"{above}": "TRUST_FOLDER", "{root}": "DO_NOT_TRUST"}}"#), false),
        (format!(r#"{{"{root}": "TRUST_FOLDER", "{above}": "DO_NOT_TRUST"}}"#), true),
        (format!(r#"{{"{root}/src": "TRUST_PARENT"}}"#), true),
    ] {
        project.beside("home").write(".gemini/trustedFolders.json", &rules);
        assert_eq!(doctor(&project).contains("that it trusts"), !is_trusted, "{rules}");
    }
}

#[test]
fn codexs_linked_worktrees_get_the_folder_that_makes_it_run_hooks_and_lose_it_again() {
    let project = Sandbox::repository();
    let [earlier, later] = ["earlier", "later"].map(|name| project.beside(name));
    project.git("worktree add -q ../earlier");
    project.ok("install --client codex");
    project.git("worktree add -q ../later");
    project.ok_with("hook --client gemini", r#"{"hook_event_name": "AfterAgent", "session_id": "one"}"#);
    for worktree in [&earlier, &later] {
        assert_says(&read(worktree, ".codex/config.toml"), &["[mcp_servers.atwz]"]);
        assert_eq!(worktree.git("status --porcelain"), "");
    }

    project.ok("uninstall");
    assert!(!earlier.dir.join(".codex").exists() && !later.dir.join(".codex").exists());
    assert!(!read(&project, ".git/info/exclude").contains("codex"));
}
