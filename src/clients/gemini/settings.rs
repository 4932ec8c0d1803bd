//! The settings of Gemini CLI that keep hooks from running.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::caller::{switch, variable};
use crate::clients::install::read_leniently;
use crate::os;
use crate::recorder::client::json::items;

/// The files that the client takes its settings from, each by its name, the one that prevails first.
pub struct GeminiSettings(Vec<(String, Value)>);

impl GeminiSettings {
    /// The project's own, among those of the system and the user.
    pub fn around(name: &str, projects: Value) -> Self {
        let read = |path: PathBuf| (path.display().to_string(), read_leniently(&path));
        let system = variable("GEMINI_CLI_SYSTEM_SETTINGS_PATH").map_or_else(system_settings, PathBuf::from);
        let defaults = variable("GEMINI_CLI_SYSTEM_DEFAULTS_PATH")
            .map_or_else(|| system.with_file_name("system-defaults.json"), PathBuf::from);
        let mut files = vec![read(system), (name.into(), projects)];
        files.extend(super::profile().map(|profile| read(profile.join("settings.json"))));
        files.push(read(defaults));
        Self(files)
    }

    /// The file that turns off the switch at this JSON pointer, if one does.
    fn switching_off(&self, pointer: &str) -> Option<&str> {
        let (file, value) =
            self.0.iter().find_map(|(file, settings)| Some((file, settings.pointer(pointer)?)))?;
        (*value == false).then_some(file)
    }

    /// The setting that turns off the hook with this command.
    pub fn turning_off(&self, command: &str) -> Option<String> {
        if let Some(file) = self.switching_off("/hooksConfig/enabled") {
            return Some(format!("{file} sets `hooksConfig.enabled` to false"));
        }
        let lists_it =
            |settings: &Value| items(&settings["hooksConfig"]["disabled"]).any(|name| name == command);
        let (file, _) = self.0.iter().find(|(_, settings)| lists_it(settings))?;
        Some(format!("{file} lists `{command}` in `hooksConfig.disabled`"))
    }

    /// Of the rules that cover a folder, the one with the longest path decides.
    pub fn trust(&self, project: &Path) -> bool {
        if switch("GEMINI_RESTRICTED_MODE") == Some(true) {
            return false;
        }
        if let Some(is_trusted) = switch("GEMINI_CLI_TRUST_WORKSPACE") {
            return is_trusted;
        }
        if self.switching_off("/security/folderTrust/enabled").is_some() {
            return true;
        }
        let file = variable("GEMINI_CLI_TRUSTED_FOLDERS_PATH").map(PathBuf::from);
        let file = file.or_else(|| Some(super::profile()?.join("trustedFolders.json")));
        let rules = file.map(|file| read_leniently(&file)).unwrap_or_default();
        let covers = |(path, level): &(&String, &Value)| {
            let path = Path::new(path);
            let folder = if *level == "TRUST_PARENT" { path.parent().unwrap_or(path) } else { path };
            os::real_path(folder).is_ok_and(|folder| project.starts_with(folder))
        };
        let rule = rules.as_object().into_iter().flatten().filter(covers).max_by_key(|(path, _)| path.len());
        rule.is_some_and(|(_, level)| level != "DO_NOT_TRUST")
    }
}

fn system_settings() -> PathBuf {
    if cfg!(target_os = "macos") {
        "/Library/Application Support/GeminiCli/settings.json".into()
    } else if cfg!(windows) {
        r"C:\ProgramData\gemini-cli\settings.json".into()
    } else {
        "/etc/gemini-cli/settings.json".into()
    }
}
