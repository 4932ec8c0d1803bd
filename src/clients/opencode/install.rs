//! The plugin, which is one file for both versions, and the settings that keep it from loading.

use std::path::{Path, PathBuf};

use anyhow::Result;
use memchr::memmem;

use super::OpenCode;
use crate::caller::{switch, variable};
use crate::clients::install::{InstallState, Installer, MarkedBlock, Options, Plan, Project, read_leniently};
use crate::os;
use crate::recorder::client::json::items;

pub const PLUGIN: &str = ".opencode/plugins/atwz.js";
const SOURCE: &str = include_str!("plugin.js");
const WITH_SERVER: &str = "const HAS_SERVER = true;";
const WITHOUT_SERVER: &str = "const HAS_SERVER = false;";
const HIDDEN: MarkedBlock =
    MarkedBlock::between("# atwz install --client opencode: start", "# atwz install --client opencode: end");

/// Each keeps one version or both from loading a project's plugins.
const SWITCHES: [&str; 3] =
    ["OPENCODE_PURE", "OPENCODE_DISABLE_PROJECT_CONFIG", "OPENCODE_CONFIG_PROJECT_DISABLE"];

impl Installer for OpenCode {
    fn tested_versions(&self) -> &'static [&'static str] {
        &["1.19.5", super::TESTED_VERSION]
    }

    fn install(&self, project: &Project, options: Options) -> Result<Plan> {
        let mut plan = Plan::default();
        plan.hide(project, &HIDDEN, &[PLUGIN])?;
        let installed = installed(project)?;
        if installed.is_none() {
            plan.back_up(project, PLUGIN, project.read(PLUGIN)?.as_deref())?;
        }
        if options.solo && installed.is_none_or(|plugin| is_solo(&plugin)) {
            plan.write(project, PLUGIN, Some(SOURCE.replace(WITH_SERVER, WITHOUT_SERVER).into()), "hooks")?;
        } else {
            plan.write(project, PLUGIN, Some(SOURCE.into()), "hooks, the MCP server")?;
        }
        Ok(plan)
    }

    fn uninstall(&self, project: &Project, _local_only: bool) -> Result<Plan> {
        let mut plan = Plan::default();
        if installed(project)?.is_some() {
            let before = plan.take_backup(project, PLUGIN)?;
            plan.write(project, PLUGIN, before, "")?;
        }
        plan.unhide(project, &HIDDEN, &[PLUGIN])?;
        Ok(plan)
    }

    fn survey(&self, project: &Project) -> Result<InstallState> {
        let installed = installed(project)?;
        let by_variable = SWITCHES.iter().find(|name| switch(name) == Some(true));
        let mut survey = InstallState {
            installed: installed.is_some(),
            solo: installed.is_some_and(|plugin| is_solo(&plugin)),
            disabled: by_variable
                .map(|name| format!("{name} is set"))
                .or_else(|| removing_the_plugin(project.root())),
            ..InstallState::default()
        };
        if variable("OPENCODE_DB").is_some_and(|database| database == ":memory:") {
            survey.caveats.push((
                "OPENCODE_DB keeps OpenCode's sessions in memory, where they cannot be read".into(),
                "unset it, or name a file".into(),
            ));
        }
        Ok(survey)
    }
}

/// The plugin's file, if it is ours.
fn installed(project: &Project) -> Result<Option<Vec<u8>>> {
    Ok(project.read(PLUGIN)?.filter(|file| file.starts_with(b"// Installed by `atwz install")))
}

fn is_solo(plugin: &[u8]) -> bool {
    memmem::find(plugin, WITHOUT_SERVER.as_bytes()).is_some()
}

/// In version 2 an entry `-ID` or `-*` of `plugins` turns plugins off, and a later one without `-` turns them on.
fn removing_the_plugin(project: &Path) -> Option<String> {
    let shared = variable("XDG_CONFIG_HOME").map(PathBuf::from).or_else(|| Some(os::home()?.join(".config")));
    let users = variable("OPENCODE_CONFIG_DIR").map(PathBuf::from).or_else(|| Some(shared?.join("opencode")));
    let mut setting = None;
    for folder in users.into_iter().chain([project.to_owned(), project.join(".opencode")]) {
        for file in ["opencode.json", "opencode.jsonc"].map(|name| folder.join(name)) {
            for entry in items(&read_leniently(&file)["plugins"]).filter_map(|entry| entry.as_str()) {
                match entry {
                    "-atwz" | "-*" => {
                        setting = Some(format!("{} lists `{entry}` in `plugins`", file.display()))
                    }
                    "atwz" | "*" => setting = None,
                    _ => {}
                }
            }
        }
    }
    setting
}
