//! The write path: objects reach the disk, then their names, then the branch.
//!
//! In that order a power cut never leaves an empty object, or a branch that names a missing one.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use super::lock::WriteLock;
use super::objects::{Object, links};
use super::refs::{Expect, RefUpdate};
use super::{KEEP, Oid, Store, disk};

/// Above this many objects, one pack is quicker than loose files and needs few descriptors.
const MOST_LOOSE_OBJECTS: usize = 100;

/// `git gc` removes object folders that it finds empty, even one that we have just made.
const PLACE_ATTEMPTS: u32 = 10;

/// A file written under a temporary name, and where it belongs once it is durable.
pub(super) struct Draft {
    pub file: NamedTempFile,
    pub target: PathBuf,
}

impl Store {
    /// Moves the branch from `from` to `to`, durably. A deleted branch is made again.
    /// If something else has moved the branch, it stays there, and that commit is returned.
    pub(super) fn publish(&self, lock: &WriteLock, from: Option<Oid>, to: Oid) -> Result<Option<Oid>> {
        let name = self.branch_ref();
        match self.read_ref(&name)? {
            Some(_) if from == Some(to) => return Ok(None),
            Some(_) => {}
            None => self.check_name_is_free(&name)?,
        }
        let written = || format!("cannot write to {}", self.location.objects_dir().display());
        let (ids, drafts) = self.draft_objects(to).with_context(written)?;
        let branch = RefUpdate::prepare(self, lock, &name, to)?;
        let keep = RefUpdate::prepare(self, lock, KEEP, to)?;

        let objects = drafts.iter().map(|draft| draft.file.as_file());
        disk::sync(objects.chain(branch.file()).chain(keep.file())).with_context(written)?;
        self.place(drafts).with_context(written)?;
        self.pending.borrow_mut().retain(|id, _| !ids.contains(id));

        if let Some(other) = branch.apply(Expect::AbsentOr(from))? {
            return Ok(Some(other));
        }
        branch.sync()?;
        // The action is saved. A `keep` that cannot follow now catches up with the next one.
        let _ = keep.apply(Expect::Anything);
        let _ = self.count_unpacked(ids.len());
        Ok(None)
    }

    /// Writes the pending objects that `head` needs, under temporary names.
    fn draft_objects(&self, head: Oid) -> Result<(HashSet<Oid>, Vec<Draft>)> {
        let pending = self.pending.borrow();
        let objects = reachable(&pending, head)?;
        let drafts = match objects.len() > MOST_LOOSE_OBJECTS {
            true => self.draft_pack(&objects)?,
            false => self.draft_loose(&objects)?,
        };
        Ok((objects.iter().map(|(id, _)| *id).collect(), drafts))
    }

    /// Gives synced drafts their real names, durably.
    pub(super) fn place(&self, drafts: Vec<Draft>) -> io::Result<()> {
        let mut dirs = BTreeSet::new();
        for Draft { mut file, target } in drafts {
            self.share(file.path())?;
            let dir = target.parent().unwrap_or(&target);
            let mut attempts = 0;
            while let Err(failure) = file.persist(&target) {
                attempts += 1;
                if failure.error.kind() != io::ErrorKind::NotFound || attempts == PLACE_ATTEMPTS {
                    return Err(failure.error);
                }
                dirs.extend(self.create_dir(dir)?);
                file = failure.file;
            }
            dirs.insert(dir.to_owned());
        }
        disk::sync_dirs(&dirs)
    }
}

/// The pending objects that `head` leads to, each after those that it names.
fn reachable(pending: &HashMap<Oid, Object>, head: Oid) -> Result<Vec<(Oid, &Object)>> {
    let mut objects = Vec::new();
    let mut seen = HashSet::new();
    let mut stack = vec![(head, false)];
    while let Some((id, expanded)) = stack.pop() {
        let Some(object) = pending.get(&id) else {
            continue;
        };
        if expanded {
            objects.push((id, object));
        } else if seen.insert(id) {
            stack.push((id, true));
            stack.extend(links(id, object)?.into_iter().map(|link| (link, false)));
        }
    }
    Ok(objects)
}
