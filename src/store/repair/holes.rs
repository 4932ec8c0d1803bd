//! Closing the holes in a past that no remote can supply. Until then `git gc` fails, for the
//! user's own objects too.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use crate::store::repository::lock::WriteLock;
use crate::store::rewrite::{Rewrite, Sieve, Verdict};
use crate::store::{Commit, KEEP, Oid, Store};

/// Leaves out the files and folders that are lost.
struct Lost<'s>(&'s Store);

impl Sieve for Lost<'_> {
    fn folder(&self, _path: &str, tree: Oid) -> Result<Verdict> {
        Ok(if self.0.is_stored(tree) { Verdict::Enter } else { Verdict::Drop })
    }

    fn file(&self, _path: &str, blob: Oid) -> Result<Verdict> {
        Ok(if self.0.is_stored(blob) { Verdict::Keep } else { Verdict::Drop })
    }
}

/// Rewrites the history of a whole `tip` from its first hole on. Where a commit itself is lost,
/// the history goes on with the newest of `known` that it does not have yet.
pub(super) fn close(store: &Store, lock: &WriteLock, tip: Oid, known: &HashMap<Oid, Commit>) -> Result<()> {
    let mut history = Vec::new();
    let (mut seen, mut substitutes, mut heads) = (HashSet::new(), HashMap::new(), vec![tip]);
    while let Some(head) = heads.pop() {
        let mut part = store.ancestry(&[head], |id| !seen.contains(&id) && store.has_commit(id))?;
        seen.extend(part.iter().map(|commit| commit.id));
        let rest = || known.values().filter(|commit| !seen.contains(&commit.id));
        let has_child: HashSet<Oid> = rest().flat_map(|commit| commit.parents.clone()).collect();
        for commit in &part {
            for &lost in commit.parents.iter().filter(|&&parent| !store.has_commit(parent)) {
                let ends = rest().filter(|end| end.time <= commit.time && !has_child.contains(&end.id));
                if let Some(end) = ends.max_by_key(|end| (end.time, end.id)) {
                    substitutes.insert(lost, end.id);
                    heads.push(end.id);
                }
            }
        }
        part.append(&mut history);
        history = part;
    }
    let sieve = Lost(store);
    let mut rewrite = Rewrite::new(store, &sieve, true);
    for commit in &history {
        for parent in &commit.parents {
            if let Some(&end) = substitutes.get(parent) {
                rewrite.substitute(*parent, end);
            }
        }
        if store.is_stored(store.commit(commit.id)?.tree) {
            rewrite.add(commit.id, None)?;
        } else if let Some(&parent) = commit.parents.first() {
            rewrite.substitute(commit.id, parent);
        }
    }
    let rewritten = rewrite.finish()?;
    if let Some(new) = rewritten.counterpart(tip) {
        store.delete_ref(KEEP)?;
        store.set_ref_locked(lock, &store.branch_ref(), new)?;
        if !store.location.is_bare() {
            store.set_ref_locked(lock, KEEP, new)?;
        }
    }
    Ok(())
}
