//! Everything that the index keeps about one commit, read from git.

use anyhow::Result;

use super::checkpoints::RecentCheckpoints;
use super::entries::{self, NewEntry, ReplacedEntries};
use super::facts::Findings;
use super::walk::PlacedCommit;
use crate::audit::contribution::Contribution;
use crate::audit::terms;
use crate::format::journal::Owner;
use crate::format::{Action, Kind, ZonePath};
use crate::store::{Change, Store};

pub struct NewCommit<'a> {
    pub placed: &'a PlacedCommit,
    /// By `seq`.
    pub parents: Vec<u32>,
    pub action: Action,
    pub person: String,
    /// The terms of the message.
    pub message: String,
    pub moves: Vec<(ZonePath, ZonePath)>,
    pub files: Vec<NewFile>,
    pub findings: Findings,
    pub entries: Vec<NewEntry>,
    pub replaced: Vec<ReplacedEntries>,
}

pub struct NewFile {
    pub change: Change,
    pub own: bool,
    /// The terms of the lines added.
    pub terms: String,
}

impl<'a> NewCommit<'a> {
    pub fn read(
        store: &Store,
        placed: &'a PlacedCommit,
        parents: &[&PlacedCommit],
        checkpoints: &mut RecentCheckpoints,
    ) -> Result<Self> {
        let (ids, parents): (Vec<_>, Vec<_>) = parents.iter().map(|parent| (parent.id, parent.seq)).unzip();
        let mut contribution = Contribution::of(store, store.commit(placed.id)?, &ids)?;
        let mut findings = Findings::default();
        let (mut files, mut entries, mut replaced) = (Vec::new(), Vec::new(), Vec::new());
        for file in std::mem::take(&mut contribution.files) {
            replaced.extend(ReplacedEntries::in_file(store, &file.change.path, file.change.new)?);
            let mut terms = String::new();
            if let Some((mut revision, blob)) = file.revision(store)?.zip(file.change.new) {
                if Owner::of_page(&file.change.path).is_some() {
                    let (recorded, written) = entries::added(
                        &file.change.path,
                        blob,
                        false,
                        &revision,
                        &contribution.commit.person,
                    );
                    entries.extend(recorded);
                    revision.added = written;
                }
                terms = terms::spaced(&revision.added);
                findings.read(store, &contribution, &file.change.path, &revision, checkpoints)?;
            }
            files.push(NewFile { change: file.change, own: file.own, terms });
        }
        let message = match contribution.action.kind {
            Kind::Code | Kind::Journal | Kind::Share => String::new(),
            _ => terms::spaced(&contribution.message()),
        };
        let Contribution { commit, action, moves, .. } = contribution;
        Ok(Self {
            placed,
            parents,
            action,
            person: commit.person,
            message,
            moves,
            files,
            findings,
            entries,
            replaced,
        })
    }

    /// Whether a log leaves it out.
    pub fn is_routine(&self) -> bool {
        matches!(self.action.kind, Kind::Journal | Kind::Code)
            || (self.action.kind == Kind::Share && self.action.trigger.is_some())
    }

    /// Roughly the bytes that it holds.
    pub fn weight(&self) -> usize {
        self.files.iter().map(|file| 200 + file.terms.len()).sum::<usize>()
            + self.entries.iter().map(|entry| 300 + 2 * entry.terms.len()).sum::<usize>()
            + 500
    }
}
