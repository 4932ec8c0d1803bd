//! Linked worktrees. Codex runs the main worktree's hooks in one only if it has a folder `.codex`, and takes
//! the MCP server from that folder. So a worktree without one is given a `config.toml`.

use std::path::PathBuf;
use std::{fs, io};

use super::config;
use crate::store::Location;

/// The file of each of these worktrees that is linked and has no folder for it.
pub fn missing_files(tops: &[PathBuf]) -> Vec<PathBuf> {
    let lacking = tops.iter().filter(|top| top.join(".git").is_file() && !top.join(".codex").exists());
    lacking.map(|top| top.join(config::FILE)).collect()
}

/// The files that these worktrees were given, and that nobody has changed since.
pub fn given_files(tops: &[PathBuf]) -> Vec<PathBuf> {
    let ours = [true, false].map(config::for_a_worktree);
    let files = tops.iter().map(|top| top.join(config::FILE));
    files.filter(|file| fs::read(file).is_ok_and(|content| ours.contains(&content))).collect()
}

/// Serves the worktrees that were made after the installation.
pub fn reach(location: &Location) -> io::Result<()> {
    for file in missing_files(&location.worktrees()) {
        let main = fs::read(location.project_root().join(config::FILE)).unwrap_or_default();
        let content = config::for_a_worktree(config::has_server(&main).unwrap_or(false));
        file.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(file, content)?;
    }
    Ok(())
}
