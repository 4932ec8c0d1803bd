//! The user's code: reading its commits, and what snapshots of a worktree are made of and put back with.
//!
//! Nothing here runs a git hook, and only `checkout` changes the user's HEAD, index or files.

mod checkout;
mod history;
mod snapshots;
mod status;

use std::iter;

use anyhow::Result;
use gix::objs::tree::EntryKind;

pub use self::snapshots::{LATEST, PAST};
pub use self::status::{Dirty, Status};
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

    /// From git's words for a mode and an id, which are zeros where there is no file.
    fn parse(mode: &str, id: &str) -> Option<Self> {
        Some(Self {
            mode: u32::from_str_radix(mode, 8).ok().filter(|mode| *mode != 0)?,
            blob: id.parse().ok()?,
        })
    }

    fn kind(self) -> EntryKind {
        match self.mode {
            Self::EXECUTABLE => EntryKind::BlobExecutable,
            Self::LINK => EntryKind::Link,
            Self::SUBMODULE => EntryKind::Commit,
            _ => EntryKind::Blob,
        }
    }
}

/// Paths, each with what it holds, or with nothing if it is removed.
pub type Edits = std::collections::BTreeMap<String, Option<CodeFile>>;

impl super::Store {
    /// HEAD and its first parents, as far back as is recent.
    pub fn code_line(&self) -> impl Iterator<Item = Commit> {
        let head = self.code_head().and_then(|head| self.commit(head).ok());
        iter::successors(head, |commit| self.commit(*commit.parents.first()?).ok()).take(RECENT_COMMITS)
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
        mode.filter(|mode| !mode.is_tree()).map(|mode| CodeFile { mode: mode.value().into(), blob: id })
    }

    /// What turns the commit `from`, or else nothing, into `to`.
    pub fn code_edits(&self, from: Option<Oid>, to: Oid) -> Result<Edits> {
        let listing = self
            .code_git(&["diff-tree", "-r", "-z", "--no-renames", &self.or_empty(from), &to.to_string()])
            .run()?;
        let fields: Vec<&str> = listing.split('\0').collect();
        let edit = |[record, path]: &[&str; 2]| match record.split(' ').collect::<Vec<_>>()[..] {
            [_, mode, _, id, _] => Some(((*path).to_owned(), CodeFile::parse(mode, id))),
            _ => None,
        };
        Ok(fields.as_chunks().0.iter().filter_map(edit).collect())
    }

    /// The same as a patch.
    pub fn code_patch(&self, from: Option<Oid>, to: Oid) -> Result<String> {
        self.code_git(&["diff-tree", "-p", "-M", "--ignore-cr-at-eol", &self.or_empty(from), &to.to_string()])
            .run()
    }

    /// The commits behind `head` that no remote is known to have, newest first.
    pub fn unpushed_code(&self, head: Oid) -> Result<Vec<Oid>> {
        self.code_git(&["rev-list", &head.to_string(), "--not", "--exclude=*/atwz-code/*", "--remotes"])
            .run()?
            .lines()
            .map(str::parse)
            .collect()
    }

    /// What the oldest of these commits, which come newest first, was made on. `None` if there are none.
    pub fn before_code(&self, commits: &[Oid]) -> Result<Option<Option<Oid>>> {
        commits.last().map(|&oldest| Ok(self.commit(oldest)?.parents.first().copied())).transpose()
    }

    /// The message and the added lines of each commit behind `head` that neither `known` nor `remote` has.
    /// Where git tracks no branch of that remote, any remote stands in for it.
    pub fn code_additions(&self, head: Oid, known: Option<Oid>, remote: &str) -> Result<Vec<(Oid, String)>> {
        let is_tracked = self
            .refs(&format!("refs/remotes/{remote}/"))
            .is_ok_and(|refs| refs.iter().any(|(name, _)| !name.contains("/atwz")));
        let (head, known) = (head.to_string(), known.map(|commit| commit.to_string()));
        let remotes = if is_tracked { format!("--remotes={remote}") } else { "--remotes".into() };
        let mut args = vec![
            "log",
            "--format=%ncommit %H%n%w(0,1,1)%B",
            "--root",
            "--cc",
            "-U0",
            "--no-color",
            "--no-ext-diff",
            "--no-textconv",
            "--no-show-signature",
        ];
        args.extend(
            [&head, "--not", "--exclude=*/atwz-code/*", &remotes].into_iter().chain(known.as_deref()),
        );
        let log = self.code_git(&args).run()?;
        // No line of a message or of a change starts so, since each is indented or has its sign.
        let commit = |text: &str| {
            let (id, rest) = text.split_once('\n').unwrap_or((text, ""));
            let added = rest.lines().filter_map(|line| line.strip_prefix([' ', '+']));
            Ok((id.parse()?, added.flat_map(|line| [line, "\n"]).collect()))
        };
        log.split("\ncommit ").skip(1).map(commit).collect()
    }

    /// `git ARGS`, with none of the user's hooks, and without refreshing their index.
    fn code_git(&self, args: &[&str]) -> Git {
        self.git(super::repository::git::NO_HOOKS.iter().chain(args)).env("GIT_OPTIONAL_LOCKS", "0")
    }

    fn or_empty(&self, commit: Option<Oid>) -> String {
        commit.unwrap_or(Oid(self.repo.object_hash().empty_tree())).to_string()
    }
}
