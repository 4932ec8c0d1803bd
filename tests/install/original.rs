//! Switching from the original Agent Team Work Zone.

use serde_json::json;

use super::{SETTINGS, files, read, settings};
use crate::sandbox::{Sandbox, assert_says};

const RESOURCES: &str = "_agent_team_work_zone/resources";
const REVIEWER: &str = "---\nname: reviewer\n---\nGrade the findings.\n";

fn with_original() -> Sandbox {
    let project = Sandbox::repository();
    let hook = |command: &str| json!({"type": "command", "command": command});
    let idle = hook(&format!("bash \"$CLAUDE_PROJECT_DIR/{RESOURCES}/hooks/teammate_idle_checkpoint.sh\""));
    let theirs = json!({
        "env": {"CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS": "1"},
        "hooks": {"TeammateIdle": [{"hooks": [idle, hook("lint")]}], "SessionEnd": [{"hooks": [idle]}]},
    });
    project.write(SETTINGS, format!("{theirs:#}\n"));
    project.write(".claude/skills/checkpoint/SKILL.md", "Rewrite your file in _agent_team_work_zone.\n");
    project.write(".claude/agents/reviewer.md", REVIEWER);
    project.edit("resources/agents/reviewer.md", REVIEWER);
    project.write(
        "CLAUDE.md",
        "# Shop\n\n## Working with agent-team-work-zone\nRead the rules.\n\n## Style\nTabs.\n",
    );
    project
}

#[test]
fn the_original_is_left_running_and_the_switch_is_offered() {
    let project = with_original();
    assert_says(&project.notes("install", ""), &["`atwz install --switch`"]);
    assert!(read(&project, SETTINGS).contains(RESOURCES));
    assert_eq!(read(&project, ".claude/agents/reviewer.md"), REVIEWER);
}

#[test]
fn the_switch_retires_only_the_original_and_uninstall_brings_it_back() {
    for steps in [&["install --switch"][..], &["install", "install --switch"], &["install --switch --local"]]
    {
        let project = with_original();
        let before = files(&project);
        for step in steps {
            project.ok(step);
        }
        assert!(!read(&project, SETTINGS).contains(RESOURCES));
        assert_eq!(settings(&project)["hooks"]["TeammateIdle"][0]["hooks"][0]["command"], "lint");
        assert!(read(&project, ".claude/skills/checkpoint/SKILL.md").contains("atwz checkpoint"));
        assert!(read(&project, ".claude/agents/reviewer.md").contains("atwz why"));
        assert!(!project.dir.join(".claude/skills/atwz-checkpoint").exists());
        assert!(read(&project, "CLAUDE.md").starts_with("# Shop\n\n## Style\nTabs.\n"), "{steps:?}");
        project.ok("uninstall");
        assert_eq!(files(&project), before, "{steps:?}");
    }
}
