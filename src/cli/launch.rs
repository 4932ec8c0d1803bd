//! Starts Claude Code on the skill that reactivates a team.

use std::ffi::OsString;
use std::process::Command;

use anyhow::Result;

use crate::cli::Context;
use crate::clients::claude::install::Project;
use crate::error::refuse;
use crate::model::Agent;
use crate::zone::{Directory, Zone};

/// Returns only if the client could not be started.
pub fn launch(context: &Context, zone: &Zone, agent: &Agent, arguments: &[OsString]) -> Result<()> {
    // The client loads a project's hooks and permissions only when it starts at the top.
    let root = zone.store().location().worktree();
    let name = Directory::read(&zone.snapshot()?)?.spelling(agent);
    let prompt = match Project::find(root)?.skill("reactivate-team") {
        Some(skill) => format!("/{skill} {name}"),
        None => format!("Run `atwz reactivate {name}` and do what it prints."),
    };
    context.finish();
    let mut client = Command::new("claude");
    client
        .arg(prompt)
        .args(arguments)
        .current_dir(root)
        .env("CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS", "1")
        .env_remove("ATWZ_AGENT");
    let error = crate::os::process::exec(&mut client);
    Err(refuse(format!("cannot start claude: {error}"), "install Claude Code, and put `claude` on your PATH"))
}
