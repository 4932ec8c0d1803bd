//! Puts the plugin's hooks, skills and subagents into a project, and takes them out again.

mod original;
mod settings;
mod skills;

use std::env;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

pub use self::settings::AGENT_TEAMS;
pub use self::skills::installed_name as skill;
use super::Claude;
use crate::clients::install::{
    InstallState, Installer, MarkedBlock, Options, Plan, Project, SettingsFile, hooks,
};
use crate::clients::plugin;
use crate::recorder::client::Env;
use crate::recorder::files;

pub const SHARED_SETTINGS: &str = ".claude/settings.json";
pub const LOCAL_SETTINGS: &str = ".claude/settings.local.json";

/// Unlike a CLAUDE.md, a rule does not keep the client from reading the project's AGENTS.md.
pub const SHARED_RULE: &str = ".claude/rules/atwz.md";
const LOCAL_RULE: &str = ".claude/rules/atwz.local.md";

/// Where release 0.1 put its block of instructions. The original put its section in the first.
const MEMORIES: [&str; 3] = ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"];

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
        let mut hidden = skills::install(project, switch, &mut plan)?;
        hidden.retain(|_| local && !is_shared);
        hidden.extend([LOCAL_SETTINGS, LOCAL_RULE].map(String::from));
        plan.exclude(project, &HIDDEN, &Vec::from_iter(hidden.iter().map(String::as_str)))?;
        for memory in MEMORIES {
            tidy_memory(
                project,
                memory,
                !local || memory == MEMORIES[2],
                switch && memory == MEMORIES[0],
                &mut plan,
            )?;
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
        match local {
            // The shared hooks of release 0.1 run here too, and a second set would run beside them.
            true if hooks::any(&shared.read()?, hooks::is_ours) || has_plugin(project) => {
                own.add(&settings::permissions(), switch, "permissions, Agent Teams", &mut plan)?
            }
            true => {
                own.add(&settings::everything()?, switch, "hooks, permissions, Agent Teams", &mut plan)?
            }
            false if has_plugin(project) => {}
            false => {
                let (mut ours, shared) = (settings::hooks()?, shared.read()?);
                // A hook that the user adapted in the shared file gets no second beside it.
                if let Some(events) = ours["hooks"].as_object_mut() {
                    events.retain(|event, _| {
                        !shared
                            .get("hooks")
                            .is_some_and(|theirs| hooks::holds(&theirs[event], hooks::is_adapted))
                    });
                }
                own.add(&ours, switch, "hooks", &mut plan)?;
            }
        }
        Ok(plan)
    }

    fn hook_up(&self, project: &Project) -> Result<Plan> {
        let mut plan = Plan::default();
        if has_plugin(project) {
            return Ok(plan);
        }
        plan.exclude(project, &HIDDEN, &[LOCAL_SETTINGS, LOCAL_RULE])?;
        own(project).add(&settings::hooks()?, false, "hooks", &mut plan)?;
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
        for memory in MEMORIES.into_iter().filter(|memory| !local_only || *memory == MEMORIES[2]) {
            restore_memory(project, memory, &mut plan)?;
        }
        for rule in [LOCAL_RULE, SHARED_RULE].into_iter().filter(|rule| !local_only || *rule == LOCAL_RULE) {
            plan.write(project, rule, None, "")?;
        }
        plan.exclude(project, &HIDDEN, &[])?;
        Ok(plan)
    }

    fn survey(&self, project: &Project, env: Env) -> Result<InstallState> {
        let both = [shared(project).read()?, own(project).read()?];
        let has = |test| both.iter().any(|settings| hooks::any(settings, test));
        let mut survey = InstallState {
            installed: has(hooks::is_ours) || has_plugin(project),
            local: !is_shared(project)? && has(hooks::is_ours),
            ..InstallState::default()
        };
        let said = levels(project, env)
            .find_map(|(settings, file)| Some((settings["disableAllHooks"].as_bool()?, file)));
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
fn levels(project: &Project, env: Env) -> impl Iterator<Item = (Value, PathBuf)> {
    let managed = MANAGED.map(|folder| PathBuf::from(folder).join("managed-settings.json"));
    let own = [LOCAL_SETTINGS, SHARED_SETTINGS].map(|file| project.root().join(file));
    let users = super::profile(env).map(|profile| profile.join("settings.json"));
    managed.into_iter().chain(own).chain(users).filter_map(|file| Some((files::json(&file)?, file)))
}

/// Whether the hooks come from the marketplace's plugin.
fn has_plugin(project: &Project) -> bool {
    levels(project, |name| env::var(name).ok().filter(|value| !value.is_empty()))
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

/// Takes our `block` of release 0.1 out of a file of instructions, and the `original`'s section.
fn tidy_memory(project: &Project, file: &str, block: bool, original: bool, plan: &mut Plan) -> Result<()> {
    let Some(current) = project.read(file)? else { return Ok(()) };
    let without_block = MarkedBlock::MARKDOWN.remove(&current, file)?;
    let rest = without_block.clone().filter(|_| block).unwrap_or(current.clone());
    let rest = if original { original::without_instructions(&rest) } else { rest };
    if rest == current {
        return Ok(());
    }
    if without_block.is_none() {
        plan.back_up(project, file, Some(&current))?;
    }
    // An empty one would still keep the client from reading AGENTS.md.
    plan.write(
        project,
        file,
        Some(rest).filter(|rest| !rest.is_empty()),
        "without the instructions that a rule now gives",
    )
}

fn restore_memory(project: &Project, file: &str, plan: &mut Plan) -> Result<()> {
    let (before, current) = (plan.take_backup(project, file)?, project.read(file)?.unwrap_or_default());
    let content = match (before, MarkedBlock::MARKDOWN.remove(&current, file)?) {
        (Some(before), rest)
            if original::without_instructions(&before) == *rest.as_ref().unwrap_or(&current) =>
        {
            Some(before)
        }
        (_, Some(rest)) => Some(rest).filter(|rest| !rest.is_empty()),
        (_, None) => return Ok(()),
    };
    plan.write(project, file, content, "")
}
