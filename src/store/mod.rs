//! The branch: reading its snapshots, and changing it in durable transactions.

mod changes;
mod code;
mod files;
mod git;
mod history;
mod location;
mod lock;
mod loose;
mod objects;
mod oid;
mod open;
mod pack;
mod packing;
mod partial;
mod publish;
mod refs;
mod remote;
mod repair;
mod snapshot;
mod transaction;
mod tree;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::fs;

use anyhow::Result;

pub use self::changes::Change;
pub use self::git::plain_git;
pub use self::location::Location;
pub use self::objects::Commit;
pub use self::oid::Oid;
pub use self::remote::*;
pub use self::repair::Damage;
pub use self::snapshot::{Entry, Snapshot};
pub use self::transaction::Transaction;
use crate::error::refuse;
use crate::model::redact::Redactor;
use crate::model::{Settings, text};
use crate::os::disk;

/// Trails the branch, so that deleting the branch loses nothing.
const KEEP: &str = "refs/atwz/keep";

/// Where a secret was removed, and by which rules.
pub type Redaction = (String, Vec<&'static str>);

/// One repository's zone branch.
pub struct Store {
    location: Location,
    repo: gix::Repository,
    branch: String,
    machine: String,
    /// Whether refs live in a reftable, which only the `git` program can read and write.
    reftable: bool,
    /// The permissions that `core.sharedRepository` grants, as for a writable file.
    shared_mode: Option<u32>,
    /// Objects made by this process that are not on disk. Reads see them.
    pending: RefCell<HashMap<Oid, objects::Object>>,
    size_limit: Cell<u64>,
    redactor: OnceCell<Redactor>,
    redactions: RefCell<Vec<Redaction>>,
}

impl Store {
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// The branch's short name.
    pub fn branch(&self) -> &str {
        &self.branch
    }

    /// A value from git's configuration.
    pub fn config(&self, key: &str) -> Option<String> {
        let value = self.repo.config_snapshot().string(key)?;
        Some(value.to_string())
    }

    /// The newest commit, or `None` before the first.
    pub fn tip(&self) -> Result<Option<Oid>> {
        let tip = match self.read_ref(&self.branch_ref())? {
            Some(tip) => Some(tip),
            None => self.read_ref(KEEP)?,
        };
        match tip {
            Some(tip) if !self.is_zone(tip)? => {
                Err(self.branch_is_taken(&format!("is not a zone: it has no {}", Settings::path())))
            }
            tip => Ok(tip),
        }
    }

    /// Whether `commit` holds a zone, and not somebody's code.
    pub fn is_zone(&self, commit: Oid) -> Result<bool> {
        let root = self.commit(commit)?.tree;
        Ok(self.tree_entry(root, Settings::path().as_str())?.is_some())
    }

    /// Sets the size in bytes over which [`Snapshot::put`] refuses a file.
    pub fn set_size_limit(&self, bytes: u64) {
        self.size_limit.set(bytes);
    }

    /// What removes secrets from everything that enters the branch.
    pub fn redactor(&self) -> &Redactor {
        self.redactor.get_or_init(|| {
            // An unreadable list allows nothing, which errs towards redacting.
            let list = fs::read(self.location.state_dir().join("allowed-secrets"));
            let list = list.unwrap_or_default();
            let list = text::decode(&list);
            Redactor::new(list.lines().map(String::from).collect())
        })
    }

    /// `text` without its secrets, for a caller that derives a name or an id from it.
    pub fn redact_text(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.redact("the text given", text.into())).into_owned()
    }

    /// The redactions made since the last call.
    pub fn take_redactions(&self) -> Vec<Redaction> {
        self.redactions.take()
    }

    /// `content` without its secrets. `place` says where they were, for the user.
    fn redact(&self, place: &str, content: Vec<u8>) -> Vec<u8> {
        let Some(redacted) = self.redactor().redact(&content) else {
            return content;
        };
        let redaction = (place.to_owned(), redacted.rules);
        let mut redactions = self.redactions.borrow_mut();
        if !redactions.contains(&redaction) {
            redactions.push(redaction);
        }
        redacted.content
    }

    fn branch_is_taken(&self, how: &str) -> anyhow::Error {
        let other_name = format!("{}-zone", self.branch.replace('/', "-"));
        refuse(
            format!("the branch `{}` {how}", self.branch),
            format!("keep the zone on another branch with `git config atwz.branch {other_name}`"),
        )
    }

    fn branch_ref(&self) -> String {
        format!("refs/heads/{}", self.branch)
    }
}
