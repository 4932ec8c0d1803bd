//! What the user has checked out, and the zone's past on a code branch. Nothing here writes.

use std::fs;

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::repository::git_release;
use super::{Change, Oid, Store};
use crate::error::refuse;
use crate::format::{Time, ZONE_DIR};

/// A code commit that changed the zone, while the code branch tracked it.
#[derive(Clone, Debug)]
pub struct TrackedCommit {
    pub time: Time,
    pub author: String,
    pub subject: String,
    pub code: Oid,
    /// Relative to the zone, and to the previous `TrackedCommit`.
    pub changes: Vec<Change>,
}

impl Store {
    /// The code commit that the current worktree is on.
    pub fn code_head(&self) -> Option<Oid> {
        self.head_of(self.location.git_dir())
    }

    /// The code branch that the current worktree is on.
    pub fn code_branch(&self) -> Option<String> {
        if self.location.is_private() {
            return None;
        }
        let head = if self.reftable {
            self.git(["symbolic-ref", "--quiet", "HEAD"]).run().ok()?
        } else {
            read_head(self.location.git_dir())?.strip_prefix("ref: ")?.to_owned()
        };
        head.trim().strip_prefix("refs/heads/").map(str::to_owned)
    }

    /// Whether the commit checked out around the working copy tracks it.
    pub fn code_tracks_zone(&self) -> bool {
        let zone = self.project_head().map(|head| self.tracked_zone(head));
        matches!(zone, Some(Ok(Some(_))))
    }

    /// The zone's first-parent history on the code branch, oldest first. Its blobs are readable.
    pub fn tracked_past(&self) -> Result<Vec<TrackedCommit>> {
        // Only git searches a long history quickly. Without it, a zone that is not tracked now starts with no past.
        let can_search = self.code_tracks_zone() || git_release().is_some();
        let (Some(head), true) = (self.project_head(), can_search) else { return Ok(Vec::new()) };
        let (head, pathspec) = (head.to_string(), format!(":(top,literal){ZONE_DIR}"));
        let commits = self.git(["rev-list", "--first-parent", "--reverse", &head, "--", &pathspec]);
        let mut past = Vec::new();
        let mut before = None;
        for line in commits.run()?.lines() {
            let commit = self.commit(line.parse()?)?;
            let after = self.tracked_zone(commit.id)?;
            let changes = self.tree_changes(before, after)?;
            before = after;
            if !changes.is_empty() {
                past.push(TrackedCommit {
                    time: commit.time,
                    author: commit.author,
                    subject: commit.message.lines().next().unwrap_or_default().to_owned(),
                    code: commit.id,
                    changes,
                });
            }
        }
        let changes = past.iter().flat_map(|past| &past.changes);
        self.fetch_objects(changes.filter_map(|change| change.new))?;
        Ok(past)
    }

    /// Refuses while a worktree has the branch checked out: moving it would turn our commits
    /// into staged changes there, which the next `git commit` would undo.
    pub fn check_not_checked_out(&self) -> Result<()> {
        let Some(worktree) = self.worktree_on_branch()? else {
            return Ok(());
        };
        let shown = worktree.to_string_lossy();
        let hint = if worktree.is_dir() {
            format!("run `git -C {} switch --detach`", shlex::try_quote(&shown)?)
        } else {
            "that worktree is gone: run `git worktree prune`".into()
        };
        Err(refuse(format!("the branch `{}` is checked out in {shown}", self.branch), hint))
    }

    fn worktree_on_branch(&self) -> Result<Option<PathBuf>> {
        let branch = self.branch_ref();
        if self.reftable {
            let listing = self.git(["worktree", "list", "--porcelain", "-z"]).run()?;
            let line = format!("branch {branch}");
            return Ok(listing
                .split("\0\0")
                .find(|worktree| worktree.split('\0').any(|field| field == line))
                .and_then(|worktree| worktree.split('\0').next()?.strip_prefix("worktree "))
                .map(PathBuf::from));
        }
        let is_on_branch = |git_dir: &Path| {
            read_head(git_dir).is_some_and(|head| head.strip_prefix("ref: ") == Some(&branch))
        };
        let common_dir = self.location.common_dir();
        let bare = self.repo.config_snapshot().boolean("core.bare") == Some(true);
        if !bare && is_on_branch(common_dir) {
            return Ok(Some(self.location.project_root().to_owned()));
        }
        let linked = fs::read_dir(common_dir.join("worktrees")).into_iter().flatten();
        let mut linked = linked.flatten().map(|entry| entry.path());
        Ok(linked.find(|git_dir| is_on_branch(git_dir)).map(|git_dir| {
            let dot_git = fs::read_to_string(git_dir.join("gitdir")).unwrap_or_default();
            git_dir.join(dot_git.trim_end().trim_end_matches("/.git"))
        }))
    }

    fn project_head(&self) -> Option<Oid> {
        self.head_of(&self.location.project_git_dir()?)
    }

    fn head_of(&self, git_dir: &Path) -> Option<Oid> {
        if self.location.is_private() {
            return None;
        }
        if self.reftable {
            return self
                .git(["rev-parse", "--quiet", "--verify", "HEAD"])
                .in_repository(git_dir)
                .object_id()
                .ok()?;
        }
        let head = read_head(git_dir)?;
        match head.strip_prefix("ref: ") {
            Some(name) if name == self.branch_ref() => None,
            Some(name) => self.read_ref(name).ok()?,
            None => head.parse().ok(),
        }
    }

    /// The zone's tree in a code commit.
    fn tracked_zone(&self, commit: Oid) -> Result<Option<Oid>> {
        let entry = self.tree_entry(self.commit(commit)?.tree, ZONE_DIR)?;
        Ok(entry.filter(|entry| entry.mode.is_tree()).map(|entry| Oid(entry.oid)))
    }
}

fn read_head(git_dir: &Path) -> Option<String> {
    let head = fs::read_to_string(git_dir.join("HEAD")).ok()?;
    Some(head.trim_end().to_owned())
}
