//! Our part of Claude Code's settings: hooks, permissions and the Agent Teams switch.

use anyhow::Result;
use serde_json::{Value, json};

use crate::clients::plugin;

pub const AGENT_TEAMS: &str = "CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS";

/// The commands that run without a prompt in any installation.
const SOLO_COMMANDS: &[&str] =
    &["brief", "decide", "reactivate", "recall", "search", "sessions", "show", "why"];

/// Those that teams add. The ones that reach a remote, delete, rewind, or write outside the zone are
/// absent on purpose.
#[rustfmt::skip]
const TEAM_COMMANDS: &[&str] = &[
    "archetype", "archive", "blame", "checkpoint", "diff", "handoff", "inbox", "log", "mark", "note", "onboard",
    "promise", "promote", "reassign", "reply", "rule", "save", "send", "status", "task", "team", "use",
];

pub fn solo_permissions() -> Value {
    json!({"permissions": {"allow": Vec::from_iter(SOLO_COMMANDS.iter().map(permission))}})
}

pub fn permissions() -> Value {
    let commands = SOLO_COMMANDS.iter().chain(TEAM_COMMANDS).map(permission);
    let allow: Vec<_> = commands.chain(["Edit(/_agent_team_work_zone/**)".into()]).collect();
    json!({"env": {AGENT_TEAMS: "1"}, "permissions": {"allow": allow}})
}

/// No wildcard precedes the subcommand, since `push` could hide in it.
fn permission(command: &&str) -> String {
    format!("Bash(atwz {command} *)")
}

pub fn everything() -> Result<Value> {
    let mut all = permissions();
    all["hooks"] = plugin::hooks()?.into();
    Ok(all)
}
