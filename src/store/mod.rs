//! The repository, and the zone's branch in it: reading its snapshots, and changing it in durable transactions.

mod changes;
mod code;
mod excludes;
mod graph;
mod head;
mod ignores;
mod keep;
mod local;

mod oid;
pub mod packing;
mod people;
mod private;
mod publish;
mod purge;
mod remote;
pub mod repair;
mod repository;
mod rewrite;
mod snapshot;
mod snapshots;
mod transaction;
mod tree;

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Deref;
use std::path::Path;

use anyhow::{Context, Result};

pub use self::changes::Change;
pub use self::code::{CodeFile, DirtyFile, Edits, WorktreeStatus};

pub use self::graph::{Ancestor, Graph};
pub use self::ignores::Ignores;
use self::keep::BranchPosition;
pub use self::keep::SideRef;
pub use self::oid::Oid;
pub use self::people::People;
pub use self::purge::{Purge, Remains};
pub use self::remote::vet::first_flaw;
pub use self::remote::{Connection, Remote, ScratchRepository, TransferOptions};
pub use self::repair::Damage;
pub use self::repository::{Commit, Repository, git_release, plain_git};
pub use self::rewrite::{Rewrite, Rewritten, Sieve, Verdict};
pub use self::snapshot::{Snapshot, TreeEntry};
pub use self::snapshots::{
    CodeRefs, CodeSnapshot, CodeStore, Contents, End, Inventory, InventoryEntry, Label, LeftOut,
    UnpushedCommits, WorkKind,
};
pub use self::transaction::Transaction;
use crate::error::refuse;
use crate::format::redact::{OwnRules, Redactor};
use crate::format::{Action, Kind, Settings, TextHash};
use crate::state::LocalFile;
pub use crate::state::Location;

const DEFAULT_BRANCH: &str = "atwz";

/// Trails the branch, so that deleting the branch or moving it back loses nothing.
const KEEP: &str = "refs/atwz/keep";

/// Where a secret was removed, and by which rules.
pub type Redaction = (String, Vec<&'static str>);

/// One branch of a repository that atwz writes: the zone's, or that of the record or of the snapshots.
///
/// Readers take a [`Snapshot`] of a commit, and no lock. Writers [begin](Store::begin) a [`Transaction`].
/// All new content passes the store's redactor. The other jobs are apart: [`Graph`] for ancestry,
/// [`Connection`] for remotes, [`Rewrite`] and [`Purge`] for forgetting, [`excludes`], [`packing`] and [`repair`].
pub struct Store {
    repository: Repository,
    branch: String,
    size_limit: Cell<u64>,
    redactor: OnceCell<Redactor>,
    redactions: RefCell<Vec<Redaction>>,
    notices: RefCell<Vec<String>>,
    /// The record that belongs to this zone's clone, once it has been opened.
    record: OnceCell<Box<Store>>,
}

impl Deref for Store {
    type Target = Repository;

    fn deref(&self) -> &Repository {
        &self.repository
    }
}

impl Store {
    /// The store that serves `dir`, or `None` outside any git or private repository.
    pub fn open(dir: &Path) -> Result<Option<Self>> {
        Location::find(dir).map(Self::at).transpose()
    }

    /// The store that serves `dir`. Outside any repository, a private one is made.
    pub fn open_or_create(dir: &Path) -> Result<Self> {
        Self::open(dir)?.map_or_else(|| Self::create_private(dir), Ok)
    }

    /// Makes `.atwz/` in `dir`, even inside another repository.
    pub fn create_private(dir: &Path) -> Result<Self> {
        Self::at(Repository::lay_out_private(dir, DEFAULT_BRANCH)?)
    }

    pub fn at(location: Location) -> Result<Self> {
        let mut repository = Repository::at(location)?;
        let branch = if repository.location.is_bare() {
            private::BRANCH.into()
        } else {
            repository.config("atwz.branch").unwrap_or_else(|| DEFAULT_BRANCH.into())
        };
        check_branch_name(&branch)?;
        repository.fetched_together =
            vec![format!("--glob=refs/remotes/*/{branch}"), format!("refs/heads/{branch}")];
        Ok(Self {
            repository,
            branch,
            size_limit: Cell::new(u64::MAX),
            redactor: OnceCell::new(),
            redactions: RefCell::default(),

            notices: RefCell::default(),
            record: OnceCell::new(),
        })
    }

    /// The same branch with larger caches, for reading one version after another.
    pub fn for_long_walk(&self) -> Result<Self> {
        let mut store = Self::at(self.location.clone())?;
        store.repository.size_caches(4 << 20, 12 << 20);
        Ok(store)
    }

    /// The branch's short name.
    pub fn branch(&self) -> &str {
        &self.branch
    }

    /// The newest commit, or `None` before the first.
    pub fn tip(&self) -> Result<Option<Oid>> {
        self.checked_tip(self.position()?)
    }

    fn checked_tip(&self, position: BranchPosition) -> Result<Option<Oid>> {
        match position.tip() {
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

    /// Whether atwz made this commit. A write that was killed may have left it without its tree.
    fn is_own_commit(&self, commit: &Commit) -> bool {
        Action::parse(&commit.message).kind != Kind::Other
            && (!self.is_stored(commit.tree) || self.is_zone(commit.id).unwrap_or(false))
    }

    /// Sets the size in bytes over which [`Snapshot::put`] refuses a file.
    pub fn set_size_limit(&self, bytes: u64) {
        self.size_limit.set(bytes);
    }

    /// What removes secrets from everything that enters the branch.
    pub fn redactor(&self) -> &Redactor {
        self.redactor.get_or_init(|| Redactor::new(self.own_rules().unwrap_or_default()))
    }

    /// The patterns and exceptions that this clone's user has added. Nothing is written while they are faulty.
    pub fn own_rules(&self) -> Result<OwnRules> {
        let (state, read) = (self.location.state_dir(), |entry| self.location.read(entry));
        let (patterns, exceptions) = (read(LocalFile::SecretPatterns)?, read(LocalFile::AllowedSecrets)?);
        let rules =
            OwnRules::parse(&patterns, &exceptions).with_context(|| format!("in {}", state.display()))?;
        Ok(rules.keeping_out(&read(LocalFile::ForgottenTexts)?))
    }

    /// Has the redactor take these texts out of all that is written from the next command on.
    pub fn keep_out<'t>(&self, texts: impl IntoIterator<Item = &'t TextHash>) -> Result<()> {
        let known = self.location.read(LocalFile::ForgottenTexts)?;
        let lines = texts.into_iter().map(|text| format!("{text}\n"));
        let new: String = lines.filter(|line| !known.contains(line)).collect();
        if new.is_empty() {
            return Ok(());
        }
        self.location.created_private_dir()?;
        self.replace_file(&self.location.file(LocalFile::ForgottenTexts), (known + &new).as_bytes())
    }

    /// `text` without its secrets, for a caller that derives a name or an id from it.
    pub fn redact_text(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.redact("the text given", text.into())).into_owned()
    }

    /// The redactions made since the last call.
    pub fn take_redactions(&self) -> Vec<Redaction> {
        self.redactions.take()
    }

    /// Keeps something that the user should know, though the command succeeds.
    pub fn notice(&self, notice: String) {
        let mut notices = self.notices.borrow_mut();
        if !notices.contains(&notice) {
            notices.push(notice);
        }
    }

    /// The notices since the last call.
    pub fn take_notices(&self) -> Vec<String> {
        self.notices.take()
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

fn check_branch_name(branch: &str) -> Result<()> {
    let full_name = format!("refs/heads/{branch}");
    if branch.starts_with('-') || gix::validate::reference::name(full_name.as_str().into()).is_err() {
        return Err(refuse(
            format!("git config atwz.branch is {branch:?}, which is not a branch name"),
            "go back to the default with `git config --unset atwz.branch`",
        ));
    }
    Ok(())
}
