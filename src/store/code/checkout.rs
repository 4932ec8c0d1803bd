//! The changes to the user's side that restoring a snapshot asks of git.

use std::path::Path;

use anyhow::Result;

use super::Edits;
use crate::store::repository::git::Git;
use crate::store::{Oid, Repository};

impl Repository {
    /// Moves this worktree to `commit`, on `branch` or detached. git refuses to overwrite any file, even an ignored one.
    pub fn check_out_code(&self, commit: Oid, branch: Option<&str>) -> Result<()> {
        let checkout = self.checkout_git(&["checkout", "--quiet", "--no-overwrite-ignore"]);
        checkout.args(onto(branch)).args([commit.to_string()]).run().map(drop)
    }

    /// Makes a worktree at `commit`, on `branch` or detached.
    pub fn add_worktree(&self, dir: &Path, commit: Oid, branch: Option<&str>) -> Result<()> {
        let add = self.checkout_git(&["worktree", "add", "--quiet"]).args(onto(branch));
        add.args(["--", &dir.to_string_lossy(), &commit.to_string()]).run().map(drop)
    }

    /// Whether this clone has a branch of that name, or tracks one on a remote.
    pub fn can_check_out(&self, branch: &str) -> bool {
        let remotes = self.repo.remote_names();
        let mut folders =
            remotes.iter().map(|remote| format!("remotes/{remote}")).chain(["heads".to_owned()]);
        !branch.starts_with('-')
            && folders.any(|folder| {
                self.code_revision(&format!("refs/{folder}/{branch}")).is_ok_and(|tip| tip.is_some())
            })
    }

    /// Makes a worktree on such a branch. git may still have a record of one that was deleted there.
    pub fn add_worktree_on(&self, dir: &Path, branch: &str) -> Result<()> {
        self.checkout_git(&["worktree", "add", "--quiet", "--force", "--", &dir.to_string_lossy(), branch])
            .run()
            .map(drop)
    }

    /// Git LFS may never have been sent what an unpushed commit points to. It then leaves the pointer.
    fn checkout_git(&self, args: &[&str]) -> Git {
        self.code_git(args).env("GIT_LFS_SKIP_DOWNLOAD_ERRORS", "1")
    }

    /// The branches that some worktree has checked out.
    pub fn busy_branches(&self) -> Result<Vec<String>> {
        let listing = self.code_git(&["worktree", "list", "--porcelain"]).run()?;
        Ok(listing
            .lines()
            .filter_map(|line| line.strip_prefix("branch refs/heads/"))
            .map(String::from)
            .collect())
    }

    pub fn stage_code(&self, edits: &Edits) -> Result<()> {
        let none = self.repo.object_hash().null();
        let (removed, added): (Vec<_>, Vec<_>) = edits.iter().partition(|(_, file)| file.is_none());
        let records = removed.into_iter().chain(added).map(|(path, file)| match file {
            Some(file) => format!("{:o} {}\t{path}\0", file.mode, file.blob),
            None => format!("0 {none}\t{path}\0"),
        });
        self.code_git(&["update-index", "-z", "--index-info"])
            .input(records.collect::<String>())
            .run()
            .map(drop)
    }

    /// Writes these files as the index has them, over what is on disk.
    pub fn check_out_files(&self, paths: &[&str]) -> Result<()> {
        let checkout = self.checkout_git(&["checkout-index", "--force", "--index", "-z", "--stdin"]);
        checkout.input(paths.join("\0")).run().map(drop)
    }

    /// Moves a branch that no worktree has checked out, on condition that it is at `from`.
    pub fn move_code_branch(&self, branch: &str, from: Option<Oid>, to: Oid) -> Result<()> {
        let (name, from) =
            (format!("refs/heads/{branch}"), from.map(|id| id.to_string()).unwrap_or_default());
        self.code_git(&["update-ref", "-m", "atwz code restore", &name, &to.to_string(), &from])
            .run()
            .map(drop)
    }

    pub fn add_to_stash(&self, commit: Oid, message: &str) -> Result<()> {
        self.code_git(&["stash", "store", "--quiet", "--message", message, &commit.to_string()])
            .run()
            .map(drop)
    }

    /// Whether a path that came from another machine stays inside a worktree, and out of git's own folder.
    pub fn is_safe_code_path(path: &str) -> bool {
        let options =
            gix::validate::path::component::Options { protect_windows: cfg!(windows), ..Default::default() };
        path.split('/').all(|name| gix::validate::path::component(name.into(), None, options).is_ok())
    }
}

/// The options that put a checkout on `branch`, or else detach it.
fn onto(branch: Option<&str>) -> Vec<&str> {
    branch.map_or(vec!["--detach"], |branch| vec!["-B", branch])
}
