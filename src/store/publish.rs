//! The write path: objects reach the disk, then their names, then the branch.
//!
//! In that order a power cut never leaves an empty object, or a branch that names a missing one.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result};

use super::repository::draft::Draft;
use super::repository::lock::WriteLock;
use super::repository::objects::{Object, links};
use super::repository::refs::{Expect, RefUpdate};
use super::{KEEP, Oid, Store};
use crate::os::disk;

/// Above this many objects, one pack is quicker than loose files and needs few descriptors.
const MOST_LOOSE_OBJECTS: usize = 100;

impl Store {
    /// Moves the branch from `from` to `to`, durably. A deleted branch is made again.
    /// If something else has moved the branch, it stays there, and that commit is returned.
    pub(super) fn publish(&self, lock: &WriteLock, from: Option<Oid>, to: Oid) -> Result<Option<Oid>> {
        let name = self.branch_ref();
        match self.read_ref(&name)? {
            Some(_) if from == Some(to) => return Ok(None),
            Some(_) => {}
            None => {
                if let Some(other) = self.branch_in_the_way(&name)? {
                    return Err(self.branch_is_taken(&format!("cannot exist beside {other}")));
                }
            }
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
