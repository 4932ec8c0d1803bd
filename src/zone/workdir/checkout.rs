//! Bringing working files up to the branch, without overwriting an edit.

use anyhow::Result;

use super::Workdir;
use super::base::CheckoutState;
use super::folder::{Found, Swap};
use crate::format::{PathKind, Settings, ZonePath};
use crate::store::Snapshot;

#[derive(Default)]
pub struct CheckoutReport {
    /// Files that hold an edit, and were left alone. Scan and commit them, then check out again.
    pub edited: Vec<ZonePath>,
    /// Files that have just fallen behind, because a program is writing to them.
    pub held: Vec<ZonePath>,
    pub failed: Vec<anyhow::Error>,
}

impl Workdir<'_> {
    /// Writes what changed since the last checkout, and what scans found missing or stale.
    pub fn check_out(&mut self, tip: &Snapshot) -> Result<CheckoutReport> {
        let mut checkout = CheckoutReport::default();
        let Some(commit) = tip.commit() else { return Ok(checkout) };
        let last = self.bases.progress();
        let intact = self.folder.reach(&ZonePath::root())?
            && !matches!(self.folder.look(&Settings::path()), Ok(Found::Nothing));
        let known = last.as_ref().map(|last| last.commit).filter(|&last| self.store.has_commit(last));
        if !intact || known.is_none() {
            self.store.excludes().hide_zone()?;
        }
        let mut paths = std::mem::take(&mut self.behind);
        let held_before = last.as_ref().map_or(&[][..], |last| &last.held);
        paths.extend(held_before.iter().cloned());
        paths.extend(self.store.changes(known, commit)?.into_iter().map(|change| change.path));
        if !intact && known.is_some() {
            paths.extend(tip.files(&ZonePath::root())?.into_iter().map(|(path, _)| path));
        }
        // Removals go first: a new folder may take the name of an old file.
        let (mut kept, mut removed) = (Vec::new(), Vec::new());
        for path in paths.into_iter().filter(|path| !PathKind::is_ignored(path)) {
            if tip.blob_id(&path)?.is_some() { kept.push(path) } else { removed.push(path) }
        }
        // The settings go last, so that a checkout cut short is taken up again.
        kept.sort_by_cached_key(|path| *path == Settings::path());
        let (mut real_dir, mut held) = (None, Vec::new());
        for path in removed.into_iter().chain(kept) {
            match self.update(&path, tip, &mut real_dir) {
                Ok(Swap::Done) => {}
                Ok(Swap::Edited) => checkout.edited.push(path),
                // One that its writer has only emptied lacks nothing that the branch has gained.
                Ok(Swap::Open) if self.bases.get(&path).map(|base| base.blob) == tip.blob_id(&path)? => {}
                Ok(Swap::Open) => held.push(path),
                Err(error) => checkout.failed.push(error),
            }
        }
        checkout.failed.extend(super::hide(self.store).err());
        let done = checkout.edited.is_empty() && checkout.failed.is_empty();
        checkout.held = held.iter().filter(|path| !held_before.contains(path)).cloned().collect();
        self.bases
            .save(Some(CheckoutState { commit, held }).filter(|now| done && Some(now) != last.as_ref()))?;
        Ok(checkout)
    }

    /// Makes one file agree with the branch, unless it holds an edit or a program is writing to it.
    /// `real_dir` is the folder last found to exist and not to be a link.
    fn update(&mut self, path: &ZonePath, tip: &Snapshot, real_dir: &mut Option<ZonePath>) -> Result<Swap> {
        let (wanted, dir) = (tip.blob_id(path)?, path.parent());
        if real_dir.as_ref() != Some(&dir) && !self.folder.reach(&dir)? {
            if wanted.is_none() {
                self.bases.forget(path);
                return Ok(Swap::Done);
            }
            self.folder.create(&dir)?;
        }
        *real_dir = wanted.map(|_| dir.clone());
        let current = match self.folder.look(path)? {
            Found::File(_) => self.folder.read(path, self.size_limit)?,
            Found::Folder if wanted.is_some() => {
                anyhow::bail!("{path} is a folder here, and a file on the branch")
            }
            Found::Folder | Found::Nothing => None,
        };
        if let Some(content) = &current {
            let (hash, base) = (self.store.hash(content), self.bases.get(path));
            match self.unedited(path, hash, base.as_ref(), tip)? {
                Some(blob) if Some(blob) == wanted => {
                    let seen = base.filter(|base| base.disk == hash).and_then(|base| base.seen);
                    self.bases.advance(path, hash, blob, seen);
                    return Ok(Swap::Done);
                }
                None if !content.is_empty() => return Ok(Swap::Edited),
                _ => {}
            }
        }
        let content = wanted.map(|blob| self.store.blob(blob)).transpose()?;
        if current.is_some() || content.is_some() {
            match self.folder.swap(path, current.as_deref(), content.as_deref())? {
                Swap::Done => {}
                refused => return Ok(refused),
            }
        }
        match wanted {
            Some(blob) => self.bases.advance(path, blob, blob, None),
            None => {
                self.bases.forget(path);
                self.folder.prune(&dir);
            }
        }
        Ok(Swap::Done)
    }
}
