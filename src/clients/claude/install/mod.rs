//! Puts the plugin's hooks, skills and subagents into a project, and takes them out again.

mod original;
mod settings;
mod skills;

use anyhow::Result;
use serde_json::json;

use self::settings::AGENT_TEAMS;
pub use self::skills::installed_name as skill;
use crate::clients::install::{Block, Plan, Project, SettingsFile, hooks};
use crate::clients::plugin;

/// Whom an installation is for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Scope {
    /// Everyone: the files are meant to be committed.
    Shared,
    /// This clone: git never sees the files.
    Local,
}

impl Scope {
    fn settings_file(self) -> &'static str {
        match self {
            Self::Shared => ".claude/settings.json",
            Self::Local => ".claude/settings.local.json",
        }
    }

    fn settings(self, project: &Project) -> SettingsFile<'_> {
        SettingsFile { project, path: self.settings_file(), rivals: original::is_hook }
    }

    /// The files in which Claude Code finds the project's instructions, the usual one first.
    fn instruction_files(self) -> &'static [&'static str] {
        match self {
            Self::Shared => &["CLAUDE.md", ".claude/CLAUDE.md"],
            Self::Local => &["CLAUDE.local.md"],
        }
    }
}

pub struct Survey {
    /// Where our hooks are registered, if anywhere.
    pub scope: Option<Scope>,
    /// Whether a setting turns every hook off.
    pub hooks_disabled: bool,
    /// Whether the original's hooks are registered. `atwz install --switch` retires them.
    pub original_hooks: bool,
}

pub fn survey(project: &Project) -> Result<Survey> {
    let (shared, local) = (Scope::Shared.settings(project).read()?, Scope::Local.settings(project).read()?);
    let scopes = [(Scope::Local, &local), (Scope::Shared, &shared)];
    let scope_with = |test| scopes.iter().find(|(_, settings)| hooks::any(settings, test)).map(|it| it.0);
    let disabled = local.get("disableAllHooks").or(shared.get("disableAllHooks"));
    Ok(Survey {
        scope: scope_with(hooks::is_ours),
        hooks_disabled: disabled.is_some_and(|value| value == true),
        original_hooks: scope_with(original::is_hook).is_some(),
    })
}

/// `switch` also retires the hooks, skills and instructions of the original Agent Team Work Zone.
pub fn install(project: &Project, scope: Scope, switch: bool) -> Result<Plan> {
    let mut plan = Plan::default();
    let mut files = skills::install(project, switch, &mut plan)?;
    add_instructions(project, scope, switch, &mut plan)?;
    match scope {
        Scope::Shared if Scope::Local.settings(project).is_installed()? => {
            withdraw(project, Scope::Local, &mut plan)?;
        }
        Scope::Shared => {}
        Scope::Local => {
            if Scope::Shared.settings(project).is_installed()? {
                files.clear();
            }
            files.extend([scope.settings_file(), scope.instruction_files()[0]].map(String::from));
            let patterns: Vec<_> = files.iter().map(|file| format!("/{file}")).collect();
            plan.exclude(project, Some(&patterns.join("\n")))?;
            if switch {
                Scope::Shared.settings(project).add(
                    &json!({}),
                    true,
                    "without the original's hooks",
                    &mut plan,
                )?;
                retire_instructions(project, &mut plan)?;
            }
        }
    }
    let file = scope.settings(project);
    if let Some(teams) = file.read()?.get("env").and_then(|env| env.get(AGENT_TEAMS))
        && ![json!("1"), json!("true"), json!(1), json!(true)].contains(teams)
    {
        plan.notes.push(format!("{} sets {AGENT_TEAMS} to {teams}; teams need \"1\"", file.path));
    }
    file.add(&settings::ours()?, switch, "hooks, permissions, Agent Teams", &mut plan)?;
    Ok(plan)
}

/// With `local_only`, a shared installation stays.
pub fn uninstall(project: &Project, local_only: bool) -> Result<Plan> {
    let mut plan = Plan::default();
    if !local_only {
        withdraw(project, Scope::Shared, &mut plan)?;
    }
    if !local_only || !Scope::Shared.settings(project).is_installed()? {
        skills::uninstall(project, &mut plan)?;
    }
    withdraw(project, Scope::Local, &mut plan)?;
    Ok(plan)
}

fn withdraw(project: &Project, scope: Scope, plan: &mut Plan) -> Result<()> {
    scope.settings(project).take_out(&settings::ours()?, plan)?;
    for file in scope.instruction_files() {
        remove_instructions(project, file, plan)?;
    }
    if scope == Scope::Local {
        plan.exclude(project, None)?;
    }
    Ok(())
}

fn add_instructions(project: &Project, scope: Scope, switch: bool, plan: &mut Plan) -> Result<()> {
    let files = scope.instruction_files();
    let file = files.iter().find(|file| project.has(file)).unwrap_or(&files[0]);
    let current = project.read(file)?;
    let text = current.as_deref().unwrap_or_default();
    if Block::MARKDOWN.find(text, file)?.is_none() {
        plan.back_up(project, file, current.as_deref())?;
    }
    let text = if switch { original::without_instructions(text) } else { text.to_vec() };
    let text = Block::MARKDOWN.set(&text, plugin::INSTRUCTIONS.trim_end(), file)?;
    plan.write(project, file, Some(text), "a short block on how to use atwz")
}

/// Removes the original's section from a CLAUDE.md that gets no block of ours.
fn retire_instructions(project: &Project, plan: &mut Plan) -> Result<()> {
    let file = Scope::Shared.instruction_files()[0];
    let current = project.read(file)?.unwrap_or_default();
    let rest = original::without_instructions(&current);
    if rest == current {
        return Ok(());
    }
    if Block::MARKDOWN.find(&current, file)?.is_none() {
        plan.back_up(project, file, Some(&current))?;
    }
    plan.write(project, file, Some(rest), "without the original's section")
}

fn remove_instructions(project: &Project, file: &str, plan: &mut Plan) -> Result<()> {
    let before = plan.take_backup(project, file)?;
    let Some(current) = project.read(file)? else { return Ok(()) };
    let content = match (before, Block::MARKDOWN.remove(&current, file)?) {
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
