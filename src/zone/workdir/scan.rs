//! Comparing working files with their bases.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::base::Base;
use super::edit::Edit;
use super::folder::{Found, Unsavable};
use super::stale::past_versions;
use super::{Scope, Workdir, forward};
use crate::error;
use crate::format::{PathKind, Settings, ZonePath, portable};
use crate::store::{Oid, Snapshot};

#[derive(Default)]
pub struct Scan {
    pub edits: Vec<Edit>,
    /// Why some files cannot be saved.
    pub skipped: Vec<anyhow::Error>,
    /// Files that were checked out and are gone.
    missing: Vec<(ZonePath, Base)>,
    visited: BTreeSet<ZonePath>,
    reasons: BTreeSet<String>,
}

impl Workdir<'_> {
    /// Finds the edits in `scope`, and notes the files that a checkout must bring back.
    pub fn scan(&mut self, tip: &Snapshot, scope: &Scope) -> Result<Scan> {
        let mut scan = Scan::default();
        // The settings govern every command, and their absence shows that the folder was wiped.
        for start in std::iter::once(Settings::path()).chain(scope.starts()) {
            self.scan_from(&start, tip, scope, &mut scan)?;
        }
        for edit in &mut scan.edits {
            edit.writer_has_read = matches!(scope, Scope::Written(path) if *path == edit.path);
        }
        if !scan.missing.is_empty() && !matches!(scope, Scope::All) {
            // A missing file may have moved to anywhere.
            let all = self.scan(tip, &Scope::All)?;
            let mut moved = all.edits;
            moved.retain(|edit| edit.moved_from.is_some() || edit.draft.is_some());
            scan.edits.retain(|edit| !moved.iter().any(|moved| moved.path == edit.path));
            scan.edits.extend(moved);
            return Ok(scan);
        }
        self.find_moves(&scan.missing, &mut scan.edits, tip)?;
        Ok(scan)
    }

    fn scan_from(&mut self, start: &ZonePath, tip: &Snapshot, scope: &Scope, scan: &mut Scan) -> Result<()> {
        let mut queue = match self.folder.reach(&start.parent()) {
            Ok(on_disk) => vec![(start.clone(), on_disk)],
            Err(error) => {
                scan.skip(error);
                return Ok(());
            }
        };
        // A walk of everything meets no file twice but the settings, so it need remember none, and it
        // lets go of each folder that it leaves. Archives and journals then take no memory.
        let is_whole = matches!(scope, Scope::All);
        let (mut tip, mut entered) = (Cow::Borrowed(tip), Vec::<ZonePath>::new());
        while let Some((path, maybe_on_disk)) = queue.pop() {
            while let Some(left) = entered.pop_if(|dir| !path.is_within(dir)) {
                tip.to_mut().unload(&left);
                self.bases.unload(&left);
            }
            if PathKind::is_ignored(&path) {
                continue;
            }
            let found = match maybe_on_disk.then(|| self.folder.look(&path)).transpose() {
                Ok(found) => found.unwrap_or(Found::Nothing),
                Err(error) => {
                    scan.skip(error);
                    continue;
                }
            };
            let is_dir = match found {
                Found::Nothing => tip.is_dir(&path)?,
                Found::Folder => true,
                Found::File(_) => false,
            };
            if path != *start && !scope.reaches(start, &path, is_dir) {
                continue;
            }
            if !matches!(found, Found::Nothing)
                && self.stays_out(&path, is_dir, path == *start, &tip, scan)?
            {
                continue;
            }
            let is_first_visit =
                |scan: &mut Scan| (is_whole && path != Settings::path()) || scan.visited.insert(path.clone());
            if is_dir {
                queue.extend(self.children(&path, &found, &tip, scan)?.into_iter().rev());
                entered.extend(is_whole.then_some(path));
            } else if is_first_visit(scan)
                && let Err(error) = self.scan_file(path, &found, &tip, scan)
            {
                scan.skip(error);
            }
        }
        Ok(())
    }

    /// Whether something on disk is new, and not to be saved. An ignored one is reported only if it was `named`.
    fn stays_out(
        &mut self,
        path: &ZonePath,
        is_dir: bool,
        named: bool,
        tip: &Snapshot,
        scan: &mut Scan,
    ) -> Result<bool> {
        let is_known = if is_dir {
            tip.is_dir(path)?
        } else {
            tip.blob_id(path)?.is_some() || self.bases.get(path).is_some()
        };
        if is_known || path.is_root() {
            return Ok(false);
        }
        if let Some(reason) = self.ignored.reason(&self.folder, path, is_dir) {
            if named {
                scan.skip(Unsavable(format!("{path} is ignored: {reason}")).into());
            }
            return Ok(true);
        }
        let fault = portable::check(path, |part| tip.is_dir(part).unwrap_or(false)).err();
        let left_out =
            |fault: anyhow::Error| Unsavable(format!("{fault}; {}", error::hint(&fault).unwrap_or_default()));
        Ok(fault.map(|fault| scan.skip(left_out(fault).into())).is_some())
    }

    /// The entries of a folder on the branch and on disk, each with whether it is on disk.
    fn children(
        &self,
        dir: &ZonePath,
        found: &Found,
        tip: &Snapshot,
        scan: &mut Scan,
    ) -> Result<BTreeMap<ZonePath, bool>> {
        let mut children: BTreeMap<_, _> =
            tip.list(dir)?.into_iter().map(|entry| (entry.path, false)).collect();
        if matches!(found, Found::Folder) {
            match self.folder.list(dir, &mut scan.skipped) {
                Ok(paths) => children.extend(paths.into_iter().map(|path| (path, true))),
                Err(error) => {
                    scan.skip(error);
                    children.clear();
                }
            }
        }
        Ok(children)
    }

    fn scan_file(&mut self, path: ZonePath, found: &Found, tip: &Snapshot, scan: &mut Scan) -> Result<()> {
        let (stored, base) = (tip.blob_id(&path)?, self.bases.get(&path));
        let (content, seen) = match *found {
            Found::File(seen) if seen.is_some() && base.as_ref().is_some_and(|base| base.seen == seen) => {
                self.behind.extend((stored != base.map(|base| base.blob)).then_some(path));
                return Ok(());
            }
            Found::File(seen) => (self.folder.read(&path, self.size_limit)?, seen),
            _ => (None, None),
        };
        let Some(content) = content else {
            if let (Some(base), Some(_)) = (base, stored) {
                // A temporary file that did reach the branch stays gone once its tool has removed it.
                if self.ignored.is_temporary(&path, false) {
                    return Ok(());
                }
                scan.missing.push((path.clone(), base));
            }
            self.behind.insert(path);
            return Ok(());
        };
        let hash = self.store.hash(&content);
        if let Some(blob) = self.unedited(&path, hash, base.as_ref(), tip)? {
            self.bases.advance(&path, hash, blob, seen);
            self.behind.extend((stored != Some(blob)).then_some(path));
        } else if content.is_empty() && (stored.is_some() || base.is_some()) {
            self.behind.insert(path);
        } else {
            let forwarded = if stored.is_none() { forward::target(tip, &path)? } else { None };
            let base = match base {
                Some(base) => Some(base.blob),
                None if forwarded.is_some() => past_versions(&path, tip).next(),
                None => self.checked_out(tip)?.blob_id(&path)?,
            };
            let target = forwarded.unwrap_or_else(|| path.clone());
            scan.edits.push(Edit {
                target,
                moved_from: None,
                content,
                path,
                hash,
                seen,
                base,
                draft: None,
                writer_has_read: false,
            });
        }
        Ok(())
    }

    /// The blob that a file with this hash is a copy of, unless someone edited it.
    pub fn unedited(
        &self,
        path: &ZonePath,
        hash: Oid,
        base: Option<&Base>,
        tip: &Snapshot,
    ) -> Result<Option<Oid>> {
        let stored = tip.blob_id(path)?;
        Ok(match base {
            _ if stored == Some(hash) => stored,
            Some(base) => (base.disk == hash).then_some(base.blob),
            // With its base lost, an old version of a file must not pass for an edit and rewind it.
            None if stored.is_some() => past_versions(path, tip).find(|&old| old == hash),
            None => None,
        })
    }

    /// The commit last checked out, or the tip if that is not known.
    fn checked_out<'t>(&self, tip: &Snapshot<'t>) -> Result<Snapshot<'t>> {
        let known = self.bases.checked_out().filter(|&commit| self.store.has_commit(commit));
        tip.store().snapshot(known.or(tip.commit()))
    }
}

impl Scan {
    fn skip(&mut self, error: anyhow::Error) {
        if self.reasons.insert(error.to_string()) {
            self.skipped.push(error);
        }
    }
}
