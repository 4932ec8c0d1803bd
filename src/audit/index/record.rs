//! Everything that the index keeps about one commit, read from git.

use anyhow::Result;

use crate::audit::contribution::Contribution;
use crate::audit::facts::Findings;
use crate::audit::terms;
use crate::audit::walk::Step;
use crate::model::{Action, ZonePath};
use crate::store::{Change, Store};

pub struct Record<'a> {
    pub step: &'a Step,
    pub action: Action,
    /// The terms of the message.
    pub message: String,
    pub moves: Vec<(ZonePath, ZonePath)>,
    pub files: Vec<File>,
    pub findings: Findings,
}

pub struct File {
    pub change: Change,
    pub own: bool,
    /// The terms of the lines added.
    pub terms: String,
}

impl<'a> Record<'a> {
    pub fn read(store: &Store, step: &'a Step) -> Result<Self> {
        let mut contribution = Contribution::of(store, store.commit(step.id)?, &step.parents)?;
        let mut findings = Findings::default();
        let mut files = Vec::new();
        for file in std::mem::take(&mut contribution.files) {
            let mut terms = String::new();
            if let Some(revision) = file.revision(store)? {
                terms = terms::spaced(&revision.added);
                findings.read(store, &contribution, &file.change.path, &revision)?;
            }
            files.push(File { change: file.change, own: file.own, terms });
        }
        let message = terms::spaced(&contribution.message());
        Ok(Self { step, action: contribution.action, message, moves: contribution.moves, files, findings })
    }

    /// Roughly the bytes that it holds.
    pub fn weight(&self) -> usize {
        self.files.iter().map(|file| 200 + file.terms.len()).sum::<usize>() + 500
    }
}
