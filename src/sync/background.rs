//! Syncing as a Claude Code session starts and ends, on machines whose user has asked for it.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};

use super::choice;
use crate::model::text;
use crate::os::process::spawn_detached;
use crate::store::Store;

const AUTOMATIC: &str = "atwz.autoSync";

/// A connection that hangs must not keep later syncs waiting. Dying at any point is safe.
const LONGEST: Duration = Duration::from_secs(600);

pub fn set_automatic(store: &Store, on: bool) -> Result<()> {
    clear_failure(store);
    store.set_config(AUTOMATIC, &on.to_string())
}

/// Starts `atwz sync` apart from this process and returns at once. Does nothing unless the user opted in.
pub fn start_in_background(store: &Store) -> Result<()> {
    let is_on = |value: String| ["true", "yes", "on", "1"].contains(&value.to_lowercase().as_str());
    if !store.config(AUTOMATIC).is_some_and(is_on) || choice::remembered(store)?.is_none() {
        return Ok(());
    }
    let log = File::options().create(true).append(true).open(log_path(store));
    let mut sync = Command::new(std::env::current_exe()?);
    sync.arg("sync").current_dir(store.location().project_root());
    spawn_detached(&mut sync, log?.into(), Some(LONGEST)).context("cannot start a sync in the background")
}

/// Why the last sync in the background failed, unless a sync or a push has worked since.
pub fn background_failure(store: &Store) -> Option<String> {
    let log = format!("\n{}", fs::read_to_string(log_path(store)).ok()?);
    let (_, last) = log.rsplit_once("\nerror: ")?;
    Some(text::one_line(last.split("\nhint: ").next()?))
}

pub fn clear_failure(store: &Store) {
    // Another sync may have the log open, so it is emptied and not removed. Usually there is none.
    let _ = File::options().write(true).truncate(true).open(log_path(store));
}

fn log_path(store: &Store) -> PathBuf {
    store.location().state_dir().join("sync.log")
}
