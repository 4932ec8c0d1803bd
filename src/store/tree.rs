//! A tree that loads its subtrees when first asked, and remembers which of them were edited.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result};
use gix::bstr::{BStr, BString, ByteSlice};
use gix::objs::tree::{EntryKind, EntryMode, EntryRef};
use gix::objs::{Kind, TreeRef, TreeRefIter, WriteTo};

use super::{Oid, Store};
use crate::format::{ZonePath, portable};

/// Names are bytes, so that entries we cannot name survive an edit of their neighbours.
pub(super) type Children = BTreeMap<BString, Node>;

#[derive(Clone)]
pub(super) enum Node {
    Tree(Tree),
    /// A file, a symlink or a submodule.
    Leaf(EntryMode, Oid),
}

impl Node {
    pub fn file(id: Oid) -> Self {
        Self::Leaf(EntryKind::Blob.into(), id)
    }

    /// The blob, if this is a regular file. Symlinks are never followed, or even read.
    pub fn blob(&self) -> Option<Oid> {
        match self {
            Self::Leaf(mode, id) if mode.is_blob() => Some(*id),
            _ => None,
        }
    }

    pub fn tree(&self) -> Option<&Tree> {
        match self {
            Self::Tree(tree) => Some(tree),
            Self::Leaf(..) => None,
        }
    }
}

/// A folder. The default is an empty one.
#[derive(Clone, Default)]
pub(super) struct Tree {
    /// Unset while the folder differs from any object.
    id: OnceCell<Oid>,
    children: OnceCell<Children>,
    /// The children's names by their folded form, made when first asked for. Removed ones linger.
    folded: OnceCell<HashMap<String, String>>,
}

impl Tree {
    pub fn stored(id: Oid) -> Self {
        Self { id: id.into(), ..Self::default() }
    }

    pub fn children(&self, store: &Store) -> Result<&Children> {
        if let Some(children) = self.children.get() {
            return Ok(children);
        }
        let children = self.load(store)?;
        Ok(self.children.get_or_init(|| children))
    }

    /// The children, for editing: the folder forgets its id.
    pub fn children_mut(&mut self, store: &Store) -> Result<&mut Children> {
        self.children(store)?;
        self.id.take();
        self.children.get_mut().context("a tree was not loaded")
    }

    /// The child with this name, for editing. If there is none, an empty folder takes its place.
    pub fn child_mut(&mut self, store: &Store, name: &str) -> Result<&mut Node> {
        if let Some(folded) = self.folded.get_mut() {
            folded.insert(portable::key(name), name.to_owned());
        }
        Ok(self.children_mut(store)?.entry(name.into()).or_insert_with(|| Node::Tree(Self::default())))
    }

    /// The child that a file system blind to case and Unicode form would take `name` for.
    pub fn twin(&self, store: &Store, name: &str) -> Result<Option<&str>> {
        let children = self.children(store)?;
        let folded = self.folded.get_or_init(|| {
            let names = children.keys().filter_map(|name| name.to_str().ok());
            names.map(|name| (portable::key(name), name.to_owned())).collect()
        });
        let twin = folded.get(&portable::key(name)).map(String::as_str);
        Ok(twin.filter(|&twin| children.contains_key(BStr::new(twin))))
    }

    /// Frees what was loaded of the folder that `names` lead to, unless it was edited.
    pub fn unload(&mut self, names: &[&str]) {
        let Some((name, rest)) = names.split_first() else {
            if let Some(&id) = self.id.get() {
                *self = Self::stored(id);
            }
            return;
        };
        let child = self.children.get_mut().and_then(|children| children.get_mut(BStr::new(name)));
        if let Some(Node::Tree(child)) = child {
            child.unload(rest);
        }
    }

    fn load(&self, store: &Store) -> Result<Children> {
        let Some(&id) = self.id.get() else {
            return Ok(Children::new());
        };
        let data = store.object(id, Kind::Tree)?;
        TreeRefIter::from_bytes(&data, id.0.kind())
            .map(|entry| {
                let entry = entry.with_context(|| format!("tree {id} is malformed"))?;
                let child = Oid(entry.oid.to_owned());
                let is_folder = entry.mode.is_tree();
                let node =
                    if is_folder { Node::Tree(Self::stored(child)) } else { Node::Leaf(entry.mode, child) };
                Ok((entry.filename.to_owned(), node))
            })
            .collect()
    }

    /// The folder's id. Edited folders become pending objects on the way.
    pub fn id(&self, store: &Store) -> Result<Oid> {
        if let Some(&id) = self.id.get() {
            return Ok(id);
        }
        let children = self.children(store)?;
        let leaves = children
            .values()
            .map(|node| match node {
                Node::Tree(tree) => Ok((EntryKind::Tree.into(), tree.id(store)?)),
                Node::Leaf(mode, id) => Ok((*mode, *id)),
            })
            .collect::<Result<Vec<(EntryMode, Oid)>>>()?;
        let mut entries: Vec<_> = (children.keys().zip(&leaves))
            .map(|(name, (mode, id))| EntryRef { mode: *mode, filename: name.as_ref(), oid: &id.0 })
            .collect();
        // git sorts a folder as if its name ended in a slash.
        entries.sort();
        let mut data = Vec::new();
        TreeRef { entries }.write_to(&mut data)?;
        let id = store.add_object(Kind::Tree, data)?;
        Ok(*self.id.get_or_init(|| id))
    }
}

/// The path of a folder's entry, unless its name is one that a zone cannot hold.
pub(super) fn child_path(dir: &ZonePath, name: &[u8]) -> Option<ZonePath> {
    dir.child(str::from_utf8(name).ok()?).ok()
}
