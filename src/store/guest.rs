//! The user's side of the repository: HEAD, worktrees, and the zone's past on a code branch.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::repository::git_release;
use super::{Change, Oid, Store};
use crate::error::refuse;
use crate::format::{Time, ZONE_DIR};

/// A code commit that changed the zone, while the code branch tracked it.
#[derive(Clone, Debug)]
pub struct Past {
    pub time: Time,
    pub author: String,
    pub subject: String,
    pub code: Oid,
    /// Relative to the zone, and to the previous `Past`.
    pub changes: Vec<Change>,
}

impl Store {
    /// The code commit that the current worktree is on.
    pub fn code_head(&self) -> Option<Oid> {
        self.head_of(self.location.git_dir())
    }

    /// The code branch that the current worktree is on.
    pub fn code_branch(&self) -> Option<String> {
        let head = match self.reftable {
            true => {
                let git_dir = format!("--git-dir={}", self.location.git_dir().display());
                self.git([&git_dir, "symbolic-ref", "--quiet", "HEAD"]).run().ok()?
            }
            false => read_head(self.location.git_dir())?.strip_prefix("ref: ")?.to_owned(),
        };
        head.trim().strip_prefix("refs/heads/").filter(|_| !self.location.is_private()).map(str::to_owned)
    }

    /// Whether the commit checked out around the working copy tracks it.
    pub fn code_tracks_zone(&self) -> bool {
        let zone = self.project_head().map(|head| self.tracked_zone(head));
        matches!(zone, Some(Ok(Some(_))))
    }

    /// Hides the working copy from the code branches, through `info/exclude`.
    pub fn exclude_zone(&self) -> Result<()> {
        if self.is_zone_excluded()? { Ok(()) } else { self.add_exclusion(&format!("/{ZONE_DIR}/")) }
    }

    /// Hides one file, given from the top of a worktree, in the same way. Returns whether it was not hidden yet.
    pub fn exclude(&self, file: &Path) -> Result<bool> {
        let name = crate::os::with_slashes(file);
        let escaped = name.chars().map(|c| match c {
            '\n' => "?".to_owned(),
            '\\' | '*' | '?' | '[' | ' ' => format!("\\{c}"),
            c => c.to_string(),
        });
        let pattern = format!("/{}", escaped.collect::<String>());
        let is_new = !String::from_utf8_lossy(&self.exclude_patterns()?).lines().any(|line| line == pattern);
        if is_new { self.add_exclusion(&pattern).map(|()| true) } else { Ok(false) }
    }

    fn add_exclusion(&self, pattern: &str) -> Result<()> {
        let patterns = self.exclude_patterns()?;
        let separator = if patterns.is_empty() || patterns.ends_with(b"\n") { "" } else { "\n" };
        let path = self.exclude_file();
        let append = || {
            self.create_dir(&path.with_file_name(""))?;
            let mut file = fs::File::options().append(true).create(true).open(&path)?;
            file.write_all(format!("{separator}{pattern}\n").as_bytes())
        };
        append().with_context(|| format!("cannot update {}", path.display()))
    }

    /// Takes our line out of `info/exclude`, and our section out of git's configuration.
    pub fn forget_settings(&self) -> Result<()> {
        let patterns = self.exclude_patterns()?;
        if hides_zone(&patterns) {
            let lines = patterns.split_inclusive(|&byte| byte == b'\n');
            let others: Vec<u8> = lines.filter(|line| !hides_zone(line)).flatten().copied().collect();
            self.replace_file(&self.exclude_file(), &others)?;
        }
        // This fails where there is no such section.
        self.git(["config", "--local", "--remove-section", "atwz"]).output().map(drop)
    }

    pub fn is_zone_excluded(&self) -> Result<bool> {
        Ok(hides_zone(&self.exclude_patterns()?))
    }

    /// As bytes, since the user's patterns need not be UTF-8.
    fn exclude_patterns(&self) -> Result<Vec<u8>> {
        match fs::read(self.exclude_file()) {
            Ok(content) => Ok(content),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            Err(error) => {
                Err(error).with_context(|| format!("cannot read {}", self.exclude_file().display()))
            }
        }
    }

    fn exclude_file(&self) -> PathBuf {
        let around = self.location.repository_around();
        around.as_deref().unwrap_or(self.location.common_dir()).join("info/exclude")
    }

    /// The zone's first-parent history on the code branch, oldest first. Its blobs are readable.
    pub fn tracked_past(&self) -> Result<Vec<Past>> {
        // Only git searches a long history quickly. Without it, a zone that is not tracked now starts with no past.
        let Some(head) = self.project_head().filter(|_| self.code_tracks_zone() || git_release().is_some())
        else {
            return Ok(Vec::new());
        };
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
                past.push(Past {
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
        Err(refuse(
            format!("the branch `{}` is checked out in {shown}", self.branch),
            match worktree.is_dir() {
                true => format!("run `git -C {} switch --detach`", shlex::try_quote(&shown)?),
                false => "that worktree is gone: run `git worktree prune`".into(),
            },
        ))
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
            let git_dir = format!("--git-dir={}", git_dir.display());
            let head = self.git([&git_dir, "rev-parse", "--quiet", "--verify", "HEAD"]);
            return self.rev_parse(head).ok()?;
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

fn hides_zone(patterns: &[u8]) -> bool {
    String::from_utf8_lossy(patterns).lines().any(|line| line.trim_end().trim_matches('/') == ZONE_DIR)
}

fn read_head(git_dir: &Path) -> Option<String> {
    let head = fs::read_to_string(git_dir.join("HEAD")).ok()?;
    Some(head.trim_end().to_owned())
}
