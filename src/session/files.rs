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
