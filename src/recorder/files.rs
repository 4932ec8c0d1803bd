//! Reads files that may be missing or half written: the clients', and our own notes on sessions.

use std::fs;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

pub fn children(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

pub fn json<T: DeserializeOwned>(file: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

/// Whether a folder is in one of the worktrees `tops`. A repository that lies in one is another project.
pub fn is_in(tops: &[PathBuf], folder: &Path) -> bool {
    let is_top = |dir: &Path| tops.iter().any(|top| top == dir);
    folder.ancestors().find(|dir| is_top(dir) || dir.join(".git").exists()).is_some_and(is_top)
}
