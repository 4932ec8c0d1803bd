//! Recognises what the original Agent Team Work Zone installed in a project.

use serde_json::Value;

use crate::clients::install::{Project, hooks};

const RESOURCES: &str = "_agent_team_work_zone/resources/";

/// Its section of CLAUDE.md, in the English and the Chinese edition.
const HEADINGS: [&str; 2] = ["## Working with agent-team-work-zone", "## 配合 agent-team-work-zone 工作"];

/// Words that its skills and subagents use, and that somebody's own would not.
const TELLTALES: [&str; 3] = ["_agent_team_work_zone", "TEAMMATE_INFO.json", "_team/roundtable"];

pub fn is_hook(hook: &Value) -> bool {
    hooks::command(hook).contains(RESOURCES)
}

/// Whether `file`, a skill or a subagent, is a copy from the original's resources.
pub fn wrote(project: &Project, file: &str, text: &str) -> bool {
    let source = project.read(&file.replacen(".claude/", RESOURCES, 1)).ok().flatten();
    source.is_some_and(|source| String::from_utf8_lossy(&source).replace("\r\n", "\n") == text)
        || TELLTALES.iter().any(|word| text.contains(word))
}

/// The text without the original's section, which has no markers and so ends at the next heading
/// of its level or the next comment.
pub fn without_instructions(text: &[u8]) -> Vec<u8> {
    let (mut inside, mut fenced) = (false, false);
    let kept = text.split_inclusive(|&byte| byte == b'\n').filter(|line| {
        fenced ^= line.starts_with(b"```");
        if !fenced && ["# ", "## ", "<!--"].iter().any(|start| line.starts_with(start.as_bytes())) {
            inside = HEADINGS.iter().any(|heading| line.starts_with(heading.as_bytes()));
        }
        !inside
    });
    kept.flatten().copied().collect()
}
