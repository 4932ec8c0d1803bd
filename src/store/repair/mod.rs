//! Finding and mending what a power cut or a failing disk leaves in the repository.

mod holes;
mod salvage;
pub mod verified;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::{fmt, fs};

use anyhow::{Context, Result};
use gix::objs::Kind;

pub use self::salvage::salvage;
use super::keep::BranchPosition;
use super::repository::lock::WriteLock;
use super::repository::objects::{Object, links};
use super::{Commit, KEEP, Oid, SideRef, Store};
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

/// Everything that is wrong. Changes nothing, but waits for writers so as not to see one halfway.
pub fn damage(store: &Store) -> Result<Vec<Damage>> {
    let mut damage = Vec::new();
    if store.location.state_dir().is_dir() {
        damage.extend(stranded_locks(store, &store.lock_writes()?).into_iter().map(Damage::StrandedLock));
    }
    let empty = empty_objects(store).len();
    damage.extend((empty > 0).then_some(Damage::EmptyObjects(empty)));
    damage.extend(broken_side_refs(store)?.into_iter().map(Damage::BrokenSideRef));
    if !(store.is_private_store() && verified::is_whole(store)) {
        damage.extend(broken_refs(store)?);
    }
    Ok(damage)
}

/// What is wrong with the branch and with `keep`, their files and their history.
fn broken_refs(store: &Store) -> Result<Vec<Damage>> {
    let (mut damage, mut whole) = (Vec::new(), None);
    for name in [&store.branch_ref(), KEEP] {
        match store.read_ref(name) {
            Err(_) => damage.push(Damage::UnreadableRef(name.to_owned())),
            Ok(Some(tip)) if whole == Some(tip) || is_whole(store, tip) => whole = Some(tip),
            Ok(Some(_)) => damage.push(Damage::BrokenTip(name.to_owned())),
            Ok(None) => {}
        }
    }
    if damage.is_empty()
        && let Some(tip) = store.tip()?
    {
        match store.position()? {
            BranchPosition::Current(_) => {}
            BranchPosition::Deleted { .. } => damage.push(Damage::DeletedBranch(store.branch.clone())),
            _ => damage.push(Damage::MovedBranch(store.branch.clone())),
        }
        damage.extend(broken_past(store, tip)?.map(Damage::BrokenPast));
    }
    Ok(damage)
}

/// Mends what it can of the zone, using `working_files` to make lost objects again. A broken past is cut out
/// only if no remote could supply it.
///
/// Where that fails, the branch goes back to its newest whole commit, and `before_going_back`
/// is called first: the working files may then be the only copy of later work.
pub fn mend(
    store: &Store,
    working_files: impl FnOnce() -> Result<Vec<(ZonePath, Vec<u8>)>>,
    before_going_back: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let lock = store.lock_writes()?;
    remove_debris(store, &lock)?;
    for name in broken_side_refs(store)? {
        store.delete_ref(&name)?;
    }
    let name = store.branch_ref();
    let is_sound = |name: &str| {
        let tip = store.read_ref(name).ok().flatten();
        tip.is_some_and(|tip| is_whole(store, tip) && store.is_zone(tip).unwrap_or(false))
    };
    if is_sound(&name) && is_sound(KEEP) {
        store.realign(&lock)?;
    }
    let (branch, keep) = (store.read_ref(&name), store.read_ref(KEEP));
    let tip = match (&branch, &keep) {
        (Ok(None), Ok(None)) => return Ok(()),
        (Ok(Some(tip)), _) | (Ok(None), Ok(Some(tip))) => Some(*tip),
        _ => None,
    };
    let whole = match tip {
        Some(tip) if is_whole(store, tip) || remake(store, tip, working_files()?)? => tip,
        _ => {
            let trusted = [tip, keep.as_ref().ok().copied().flatten()];
            let whole = newest_whole(store, trusted.into_iter().flatten())?;
            before_going_back()?;
            whole
        }
    };
    if store.is_zone(whole)? {
        for (name, current) in [(name.as_str(), branch), (KEEP, keep)] {
            if current.ok().flatten() != Some(whole) {
                store.set_ref_locked(&lock, name, whole)?;
            }
        }
        if store.promisor().is_none()
            && !store.side_refs()?.iter().any(SideRef::is_of_a_remote)
            && broken_past(store, whole)?.is_some()
        {
            holes::close(store, &lock, whole, &zone_commits(store)?)?;
        }
        // A reflog that names a lost commit stops `git gc` too. Usually there is none, and git fails.
        let expire =
            store.git(["reflog", "expire", "--stale-fix", "--expire=never", "--expire-unreachable=never"]);
        let _ = expire.args([&name]).output();
    }
    Ok(())
}

/// Removes the locks and the empty object files that a crash has left.
fn remove_debris(store: &Store, lock: &WriteLock) -> Result<()> {
    for file in stranded_locks(store, lock).into_iter().chain(empty_objects(store)) {
        disk::remove(&file).with_context(|| format!("cannot remove {}", file.display()))?;
    }
    Ok(())
}

fn broken_side_refs(store: &Store) -> Result<Vec<String>> {
    // A partial clone lacks objects by design.
    let is_broken = |side: &SideRef| store.promisor().is_none() && !is_whole(store, side.tip);
    Ok(store.side_refs()?.into_iter().filter(is_broken).map(|side| side.name).collect())
}

fn stranded_locks(store: &Store, lock: &WriteLock) -> Vec<PathBuf> {
    [&store.branch_ref(), KEEP].iter().filter_map(|name| store.stranded_lock(lock, name)).collect()
}

fn empty_objects(store: &Store) -> Vec<PathBuf> {
    let files = store.loose_objects().map(|id| store.loose_path(id));
    files.filter(|file| fs::metadata(file).is_ok_and(|file| file.len() == 0)).collect()
}

fn is_whole(store: &Store, commit: Oid) -> bool {
    lost_objects(store, commit).is_empty()
}

/// What a commit's files need and the disk does not hold intact, looking through pending objects.
fn lost_objects(store: &Store, commit: Oid) -> Vec<Oid> {
    let (mut lost, mut seen, mut stack) = (Vec::new(), HashSet::new(), vec![commit]);
    while let Some(id) = stack.pop() {
        if !seen.insert(id) {
            continue;
        }
        let intact = intact_object(store, id);
        if intact.is_none() {
            lost.push(id);
        }
        let object = intact.or_else(|| store.pending.borrow().get(&id).cloned());
        match object {
            Some(object) if object.kind == Kind::Commit => stack.extend(store.commit(id).map(|c| c.tree)),
            Some(object) => stack.extend(links(id, &object).unwrap_or_default()),
            None => {}
        }
    }
    lost
}

/// An object on disk, if it still hashes to its id.
fn intact_object(store: &Store, id: Oid) -> Option<Object> {
    store.stored_object(id).ok().filter(|object| store.object_id(object.kind, &object.data).ok() == Some(id))
}

/// Writes lost files and folders again, if the working files still hash to their ids.
fn remake(store: &Store, tip: Oid, working_files: Vec<(ZonePath, Vec<u8>)>) -> Result<bool> {
    let Ok(commit) = store.commit(tip) else {
        return Ok(false);
    };
    // A folder was its parent commit's with some files changed, or else just the working files.
    for start in [commit.parents.first().copied(), None] {
        let Ok(mut snapshot) = store.snapshot(start) else {
            continue;
        };
        for (path, content) in &working_files {
            let _ = snapshot.put(path, content.clone());
        }
        snapshot.root.id(store)?;
    }
    store.take_redactions();
    let lost = lost_objects(store, tip);
    let pending = store.pending.take();
    for id in lost {
        if let Some(object) = pending.get(&id) {
            store.put_in_place(store.draft_loose(&[(id, object)])?, &[])?;
        }
    }
    // A new handle, because this one may have cached what the corrupt files held.
    Ok(is_whole(&Store::at(store.location.clone())?, tip))
}

/// The latest commit of a zone that reads whole, on the line through one of `trusted` if any is left.
fn newest_whole(store: &Store, trusted: impl Iterator<Item = Oid>) -> Result<Oid> {
    let commits = zone_commits(store)?;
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
                    store.ref_path(&store.branch_ref()).display(),
                    store.ref_path(KEEP).display()
                ),
            )
        })?;
        if is_whole(store, newest.id) {
            return Ok(newest.id);
        }
        heads.extend(newest.parents.iter().filter_map(|parent| commits.get(parent)));
    }
}

/// Every readable commit that atwz made, whether or not a ref leads to it.
fn zone_commits(store: &Store) -> Result<HashMap<Oid, Commit>> {
    let objects = &store.repo.objects;
    let is_commit = |id: &gix::ObjectId| store.kind_of(Oid(*id)) == Some(Kind::Commit);
    let commits = objects.iter()?.flatten().filter(is_commit).filter_map(|id| store.commit(Oid(id)).ok());
    let ours = commits.filter(|commit| {
        Action::parse(&commit.message).kind != format::Kind::Other
            || store.is_zone(commit.id).unwrap_or(false)
    });
    Ok(ours.map(|commit| (commit.id, commit)).collect())
}

/// git's complaint, if some commit, folder or file in the history is missing.
fn broken_past(store: &Store, tip: Oid) -> Result<Option<String>> {
    let walk = store.git(["rev-list", "--objects", "--quiet", "--missing=allow-promisor", &tip.to_string()]);
    let output = walk.output()?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    Ok((!output.status.success()).then(|| complaint.lines().next().unwrap_or_default().to_owned()))
}
