//! Putting an edit on the branch, without losing what the branch did to that file meanwhile.

use std::collections::HashSet;
use std::fmt;

use anyhow::Result;

use super::Workdir;
use super::edit::Edit;
use super::stale::Origin;
use crate::format::{PathKind, WorkFile, ZonePath, merge, text};
use crate::store::{Oid, Snapshot};

/// What the author of an edit may not expect. It reads as a sentence about the file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SaveWarning {
    Clashed,
    /// It took out the latest changes, perhaps on purpose. The version that has them is kept as a conflict.
    Undid,
    /// The same, by a writer that had read them.
    UndidKnowingly,
    OldCopy,
}

impl fmt::Display for SaveWarning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Clashed => "was edited while the branch changed it too; the edit won, and `atwz status` shows the other version",
            Self::Undid => "lost its latest changes, as if an old copy was saved over it; `atwz settle FILE --keep other` brings them back",
            Self::UndidKnowingly => "lost its latest changes; `atwz log FILE` has them",
            Self::OldCopy => "was an old copy, so the newer work was put back; only `atwz restore` goes back in time",
        })
    }
}

impl Workdir<'_> {
    /// Puts an edit into `tree`, merged with what the branch did to that file meanwhile.
    pub fn apply(&mut self, edit: &Edit, tree: &mut Snapshot) -> Result<Option<SaveWarning>> {
        let stored = tree.blob_id(&edit.target)?;
        let blob = match &edit.moved_from {
            Some(from) => tree.rename(from, &edit.target).map(|()| edit.base.unwrap_or(edit.hash))?,
            None => tree.put(&edit.target, edit.content.clone())?,
        };
        if let Some(draft) = &edit.draft {
            tree.remove(draft)?;
        }
        let mut warning = None;
        if let Some(stored) = stored.filter(|&stored| stored != blob) {
            let origin = self.older_origin(edit, blob, tree);
            if let Some(origin) = origin.as_ref().filter(|origin| is_accident(edit, origin)) {
                self.merge(tree, &edit.target, Some(origin.blob), blob, stored)?;
                warning = Some(SaveWarning::OldCopy);
            } else if let Some(appended) = self.appended_late(edit, stored)? {
                tree.put(&edit.target, appended)?;
            } else if Some(stored) != edit.base && self.merge(tree, &edit.target, edit.base, blob, stored)? {
                warning = Some(SaveWarning::Clashed);
            } else if let Some(origin) = origin {
                warning = self.keep_undone(tree, edit, &origin, blob, stored)?;
            }
        }
        self.bases.advance(&edit.path, edit.hash, blob, edit.seen);
        self.behind.extend([edit.path.clone(), edit.target.clone()]);
        Ok(warning)
    }

    /// Returns whether both changed the same part, in which case the edit wins and the other is kept.
    fn merge(
        &self,
        tree: &mut Snapshot,
        path: &ZonePath,
        base: Option<Oid>,
        edited: Oid,
        stored: Oid,
    ) -> Result<bool> {
        let base = base.and_then(|base| self.store.blob(base).ok());
        tree.put_merged(path, base.as_deref(), &self.store.blob(edited)?, &self.store.blob(stored)?)
    }

    /// Keeps, beside an edit that undoes newer work, the version that has both.
    fn keep_undone(
        &self,
        tree: &mut Snapshot,
        edit: &Edit,
        origin: &Origin,
        edited: Oid,
        stored: Oid,
    ) -> Result<Option<SaveWarning>> {
        if edit.writer_has_read {
            return Ok(Some(SaveWarning::UndidKnowingly));
        }
        let [origin, edited, stored] = [origin.blob, edited, stored].map(|blob| self.store.blob(blob));
        let both = merge::file(&edit.target, Some(&origin?), &stored?, &edited?).content;
        let won = tree.read(&edit.target)?.unwrap_or_default();
        tree.keep_conflict(&edit.target, &won, &both)?;
        Ok((won != both).then_some(SaveWarning::Undid))
    }

    /// An append to a path that has moved makes a file of just the new lines. They go at the end of
    /// the moved file, and must not replace it.
    fn appended_late(&self, edit: &Edit, stored: Oid) -> Result<Option<Vec<u8>>> {
        let is_snapshot = matches!(
            PathKind::of(&edit.target),
            PathKind::Workstation(_, WorkFile::Checkpoint | WorkFile::Stamp)
        );
        if edit.path == edit.target || is_snapshot {
            return Ok(None);
        }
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

/// Whether nobody would make this edit on purpose: it rewinds a file that only atwz writes.
fn is_accident(edit: &Edit, origin: &Origin) -> bool {
    match PathKind::of(&edit.target) {
        _ if origin.is_exact && edit.path != edit.target => true,
        PathKind::Workstation(_, WorkFile::Decisions | WorkFile::Commitments) => origin.is_exact,
        PathKind::Workstation(_, role) if role.is_append_only() || role == WorkFile::Stamp => true,
        PathKind::Workstation(_, WorkFile::Notes | WorkFile::Tasks | WorkFile::Readme)
        | PathKind::Settings
        | PathKind::Room { .. }
        | PathKind::Recipe(_) => false,
        _ => origin.is_exact && !edit.writer_has_read && !PathKind::is_free(&edit.target),
    }
}
