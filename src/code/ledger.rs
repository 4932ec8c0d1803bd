//! What this clone knows one remote to have of the snapshots. If it is lost, they are only read again.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::format::Time;
use crate::os::disk;
use crate::store::{CodeRefs, CodeStore, Inventory, Oid, Remote, Store};

const LEDGER: &str = "ledger-";
const DELETED: &str = "deleted-branches";

/// What a remote says that it has. Each sealed bundle starts with one.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RemoteIndex {
    pub format: u32,
    pub inventory: Inventory,
    /// The oldest first. Each needs those before it.
    pub parts: Vec<Part>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Part {
    pub name: String,
    pub at: Time,
    pub bytes: u64,
    /// Those whose objects it completed, whether or not they are still kept.
    pub snapshots: Vec<Oid>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CodeLedger {
    /// As git takes it.
    remote: String,
    pub index: RemoteIndex,
    /// The commits of the sealed refs, when they were last read or written.
    pub refs: BTreeSet<Oid>,
    /// The store's packing mark when they were read. Under another, it may no longer have all their objects.
    pub packing_mark: u64,
    /// Whether the next sending must replace every sealed ref, as after damage.
    pub owes_all: bool,
    /// The plain snapshots of release 0.2 that are there, and whether each is the user's own.
    pub plain: BTreeMap<Oid, bool>,
}

impl CodeLedger {
    pub fn read(project: &Store, remote: &Remote) -> Self {
        Self {
            remote: remote.name().into(),
            ..CodeStore::note(project, &format!("{LEDGER}{}", remote.key()))
        }
    }

    pub fn save(&self, project: &Store, remote: &Remote) -> Result<()> {
        CodeStore::set_note(project, &format!("{LEDGER}{}", remote.key()), self)
    }

    /// One for each remote that has ever been found to have snapshots, or been sent any.
    pub fn all(project: &Store) -> Result<Vec<(Remote, Self)>> {
        let mut all = Vec::new();
        for name in disk::names(&CodeStore::notes_dir(project))?.iter().filter(|it| it.starts_with(LEDGER)) {
            let ledger: Self = CodeStore::note(project, name);
            // A remote may have been given another URL since.
            let remote = Remote::remembered(project, &ledger.remote).ok();
            all.extend(remote.filter(|remote| name.ends_with(remote.key())).map(|remote| (remote, ledger)));
        }
        Ok(all)
    }

    /// Has every remote's snapshots read again.
    pub fn forget_all(project: &Store) -> Result<()> {
        let dir = CodeStore::notes_dir(project);
        let mut ledgers = disk::names(&dir)?.into_iter().filter(|name| name.starts_with(LEDGER));
        Ok(ledgers.try_for_each(|name| disk::remove(&dir.join(name)))?)
    }

    /// Whether the snapshot can be counted on to come back from the remote.
    pub fn has(&self, snapshot: Oid) -> bool {
        !self.owes_all && self.index.inventory.snapshots.contains_key(&snapshot)
    }

    /// The snapshots whose objects are in the sealed refs, with those that are no longer listed.
    pub fn sealed(&self) -> impl Iterator<Item = Oid> {
        let in_parts = self.index.parts.iter().flat_map(|part| &part.snapshots);
        self.index.inventory.snapshots.keys().chain(in_parts).copied()
    }

    pub fn own_plain(&self) -> impl Iterator<Item = Oid> {
        self.plain.iter().filter(|(_, is_own)| **is_own).map(|(id, _)| *id)
    }

    /// Whether the remote may still have something that was dropped.
    pub fn owes_removal(&self, code: &CodeStore) -> bool {
        self.sealed().chain(self.own_plain()).any(|id| code.dropped.contains(&id))
            || (self.owes_all && !code.dropped.is_empty())
    }
}

/// Notes which of git's records of `remote` are of branches that it has deleted, given the refs that it has.
/// Returns whether that is news.
pub fn note_deleted_branches(project: &Store, remote: &Remote, listed: &[(Oid, String)]) -> Result<bool> {
    let branches =
        BTreeSet::from_iter(listed.iter().filter_map(|(_, name)| name.strip_prefix("refs/heads/")));
    let names = project.named_remotes()?.into_iter().filter(|named| named.is_same(remote));
    let folders = Vec::from_iter(names.map(|named| format!("{}/", named.name())));
    let mut deleted = project.code_refs()?.tracking;
    deleted.retain(|name, _| {
        folders.iter().filter_map(|folder| name.strip_prefix(folder)).any(|branch| !branches.contains(branch))
    });
    if deleted == CodeStore::note(project, DELETED) {
        return Ok(false);
    }
    CodeStore::set_note(project, DELETED, &deleted).map(|()| true)
}

/// The tips that some remote is taken to have.
pub fn pushed(project: &Store, refs: &CodeRefs) -> Vec<Oid> {
    let deleted: BTreeMap<String, Oid> = CodeStore::note(project, DELETED);
    refs.tracking.iter().filter(|(name, tip)| deleted.get(*name) != Some(tip)).map(|(_, tip)| *tip).collect()
}
