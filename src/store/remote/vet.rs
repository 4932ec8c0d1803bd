//! Looking over a tree that was made elsewhere, before any of it reaches the branch or the disk.

use std::collections::HashMap;

use anyhow::Result;
use gix::objs::tree::{EntryKind, EntryRef};
use gix::objs::{Kind, TreeRef};

use crate::format::{ZonePath, text};
use crate::store::{Oid, Store};

/// A few trees that name each other can spell out billions of paths.
const MOST_ENTRIES: usize = 1_000_000;

struct Inspection<'s> {
    store: &'s Store,
    size_limit: u64,
    entries: usize,
}

/// The first thing in `commit` that a zone cannot hold. What `trusted` has in the same place is skipped.
pub fn first_flaw(
    store: &Store,
    commit: Oid,
    trusted: Option<Oid>,
    size_limit: u64,
) -> Result<Option<String>> {
    let mut inspection = Inspection { store, size_limit, entries: 0 };
    inspection.folder(&ZonePath::root(), store.commit(commit)?.tree, store.tree_of(trusted)?)
}

impl Inspection<'_> {
    fn folder(&mut self, dir: &ZonePath, tree: Oid, trusted: Option<Oid>) -> Result<Option<String>> {
        let data = self.store.object(tree, Kind::Tree)?;
        let trusted =
            trusted.map(|tree| self.store.object(tree, Kind::Tree)).transpose()?.unwrap_or_default();
        let trusted = TreeRef::from_bytes(&trusted, tree.0.kind())?.entries;
        let trusted: HashMap<_, _> = trusted.into_iter().map(|entry| (entry.filename, entry)).collect();

        let mut siblings = HashMap::new();
        for entry in TreeRef::from_bytes(&data, tree.0.kind())?.entries {
            self.entries += 1;
            if self.entries > MOST_ENTRIES {
                return Ok(Some(format!("it has more than {MOST_ENTRIES} files and folders, some in {dir}")));
            }
            let Ok(name) = str::from_utf8(entry.filename) else {
                return Ok(Some(format!("the name {:?} in `{dir}/` is not UTF-8", entry.filename)));
            };
            let path = match dir.child(name) {
                Ok(path) if !path.is_root() => path,
                Ok(_) => return Ok(Some("a file has no name".to_owned())),
                Err(error) => return Ok(Some(error.to_string())),
            };
            if let Some(twin) = siblings.insert(text::fold(name), path.clone()) {
                return Ok(Some(format!("{twin} and {path} are one name where case does not count")));
            }
            if let Some(flaw) = self.entry(&path, entry, trusted.get(entry.filename))? {
                return Ok(Some(flaw));
            }
        }
        Ok(None)
    }

    fn entry(
        &mut self,
        path: &ZonePath,
        entry: EntryRef,
        trusted: Option<&EntryRef>,
    ) -> Result<Option<String>> {
        if trusted.is_some_and(|trusted| (trusted.mode, trusted.oid) == (entry.mode, entry.oid)) {
            return Ok(None);
        }
        let id = Oid(entry.oid.to_owned());
        Ok(match entry.mode.kind() {
            EntryKind::Link => Some(format!("{path} is a symlink")),
            EntryKind::Commit => Some(format!("{path} is a submodule")),
            EntryKind::Tree => {
                let trusted = trusted.filter(|trusted| trusted.mode.is_tree());
                self.folder(path, id, trusted.map(|trusted| Oid(trusted.oid.to_owned())))?
            }
            EntryKind::Blob | EntryKind::BlobExecutable => {
                let (size, limit) = (self.store.blob_size(id)?, self.size_limit);
                (size > limit).then(|| format!("{path} is {size} bytes, over the limit of {limit}"))
            }
        })
    }
}
