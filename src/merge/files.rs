//! A tree as a flat list of files. Unlike a snapshot, it can hold names that clash while it is worked on.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use crate::format::merge::Conflict;
use crate::format::{ZonePath, text};
use crate::store::{Oid, Snapshot, Store};

/// Every file of one side of a merge, with its blob.
#[derive(Clone, Default)]
pub struct FlatTree(BTreeMap<ZonePath, Oid>);

impl FlatTree {
    pub fn of(tree: &Snapshot) -> Result<Self> {
        Ok(Self(tree.files(&ZonePath::root())?.into_iter().collect()))
    }

    /// Makes `tree` hold exactly these files.
    pub fn write_to(&self, tree: &mut Snapshot) -> Result<()> {
        let before = Self::of(tree)?;
        for path in before.paths().filter(|path| self.get(path).is_none()) {
            tree.remove(path)?;
        }
        for (path, &blob) in self.0.iter().filter(|&(path, &blob)| before.get(path) != Some(blob)) {
            tree.link(path, blob)?;
        }
        Ok(())
    }

    pub fn paths(&self) -> impl Iterator<Item = &ZonePath> {
        self.0.keys()
    }

    /// Every folder that holds a file, at any depth.
    pub fn folders(&self) -> BTreeSet<ZonePath> {
        self.paths().flat_map(|path| path.parent().ancestors()).collect()
    }

    /// The files below a folder.
    pub fn within(&self, dir: &ZonePath) -> impl Iterator<Item = (&ZonePath, &Oid)> {
        let namesakes = self.0.range(dir..).take_while(|(path, _)| path.as_str().starts_with(dir.as_str()));
        namesakes.filter(move |(path, _)| *path != dir && path.is_within(dir))
    }

    pub fn get(&self, path: &ZonePath) -> Option<Oid> {
        self.0.get(path).copied()
    }

    /// A file as clean text. A missing one is empty.
    pub fn text(&self, store: &Store, path: &ZonePath) -> Result<String> {
        let content = self.get(path).map(|blob| store.blob(blob)).transpose()?.unwrap_or_default();
        Ok(text::decode(&content).into_owned())
    }

    pub fn set(&mut self, path: &ZonePath, blob: Oid) {
        self.0.insert(path.clone(), blob);
    }

    pub fn set_text(&mut self, store: &Store, path: &ZonePath, text: String) -> Result<()> {
        self.set(path, store.snapshot(None)?.put(path, text)?);
        Ok(())
    }

    pub fn remove_folder(&mut self, dir: &ZonePath) {
        self.0.retain(|path, _| !path.is_within(dir));
    }

    /// Sets a file to the merge of two versions, and keeps the loser of a clash.
    pub fn set_merged(
        &mut self,
        store: &Store,
        path: &ZonePath,
        base: Option<Oid>,
        winner: Oid,
        other: Oid,
    ) -> Result<()> {
        let base = base.map(|blob| store.blob(blob)).transpose()?;
        let (winning, losing) = (store.blob(winner)?, store.blob(other)?);
        let mut scratch = store.snapshot(None)?;
        if scratch.put_merged(path, base.as_deref(), &winning, &losing).is_err() {
            // Two versions that only together pass the size limit stay apart.
            scratch = store.snapshot(None)?;
            scratch.link(path, winner)?;
            scratch.keep_conflict(path, &winning, &losing)?;
        }
        self.0.append(&mut Self::of(&scratch)?.0);
        Ok(())
    }

    /// Moves each file for which `destination` gives a path. Files that land on one path are merged.
    pub fn relocate(
        &mut self,
        store: &Store,
        destination: impl Fn(&ZonePath) -> Option<ZonePath>,
    ) -> Result<()> {
        let moves: Vec<_> = self
            .0
            .iter()
            .filter_map(|(path, &blob)| Some((path.clone(), destination(path)?, blob)))
            .collect();
        for (from, _, _) in &moves {
            self.0.remove(from);
        }
        for (_, to, blob) in moves {
            match self.get(&to) {
                Some(resident) => self.set_merged(store, &to, None, resident, blob)?,
                None => self.set(&to, blob),
            }
        }
        Ok(())
    }

    /// Where one side made a file and the other a folder of that name, the file becomes a conflict.
    pub fn make_way_for_folders(&mut self) {
        for dir in self.folders() {
            if let Some(blob) = self.0.remove(&dir) {
                self.set(&Conflict::new(&dir, &[], blob.to_string().as_bytes()).lost(), blob);
            }
        }
    }
}
