//! Codex's `config.toml`: our MCP server in the project's, and the settings that keep hooks from running.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;
use toml_edit::{DocumentMut, Item};

use crate::clients::install::{MarkedBlock, hooks};
use crate::error::ErrorKind;
use crate::format::text;
use crate::recorder::files;

pub const FILE: &str = ".codex/config.toml";
const SERVER: [&str; 3] = ["[mcp_servers.atwz]", "command = \"atwz\"", "args = [\"mcp\"]"];
const BLOCK: MarkedBlock = MarkedBlock::COMMENT;

/// Fails if Codex could not read the file either.
fn parse(config: &[u8]) -> Result<DocumentMut> {
    text::decode(config).parse().map_err(|error| {
        ErrorKind::Invalid.refuse(
            format!("{FILE}: {error}"),
            "mend it, and write each server as a table of its own, such as [mcp_servers.NAME]",
        )
    })
}

fn lookup<'a>(config: &'a DocumentMut, keys: &[&str]) -> Option<&'a Item> {
    keys.iter().try_fold(config.as_item(), |item, key| item.get(key))
}

pub fn has_server(config: &[u8]) -> Result<bool> {
    Ok(lookup(&parse(config)?, &["mcp_servers", "atwz"]).is_some())
}

/// Whatever else is between our markers stays: Codex puts a new table before a file's last comment.
pub fn with_server(config: &[u8]) -> Result<Vec<u8>> {
    let mut lines = BLOCK.lines(config, FILE)?;
    lines.extend(SERVER.map(Vec::from));
    let config = BLOCK.set(config, lines.join(&b'\n'), FILE)?;
    parse(&config).map(|_| config)
}

/// All of the file, for a linked worktree that has none.
pub fn for_a_worktree(has_server: bool) -> Vec<u8> {
    let body = if has_server { SERVER.join("\n") } else { String::new() };
    BLOCK.set(b"", body, FILE).unwrap_or_default()
}

/// Takes out our markers, and our server unless something was added to it. `None` if there are no markers.
pub fn without_server(config: &[u8]) -> Result<Option<Vec<u8>>> {
    let Some(block) = BLOCK.find(config, FILE)? else { return Ok(None) };
    let mut inside: Vec<&[u8]> =
        config[block.clone()].split_inclusive(|&byte| byte == b'\n').skip(1).collect();
    inside.pop();
    let header = inside.iter().position(|line| line.trim_ascii() == SERVER[0].as_bytes());
    if let Some(header) = header.filter(|_| is_server_as_installed(config)) {
        for own in SERVER {
            if let Some(found) = inside[header..].iter().position(|line| line.trim_ascii() == own.as_bytes())
            {
                inside.remove(header + found);
            }
        }
    }
    if inside.iter().all(|line| line.trim_ascii().is_empty()) {
        return BLOCK.remove(config, FILE);
    }
    let after = &config[block.end..];
    let after = after.strip_prefix(b"\r\n").or(after.strip_prefix(b"\n")).unwrap_or(after);
    Ok(Some([&config[..block.start], &inside.concat(), after].concat()))
}

/// Whether the server has our lines and nothing else. A file that is broken elsewhere does not say otherwise.
fn is_server_as_installed(config: &[u8]) -> bool {
    let Ok(parsed) = parse(config) else { return true };
    let has_line =
        |own: &&str| config.split(|&byte| byte == b'\n').any(|line| line.trim_ascii() == own.as_bytes());
    let server = lookup(&parsed, &["mcp_servers", "atwz"]).and_then(Item::as_table_like);
    server.is_some_and(|server| server.len() == SERVER.len() - 1) && SERVER.iter().all(has_line)
}

/// The files that Codex takes its settings from, the one that prevails first.
pub struct Layers(Vec<(PathBuf, DocumentMut)>);

impl Layers {
    pub fn of(project: &Path) -> Self {
        let system = PathBuf::from(if cfg!(windows) { r"C:\ProgramData\OpenAI\Codex" } else { "/etc/codex" });
        let mut paths =
            vec![system.join("requirements.toml"), system.join("managed_config.toml"), project.join(FILE)];
        paths.extend(super::profile().map(|profile| profile.join("config.toml")));
        paths.push(system.join("config.toml"));
        let read = |path: PathBuf| Some((parse(&fs::read(&path).ok()?).ok()?, path));
        Self(paths.into_iter().filter_map(read).map(|(config, path)| (path, config)).collect())
    }

    fn setting(&self, keys: &[&str]) -> Option<(&Path, &Item)> {
        self.0.iter().find_map(|(path, config)| Some((path.as_path(), lookup(config, keys)?)))
    }

    /// Says which file gives a switch that value, if one does.
    fn switched(&self, keys: &[&str], to: bool) -> Option<String> {
        let (path, value) = self.setting(keys)?;
        (value.as_bool() == Some(to)).then(|| format!("{} sets `{}` to {to}", path.display(), keys.join(".")))
    }

    pub fn turning_off_hooks(&self) -> Option<String> {
        let profile = self.setting(&["profile"]).and_then(|(_, name)| name.as_str()).unwrap_or_default();
        // `codex_hooks` is the feature's former name.
        let features: [&[&str]; 4] = [
            &["profiles", profile, "features", "hooks"],
            &["profiles", profile, "features", "codex_hooks"],
            &["features", "hooks"],
            &["features", "codex_hooks"],
        ];
        let feature = features.into_iter().find(|keys| self.setting(keys).is_some());
        feature
            .and_then(|keys| self.switched(keys, false))
            .or_else(|| self.switched(&["allow_managed_hooks_only"], true))
    }

    pub fn distrusting(&self, top: &Path) -> Option<String> {
        let (path, level) = self.setting(&["projects", top.to_str()?, "trust_level"])?;
        (level.as_str() == Some("untrusted"))
            .then(|| format!("{} sets the `trust_level` of {} to untrusted", path.display(), top.display()))
    }

    /// What Codex keeps of each hook in these files: the file, `EVENT:GROUP:INDEX`, and the state.
    fn states<'a>(
        &'a self,
        hooks_files: &'a [PathBuf],
    ) -> impl Iterator<Item = (&'a Path, &'a str, &'a Item)> {
        let tables =
            self.0.iter().filter_map(|(_, config)| lookup(config, &["hooks", "state"])?.as_table_like());
        tables.flat_map(|table| table.iter()).filter_map(|(key, state)| {
            let (third_last, _) = key.rmatch_indices(':').nth(2)?;
            let file = hooks_files.iter().find(|file| *file == Path::new(&key[..third_last]))?;
            Some((file.as_path(), &key[third_last + 1..], state))
        })
    }

    pub fn has_approved(&self, hooks_files: &[PathBuf]) -> bool {
        self.states(hooks_files).next().is_some()
    }

    /// Codex lets a user turn single hooks off.
    pub fn turning_off_ours(&self, hooks_files: &[PathBuf]) -> Option<String> {
        let is_off = |state: &Item| state.get("enabled").and_then(Item::as_bool) == Some(false);
        let (_, place, _) =
            self.states(hooks_files).find(|(file, place, state)| is_off(state) && is_ours(file, place))?;
        Some(format!("Codex's config.toml sets `enabled` to false in the `hooks.state` of our hook {place}"))
    }
}

/// `place` spells the event in snake case.
fn is_ours(hooks_file: &Path, place: &str) -> bool {
    let settings: Value = files::json(hooks_file).unwrap_or_default();
    let Some((event, indices)) = place.split_once(':') else { return false };
    let mut events = settings["hooks"].as_object().into_iter().flatten();
    let groups = events.find(|(name, _)| name.eq_ignore_ascii_case(&event.replace('_', "")));
    let hook =
        groups.and_then(|(_, groups)| groups.pointer(&format!("/{}", indices.replace(':', "/hooks/"))));
    hook.is_some_and(hooks::is_ours)
}
