//! Puts the plugin's hooks, skills and subagents into a project, and takes them out again.

mod original;
mod settings;
mod skills;

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Map, Value, json};

pub use self::settings::AGENT_TEAMS;
pub use self::skills::installed_name as skill;
use super::Claude;
use crate::clients::install::{
    InstallState, Installer, MarkedBlock, Options, Plan, Project, SettingsFile, hooks,
};
use crate::clients::plugin;
use crate::recorder::files;

pub const SHARED_SETTINGS: &str = ".claude/settings.json";
pub const LOCAL_SETTINGS: &str = ".claude/settings.local.json";

/// Unlike a CLAUDE.md, a rule does not keep the client from reading the project's AGENTS.md.
pub const SHARED_RULE: &str = ".claude/rules/atwz.md";
const LOCAL_RULE: &str = ".claude/rules/atwz.local.md";

/// Where the original Agent Team Work Zone put its section of instructions.
const MEMORY: &str = "CLAUDE.md";

const HIDDEN: MarkedBlock =
    MarkedBlock::between("# atwz install --local: start", "# atwz install --local: end");

/// An organisation's settings, on Linux, macOS and Windows.
const MANAGED: [&str; 3] =
    ["/etc/claude-code", "/Library/Application Support/ClaudeCode", r"C:\Program Files\ClaudeCode"];

impl Installer for Claude {
    fn tested_version(&self) -> &'static str {
        "2.1.358"
    }

    fn install(&self, project: &Project, Options { local, switch }: Options) -> Result<Plan> {
        let mut plan = Plan::default();
        let (shared, own, is_shared) = (shared(project), own(project), is_shared(project)?);
        let skills = skills::install(project, switch, &mut plan)?;
        let mut hidden = if local && !is_shared { skills } else { Vec::new() };
        hidden.extend([LOCAL_SETTINGS, LOCAL_RULE].map(String::from));
        plan.exclude(project, &HIDDEN, &Vec::from_iter(hidden.iter().map(String::as_str)))?;
        if switch {
            remove_originals_instructions(project, &mut plan)?;
        }
        let target = if local { own } else { shared };
        if let Some(teams) = target.read()?.get("env").and_then(|env| env.get(AGENT_TEAMS))
            && ![json!("1"), json!("true"), json!(1), json!(true)].contains(teams)
        {
            plan.notes.push(format!("{} sets {AGENT_TEAMS} to {teams}; teams need \"1\"", target.path));
        }
        if !local {
            shared.add(&settings::permissions(), switch, "permissions, Agent Teams", &mut plan)?;
        } else if switch {
            shared.add(&json!({}), true, "without the original's hooks", &mut plan)?;
        }
        let rule = |wanted: bool| wanted.then(|| plugin::INSTRUCTIONS.into());
        plan.write(project, LOCAL_RULE, rule(local && !is_shared), "a few lines on how to use atwz")?;
        if !local {
            plan.write(project, SHARED_RULE, rule(true), "a few lines on how to use atwz")?;
        }

        // The hooks come last, so a kill never leaves them without the skills and the rule that they rely on.
        let mut ours = if local { settings::permissions() } else { json!({}) };
        let missing_hooks = missing_hooks(project)?;
        let summary = match (missing_hooks.is_empty(), local) {
            (true, false) => return Ok(plan),
            (true, true) => "permissions, Agent Teams",
            (false, true) => "hooks, permissions, Agent Teams",
            (false, false) => "hooks",
        };
        if !missing_hooks.is_empty() {
            ours["hooks"] = missing_hooks.into();
        }
        own.add(&ours, switch, summary, &mut plan)?;
        Ok(plan)
    }

    fn hook_up(&self, project: &Project) -> Result<Plan> {
        let mut plan = Plan::default();
        if has_plugin(project) {
            return Ok(plan);
        }
        plan.exclude(project, &HIDDEN, &[LOCAL_SETTINGS, LOCAL_RULE])?;
        own(project).add(&json!({ "hooks": plugin::hooks()? }), false, "hooks", &mut plan)?;
        Ok(plan)
    }

    fn uninstall(&self, project: &Project, local_only: bool) -> Result<Plan> {
        let mut plan = Plan::default();
        if !local_only {
            shared(project).take_out(&settings::everything()?, &mut plan)?;
        }
        if !local_only || !is_shared(project)? {
            skills::uninstall(project, &mut plan)?;
        }
        own(project).take_out(&settings::everything()?, &mut plan)?;
        plan.write(project, LOCAL_RULE, None, "")?;
        if !local_only {
            plan.write(project, SHARED_RULE, None, "")?;
            restore_originals_instructions(project, &mut plan)?;
        }
        plan.exclude(project, &HIDDEN, &[])?;
        Ok(plan)
    }

    fn survey(&self, project: &Project) -> Result<InstallState> {
        let both = [shared(project).read()?, own(project).read()?];
        let has = |test| both.iter().any(|settings| hooks::any(settings, test));
        let mut survey = InstallState {
            installed: has(hooks::is_ours) || has_plugin(project),
            local: !is_shared(project)? && has(hooks::is_ours),
            ..InstallState::default()
        };
        let said =
            levels(project).find_map(|(settings, file)| Some((settings["disableAllHooks"].as_bool()?, file)));
        survey.disabled = said
            .filter(|(is_off, _)| *is_off)
            .map(|(_, file)| format!("{} sets `disableAllHooks`", file.display()));
        if has(hooks::is_ours) && has_plugin(project) {
            let remedy = "run `atwz uninstall --client claude`, and install again";
            survey.caveats.push(("the plugin has the hooks too, so each runs twice".into(), remedy.into()));
        }
        if has(original::is_hook) {
            let local = if survey.local { " --local" } else { "" };
            survey.caveats.push((
                "the original's hooks still run".into(),
                format!("retire them with `atwz install --switch{local}`"),
            ));
        }
        Ok(survey)
    }
}

/// The settings that apply here, each with its file. The first that says anything has the last word.
fn levels(project: &Project) -> impl Iterator<Item = (Value, PathBuf)> {
    let managed = MANAGED.map(|folder| PathBuf::from(folder).join("managed-settings.json"));
    let own = [LOCAL_SETTINGS, SHARED_SETTINGS].map(|file| project.root().join(file));
    let users = super::profile().map(|profile| profile.join("settings.json"));
    managed.into_iter().chain(own).chain(users).filter_map(|file| Some((files::json(&file)?, file)))
}

/// Whether the hooks come from the marketplace's plugin.
fn has_plugin(project: &Project) -> bool {
    levels(project)
        .find_map(|(settings, _)| settings["enabledPlugins"]["atwz@atwz"].as_bool())
        .unwrap_or(false)
}

fn shared(project: &Project) -> SettingsFile<'_> {
    SettingsFile {
        rivals: original::is_hook,
        is_marked: project.has(SHARED_RULE),
        ..SettingsFile::strict(project, SHARED_SETTINGS)
    }
}

fn own(project: &Project) -> SettingsFile<'_> {
    SettingsFile { rivals: original::is_hook, ..SettingsFile::strict(project, LOCAL_SETTINGS) }
}

/// Whether there is an installation for everyone, whose files are meant to be committed.
fn is_shared(project: &Project) -> Result<bool> {
    shared(project).is_installed()
}

/// Our hooks for the events that have none yet, from the plugin or from the user in the shared file.
///
/// They go in the file that is not committed: a colleague without atwz would see each of them fail.
fn missing_hooks(project: &Project) -> Result<Map<String, Value>> {
    if has_plugin(project) {
        return Ok(Map::new());
    }
    let (mut events, shared) = (plugin::hooks()?, Value::from(shared(project).read()?));
    events.retain(|event, _| !hooks::holds(&shared["hooks"][event], hooks::is_ours));
    Ok(events)
}

fn remove_originals_instructions(project: &Project, plan: &mut Plan) -> Result<()> {
    let Some(current) = project.read(MEMORY)? else { return Ok(()) };
    let rest = original::without_instructions(&current);
    if rest == current {
        return Ok(());
    }
    plan.back_up(project, MEMORY, Some(&current))?;
    // An empty one would still keep the client from reading AGENTS.md.
    let rest = if rest.is_empty() { None } else { Some(rest) };
    plan.write(project, MEMORY, rest, "without the instructions that a rule now gives")
}

/// Gives the file its former bytes, unless the user has edited it since.
fn restore_originals_instructions(project: &Project, plan: &mut Plan) -> Result<()> {
    if let Some(before) = plan.take_backup(project, MEMORY)?
        && original::without_instructions(&before) == project.read(MEMORY)?.unwrap_or_default()
    {
        plan.write(project, MEMORY, Some(before), "")?;
    }
    Ok(())
}
