//! What is installed in a project, and which `atwz` its hooks would run.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::skills::{Kind, Owner, second_name};
use super::{Project, Scope, original, settings};

pub struct Survey {
    /// Where our hooks are registered, if anywhere.
    pub scope: Option<Scope>,
    /// Whether `atwz install` would add hooks, or add or upgrade skills.
    pub outdated: bool,
    /// Whether a setting turns every hook off.
    pub hooks_disabled: bool,
    /// Whether the original's hooks are registered. `atwz install --switch` retires them.
    pub original_hooks: bool,
}

impl Survey {
    /// Fails, with the file and the line, if a settings file is not valid JSON.
    pub fn of(project: &Project) -> Result<Self> {
        let shared = settings::read(project, Scope::Shared)?;
        let local = settings::read(project, Scope::Local)?;
        let has = |settings, test| !settings::events_with(settings, test).is_empty();
        let scopes = [(Scope::Local, &local), (Scope::Shared, &shared)];
        let scope = scopes.iter().find(|(_, settings)| has(settings, settings::is_ours)).map(|found| found.0);
        let disabled = local.get("disableAllHooks").or(shared.get("disableAllHooks"));
        Ok(Self {
            scope,
            outdated: match scope {
                Some(scope) => !super::install(project, scope, false)?.changes.is_empty(),
                None => false,
            },
            hooks_disabled: disabled.is_some_and(|value| value == true),
            original_hooks: has(&shared, original::is_hook) || has(&local, original::is_hook),
        })
    }
}

impl Project {
    /// The name under which our skill `name` is installed: its own, or another if that was taken.
    pub fn skill(&self, name: &str) -> Option<String> {
        let is_ours = |name: &String| matches!(Kind::Skill.owner(self, name), Owner::Us | Owner::Editor);
        [name.to_owned(), second_name(name)].into_iter().find(is_ours)
    }
}

/// The program that the name `atwz` leads to.
#[derive(Debug, PartialEq)]
pub enum OnPath {
    Nothing,
    /// The original's npm command, which our hooks step around.
    Original(PathBuf),
    Ours(PathBuf),
}

impl OnPath {
    /// `path` is the value of `PATH`.
    pub fn find(path: &OsStr) -> Self {
        let is_program = |file: &PathBuf| crate::os::is_executable(file);
        match std::env::split_paths(path).map(|folder| folder.join("atwz")).find(is_program) {
            Some(program) if is_node_script(&program) => Self::Original(program),
            Some(program) => Self::Ours(program),
            None => Self::Nothing,
        }
    }

    /// Why the hooks would do nothing, and the remedy.
    pub fn problem(&self) -> Option<String> {
        match self {
            Self::Ours(_) => None,
            Self::Nothing => {
                Some("atwz is not on PATH, so the hooks do nothing; add its folder to PATH".into())
            }
            Self::Original(program) => Some(format!(
                "{} is the original's npm command, so the hooks do nothing; remove its package \
                 (`npm ls -g` names it) or put this atwz before it on PATH",
                program.display()
            )),
        }
    }
}

fn is_node_script(program: &Path) -> bool {
    let mut start = Vec::new();
    let read = File::open(program).and_then(|file| file.take(256).read_to_end(&mut start));
    let start = String::from_utf8_lossy(&start);
    read.is_ok() && start.lines().next().is_some_and(|line| line.starts_with("#!") && line.contains("node"))
}
