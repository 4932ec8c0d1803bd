//! Which of the files that a scan missed were moved, and which are to come back.

use anyhow::Result;

use super::Workdir;
use super::base::Base;
use super::edit::Edit;
use crate::format::moves::{self, Sign};
use crate::format::{Agent, PathKind, ZonePath};
use crate::store::Snapshot;

impl Workdir<'_> {
    /// A missing file has moved if its name and its content turn up at exactly one new path, or its
    /// content alone in the same folder: that is how tools put a finished draft in a file's place.
    pub fn find_moves(&self, missing: &[(ZonePath, Base)], edits: &mut [Edit], tip: &Snapshot) -> Result<()> {
        let mut arrivals: Vec<&mut Edit> = edits.iter_mut().filter(|edit| !edit.content.is_empty()).collect();
        let gone: Vec<_> = missing.iter().map(|(path, base)| (path, base.disk)).collect();
        let new: Vec<_> = arrivals.iter().map(|edit| (&edit.path, edit.hash)).collect();
        for (from, to) in moves::find(&gone, &new, &[Sign::NameAndContent, Sign::Content]) {
            let ((from, base), edit) = (&missing[from], &mut *arrivals[to]);
            let keeps_name = from.file_name() == edit.path.file_name();
            let is_draft = from.parent() == edit.path.parent() && PathKind::is_free(from);
            if is_draft && (!PathKind::is_free(&edit.target) || tip.blob_id(&edit.target)?.is_some()) {
                edit.draft = Some(from.clone());
            } else if tip.blob_id(&edit.target)?.is_none()
                && (is_draft || (keeps_name && self.may_leave(from, &edit.target)))
            {
                (edit.moved_from, edit.base) = (Some(from.clone()), Some(base.blob));
            }
        }
        Ok(())
    }

    /// atwz looks for its own files by name, so they move only with their whole workstation.
    fn may_leave(&self, from: &ZonePath, to: &ZonePath) -> bool {
        let home_is_gone = || {
            from.ancestors()
                .any(|dir| Agent::of_dir(&dir).is_some() && self.folder.reach(&dir).is_ok_and(|there| !there))
        };
        PathKind::is_free(from)
            || matches!(PathKind::of(from), PathKind::Room { .. } | PathKind::Recipe(_))
            || (!PathKind::is_free(to) && home_is_gone())
    }
}
