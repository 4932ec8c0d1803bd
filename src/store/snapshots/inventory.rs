//! What a snapshot is, and the list of those that are kept.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;

use serde::{Deserialize, Serialize};

use crate::format::{Time, worktree};
use crate::store::{Commit, Oid};

/// One piece of unpushed work at one moment: a worktree, a branch that none has checked out, or an entry
/// of the stash.
///
/// It is laid out as a stash is: a commit of the files on disk, whose parents are `head`, unless that is
/// unborn, and a commit of the index. The last line of its message is its label.
#[derive(Clone)]
pub struct CodeSnapshot {
    pub id: Oid,
    pub time: Time,
    pub label: Label,
    /// The commit that is checked out, the branch's tip, or the stash's own commit.
    pub head: Option<Oid>,
    pub index: Oid,
    pub entry: InventoryEntry,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum WorkKind {
    Worktree,
    Branch,
    Stash,
}

/// What a snapshot says of itself. Release 0.2 wrote the first three fields.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Label {
    /// As `CLONE/WORKTREE`, `CLONE/branches` or `CLONE/stash`.
    pub place: String,
    pub branch: Option<String>,
    pub left_out: Vec<LeftOut>,
    /// Greater than that of every snapshot which its clone knew, whatever the clocks say.
    pub order: u64,
    /// The uncommitted files, and the folders above them, that only their owner could read.
    pub private: BTreeSet<String>,
    /// By place, the order of the last snapshot that was restored into this worktree.
    pub built_on: BTreeMap<String, u64>,
    /// What `git stash list` calls an entry of the stash.
    pub stash: Option<String>,
    /// Whether `forget` has taken a text out of it.
    pub scrubbed: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct LeftOut {
    pub path: String,
    pub why: String,
}

/// The snapshots that a clone or a remote keeps.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Inventory {
    pub snapshots: BTreeMap<Oid, InventoryEntry>,
    /// Those that the user had removed. No merge brings them back.
    pub dropped: BTreeSet<Oid>,
    /// The greatest order that any snapshot has had.
    pub last_order: u64,
}

/// What is known of a snapshot, beside what it says itself.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct InventoryEntry {
    /// The pushed commits that its history stops at. It holds everything above them.
    pub bases: Vec<Oid>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ended: Option<End>,
    /// The other person who made it, with release 0.2. Such a snapshot is never sent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub whose: Option<String>,
    /// The ids that it had before `forget` took a text out of it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub formerly: Vec<Oid>,
}

/// How a snapshot stopped being the state of its worktree, branch or stash.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct End {
    pub at: Time,
    /// The order of the snapshot that replaced it. There is none if its worktree or branch was removed.
    pub by: Option<u64>,
    /// Set if some of its work was gone by then. It is the same for each rewrite of the same files.
    pub loss: Option<String>,
}

impl Inventory {
    /// Adds what `other` knows. A snapshot that has ended on either side has ended.
    pub fn add(&mut self, other: &Self) {
        for (&id, entry) in &other.snapshots {
            let ended = entry.ended.clone().or(self.snapshots.remove(&id).and_then(|known| known.ended));
            self.snapshots.insert(id, InventoryEntry { ended, ..entry.clone() });
        }
        self.dropped.extend(&other.dropped);
        self.snapshots.retain(|id, _| !self.dropped.contains(id));
        self.last_order = self.last_order.max(other.last_order);
    }
}

impl Label {
    pub const BRANCHES: &str = "branches";
    pub const STASH: &str = "stash";

    pub fn clone_name(&self) -> &str {
        worktree::clone_of(&self.place)
    }

    /// The part of its place that is the same on every machine.
    pub fn worktree_name(&self) -> &str {
        self.place.rsplit('/').next().unwrap_or_default()
    }

    pub fn kind(&self) -> WorkKind {
        match self.worktree_name() {
            Self::BRANCHES => WorkKind::Branch,
            Self::STASH => WorkKind::Stash,
            _ => WorkKind::Worktree,
        }
    }

    /// Names the worktree, branch or entry of the stash. Its snapshots replace one another.
    pub fn source(&self, head: Option<Oid>) -> String {
        let part = match self.kind() {
            WorkKind::Worktree => None,
            WorkKind::Branch => self.branch.clone(),
            WorkKind::Stash => head.map(|stash| stash.to_string()),
        };
        format!("{} {}", self.place, part.unwrap_or_default())
    }
}

impl Deref for CodeSnapshot {
    type Target = Label;

    fn deref(&self) -> &Label {
        &self.label
    }
}

impl CodeSnapshot {
    /// `None` if the commit is something else.
    pub fn parse(commit: &Commit, entry: InventoryEntry) -> Option<Self> {
        let label = serde_json::from_str(commit.message.lines().last()?).ok()?;
        let (&index, before) = commit.parents.split_last()?;
        Some(Self { id: commit.id, time: commit.time, label, head: before.first().copied(), index, entry })
    }

    pub fn source(&self) -> String {
        self.label.source(self.head)
    }

    /// The commit of the stash that it holds, if it is of an entry there.
    pub fn stash_commit(&self) -> Option<Oid> {
        if self.kind() == WorkKind::Stash { self.head } else { None }
    }

    pub fn is_mine(&self) -> bool {
        self.entry.whose.is_none()
    }

    /// Whether nothing has replaced it, as far as this clone knows.
    pub fn is_latest(&self) -> bool {
        self.entry.ended.is_none()
    }

    pub fn loss(&self) -> Option<&str> {
        self.entry.ended.as_ref()?.loss.as_deref()
    }

    /// Whether `other` is an earlier state of its place, or was restored into its worktree before it was taken.
    pub fn is_built_on(&self, other: &Self) -> bool {
        if self.place == other.place {
            return self.id != other.id && (other.order, other.time) <= (self.order, self.time);
        }
        self.built_on.get(&other.place).is_some_and(|&order| other.order <= order)
    }
}
