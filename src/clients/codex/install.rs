//! Codex's hooks, and the MCP server through which its agents write: their shell cannot write `.git`.

use std::fs;

use anyhow::Result;
use serde_json::{Value, json};

use super::Codex;
use crate::clients::install::{
    InstallState, Installer, MarkedBlock, Options, Plan, Project, SettingsFile, hooks,
};
use crate::error::ErrorKind;
use crate::format::text;

pub const HOOKS: &str = ".codex/hooks.json";
const CONFIG: &str = ".codex/config.toml";
const SERVER: &str = "[mcp_servers.atwz]\ncommand = \"atwz\"\nargs = [\"mcp\"]";
const HIDDEN: MarkedBlock =
    MarkedBlock::between("# atwz install --client codex: start", "# atwz install --client codex: end");

impl Installer for Codex {
    fn tested_version(&self) -> &'static str {
        "0.177.3"
    }

    fn install(&self, project: &Project, _options: Options) -> Result<Plan> {
        let mut plan = Plan::default();
        plan.hide(project, &HIDDEN, &[HOOKS, CONFIG])?;
        SettingsFile::strict(project, HOOKS).add(&ours(), false, "hooks", &mut plan)?;
        let current = project.read(CONFIG)?;
        let text = current.as_deref().unwrap_or_default();
        let has_block = MarkedBlock::COMMENT.find(text, CONFIG)?.is_some();
        if has_block || !has_server(text)? {
            let content = MarkedBlock::COMMENT.set(text, SERVER, CONFIG)?;
            has_server(&content)?;
            if !has_block {
                plan.back_up(project, CONFIG, current.as_deref())?;
            }
            plan.write(project, CONFIG, Some(content), "the MCP server")?;
        }
        Ok(plan)
    }

    fn uninstall(&self, project: &Project, _local_only: bool) -> Result<Plan> {
        let mut plan = Plan::default();
        SettingsFile::strict(project, HOOKS).take_out(&ours(), &mut plan)?;
        let existed = plan.take_backup(project, CONFIG)?.is_some();
        if let Some(rest) = MarkedBlock::COMMENT.remove(&project.read(CONFIG)?.unwrap_or_default(), CONFIG)? {
            plan.write(project, CONFIG, Some(rest).filter(|rest| existed || !rest.is_empty()), "")?;
        }
        plan.unhide(project, &HIDDEN, &[HOOKS, CONFIG])?;
        Ok(plan)
    }

    fn survey(&self, project: &Project) -> Result<InstallState> {
        let config = super::profile()
            .and_then(|profile| fs::read_to_string(profile.join("config.toml")).ok())
            .unwrap_or_default();
        let mut survey = InstallState {
            installed: SettingsFile::strict(project, HOOKS).is_installed()?,
            ..InstallState::default()
        };
        let approval = format!("{}:", project.root().join(HOOKS).display());
        if !config.contains(&approval) && !config.contains(&approval.replace('\\', "\\\\")) {
            survey.caveats.push((
                "Codex skips hooks in silence until they are approved".into(),
                "start `codex` here, trust the folder, and approve the hooks".into(),
            ));
        }
        Ok(survey)
    }
}

fn ours() -> Value {
    let hook =
        |seconds: u8| json!({ "type": "command", "command": "atwz hook --client codex", "timeout": seconds });
    let events = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "PreCompact"];
    let mut hooks = hooks::for_events(&events, &hook(30));
    // Codex allows no longer, and warns at every start of a hook that asks for it.
    hooks["SessionEnd"] = json!([{ "hooks": [hook(3)] }]);
    json!({ "hooks": hooks })
}

/// Fails if Codex could not read the file either.
fn has_server(config: &[u8]) -> Result<bool> {
    let config: toml_edit::DocumentMut = text::decode(config).parse().map_err(|error| {
        ErrorKind::Invalid.refuse(
            format!("{CONFIG}: {error}"),
            "mend it, and write each server as a table of its own, such as [mcp_servers.NAME]",
        )
    })?;
    Ok(config.get("mcp_servers").and_then(|servers| servers.get("atwz")).is_some())
}
