//! `code.git`, the private store of snapshots.
//!
//! Its HEAD is one commit, whose message is the [`Inventory`] and whose parents are the snapshots. It has
//! its own copy of every object above their bases, and borrows the pushed rest from the project. So that
//! the user's `git gc` prunes none of that rest, each base has a ref in the project under [`PINS`].
//! A pin leads only to commits that were on a remote.

mod contents;
mod inventory;
mod packing;
mod scrub;
mod unpushed;

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use gix::objs::tree::Editor;
use gix::objs::{Kind, TreeRef};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::contents::Contents;
pub use self::inventory::{CodeSnapshot, End, Inventory, InventoryEntry, Label, LeftOut, WorkKind};
pub use self::unpushed::{CodeRefs, UnpushedCommits};
use super::repository::git::Git;
use super::{Edits, Oid, Store};
use crate::error::refuse;
use crate::format::Time;
use crate::state::{HeldLock, LocalFile, Lock};

const PINS: &str = "refs/atwz/bases/";

/// The snapshots of one clone: its own, and those that it has taken in from its owner's other machines.
///
/// Readers [open](Self::open) it. Writers [lock](Self::lock) it, change the public fields, and
/// [save](Self::save). Nobody holds the lock while waiting for a remote.
pub struct CodeStore<'p> {
    pub project: &'p Store,
    /// The newest first, as of the last save.
    pub snapshots: Vec<CodeSnapshot>,
    pub dropped: BTreeSet<Oid>,
    pub last_order: u64,
    store: Store,
    saved: Inventory,
    own_objects: OnceCell<HashSet<Oid>>,
    _lock: Option<HeldLock>,
}

impl<'p> CodeStore<'p> {
    /// `None` if this clone has never had a snapshot.
    pub fn open(project: &'p Store) -> Result<Option<Self>> {
        let exists = project.location.of_code().git_dir().join("HEAD").is_file();
        // A writer may repack between the reading of the inventory and that of a snapshot.
        let open = || Self::at(project, None)?.loaded();
        exists.then(|| open().or_else(|_| open())).transpose()
    }

    /// Makes the store if need be, and keeps other writers out until it is dropped.
    pub fn lock(project: &'p Store) -> Result<Self> {
        Self::locked(project)?.loaded()
    }

    /// The same, with only the snapshots that are whole. Also returns what is wrong.
    pub fn lock_what_is_whole(project: &'p Store) -> Result<(Self, Vec<String>)> {
        let mut code = Self::locked(project)?;
        let mut damage = code.load();
        let read = std::mem::take(&mut code.snapshots);
        code.snapshots = code.whole_among(read, &mut damage);
        Ok((code, damage))
    }

    fn locked(project: &'p Store) -> Result<Self> {
        let location = project.location.of_code();
        // The path is relative, so that the project can be moved.
        let borrowing = [("objects/info/alternates", "../../../objects\n")];
        let store = project.open_private(location, project.repo.object_hash(), &borrowing)?;
        Self::at(project, Some(store.lock(Lock::Snapshots)?))
    }

    fn at(project: &'p Store, lock: Option<HeldLock>) -> Result<Self> {
        Ok(Self {
            project,
            snapshots: Vec::new(),
            dropped: BTreeSet::new(),
            last_order: 0,
            store: Store::at(project.location.of_code())?,
            saved: Inventory::default(),
            own_objects: OnceCell::new(),
            _lock: lock,
        })
    }

    fn loaded(mut self) -> Result<Self> {
        self.load().pop().map_or(Ok(self), |damage| Err(refuse(damage, "run `atwz doctor --fix`")))
    }

    /// Returns what could not be read.
    fn load(&mut self) -> Vec<String> {
        let read = || -> Result<Inventory> {
            let Some(tip) = self.store.read_ref(&self.store.branch_ref())? else {
                return Ok(Inventory::default());
            };
            Ok(serde_json::from_str(&self.store.commit(tip)?.message)?)
        };
        self.saved = match read() {
            Ok(inventory) => inventory,
            Err(cause) => return vec![format!("the list of snapshots is damaged: {cause:#}")],
        };
        let mut damage = Vec::new();
        for (&id, entry) in &self.saved.snapshots {
            match self.read(id, entry.clone()) {
                Some(snapshot) => self.snapshots.push(snapshot),
                None => damage.push(format!("the snapshot {} cannot be read", id.short())),
            }
        }
        (self.dropped, self.last_order) = (self.saved.dropped.clone(), self.saved.last_order);
        self.sort();
        damage
    }

    pub fn sort(&mut self) {
        self.snapshots.sort_by_key(|it| std::cmp::Reverse((it.time, it.order, it.is_latest())));
    }

    /// Reads the objects of snapshots, and of the project.
    pub fn objects(&self) -> &Store {
        &self.store
    }

    /// The snapshot that a commit is, whether or not it is in the inventory.
    pub fn read(&self, id: Oid, entry: InventoryEntry) -> Option<CodeSnapshot> {
        CodeSnapshot::parse(&self.store.commit(id).ok()?, entry)
    }

    pub fn inventory(&self) -> Inventory {
        Inventory {
            snapshots: self.snapshots.iter().map(|it| (it.id, it.entry.clone())).collect(),
            dropped: self.dropped.clone(),
            last_order: self.last_order,
        }
    }

    /// Makes the inventory durable, with the objects that are still in memory.
    pub fn save(&mut self, now: Time) -> Result<()> {
        self.sort();
        self.pin_bases()?;
        let inventory = self.inventory();
        if inventory != self.saved || self.store.read_ref(&self.store.branch_ref()).is_err() {
            let parents = Vec::from_iter(inventory.snapshots.keys().copied());
            let tree = self.edited_tree(None, &Edits::new())?;
            let commit = self.add_commit(tree, &parents, &serde_json::to_string(&inventory)?, now)?;
            self.store.keep_commit(&self.store.lock_writes()?, &self.store.branch_ref(), commit)?;
            self.saved = inventory;
        }
        self.own_objects.take();
        Ok(())
    }

    fn bases(&self) -> BTreeSet<Oid> {
        self.snapshots.iter().flat_map(|snapshot| &snapshot.entry.bases).copied().collect()
    }

    /// The folder of this store's pins. Where users share a clone, each has a store.
    fn pins(&self) -> String {
        format!("{PINS}{}/", self.store.location.git_dir().file_stem().unwrap_or_default().display())
    }

    /// Keeps the user's `git gc` off the bases that the project has.
    pub fn pin_bases(&self) -> Result<()> {
        for base in self.bases().into_iter().filter(|&base| self.project.has_commit(base)) {
            let name = format!("{}{base}", self.pins());
            if self.project.read_ref(&name).ok().flatten() != Some(base) {
                self.project.set_ref(&name, base)?;
            }
        }
        Ok(())
    }

    /// The bases of a snapshot that this clone lacks. Without them it has only the files that differ from them.
    pub fn missing_bases(&self, snapshot: &CodeSnapshot) -> Vec<Oid> {
        let is_here = |&base: &Oid| {
            self.store.has_commit(base)
                && self.store.commit(base).is_ok_and(|it| self.store.is_stored(it.tree))
        };
        snapshot.entry.bases.iter().copied().filter(|base| !is_here(base)).collect()
    }

    /// Of several bases, the one to compare with.
    pub fn newest(&self, bases: &[Oid]) -> Option<Oid> {
        bases.iter().copied().max_by_key(|&base| self.store.commit(base).map_or(0, |it| it.committed))
    }

    /// A snapshot's uncommitted changes. If a base is missing, all the files that it holds itself.
    pub fn edits(&self, snapshot: &CodeSnapshot) -> Result<Edits> {
        if self.missing_bases(snapshot).is_empty() {
            return self.store.code_edits(snapshot.head, snapshot.id);
        }
        let own = self.own_objects()?;
        self.store.code_edits_among(None, snapshot.id, &|id| own.contains(&id))
    }

    /// What turns the commit `from`, or else nothing, into `to`, as a patch without the `hidden` paths.
    pub fn patch(&self, from: Option<Oid>, to: Oid, hidden: &[String]) -> Result<String> {
        let from = from.unwrap_or(Oid(self.store.repo.object_hash().empty_tree()));
        let diff = self.git(&[
            "diff-tree",
            "-p",
            "-M",
            "--ignore-cr-at-eol",
            &from.to_string(),
            &to.to_string(),
            "--",
        ]);
        diff.args(hidden.iter().map(|path| format!(":(exclude,literal){path}"))).run()
    }

    /// `git ARGS` with the project's refs and settings, and the objects of both repositories.
    fn git(&self, args: &[&str]) -> Git {
        self.project.code_git(args).env("GIT_OBJECT_DIRECTORY", self.store.location.objects_dir())
    }

    /// A blob in memory, exactly as given.
    pub fn add_blob(&self, content: Vec<u8>) -> Result<Oid> {
        self.store.add_object(Kind::Blob, content)
    }

    /// The tree of the commit `base`, or else an empty one, with these edits. It is made in memory, so the
    /// user's index is never read whole or copied.
    pub fn edited_tree(&self, base: Option<Oid>, edits: &Edits) -> Result<Oid> {
        let (store, hash) = (&self.store, self.store.repo.object_hash());
        let root = store.tree_of(base)?.map(|tree| store.object(tree, Kind::Tree)).transpose()?;
        let root = TreeRef::from_bytes(root.as_deref().unwrap_or_default(), hash)?.into_owned();
        let mut editor = Editor::new(root, &store.repo.objects, hash);
        // Removals come first, as they may make room for what is added.
        for (path, _) in edits.iter().filter(|(_, file)| file.is_none()) {
            editor.remove(path.split('/'))?;
        }
        for (path, file) in edits.iter().filter_map(|(path, file)| Some((path, (*file)?))) {
            editor.upsert(path.split('/'), file.kind(), file.blob.0)?;
        }
        editor.write(|tree| store.add_encoded(tree).map(|id| id.0)).map(Oid)
    }

    /// A snapshot in memory, of the trees of the index and of the disk. [`Self::copy_in`] completes it.
    pub fn add_snapshot(
        &self,
        label: Label,
        head: Option<Oid>,
        [staged, on_disk]: [Oid; 2],
        entry: InventoryEntry,
        time: Time,
    ) -> Result<CodeSnapshot> {
        let index = self.add_commit(staged, head.as_slice(), "The index\n", time)?;
        let message = format!("Snapshot of {}\n\n{}\n", label.place, serde_json::to_string(&label)?);
        let id = self.add_commit(on_disk, &[head.as_slice(), &[index]].concat(), &message, time)?;
        Ok(CodeSnapshot { id, time, label, head, index, entry })
    }

    /// The trees of a snapshot's index and of its files.
    pub fn trees(&self, snapshot: &CodeSnapshot) -> Result<[Oid; 2]> {
        Ok([self.store.commit(snapshot.index)?.tree, self.store.commit(snapshot.id)?.tree])
    }

    fn add_commit(&self, tree: Oid, parents: &[Oid], message: &str, time: Time) -> Result<Oid> {
        self.store.add_commit(tree, parents, message, self.project.user(time), None)
    }

    /// The objects on disk that are not borrowed.
    fn own_objects(&self) -> Result<&HashSet<Oid>> {
        if let Some(own) = self.own_objects.get() {
            return Ok(own);
        }
        let mut own: HashSet<Oid> = self.store.loose_objects().collect();
        for pack in self.store.packs().all()? {
            own.extend(pack.objects()?);
        }
        Ok(self.own_objects.get_or_init(|| own))
    }

    /// The folder of small JSON files that go with the store. Each can be lost without losing a snapshot.
    pub fn notes_dir(project: &Store) -> PathBuf {
        project.location.of_code().file(LocalFile::SnapshotNotes)
    }

    pub fn note<T: DeserializeOwned + Default>(project: &Store, name: &str) -> T {
        let file = fs::read(Self::notes_dir(project).join(name)).unwrap_or_default();
        serde_json::from_slice(&file).unwrap_or_default()
    }

    /// The store must exist.
    pub fn set_note(project: &Store, name: &str, note: &impl Serialize) -> Result<()> {
        let dir = Self::notes_dir(project);
        // If this fails for any reason but that the folder is there, so does the next step.
        let _ = fs::create_dir(&dir);
        project.replace_file(&dir.join(name), &serde_json::to_vec(note)?)
    }
}
