//! Finding and mending what a power cut or a failing disk leaves in the repository.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::{fmt, fs};

use anyhow::{Context, Result};
use gix::objs::Kind;

use super::keep::{BACKUPS, BranchPosition};
use super::remote::SEEN;
use super::repository::lock::WriteLock;
use super::repository::objects::links;
use super::{Commit, KEEP, Oid, Store};
use crate::error::refuse;
use crate::format::{self, Action, ZonePath};
use crate::os::disk;

/// Something wrong with the store.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Damage {
    StrandedLock(PathBuf),
    /// Loose objects with no content. They break the user's git too.
    EmptyObjects(usize),
    /// A ref file that names nothing.
    UnreadableRef(String),
    /// The branch is gone, and only `refs/atwz/keep` holds the zone.
    DeletedBranch(String),
    /// git moved the branch away from commits that only `refs/atwz/keep` now holds.
    MovedBranch(String),
    /// Objects that a ref's newest commit needs are missing or corrupt.
    BrokenTip(String),
    /// A backup, or a record of a remote, names objects that are gone. That stops `git gc`.
    BrokenSideRef(String),
    /// Older commits cannot be read whole. Only another clone can supply them.
    BrokenPast(String),
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::StrandedLock(path) => write!(f, "{} was left by a crash", path.display()),
            Self::EmptyObjects(count) => {
                write!(f, "the repository has {}", format::text::count(*count, "empty object file"))
            }
            Self::UnreadableRef(name) => write!(f, "{name} is empty or garbled"),
            Self::DeletedBranch(branch) => write!(f, "the branch `{branch}` was deleted"),
            Self::MovedBranch(branch) => write!(f, "the branch `{branch}` was moved away from saved work"),
            Self::BrokenTip(name) => write!(f, "the last commit of {name} cannot be read whole"),
            Self::BrokenSideRef(name) => write!(f, "{name} names objects that are gone"),
            Self::BrokenPast(cause) => write!(f, "part of the history cannot be read: {cause}"),
        }
    }
}

impl Store {
    /// Everything that is wrong. Changes nothing, but waits for writers so as not to see one halfway.
    pub fn damage(&self) -> Result<Vec<Damage>> {
        let mut damage = Vec::new();
        let branch = self.branch_ref();
        if self.location.state_dir().is_dir() {
            damage.extend(self.stranded_locks(&self.lock_writes()?).into_iter().map(Damage::StrandedLock));
        }
        let empty = self.empty_objects().len();
        damage.extend((empty > 0).then_some(Damage::EmptyObjects(empty)));
        damage.extend(self.broken_side_refs()?.into_iter().map(Damage::BrokenSideRef));
        let before_refs = damage.len();
        for name in [&branch, KEEP] {
            match self.read_ref(name) {
                Err(_) => damage.push(Damage::UnreadableRef(name.to_owned())),
                Ok(Some(tip)) if !self.is_whole(tip) => damage.push(Damage::BrokenTip(name.to_owned())),
                Ok(_) => {}
            }
        }
        if damage.len() == before_refs
            && let Some(tip) = self.tip()?
        {
            match self.position()? {
                BranchPosition::Current(_) => {}
                BranchPosition::Deleted { .. } => damage.push(Damage::DeletedBranch(self.branch.clone())),
                _ => damage.push(Damage::MovedBranch(self.branch.clone())),
            }
            damage.extend(self.broken_past(tip)?.map(Damage::BrokenPast));
        }
        Ok(damage)
    }

    /// Mends what it can, using `working_files` to make lost objects again. A broken past is cut out
    /// only if no remote could supply it.
    ///
    /// Where that fails, the branch goes back to its newest whole commit, and `before_going_back`
    /// is called first: the working files may then be the only copy of later work.
    pub fn repair(
        &self,
        working_files: impl FnOnce() -> Result<Vec<(ZonePath, Vec<u8>)>>,
        before_going_back: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let lock = self.lock_writes()?;
        for file in self.stranded_locks(&lock).into_iter().chain(self.empty_objects()) {
            disk::remove(&file).with_context(|| format!("cannot remove {}", file.display()))?;
        }
        for name in self.broken_side_refs()? {
            self.delete_ref(&name)?;
        }
        let name = self.branch_ref();
        let is_sound = |name: &str| {
            let tip = self.read_ref(name).ok().flatten();
            tip.is_some_and(|tip| self.is_whole(tip) && self.is_zone(tip).unwrap_or(false))
        };
        if is_sound(&name) && is_sound(KEEP) {
            self.realign(&lock)?;
        }
        let (branch, keep) = (self.read_ref(&name), self.read_ref(KEEP));
        let tip = match (&branch, &keep) {
            (Ok(None), Ok(None)) => return Ok(()),
            (Ok(Some(tip)), _) | (Ok(None), Ok(Some(tip))) => Some(*tip),
            _ => None,
        };
        let whole = match tip {
            Some(tip) if self.is_whole(tip) || self.remake(tip, working_files()?)? => tip,
            _ => {
                let trusted = [tip, keep.as_ref().ok().copied().flatten()];
                let whole = self.newest_whole(trusted.into_iter().flatten())?;
                before_going_back()?;
                whole
            }
        };
        if self.is_zone(whole)? {
            for (name, current) in [(name.as_str(), branch), (KEEP, keep)] {
                let is_used = name != KEEP || !self.location.is_bare();
                if is_used && current.ok().flatten() != Some(whole) {
                    self.set_ref_locked(&lock, name, whole)?;
                }
            }
            if self.promisor().is_none()
                && self.side_refs()?.iter().all(|(name, _)| Self::is_backup(name))
                && self.broken_past(whole)?.is_some()
            {
                self.close_holes(&lock, whole, &self.zone_commits()?)?;
            }
            // A reflog that names a lost commit stops `git gc` too. Usually there is none, and git fails.
            let never = ["--expire=never", "--expire-unreachable=never"];
            let _ = self
                .git(["reflog", "expire", "--stale-fix"].iter().chain(&never).chain([&name.as_str()]))
                .output();
        }
        Ok(())
    }

    /// The refs that atwz keeps beside the branch and `keep`: backups, and what it saw on remotes.
    pub fn side_refs(&self) -> Result<Vec<(String, Oid)>> {
        let mut refs = [self.refs(BACKUPS)?, self.refs(SEEN)?].concat();
        let tracking = self
            .repo
            .remote_names()
            .into_iter()
            .map(|remote| format!("refs/remotes/{remote}/{}", self.branch));
        refs.extend(tracking.map(|name| (name.clone(), self.read_ref(&name).ok().flatten())));
        Ok(refs.into_iter().filter_map(|(name, id)| Some((name, id?))).collect())
    }

    fn broken_side_refs(&self) -> Result<Vec<String>> {
        let mut refs = self.side_refs()?;
        // A partial clone lacks objects by design.
        refs.retain(|&(_, tip)| self.promisor().is_none() && !self.is_whole(tip));
        Ok(refs.into_iter().map(|(name, _)| name).collect())
    }

    fn stranded_locks(&self, lock: &WriteLock) -> Vec<PathBuf> {
        [&self.branch_ref(), KEEP].iter().filter_map(|name| self.stranded_lock(lock, name)).collect()
    }

    fn empty_objects(&self) -> Vec<PathBuf> {
        let files = self.loose_objects().map(|id| self.loose_path(id));
        files.filter(|file| fs::metadata(file).is_ok_and(|file| file.len() == 0)).collect()
    }

    fn is_whole(&self, commit: Oid) -> bool {
        self.lost_objects(commit).is_empty()
    }

    /// What a commit's files need and the disk does not hold intact, looking through pending objects.
    fn lost_objects(&self, commit: Oid) -> Vec<Oid> {
        let (mut lost, mut seen, mut stack) = (Vec::new(), HashSet::new(), vec![commit]);
        while let Some(id) = stack.pop() {
            if !seen.insert(id) {
                continue;
            }
            let stored = self.stored_object(id).ok();
            let intact = stored.filter(|object| self.object_id(object.kind, &object.data).ok() == Some(id));
            if intact.is_none() {
                lost.push(id);
            }
            let object = intact.or_else(|| self.pending.borrow().get(&id).cloned());
            match object {
                Some(object) if object.kind == Kind::Commit => stack.extend(self.commit(id).map(|c| c.tree)),
                Some(object) => stack.extend(links(id, &object).unwrap_or_default()),
                None => {}
            }
        }
        lost
    }

    /// Writes lost files and folders again, if the working files still hash to their ids.
    fn remake(&self, tip: Oid, working_files: Vec<(ZonePath, Vec<u8>)>) -> Result<bool> {
        let Ok(commit) = self.commit(tip) else {
            return Ok(false);
        };
        // A folder was its parent commit's with some files changed, or else just the working files.
        for start in [commit.parents.first().copied(), None] {
            let Ok(mut snapshot) = self.snapshot(start) else {
                continue;
            };
            for (path, content) in &working_files {
                let _ = snapshot.put(path, content.clone());
            }
            snapshot.root.id(self)?;
        }
        self.take_redactions();
        let lost = self.lost_objects(tip);
        let pending = self.pending.take();
        for id in lost {
            if let Some(object) = pending.get(&id) {
                let drafts = self.draft_loose(&[(id, object)])?;
                disk::sync(drafts.iter().map(|draft| draft.file.as_file()))?;
                self.put_in_place(drafts)?;
            }
        }
        // A new handle, because this one may have cached what the corrupt files held.
        Ok(Self::at(self.location.clone())?.is_whole(tip))
    }

    /// The latest commit of a zone that reads whole, on the line through one of `trusted` if any is left.
    fn newest_whole(&self, trusted: impl Iterator<Item = Oid>) -> Result<Oid> {
        let commits = self.zone_commits()?;
        let mut children: HashMap<Oid, Vec<Oid>> = HashMap::new();
        for commit in commits.values() {
            for parent in &commit.parents {
                children.entry(*parent).or_default().push(commit.id);
            }
        }
        let mut stack: Vec<Oid> = trusted.filter(|id| commits.contains_key(id)).take(1).collect();
        if stack.is_empty() {
            stack.extend(commits.keys());
        }
        let (mut heads, mut seen) = (Vec::new(), HashSet::new());
        while let Some(id) = stack.pop() {
            match children.get(&id) {
                _ if !seen.insert(id) => {}
                Some(children) => stack.extend(children),
                None => heads.extend(commits.get(&id)),
            }
        }
        loop {
            heads.sort_by_key(|commit| (commit.time, commit.id));
            heads.dedup_by_key(|commit| commit.id);
            let newest = heads.pop().ok_or_else(|| {
                refuse(
                    "no commit of the zone can be read whole",
                    format!(
                        "delete {} and {}, then run `atwz pull`, or `atwz init` to start from the working files",
                        self.ref_path(&self.branch_ref()).display(),
                        self.ref_path(KEEP).display()
                    ),
                )
            })?;
            if self.is_whole(newest.id) {
                return Ok(newest.id);
            }
            heads.extend(newest.parents.iter().filter_map(|parent| commits.get(parent)));
        }
    }

    /// Every readable commit that atwz made, whether or not a ref leads to it.
    fn zone_commits(&self) -> Result<HashMap<Oid, Commit>> {
        let objects = &self.repo.objects;
        let is_commit = |id: &gix::ObjectId| self.kind_of(Oid(*id)) == Some(Kind::Commit);
        let commits = objects.iter()?.flatten().filter(is_commit).filter_map(|id| self.commit(Oid(id)).ok());
        let ours = commits.filter(|commit| {
            Action::parse(&commit.message).kind != format::Kind::Other
                || self.is_zone(commit.id).unwrap_or(false)
        });
        Ok(ours.map(|commit| (commit.id, commit)).collect())
    }

    /// git's complaint, if some commit, folder or file in the history is missing.
    fn broken_past(&self, tip: Oid) -> Result<Option<String>> {
        let walk =
            self.git(["rev-list", "--objects", "--quiet", "--missing=allow-promisor", &tip.to_string()]);
        let output = walk.output()?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        Ok((!output.status.success()).then(|| complaint.lines().next().unwrap_or_default().to_owned()))
    }
}
