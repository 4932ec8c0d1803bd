//! The working copy: finding what was edited, and bringing the files up to the branch.

mod base;
mod checkout;
mod folder;
pub mod forward;
mod scan;
mod scope;
mod source;

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;

pub use self::base::forget_bases;
use self::base::{Base, Bases};
use self::folder::Folder;
pub use self::folder::NotAFile;
pub use self::scan::Edit;
pub use self::scope::Scope;
pub use self::source::{Source, SourceFile};
use crate::model::{Place, WorkFile, ZonePath, merge, text};
use crate::store::{Oid, Snapshot, Store};

/// A folder of zone files, and what each file was when atwz last saw it.
///
/// What it learns stays in memory until [`Workdir::check_out`], which follows the commit, so a
/// failed command never marks an edit as saved.
pub struct Workdir<'s> {
    store: &'s Store,
    folder: Folder,
    bases: Bases,
    size_limit: u64,
    /// Paths that may differ from the branch for another reason than a new commit.
    behind: BTreeSet<ZonePath>,
}

impl<'s> Workdir<'s> {
    pub fn new(store: &'s Store, size_limit: u64) -> Self {
        let location = store.location();
        Self {
            store,
            folder: Folder::new(location.zone_dir()),
            bases: Bases::new(location),
            size_limit,
            behind: BTreeSet::new(),
        }
    }

    /// Spares the next scan the hashing that this one did, as `git status` does. A reader may call it.
    pub fn remember_unchanged(&self) {
        // It is only a cache, and the repository may be read-only.
        let _ = self.bases.save_signatures();
    }

    /// Puts an edit into `tree`, merged with what the branch did to that file meanwhile.
    /// Returns whether both changed the same part, in which case the edit wins and the other is kept.
    pub fn apply(&mut self, edit: &Edit, tree: &mut Snapshot) -> Result<bool> {
        let stored = tree.blob_id(&edit.target)?;
        if let Some(from) = &edit.moved_from {
            tree.rename(from, &edit.target)?;
        }
        let mut conflicted = false;
        let blob = match edit.moved_from {
            Some(_) => edit.base.unwrap_or(edit.hash),
            None => tree.put(&edit.target, edit.content.clone())?,
        };
        if let Some(appended) = self.appended_late(edit, stored)? {
            tree.put(&edit.target, appended)?;
        } else if let Some(stored) = stored.filter(|&stored| Some(stored) != edit.base && stored != blob) {
            let base = edit.base.and_then(|base| self.store.blob(base).ok());
            let (edited, stored) = (self.store.blob(blob)?, self.store.blob(stored)?);
            let merged = merge::file(&edit.target, base.as_deref(), &edited, &stored);
            if merged.conflicted {
                let lost = merge::file(&edit.target, base.as_deref(), &stored, &edited).content;
                let conflict = merge::Conflict::new(&edit.target, &merged.content, &lost);
                tree.put(&conflict.won(), merged.content.clone())?;
                tree.put(&conflict.lost(), lost)?;
            }
            tree.put(&edit.target, merged.content)?;
            conflicted = merged.conflicted;
        }
        self.bases.set(&edit.path, Some(Base { disk: edit.hash, blob, seen: edit.seen }));
        self.behind.extend([edit.path.clone(), edit.target.clone()]);
        Ok(conflicted)
    }

    /// An append to a path that has moved makes a file of just the new lines. They go at the end of
    /// the moved file, and must not replace it.
    fn appended_late(&self, edit: &Edit, stored: Option<Oid>) -> Result<Option<Vec<u8>>> {
        let is_snapshot =
            matches!(Place::of(&edit.target), Place::Workstation(_, WorkFile::Checkpoint | WorkFile::Stamp));
        let Some(stored) = stored.filter(|_| edit.path != edit.target && !is_snapshot) else {
            return Ok(None);
        };
        let mut file = self.store.blob(stored)?;
        let old = edit.base.and_then(|base| self.store.blob(base).ok()).unwrap_or_else(|| file.clone());
        let (old, new) = (text::decode(&old), text::decode(&edit.content));
        let new: HashSet<&str> = new.lines().collect();
        let (kept, gone): (Vec<&str>, Vec<&str>) =
            old.lines().filter(|line| !line.is_empty()).partition(|line| new.contains(line));
        if kept.len() >= gone.len() {
            return Ok(None);
        }
        if !file.ends_with(&edit.content) {
            file.extend((!file.ends_with(b"\n")).then_some(b'\n'));
            file.extend(&edit.content);
        }
        Ok(Some(file))
    }
}
