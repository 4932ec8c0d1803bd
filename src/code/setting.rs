//! Whether snapshots are taken, and where they go.

use anyhow::Result;

use crate::store::{Remote, Store};

/// One of the two words below, or a remote.
const SETTING: &str = "atwz.code";
const OFF: &str = "false";
const LOCAL: &str = "true";

pub fn is_on(store: &Store) -> bool {
    store.config(SETTING).is_some_and(|value| value != OFF)
}

/// Where snapshots go, if they leave this machine.
pub fn remote(store: &Store) -> Result<Option<Remote>> {
    let name = store.config(SETTING).filter(|value| value != OFF && value != LOCAL);
    name.map(|name| Remote::remembered(store, &name)?.push_target(store)).transpose()
}

pub fn turn_on(store: &Store, remote: Option<&Remote>) -> Result<()> {
    store.set_config(SETTING, remote.map_or(LOCAL, Remote::name))
}

pub fn turn_off(store: &Store) -> Result<()> {
    store.set_config(SETTING, OFF)
}
