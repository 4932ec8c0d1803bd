//! Claude Code: its hooks, its sessions and transcripts, and the installer.

mod install;
mod names;
mod payload;
mod teams;
mod tool;
mod transcript;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::install::Project;
use crate::caller::variable;
use crate::os::{self, process};
use crate::recorder::client::{Answer, Client, Event, HookOutput, Limit, Payload, Shell};

pub struct Claude;

impl Client for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn title(&self) -> &'static str {
        "Claude Code"
    }

    fn parse_event<'a>(&self, payload: &'a Payload) -> Result<Option<Event<'a>>> {
        payload::parse_event(payload)
    }

    fn render_answer(&self, payload: &Payload, answer: Answer) -> HookOutput {
        payload::render_answer(payload, answer)
    }

    fn project(&self) -> Option<PathBuf> {
        variable("CLAUDE_PROJECT_DIR").map(PathBuf::from)
    }

    fn shell(&self) -> Option<Shell> {
        Some(Shell { session: variable("CLAUDE_CODE_SESSION_ID")?, pid: pid() })
    }

    /// Of more than 10,000 units, the model is shown only the start.
    fn context_limit(&self) -> Limit {
        Limit::Utf16(9_800)
    }

    fn listens_before_tool(&self) -> bool {
        true
    }

    fn hook_files(&self) -> &'static [&'static str] {
        &[install::SHARED_SETTINGS, install::LOCAL_SETTINGS]
    }

    fn is_wanted_in(&self, worktree: &Path) -> bool {
        worktree.join(install::SHARED_RULE).exists()
    }

    fn launch(&self, prompt: &str, arguments: &[OsString], resumes: Option<&str>) -> Command {
        let mut claude = process::program("claude");
        claude
            .args(resumes.iter().flat_map(|id| ["--resume", id]))
            .arg(prompt)
            .args(arguments)
            .env(install::AGENT_TEAMS, "1");
        claude
    }

    fn skill(&self, worktree: &Path, skill: &str) -> Option<String> {
        Some(format!("/{}", install::skill(&Project::find(worktree).ok()?, skill)?))
    }
}

fn profile() -> Option<PathBuf> {
    variable("CLAUDE_CONFIG_DIR").map(PathBuf::from).or_else(|| Some(os::home()?.join(".claude")))
}

/// The client's own process, for a hook and for a shell command alike.
fn pid() -> Option<i32> {
    variable("CLAUDE_PID")?.parse().ok()
}
