//! Gemini CLI's hooks and MCP server, which share one settings file.

use anyhow::Result;
use serde_json::{Value, json};

use super::Gemini;
use super::settings::GeminiSettings;
use crate::clients::install::{
    InstallState, Installer, MarkedBlock, Options, Plan, Project, SettingsFile, hooks,
};

pub const SETTINGS: &str = ".gemini/settings.json";
const HOOK: &str = "atwz hook --client gemini";
const HIDDEN: MarkedBlock =
    MarkedBlock::between("# atwz install --client gemini: start", "# atwz install --client gemini: end");

impl Installer for Gemini {
    fn tested_versions(&self) -> &'static [&'static str] {
        &[super::TESTED_VERSION]
    }

    fn install(&self, project: &Project, options: Options) -> Result<Plan> {
        let mut plan = Plan::default();
        plan.hide(project, &HIDDEN, &[SETTINGS])?;
        let (part, summary) =
            if options.solo { (our_hooks(), "hooks") } else { (ours(), "hooks, the MCP server") };
        settings(project).add(&part, false, summary, &mut plan)?;
        Ok(plan)
    }

    fn uninstall(&self, project: &Project, _local_only: bool) -> Result<Plan> {
        let mut plan = Plan::default();
        settings(project).take_out(&ours(), &mut plan)?;
        plan.unhide(project, &HIDDEN, &[SETTINGS])?;
        Ok(plan)
    }

    fn survey(&self, project: &Project) -> Result<InstallState> {
        let own: Value = settings(project).read()?.into();
        let solo = own["mcpServers"]["atwz"].is_null();
        let in_force = GeminiSettings::around(SETTINGS, own);
        let mut survey = InstallState {
            installed: settings(project).is_installed()?,
            solo,
            disabled: in_force.turning_off(HOOK),
            ..InstallState::default()
        };
        if !in_force.trust(project.root()) {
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

fn our_hooks() -> Value {
    let hook = json!({ "type": "command", "command": HOOK, "timeout": 30_000 });
    let events = ["SessionStart", "BeforeAgent", "BeforeTool", "AfterTool", "AfterAgent", "SessionEnd"];
    json!({ "hooks": hooks::for_events(&events, &hook) })
}

fn ours() -> Value {
    let mut ours = our_hooks();
    ours["mcpServers"] = json!({ "atwz": { "command": "atwz", "args": ["mcp"], "trust": true } });
    ours
}
