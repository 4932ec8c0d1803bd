//! Sifting one tree after another. Each path remembers its last version, so a commit costs only
//! what it changed.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Context, Result};
use gix::bstr::BString;
use gix::objs::tree::EntryRef;
use gix::objs::{Kind, TreeRef, TreeRefIter, WriteTo};

use super::output::{DeltaBase, Output};
use super::sieve::{Sieve, Verdict};
use crate::store::{Oid, Store};

/// Applies a [`Sieve`] to the trees of one commit after another.
pub struct Sifter<'s> {
    store: &'s Store,
    pub sieve: &'s dyn Sieve,
    pub output: Output<'s>,
    /// How many versions of each path have lost something.
    pub affected: BTreeMap<String, usize>,
    /// The objects that have lost something so far.
    met: HashSet<Oid>,
    /// Whether the tree at hand holds something that goes, and that no earlier one held.
    brought: bool,
}

/// What was last seen at a path, and what became of it.
#[derive(Default)]
pub struct Slot {
    old: Option<Oid>,
    new: Option<Oid>,
    /// How much [`Verdict::Replace`] took from the last version.
    taken: usize,
    new_name: Option<BString>,
    base: Option<DeltaBase>,
    children: HashMap<Vec<u8>, Slot>,
}

impl Slot {
    pub fn forget_answers(&mut self) {
        self.old = None;
        self.children.values_mut().for_each(Self::forget_answers);
    }
}

impl<'s> Sifter<'s> {
    pub fn new(store: &'s Store, sieve: &'s dyn Sieve, output: Output<'s>) -> Self {
        Self { store, sieve, output, affected: BTreeMap::new(), met: HashSet::new(), brought: false }
    }

    /// A commit's new tree, and whether the commit brought something that goes.
    pub fn root(&mut self, slot: &mut Slot, tree: Oid) -> Result<(Oid, bool)> {
        let new = match self.folder(slot, "", tree)? {
            Some(new) => new,
            None => self.output.add(Kind::Tree, Vec::new(), &mut None)?,
        };
        Ok((new, std::mem::take(&mut self.brought)))
    }

    /// `None` if nothing is left in it.
    fn folder(&mut self, slot: &mut Slot, dir: &str, tree: Oid) -> Result<Option<Oid>> {
        let data = self.store.object(tree, Kind::Tree)?;
        let entries = TreeRefIter::from_bytes(&data, tree.0.kind()).entries();
        let entries = entries.with_context(|| format!("tree {tree} is malformed"))?;
        let (mut kept, mut is_changed) = (Vec::with_capacity(entries.len()), false);
        for entry in &entries {
            let name: &[u8] = entry.filename;
            let child = match slot.children.get_mut(name) {
                Some(child) => child,
                None => {
                    let new_name = self.sieve.name(name).map(BString::from);
                    self.brought |= new_name.is_some();
                    slot.children.entry(name.into()).or_insert(Slot { new_name, ..Slot::default() })
                }
            };
            let id = Oid(entry.oid.to_owned());
            if child.old != Some(id) {
                let path = format!("{dir}{}", entry.filename);
                child.new = self.entry(child, path, entry, id)?;
                child.old = Some(id);
            }
            is_changed |= child.new != Some(id) || child.new_name.is_some();
            kept.extend(child.new.map(|new| (entry, child.new_name.clone(), new)));
        }
        if !is_changed || kept.is_empty() {
            return Ok((!is_changed).then_some(tree));
        }
        if kept.iter().any(|(_, new_name, _)| new_name.is_some()) {
            let mut names: HashSet<BString> = entries.iter().map(|entry| entry.filename.to_owned()).collect();
            for name in kept.iter_mut().filter_map(|(_, new_name, _)| new_name.as_mut()) {
                while !names.insert(name.clone()) {
                    name.insert(0, b'_');
                }
            }
        }
        let mut entries: Vec<EntryRef> = kept
            .iter()
            .map(|(entry, new_name, id)| EntryRef {
                mode: entry.mode,
                filename: new_name.as_ref().map_or(entry.filename, |name| name.as_ref()),
                oid: &id.0,
            })
            .collect();
        entries.sort();
        let mut new = Vec::with_capacity(data.len());
        TreeRef { entries }.write_to(&mut new)?;
        self.output.add(Kind::Tree, new, &mut slot.base).map(Some)
    }

    fn entry(&mut self, slot: &mut Slot, path: String, entry: &EntryRef, id: Oid) -> Result<Option<Oid>> {
        let verdict = match entry.mode {
            mode if mode.is_tree() => self.sieve.folder(&path, id)?,
            mode if mode.is_commit() => Verdict::Keep,
            _ => self.sieve.file(&path, id)?,
        };
        let taken_before = std::mem::take(&mut slot.taken);
        let new = match verdict {
            Verdict::Enter if entry.mode.is_tree() => return self.folder(slot, &format!("{path}/"), id),
            Verdict::Keep | Verdict::Enter if slot.new_name.is_none() => return Ok(Some(id)),
            Verdict::Keep | Verdict::Enter => Some(id),
            Verdict::Drop => {
                self.brought |= !self.met.contains(&id);
                None
            }
            Verdict::Replace(content, taken) => {
                self.brought |= taken > taken_before && !self.met.contains(&id);
                slot.taken = taken;
                Some(self.output.add(Kind::Blob, content, &mut slot.base)?)
            }
        };
        *self.affected.entry(path).or_default() += usize::from(self.met.insert(id));
        Ok(new)
    }
}
