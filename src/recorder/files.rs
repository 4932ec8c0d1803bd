//! Reads files that may be missing or half written: the clients', and our own notes on sessions.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

pub fn children(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

pub fn json<T: DeserializeOwned>(file: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

/// The last lines of a file, as many as have at most this many bytes.
pub fn end_of(path: &Path, most: u64) -> io::Result<String> {
    let start = path.metadata()?.len().saturating_sub(most);
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.seek(SeekFrom::Start(start))?;
    file.take(most).read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    Ok(if start == 0 { &text } else { text.split_once('\n').map_or("", |(_, whole)| whole) }.to_owned())
}
