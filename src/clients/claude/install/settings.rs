//! Our part of Claude Code's settings: hooks, permissions and the Agent Teams switch.

use anyhow::Result;
use serde_json::{Value, json};

use crate::clients::plugin;

pub const AGENT_TEAMS: &str = "CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS";

/// Commands that run without a prompt. Those that reach a remote, delete, rewind, or write outside
/// the zone are absent on purpose.
#[rustfmt::skip]
const EVERYDAY_COMMANDS: &[&str] = &[
    "archetype", "archive", "blame", "brief", "checkpoint", "decide", "diff", "handoff", "inbox", "log",
    "mark", "note", "onboard", "promise", "promote", "reactivate", "reassign", "reply", "rule", "save", "search",
    "send", "sessions", "show", "status", "task", "team", "use", "why",
];

pub fn permissions() -> Value {
    // No wildcard precedes a subcommand, since `push` could hide in it.
    let commands = EVERYDAY_COMMANDS.iter().map(|command| format!("Bash(atwz {command} *)"));
    let allow: Vec<_> = commands.chain(["Edit(/_agent_team_work_zone/**)".into()]).collect();
    json!({"env": {AGENT_TEAMS: "1"}, "permissions": {"allow": allow}})
}

pub fn everything() -> Result<Value> {
    let mut all = permissions();
    all["hooks"] = plugin::hooks()?.into();
    Ok(all)
}
