//! From code to what lies behind it.

use std::path::{Component, Path};

use anyhow::Result;

use super::Caller;
use crate::audit::Why;
use crate::error::ErrorKind;

pub fn why(caller: &Caller, subject: &str, limit: usize) -> Result<Why> {
    let zone = caller.zone()?;
    let file = from_root(subject, caller.dir(), zone.store().location().worktree())?;
    caller.history(&zone)?.why(&file, limit)
}

/// Agents name files from the project's root, wherever the user stands.
fn from_root(typed: &str, dir: &Path, root: &Path) -> Result<String> {
    // Editors and compilers write `file:line`.
    let typed = typed
        .split_once(':')
        .filter(|(_, line)| line.starts_with(|c: char| c.is_ascii_digit()))
        .map_or(typed, |(file, _)| file);
    let mut path = if !dir.join(typed).exists() && root.join(typed).exists() { root } else { dir }.to_owned();
    for part in Path::new(typed).components() {
        match part {
            Component::ParentDir => drop(path.pop()),
            part => path.push(part),
        }
    }
    let resolved = crate::os::real_path(&path).unwrap_or_default();
    let file = path.strip_prefix(root).or(resolved.strip_prefix(root)).unwrap_or(&path).to_string_lossy();
    if file.trim_matches('/').is_empty() {
        return Err(ErrorKind::Invalid.refuse(
            "name a file or a folder in the project",
            "for all decisions, run `atwz log --decisions`",
        ));
    }
    Ok(file.into_owned())
}
