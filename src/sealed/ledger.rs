//! What this clone knows one remote to have of the record.
//!
//! It is one commit under `refs/atwz/ledgers/` in the record, so it changes all at once. Its folder
//! `confirmed/` has each file in the version that the remote is known to hold, and a folder named after
//! each part's commit has that part's files. If it is lost, the parts are only read again.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::format::journal::{Card, Forgotten};
use crate::format::worktree::Worktree;
use crate::format::{SessionDir, Settings, Time, ZonePath};
use crate::record::{self, pins, sessions};
use crate::store::{Oid, Remote, Snapshot, Store, Transaction};

const LEDGERS: &str = "refs/atwz/ledgers/";

pub struct RecordLedger<'s> {
    name: String,
    files: Snapshot<'s>,
    pub notes: Notes,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Notes {
    /// The level of each part that has been read or written, by its commit on the remote.
    pub parts: BTreeMap<String, u32>,
    /// Whether the next push must replace every part, as after `forget` or damage.
    pub owes_all: bool,
    /// The id of `forgotten.txt` when the parts were last read.
    pub forgotten: Option<Oid>,
}

/// What the record has that a remote is not known to have.
#[derive(Default, Serialize)]
pub struct Unsent {
    /// The sessions with new steps, the last at work first.
    pub sessions: Vec<Card>,
    pub pins: usize,
    /// The notes of what worktrees have not committed.
    pub worktrees: usize,
    /// Whether the sealed copy still holds something that was forgotten, or has been damaged.
    pub replaces_all: bool,
}

impl Unsent {
    pub fn is_empty(&self) -> bool {
        self.sessions.is_empty() && self.pins + self.worktrees == 0 && !self.replaces_all
    }

    /// As in "2 sessions and 1 pin".
    pub fn described(&self) -> String {
        let counts =
            [(self.sessions.len(), "session"), (self.pins, "pin"), (self.worktrees, "worktree's note")];
        let counts = counts.into_iter().filter(|(count, _)| *count > 0);
        let parts = Vec::from_iter(counts.map(|(count, noun)| crate::format::text::count(count, noun)));
        if parts.is_empty() { "a new copy of the record".into() } else { parts.join(" and ") }
    }
}

/// Uses no network.
pub fn unsent(zone: &Store, remote: &Remote) -> Result<Unsent> {
    let Some(store) = zone.record()? else { return Ok(Unsent::default()) };
    let (ledger, tip) = (RecordLedger::read(store, remote)?, record::snapshot(zone)?);
    let owed = ledger.owed(&tip)?;
    let dirs: BTreeSet<SessionDir> = owed.iter().filter_map(SessionDir::around).collect();
    let mut sessions: Vec<Card> =
        dirs.iter().filter_map(|dir| sessions::card(&tip, dir).transpose()).collect::<Result<_>>()?;
    sessions.sort_by_key(|card| std::cmp::Reverse(card.last));
    let count = |folder: ZonePath| owed.iter().filter(|path| path.is_within(&folder)).count();
    Ok(Unsent {
        sessions,
        pins: count(pins::folder()),
        worktrees: count(Worktree::folder()),
        replaces_all: ledger.notes.owes_all,
    })
}

/// Empties every ledger of files, which may hold what was forgotten, so that the next push to each remote
/// replaces all its parts. Returns whether any remote has one.
pub fn forget_contents(record: &Transaction, now: Time) -> Result<bool> {
    let (store, mut is_on_a_remote) = (record.store(), false);
    for (name, _) in store.refs(LEDGERS)? {
        let mut ledger = RecordLedger::named(store, name)?;
        // A remote whose parts are all from after the forgetting has nothing else, and keeps its ledger.
        if ledger.notes.owes_all || ledger.notes.forgotten != record.blob_id(&Forgotten::path())? {
            ledger.files = store.snapshot(None)?;
            ledger.notes.owes_all = !ledger.notes.parts.is_empty();
            is_on_a_remote |= ledger.notes.owes_all;
            ledger.save(record, now)?;
        }
    }
    Ok(is_on_a_remote)
}

/// Makes this clone read every part of every remote again.
pub fn forget_ledgers(record: &Store) -> Result<()> {
    let names = record.refs(LEDGERS)?.into_iter().map(|(name, _)| name);
    names.chain([OUTGOING.to_owned()]).try_for_each(|name| record.delete_ref(&name))
}

impl<'s> RecordLedger<'s> {
    pub fn read(record: &'s Store, remote: &Remote) -> Result<Self> {
        Self::named(record, format!("{LEDGERS}{}", remote.key()))
    }

    fn named(record: &'s Store, name: String) -> Result<Self> {
        let commit = record.read_ref(&name).ok().flatten().filter(|&commit| record.has_commit(commit));
        let notes = commit.and_then(|commit| serde_json::from_str(&record.commit(commit).ok()?.message).ok());
        Ok(Self { name, files: record.snapshot(commit)?, notes: notes.unwrap_or_default() })
    }

    pub fn save(&self, record: &Transaction, now: Time) -> Result<()> {
        record.set_aside(&self.name, &self.files, &serde_json::to_string(&self.notes)?, now).map(drop)
    }

    /// The files of `tip` that the remote is not known to have in that version.
    pub fn owed(&self, tip: &Snapshot) -> Result<Vec<ZonePath>> {
        let changes = self
            .files
            .store()
            .tree_changes(self.files.folder_id(&confirmed())?, tip.folder_id(&ZonePath::root())?)?;
        let new = changes.into_iter().filter(|change| change.new.is_some()).map(|change| change.path);
        // Each part says its own format.
        Ok(new.filter(|path| *path != Settings::path()).collect())
    }

    /// The files of a part that has been read or written.
    pub fn files_of(&self, part: &str) -> Result<Vec<(ZonePath, Oid)>> {
        let changes =
            self.files.store().tree_changes(None, self.files.folder_id(&ZonePath::root().child(part)?)?)?;
        Ok(changes.into_iter().filter_map(|change| Some((change.path, change.new?))).collect())
    }

    /// Notes a part, whose files are the tree `files`.
    pub fn add_part(&mut self, part: &str, level: u32, files: Option<Oid>) -> Result<()> {
        self.notes.parts.insert(part.into(), level);
        files.map_or(Ok(()), |files| self.files.link_folder(&ZonePath::root().child(part)?, files))
    }

    pub fn remove_part(&mut self, part: &str) -> Result<()> {
        self.notes.parts.remove(part);
        self.files.remove(&ZonePath::root().child(part)?)
    }

    /// Notes which version of a file the remote has, or that it may have none.
    pub fn confirm(&mut self, path: &ZonePath, blob: Option<Oid>) -> Result<()> {
        let path = confirmed().join(path.as_str());
        match blob {
            Some(blob) => self.files.link(&path, blob),
            None => self.files.remove(&path),
        }
    }

    /// Notes that the remote has all of `tip`.
    pub fn confirm_all(&mut self, tip: &Snapshot) -> Result<()> {
        tip.folder_id(&ZonePath::root())?.map_or(Ok(()), |tree| self.files.link_folder(&confirmed(), tree))
    }
}

fn confirmed() -> ZonePath {
    ZonePath::root().join("confirmed")
}

/// Names the last part that was written, for git to bundle.
pub const OUTGOING: &str = "refs/atwz/outgoing";
