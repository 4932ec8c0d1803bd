//! The log of what went wrong in hooks, which never show an error themselves.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::PathBuf;

use serde::Serialize;

use super::{LocalFile, Location};
use crate::format::redact::Redactor;
use crate::format::{Time, text, time};
use crate::os::disk;

/// The log starts afresh at this size, and the one before it is kept.
const LARGEST: u64 = 64 * 1024;
const LONGEST_MESSAGE: usize = 500;

#[derive(Debug, Serialize)]
pub struct HookError {
    pub at: Time,
    pub message: String,
}

pub fn path(location: &Location) -> PathBuf {
    location.file(LocalFile::HookErrors)
}

/// Oldest first.
pub fn read(location: &Location) -> Vec<HookError> {
    let log = fs::read(path(location)).unwrap_or_default();
    let entry = |line: &str| {
        let (at, message) = line.split_once(' ')?;
        Some(HookError { at: time::parse_utc(at)?, message: message.to_owned() })
    };
    text::decode(&log).lines().filter_map(entry).collect()
}

/// There is nowhere left to report a failure to log.
pub fn log(location: &Location, now: Time, what: &str, error: &anyhow::Error) {
    let message = format!("{what}: {error:#}");
    let message = text::cut(&text::one_line(&Redactor::default().text(&message)), LONGEST_MESSAGE);
    let _ = append(location, &format!("{} {message}\n", time::stamp(now)));
}

fn append(location: &Location, line: &str) -> io::Result<()> {
    let log = path(location);
    if log.metadata().is_ok_and(|log| log.len() > LARGEST) {
        disk::rename(&log, log.with_extension("log.old"))?;
    }
    OpenOptions::new().create(true).append(true).open(log)?.write_all(line.as_bytes())
}
