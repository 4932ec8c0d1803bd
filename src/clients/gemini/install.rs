//! Gemini CLI's hooks and MCP server, which share one settings file.

use anyhow::Result;
use serde_json::{Value, json};

use super::Gemini;
use crate::caller::variable;
use crate::clients::install::{
    InstallState, Installer, MarkedBlock, Options, Plan, Project, SettingsFile, hooks,
};
use crate::recorder::files;

pub const SETTINGS: &str = ".gemini/settings.json";
const HIDDEN: MarkedBlock =
    MarkedBlock::between("# atwz install --client gemini: start", "# atwz install --client gemini: end");

impl Installer for Gemini {
    fn tested_version(&self) -> &'static str {
        "0.72.0"
    }

    fn install(&self, project: &Project, _options: Options) -> Result<Plan> {
        let mut plan = Plan::default();
        plan.hide(project, &HIDDEN, &[SETTINGS])?;
        settings(project).add(&ours(), false, "hooks, the MCP server", &mut plan)?;
        Ok(plan)
    }

    fn uninstall(&self, project: &Project, _local_only: bool) -> Result<Plan> {
        let mut plan = Plan::default();
        settings(project).take_out(&ours(), &mut plan)?;
        plan.unhide(project, &HIDDEN, &[SETTINGS])?;
        Ok(plan)
    }

    fn survey(&self, project: &Project) -> Result<InstallState> {
        let mut survey =
            InstallState { installed: settings(project).is_installed()?, ..InstallState::default() };
        let is_off =
            settings(project).read()?.get("hooksConfig").is_some_and(|config| config["enabled"] == false);
        survey.disabled = is_off.then(|| format!("{SETTINGS} sets `hooksConfig.enabled` to false"));
        let trusted: Value = super::profile()
            .and_then(|profile| files::json(&profile.join("trustedFolders.json")))
            .unwrap_or_default();
        let is_trusted = project.root().ancestors().any(|folder| {
            trusted[&*folder.to_string_lossy()].as_str().is_some_and(|trust| trust != "DO_NOT_TRUST")
        });
        if !is_trusted && variable("GEMINI_CLI_TRUST_WORKSPACE").is_none() {
            survey.caveats.push((
                "Gemini CLI runs hooks only in a folder that it trusts".into(),
                "start `gemini` in the project's root, and trust it".into(),
            ));
        }
        Ok(survey)
    }
}

fn settings(project: &Project) -> SettingsFile<'_> {
    SettingsFile { has_comments: true, ..SettingsFile::strict(project, SETTINGS) }
}

fn ours() -> Value {
    let hook = json!({ "type": "command", "command": "atwz hook --client gemini", "timeout": 30_000 });
    let events = ["SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent", "SessionEnd"];
    json!({ "hooks": hooks::for_events(&events, &hook), "mcpServers": { "atwz": { "command": "atwz", "args": ["mcp"], "trust": true } } })
}
