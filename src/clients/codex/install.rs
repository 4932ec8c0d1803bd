//! Codex's hooks, and the MCP server through which its agents write: their shell cannot write `.git`.

use anyhow::Result;
use serde_json::{Value, json};

use super::{Codex, config, worktrees};
use crate::clients::install::{
    InstallState, Installer, MarkedBlock, Options, Plan, Project, SettingsFile, hooks,
};
use crate::recorder::client::Client;

pub const HOOKS: &str = ".codex/hooks.json";
const HIDDEN: MarkedBlock =
    MarkedBlock::between("# atwz install --client codex: start", "# atwz install --client codex: end");

impl Installer for Codex {
    fn tested_versions(&self) -> &'static [&'static str] {
        &[super::TESTED_VERSION]
    }

    fn install(&self, project: &Project, options: Options) -> Result<Plan> {
        let mut plan = Plan::default();
        plan.hide(project, &HIDDEN, &[HOOKS, config::FILE])?;
        SettingsFile::strict(project, HOOKS).add(&ours(), false, "hooks", &mut plan)?;
        let current = project.read(config::FILE)?;
        let text = current.as_deref().unwrap_or_default();
        let has_server = config::has_server(text)?;
        if !has_server && !options.solo {
            plan.back_up(project, config::FILE, current.as_deref())?;
            plan.write(project, config::FILE, Some(config::with_server(text)?), "the MCP server")?;
        }
        for file in worktrees::missing_files(&project.other_worktrees) {
            let content = config::for_a_worktree(has_server || !options.solo);
            plan.write_elsewhere(file, Some(content), "lets that worktree run the hooks");
        }
        Ok(plan)
    }

    fn uninstall(&self, project: &Project, _local_only: bool) -> Result<Plan> {
        let mut plan = Plan::default();
        SettingsFile::strict(project, HOOKS).take_out(&ours(), &mut plan)?;
        let existed = plan.take_backup(project, config::FILE)?.is_some();
        if let Some(rest) = config::without_server(&project.read(config::FILE)?.unwrap_or_default())? {
            if config::has_server(&rest).unwrap_or(false) {
                plan.notes.push(format!(
                    "[mcp_servers.atwz] stays in {}, since it has settings of yours",
                    config::FILE
                ));
            }
            plan.write(project, config::FILE, Some(rest).filter(|rest| existed || !rest.is_empty()), "")?;
        }
        plan.unhide(project, &HIDDEN, &[HOOKS, config::FILE])?;
        if !project.other_worktrees.iter().any(|top| self.has_hooks_in(top)) {
            for file in worktrees::given_files(&project.other_worktrees) {
                plan.write_elsewhere(file, None, "");
            }
            plan.show(project, &HIDDEN, &[config::FILE])?;
        }
        Ok(plan)
    }

    fn survey(&self, project: &Project) -> Result<InstallState> {
        // A linked worktree runs the hooks of the main one, and they are approved there.
        let tops = || project.other_worktrees.iter().map(|top| top.as_path()).chain([project.root()]);
        let in_force = config::Layers::of(project.root());
        let hooks_files: Vec<_> = tops().map(|top| top.join(HOOKS)).collect();
        let mut survey = InstallState {
            installed: SettingsFile::strict(project, HOOKS).is_installed()?,
            solo: !config::has_server(&project.read(config::FILE)?.unwrap_or_default())?,
            disabled: in_force.turning_off_hooks().or_else(|| in_force.distrusting(project.root())),
            ..InstallState::default()
        };
        survey.disabled = survey.disabled.or_else(|| in_force.turning_off_ours(&hooks_files));
        if !in_force.has_approved(&hooks_files) {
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
