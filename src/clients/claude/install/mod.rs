//! Puts the plugin's hooks, skills and subagents into a project, and takes them out again.

mod levels;
mod original;
mod settings;
mod skills;

use anyhow::Result;
use serde_json::{Map, Value, json};

use self::levels::has_plugin;
pub use self::settings::AGENT_TEAMS;
pub use self::skills::installed_name as skill;
use super::Claude;
use crate::clients::install::{
    InstallState, Installer, MarkedBlock, Options, Plan, Project, SettingsFile, hooks,
};
use crate::clients::plugin;

pub const SHARED_SETTINGS: &str = ".claude/settings.json";
pub const LOCAL_SETTINGS: &str = ".claude/settings.local.json";

/// Unlike a CLAUDE.md, a rule does not keep the client from reading the project's AGENTS.md.
pub const SHARED_RULE: &str = ".claude/rules/atwz.md";
const LOCAL_RULE: &str = ".claude/rules/atwz.local.md";

/// Where the original Agent Team Work Zone put its section of instructions.
const MEMORY: &str = "CLAUDE.md";

const HIDDEN: MarkedBlock =
    MarkedBlock::between("# atwz install --local: start", "# atwz install --local: end");

const RULE_SUMMARY: &str = "a few lines on how to use atwz";

impl Installer for Claude {
    fn tested_versions(&self) -> &'static [&'static str] {
        &["2.1.358"]
    }

    fn install(&self, project: &Project, options: Options) -> Result<Plan> {
        let mut plan = Plan::default();
        let (local, is_shared) = (options.local || options.solo, is_shared(project)?);
        let has_teams = is_shared || skills::are_installed(project);
        if options.solo && has_teams {
            plan.notes.push("the files for teams stay; to be rid of them, run `atwz uninstall` first".into());
        }
        if !options.solo {
            let skills = skills::install(project, options.switch, &mut plan)?;
            if local && !is_shared {
                plan.hide(project, &HIDDEN, &skills)?;
            } else {
                plan.show(project, &HIDDEN, &skills)?;
            }
            mention_teams_turned_off(if local { own(project) } else { shared(project) }, &mut plan)?;
        }
        plan.hide(project, &HIDDEN, &[LOCAL_SETTINGS, LOCAL_RULE])?;
        if options.switch {
            remove_originals_instructions(project, &mut plan)?;
        }
        if !local {
            shared(project).add(
                &settings::permissions(),
                options.switch,
                "permissions, Agent Teams",
                &mut plan,
            )?;
        } else if options.switch {
            shared(project).add(&json!({}), true, "without the original's hooks", &mut plan)?;
        }
        let rule = || plugin::INSTRUCTIONS.into();
        plan.write(project, LOCAL_RULE, (local && !is_shared).then(rule), RULE_SUMMARY)?;
        if !local {
            plan.write(project, SHARED_RULE, Some(rule()), RULE_SUMMARY)?;
        }
        // The hooks come last, so a kill never leaves them without the skills and the rule that they rely on.
        add_own_settings(project, options, &mut plan)?;
        Ok(plan)
    }

    fn hook_up(&self, project: &Project) -> Result<Plan> {
        let mut plan = Plan::default();
        if has_plugin(project) {
            return Ok(plan);
        }
        plan.hide(project, &HIDDEN, &[LOCAL_SETTINGS, LOCAL_RULE])?;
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
        let mut hidden = skills::possible_files();
        hidden.extend([LOCAL_SETTINGS, LOCAL_RULE].map(String::from));
        plan.unhide(project, &HIDDEN, &hidden)?;
        Ok(plan)
    }

    fn survey(&self, project: &Project) -> Result<InstallState> {
        let both = [shared(project).read()?, own(project).read()?];
        let has = |test| both.iter().any(|settings| hooks::any(settings, test));
        let local = !is_shared(project)? && has(hooks::is_ours);
        let mut survey = InstallState {
            installed: has(hooks::is_ours) || has_plugin(project),
            local,
            solo: !is_shared(project)? && !skills::are_installed(project),
            disabled: levels::hooks_turned_off(project),
            caveats: Vec::new(),
        };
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

fn mention_teams_turned_off(file: SettingsFile<'_>, plan: &mut Plan) -> Result<()> {
    if let Some(teams) = file.read()?.get("env").and_then(|env| env.get(AGENT_TEAMS))
        && ![json!("1"), json!("true"), json!(1), json!(true)].contains(teams)
    {
        plan.notes.push(format!("{} sets {AGENT_TEAMS} to {teams}; teams need \"1\"", file.path));
    }
    Ok(())
}

/// Puts the hooks, and the permissions of an installation for this clone, into the file that git does not see.
fn add_own_settings(project: &Project, options: Options, plan: &mut Plan) -> Result<()> {
    let (mut ours, mut parts) = match options {
        Options { solo: true, .. } => (settings::solo_permissions(), vec!["permissions"]),
        Options { local: true, .. } => (settings::permissions(), vec!["permissions", "Agent Teams"]),
        _ => (json!({}), Vec::new()),
    };
    let missing_hooks = missing_hooks(project)?;
    if !missing_hooks.is_empty() {
        ours["hooks"] = missing_hooks.into();
        parts.insert(0, "hooks");
    }
    if parts.is_empty() { Ok(()) } else { own(project).add(&ours, options.switch, &parts.join(", "), plan) }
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
