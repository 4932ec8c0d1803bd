//! The tips that `push --force` may replace: those that a rewrite here took into account whole.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use crate::os::disk;
use crate::state::LocalFile;
use crate::store::{Oid, Store};

/// Stands for a ref's name beside the branch's own old tip, which plain git may have pushed anywhere.
pub const ANY_REMOTE: &str = "-";

fn path(store: &Store) -> PathBuf {
    store.location().file(LocalFile::Leases)
}

/// Each old tip, after the ref that recorded it.
fn read(store: &Store) -> Vec<(String, Oid)> {
    let file = fs::read_to_string(path(store)).unwrap_or_default();
    let lease =
        |line: &str| line.split_once(' ').and_then(|(tip, name)| Some((name.to_owned(), tip.parse().ok()?)));
    file.lines().filter_map(lease).collect()
}

fn write(store: &Store, leases: &[(String, Oid)]) -> Result<()> {
    match leases.iter().map(|(name, tip)| format!("{tip} {name}\n")).collect::<String>() {
        file if file.is_empty() => Ok(disk::remove(&path(store))?),
        file => store.replace_file(&path(store), file.as_bytes()),
    }
}

pub fn tips(store: &Store) -> Vec<Oid> {
    read(store).into_iter().map(|(_, tip)| tip).collect()
}

pub fn is_held_on_a_remote(store: &Store) -> bool {
    read(store).iter().any(|(name, _)| name != ANY_REMOTE)
}

pub fn add(store: &Store, leases: Vec<(String, Oid)>) -> Result<()> {
    if leases.is_empty() { Ok(()) } else { write(store, &[read(store), leases].concat()) }
}

/// Ends the leases on the remotes that are now known to be at `tip`.
pub fn release(store: &Store, tip: Oid) -> Result<()> {
    let mut leases = read(store);
    let before = leases.len();
    leases.retain(|(name, _)| name != ANY_REMOTE && store.read_ref(name).ok().flatten() != Some(tip));
    if leases.len() == before { Ok(()) } else { write(store, &leases) }
}
