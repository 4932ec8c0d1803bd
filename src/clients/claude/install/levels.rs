//! What the settings of the organisation, the project and the user say, taken together.

use std::path::PathBuf;

use serde_json::Value;

use super::{LOCAL_SETTINGS, SHARED_SETTINGS};
use crate::caller::variable;
use crate::clients::claude::profile;
use crate::clients::install::Project;
use crate::recorder::client::json::items;
use crate::recorder::files;

/// An organisation's settings, on Linux, macOS and Windows.
const MANAGED: [&str; 3] =
    ["/etc/claude-code", "/Library/Application Support/ClaudeCode", r"C:\Program Files\ClaudeCode"];

/// With one of these set, the client runs no hooks.
const BARE_MODES: [&str; 2] = ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"];

/// Whether the hooks come from the marketplace's plugin.
pub fn has_plugin(project: &Project) -> bool {
    levels(project)
        .find_map(|(settings, _)| settings["enabledPlugins"]["atwz@atwz"].as_bool())
        .unwrap_or(false)
}

/// The setting that keeps our hooks from running, if there is one.
pub fn hooks_turned_off(project: &Project) -> Option<String> {
    let sets = |file: PathBuf, key: &str| format!("{} sets `{key}`", file.display());
    let last_word =
        levels(project).find_map(|(settings, file)| Some((settings["disableAllHooks"].as_bool()?, file)));
    if let Some((true, file)) = last_word {
        return Some(sets(file, "disableAllHooks"));
    }
    for (settings, file) in read(managed_files()) {
        if settings["allowManagedHooksOnly"] == true {
            return Some(sets(file, "allowManagedHooksOnly"));
        }
        let plugins_only = &settings["strictPluginOnlyCustomization"];
        if (*plugins_only == true || items(plugins_only).any(|part| part == "hooks")) && !has_plugin(project)
        {
            return Some(sets(file, "strictPluginOnlyCustomization"));
        }
    }
    let is_on = |value: String| ["1", "true", "yes", "on"].contains(&value.to_lowercase().as_str());
    let mode = BARE_MODES.into_iter().find(|name| variable(name).is_some_and(is_on))?;
    Some(format!("the environment sets `{mode}`"))
}

/// The settings that apply here, each with its file. The first that says anything has the last word.
fn levels(project: &Project) -> impl Iterator<Item = (Value, PathBuf)> {
    let own = [LOCAL_SETTINGS, SHARED_SETTINGS].map(|file| project.root().join(file));
    let users = profile().map(|profile| profile.join("settings.json"));
    read(managed_files().chain(own).chain(users))
}

fn managed_files() -> impl Iterator<Item = PathBuf> {
    MANAGED.into_iter().map(PathBuf::from).flat_map(|folder| {
        let mut found = files::children(&folder.join("managed-settings.d"));
        found.sort();
        found.into_iter().rev().chain([folder.join("managed-settings.json")])
    })
}

fn read(paths: impl Iterator<Item = PathBuf>) -> impl Iterator<Item = (Value, PathBuf)> {
    paths.filter_map(|file| Some((files::json(&file)?, file)))
}
