//! The hooks, skills, subagents and role archetypes, as text.
//!
//! This folder is a Claude Code plugin as it stands, and `atwz install` copies from the same files.

pub mod archetype;

use anyhow::Result;
use serde_json::{Map, Value};

/// A skill, a subagent or an archetype, compiled into the program.
pub struct Template {
    pub name: &'static str,
    pub content: &'static str,
}

macro_rules! texts {
    ($folder:literal, $suffix:literal: $($name:literal)*) => {
        &[$(Template { name: $name, content: include_str!(concat!($folder, $name, $suffix)) }),*]
    };
}

pub const SKILLS: &[Template] = texts!("skills/", "/SKILL.md":
    "add-teammate" "archive-resolved" "bench-teammate" "broadcast-rule" "check-inbox" "checkpoint"
    "evaluate-team" "handoff" "onboard" "promote-to-team" "quickstart" "reactivate-team" "remote-collab"
    "remove-teammate" "spawn-team" "sync"
);

pub const SUBAGENTS: &[Template] = texts!("agents/", ".md":
    "devil-advocate" "git-repo-manager" "investigator" "reviewer" "tracker"
);

/// Starting points for a teammate's role. The first line of each is its summary.
pub const ARCHETYPES: &[Template] = texts!("archetypes/", ".md":
    "backend-developer" "bash-scripter" "container-builder" "data-analyzer" "database-engineer"
    "dataset-specialist" "debugger" "devops-engineer" "env-configurator" "eval-config-author"
    "frontend-developer" "model-architect" "performance-engineer" "refactorer" "researcher"
    "result-reporter" "security-reviewer" "technical-writer" "test-engineer" "training-config-author"
);

/// The rule for `.claude/rules/`. Every session in the project pays for it, so it stays short.
pub const INSTRUCTIONS: &str = include_str!("instructions.md");

/// Each event that we hook, with its one matcher group.
pub fn hooks() -> Result<Map<String, Value>> {
    let mut file: Value = serde_json::from_str(include_str!("hooks/hooks.json"))?;
    Ok(serde_json::from_value(file["hooks"].take())?)
}
