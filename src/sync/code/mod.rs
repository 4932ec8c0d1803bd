//! Snapshots of the code that was never pushed.
//!
//! A snapshot is laid out as a stash is: a commit of the files on disk, whose parents are HEAD, unless
//! that is unborn, and a commit of the index.

mod restore;
mod state;
mod take;
pub mod transfer;

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use self::restore::{is_here, restore, restore_to};
pub use self::state::record_worktrees;
pub use self::take::take;
use crate::model::Time;
use crate::store::{LATEST, Location, Oid, PAST, Remote, Store};

const SETTING: &str = "atwz.code";
const OFF: &str = "false";
const LOCAL: &str = "true";

/// `None` while no snapshots are taken. Otherwise, the remote that they go to, if they leave this machine.
pub fn setting(store: &Store) -> Option<Option<String>> {
    store.config(SETTING).filter(|value| value != OFF).map(|value| Some(value).filter(|value| value != LOCAL))
}

pub fn remote(store: &Store) -> Result<Option<Remote>> {
    setting(store).flatten().map(|name| store.remote(&name, store.location().project_root())).transpose()
}

pub fn turn_on(store: &Store, remote: Option<&Remote>) -> Result<()> {
    store.set_config(SETTING, remote.map_or(LOCAL, Remote::name))
}

pub fn turn_off(store: &Store) -> Result<()> {
    store.set_config(SETTING, OFF)
}

/// The store as each worktree of the code has it.
pub fn worktrees(location: &Location) -> Vec<Store> {
    let tops = location.worktrees().into_iter().filter(|top| top.join(".git").exists());
    let is_code = |store: &Store| store.code_branch().is_none_or(|branch| branch != store.branch());
    tops.filter_map(|top| Store::open(&top).ok()?).filter(is_code).collect()
}

#[derive(Clone, Serialize)]
pub struct Snapshot {
    pub id: Oid,
    pub time: Time,
    #[serde(flatten)]
    pub label: Label,
    pub head: Option<Oid>,
    /// Whether it is the last of its worktree.
    pub latest: bool,
    #[serde(skip)]
    pub index: Oid,
    #[serde(skip)]
    name: String,
}

/// What a snapshot's message says, as JSON on its last line.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Label {
    /// As `CLONE/WORKTREE`.
    pub place: String,
    pub branch: Option<String>,
    pub left_out: Vec<LeftOut>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct LeftOut {
    pub path: String,
    pub why: String,
}

impl Snapshot {
    /// `None` if the ref holds something else.
    fn read(store: &Store, name: String, id: Oid) -> Option<Self> {
        let commit = store.commit(id).ok()?;
        let label = serde_json::from_str(commit.message.lines().last()?).ok()?;
        let (&index, before) = commit.parents.split_last()?;
        Some(Self {
            id,
            time: commit.time,
            label,
            head: before.first().copied(),
            latest: name.starts_with(LATEST),
            index,
            name,
        })
    }

    fn latest_of(store: &Store, place: &str) -> Option<Self> {
        Self::read(store, format!("{LATEST}{place}"), store.code_snapshot(place)?)
    }
}

/// Every snapshot in this repository, newest first.
pub fn all(store: &Store) -> Result<Vec<Snapshot>> {
    let refs = [store.refs(LATEST)?, store.refs(PAST)?].concat();
    let mut all: Vec<Snapshot> =
        refs.into_iter().filter_map(|(name, id)| Snapshot::read(store, name, id?)).collect();
    // The names of earlier ones count up, which orders those of one second.
    all.sort_by(|one, other| (other.time, other.latest, &other.name).cmp(&(one.time, one.latest, &one.name)));
    Ok(all)
}
