//! Which objects a snapshot holds: its commits down to its bases, and what each has that its parents lack.
//!
//! git could list them too, but it stops at a base that is missing, and what it leaves out for one commit
//! depends on the others that it is given.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use gix::objs::{Kind, TreeRef};

use super::{CodeSnapshot, CodeStore};
use crate::store::Oid;

/// The objects of a growing set of snapshots.
pub struct Contents<'c> {
    code: &'c CodeStore<'c>,
    known: HashSet<Oid>,
    /// For each list of bases, the commits whose history down to those is known.
    walked: HashMap<Vec<Oid>, HashSet<Oid>>,
}

/// What one snapshot would add to [`Contents`].
#[derive(Default)]
pub struct Addition {
    /// Each with its kind, and a path that lets git find its likes.
    pub(super) objects: Vec<(Oid, Kind, String)>,
    ids: HashSet<Oid>,
    bases: Vec<Oid>,
    walked: HashSet<Oid>,
}

impl<'c> Contents<'c> {
    pub fn new(code: &'c CodeStore<'c>) -> Self {
        Self { code, known: HashSet::new(), walked: HashMap::new() }
    }

    /// Starts with snapshots that are held already. The files of their older commits are not looked into,
    /// which is quicker, and at worst lists such a file again.
    pub fn beyond<'s>(
        code: &'c CodeStore<'c>,
        held: impl IntoIterator<Item = &'s CodeSnapshot>,
    ) -> Result<Self> {
        let mut contents = Self::new(code);
        for snapshot in held {
            let addition = contents.walk(snapshot, false)?;
            contents.accept(addition);
        }
        Ok(contents)
    }

    pub fn addition(&self, snapshot: &CodeSnapshot) -> Result<Addition> {
        self.walk(snapshot, true)
    }

    /// Before compression.
    pub fn bytes(&self, addition: &Addition) -> Result<u64> {
        addition.ids.iter().map(|&id| self.code.store.blob_size(id)).sum()
    }

    /// Returns the objects that are new.
    pub fn accept(&mut self, addition: Addition) -> Vec<(Oid, Kind, String)> {
        self.known.extend(addition.ids);
        self.walked.entry(addition.bases).or_default().extend(addition.walked);
        addition.objects
    }

    /// Adds these snapshots, and returns the objects that are new.
    pub(super) fn add<'s>(
        &mut self,
        snapshots: impl IntoIterator<Item = &'s CodeSnapshot>,
    ) -> Result<Vec<(Oid, Kind, String)>> {
        let mut objects = Vec::new();
        for snapshot in snapshots {
            objects.extend(self.accept(self.addition(snapshot)?));
        }
        Ok(objects)
    }

    fn walk(&self, snapshot: &CodeSnapshot, with_older_files: bool) -> Result<Addition> {
        let (store, bases) = (&self.code.store, &snapshot.entry.bases);
        // With a base missing, a commit's own files can be told only by where they are stored.
        let lacks_base = !self.code.missing_bases(snapshot).is_empty();
        let only = lacks_base.then(|| self.code.own_objects()).transpose()?;
        let addition = Addition { bases: bases.clone(), ..Addition::default() };
        let mut walk = Walk { contents: self, only, addition };
        let (walked, mut stack) = (self.walked.get(bases), vec![snapshot.id]);
        while let Some(id) = stack.pop() {
            let is_walked = walked.is_some_and(|walked| walked.contains(&id));
            if is_walked || bases.contains(&id) || !walk.addition.walked.insert(id) {
                continue;
            }
            let commit = store.commit(id)?;
            let wants_files = with_older_files || id == snapshot.id || id == snapshot.index;
            if walk.found(id, Kind::Commit, "") && wants_files {
                let parents = commit.parents.iter().filter(|&&parent| !lacks_base || walk.can_read(parent));
                let trees = parents.map(|&parent| Ok(store.commit(parent)?.tree));
                let trees = trees.collect::<Result<Vec<_>>>()?;
                walk.tree(commit.tree, &trees, "")?;
            }
            stack.extend(commit.parents);
        }
        Ok(walk.addition)
    }
}

struct Walk<'w> {
    contents: &'w Contents<'w>,
    /// If set, no other object belongs to the snapshot.
    only: Option<&'w HashSet<Oid>>,
    addition: Addition,
}

impl Walk<'_> {
    fn can_read(&self, id: Oid) -> bool {
        let is_own = |own: &HashSet<Oid>| own.contains(&id);
        self.only.is_none_or(is_own) || self.contents.code.store.pending.borrow().contains_key(&id)
    }

    /// Returns whether the object is new.
    fn found(&mut self, id: Oid, kind: Kind, path: &str) -> bool {
        let is_new = !self.contents.known.contains(&id) && self.addition.ids.insert(id);
        if is_new {
            self.addition.objects.push((id, kind, path.to_owned()));
        }
        is_new
    }

    /// `before` has what each of the commit's parents has at this path.
    fn tree(&mut self, id: Oid, before: &[Oid], path: &str) -> Result<()> {
        if before.contains(&id) || !self.can_read(id) {
            return Ok(());
        }
        self.found(id, Kind::Tree, path);
        let store = &self.contents.code.store;
        let readable = before.iter().filter(|&&tree| self.can_read(tree));
        let before = readable.map(|&tree| store.object(tree, Kind::Tree)).collect::<Result<Vec<_>>>()?;
        let mut earlier = Vec::new();
        for tree in &before {
            let entries = TreeRef::from_bytes(tree, id.0.kind())?.entries.into_iter();
            earlier.push(entries.map(|entry| (entry.filename, entry)).collect::<HashMap<_, _>>());
        }
        for entry in TreeRef::from_bytes(&store.object(id, Kind::Tree)?, id.0.kind())?.entries {
            let alike = || earlier.iter().filter_map(|tree| tree.get(entry.filename));
            if entry.mode.is_commit() || alike().any(|old| old.oid == entry.oid) {
                continue;
            }
            let slash = if path.is_empty() { "" } else { "/" };
            let (child, path) = (Oid(entry.oid.to_owned()), format!("{path}{slash}{}", entry.filename));
            if entry.mode.is_tree() {
                let trees = alike().filter(|old| old.mode.is_tree()).map(|old| Oid(old.oid.to_owned()));
                self.tree(child, &trees.collect::<Vec<_>>(), &path)?;
            } else if self.can_read(child) {
                self.found(child, Kind::Blob, &path);
            }
        }
        Ok(())
    }
}

impl CodeStore<'_> {
    /// The snapshots whose every object is in this store, and is what its id says. `damage` is told of the others.
    pub fn whole_among(
        &self,
        mut snapshots: Vec<CodeSnapshot>,
        damage: &mut Vec<String>,
    ) -> Vec<CodeSnapshot> {
        let mut whole = Contents::new(self);
        let mut verify = |snapshot: &CodeSnapshot| -> Result<()> {
            let (own, addition) = (self.own_objects()?, whole.addition(snapshot)?);
            for &(id, kind, _) in &addition.objects {
                ensure!(own.contains(&id), "the object {id} is missing");
                let content = self.store.object(id, kind)?;
                ensure!(self.store.object_id(kind, &content)? == id, "the object {id} is corrupt");
            }
            whole.accept(addition);
            Ok(())
        };
        snapshots.retain(|snapshot| {
            let fault = verify(snapshot).err();
            let id = snapshot.id.short();
            damage.extend(fault.as_ref().map(|cause| format!("the snapshot {id} is damaged: {cause:#}")));
            fault.is_none()
        });
        snapshots
    }
}
