//! `refs/atwz/keep`, which only atwz moves: whatever git does to the branch, nothing saved is lost.

use anyhow::Result;

use super::repository::lock::WriteLock;
use super::repository::refs::Expect;
use super::{Graph, KEEP, Oid, Store};

/// Under this, refs hold histories that the branch has left.
pub(super) const BACKUPS: &str = "refs/atwz/backup/";

/// Under this, a ref for each remote holds its tip as of the last exchange.
pub(super) const SEEN: &str = "refs/atwz/seen/";

/// A backup, or what atwz or git last saw of the branch on a remote.
#[derive(Clone)]
pub struct SideRef {
    pub name: String,
    pub tip: Oid,
}

impl SideRef {
    pub fn is_of_a_remote(&self) -> bool {
        !self.name.starts_with(BACKUPS)
    }
}

/// Where the branch is, compared with the last commit that atwz put on it.
#[derive(Clone, Copy)]
pub(super) enum BranchPosition {
    /// At that commit or beyond it, or neither exists.
    Current(Option<Oid>),
    Deleted {
        keep: Oid,
    },
    /// At an ancestor, as after `git branch -f` or `jj undo`.
    MovedBack {
        branch: Oid,
        keep: Oid,
    },
    /// On another line. That may be a rewrite made on purpose, which a merge would undo.
    Diverged {
        branch: Oid,
        keep: Oid,
    },
}

impl BranchPosition {
    pub fn tip(self) -> Option<Oid> {
        match self {
            Self::Current(tip) => tip,
            Self::Deleted { keep } | Self::MovedBack { keep, .. } => Some(keep),
            Self::Diverged { branch, .. } => Some(branch),
        }
    }
}

impl Store {
    /// The refs that lead to commits of the zone, beside the branch and `keep`.
    pub fn side_refs(&self) -> Result<Vec<SideRef>> {
        let mut refs = [self.refs(BACKUPS)?, self.refs(SEEN)?].concat();
        for remote in self.repo.remote_names() {
            let name = format!("refs/remotes/{remote}/{}", self.branch);
            refs.push((name.clone(), self.read_ref(&name).ok().flatten()));
        }
        Ok(refs.into_iter().filter_map(|(name, tip)| Some(SideRef { name, tip: tip? })).collect())
    }

    pub(super) fn position(&self) -> Result<BranchPosition> {
        // A writer moves the branch first, so in this order a reader never sees `keep` ahead of it.
        let keep = self.read_ref(KEEP);
        let Some(branch) = self.read_ref(&self.branch_ref())? else {
            return Ok(keep?.map_or(BranchPosition::Current(None), |keep| BranchPosition::Deleted { keep }));
        };
        // A damaged `keep` must not take a sound branch down with it.
        let Some(keep) = keep.ok().flatten().filter(|&keep| keep != branch && self.commit(keep).is_ok())
        else {
            return Ok(BranchPosition::Current(Some(branch)));
        };
        if self.commit(branch)?.parents.contains(&keep) {
            return Ok(BranchPosition::Current(Some(branch)));
        }
        Ok(match Graph::new(self).merge_bases(&[branch], &[keep]).unwrap_or_default()[..] {
            [fork] if fork == keep => BranchPosition::Current(Some(branch)),
            [fork] if fork == branch => BranchPosition::MovedBack { branch, keep },
            _ => BranchPosition::Diverged { branch, keep },
        })
    }

    /// Makes it safe to move `keep` along with the branch, and returns the tip.
    pub(super) fn realign(&self, lock: &WriteLock) -> Result<Option<Oid>> {
        let name = &self.branch;
        loop {
            let position = self.position()?;
            let tip = self.checked_tip(position)?;
            match position {
                BranchPosition::Current(_) | BranchPosition::Deleted { .. } => {}
                BranchPosition::MovedBack { branch, keep } => {
                    if !self.move_ref(lock, &self.branch_ref(), keep, Expect::AbsentOr(Some(branch)))? {
                        continue;
                    }
                    self.notice(format!(
                        "the branch `{name}` had been moved back to {}, and is at {} again; \
                         to take an action back, use `atwz undo` or `atwz forget`",
                        branch.short(),
                        keep.short()
                    ));
                }
                // A kill fell between the two moves of a rewrite, and what `keep` holds is to be forgotten.
                BranchPosition::Diverged { branch, .. } if self.owes_purge() => {
                    self.set_ref_locked(lock, KEEP, branch)?
                }
                BranchPosition::Diverged { branch, keep } => {
                    let backup = format!("{BACKUPS}{}", keep.short());
                    self.move_ref(lock, &backup, keep, Expect::Anything)?;
                    self.move_ref(lock, KEEP, branch, Expect::Anything)?;
                    self.notice(format!(
                        "the branch `{name}` was moved to another history; the one it left is kept as {backup}: \
                         get an agent's files back with `atwz restore AGENT --at {}`",
                        keep.short()
                    ));
                }
            }
            return Ok(tip);
        }
    }
}
