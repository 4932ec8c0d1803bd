//! The user's code: reading its commits and its worktrees, and putting work back into them.
//!
//! Nothing here runs a git hook, and only `checkout` changes the user's HEAD, index or files.

mod checkout;
mod history;
mod status;

use std::collections::BTreeMap;
use std::iter;

use anyhow::Result;
use gix::objs::tree::{EntryKind, EntryMode};

pub use self::status::{DirtyFile, WorktreeStatus};
use super::repository::git::Git;
use super::{Commit, Oid, Repository};

/// How many commits of the code are looked through for what has changed lately.
const RECENT_COMMITS: usize = 300;

/// A file of the code, as a tree or the index has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CodeFile {
    pub mode: u32,
    pub blob: Oid,
}

impl CodeFile {
    pub const PLAIN: u32 = 0o100_644;
    pub const EXECUTABLE: u32 = 0o100_755;
    pub const LINK: u32 = 0o120_000;
    pub const SUBMODULE: u32 = 0o160_000;

    /// What an entry of a tree is, unless it is a folder.
    pub(super) fn new(mode: EntryMode, blob: Oid) -> Option<Self> {
        (!mode.is_tree()).then(|| Self { mode: mode.value().into(), blob })
    }

    pub(super) fn is_regular(&self) -> bool {
        !matches!(self.mode, Self::LINK | Self::SUBMODULE)
    }

    /// From git's words for a mode and an id, which are zeros where there is no file.
    fn parse(mode: &str, id: &str) -> Option<Self> {
        Some(Self {
            mode: u32::from_str_radix(mode, 8).ok().filter(|mode| *mode != 0)?,
            blob: id.parse().ok()?,
        })
    }

    pub(super) fn kind(self) -> EntryKind {
        match self.mode {
            Self::EXECUTABLE => EntryKind::BlobExecutable,
            Self::LINK => EntryKind::Link,
            Self::SUBMODULE => EntryKind::Commit,
            _ => EntryKind::Blob,
        }
    }
}

/// Paths, each with what it holds, or with nothing if it is removed.
pub type Edits = BTreeMap<String, Option<CodeFile>>;

impl super::Store {
    /// HEAD and its first parents, as far back as is recent.
    pub fn code_line(&self) -> impl Iterator<Item = Commit> {
        let head = self.code_head().and_then(|head| self.commit(head).ok());
        iter::successors(head, |commit| self.commit(*commit.parents.first()?).ok()).take(RECENT_COMMITS)
    }

    /// The store as each worktree of the code has it.
    pub fn code_worktrees(&self) -> Vec<Self> {
        let tops = self.location.worktrees().into_iter().filter(|top| top.join(".git").exists());
        let is_code = |store: &Self| store.code_branch().is_none_or(|branch| branch != store.branch());
        tops.filter_map(|top| Self::open(&top).ok()?).filter(is_code).collect()
    }
}

impl Repository {
    /// What a commit of the code has at a path, unless that is a folder.
    pub fn code_file(&self, commit: Oid, path: &str) -> Option<CodeFile> {
        let (mut id, mut mode) = (self.commit(commit).ok()?.tree, None);
        for name in path.split('/') {
            let entry = self.tree_entry(id, name).ok()??;
            (id, mode) = (Oid(entry.oid), Some(entry.mode));
        }
        CodeFile::new(mode?, id)
    }

    /// What turns the commit `from`, or else nothing, into `to`.
    pub fn code_edits(&self, from: Option<Oid>, to: Oid) -> Result<Edits> {
        self.code_edits_among(from, to, &|_| true)
    }

    /// The same, as if there were no files and folders but those that are `wanted`.
    pub(super) fn code_edits_among(
        &self,
        from: Option<Oid>,
        to: Oid,
        wanted: &dyn Fn(Oid) -> bool,
    ) -> Result<Edits> {
        let differences = self.diff_trees(self.tree_of(from)?, self.tree_of(Some(to))?, wanted)?;
        Ok(differences.into_iter().map(|(path, _, new)| (path.to_string(), new)).collect())
    }

    /// `git ARGS`, with none of the user's hooks, and without refreshing their index.
    pub(super) fn code_git(&self, args: &[&str]) -> Git {
        self.git(args).without_hooks(self).env("GIT_OPTIONAL_LOCKS", "0")
    }
}
