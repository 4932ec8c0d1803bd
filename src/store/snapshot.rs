//! The zone's files at one commit, with edits that stay in memory until a transaction commits them.

use anyhow::{Result, bail};
use gix::bstr::BStr;
use gix::objs::Kind;

use super::tree::{Node, Tree, child_path};
use super::{Change, Oid, Store};
use crate::error::{self, refuse};
use crate::format::merge::{self, Conflict};
use crate::format::{ZonePath, text};

/// A file or a folder in a listing.
#[derive(Clone, Debug)]
pub struct TreeEntry {
    pub path: ZonePath,
    pub is_dir: bool,
}

/// The files of one commit, with any edits that have been made to them in memory.
///
/// Folders are loaded when they are first read, so a snapshot costs only what is looked at, and is cheap
/// to clone. Reads see the edits, and see only regular files with valid paths. Nothing reaches the disk
/// until a [`Transaction`](super::Transaction) commits the edits and publishes them.
#[derive(Clone)]
pub struct Snapshot<'s> {
    store: &'s Store,
    pub(super) commit: Option<Oid>,
    pub(super) root: Tree,
}

impl Store {
    /// The files of `commit`, or none at all.
    pub fn snapshot(&self, commit: Option<Oid>) -> Result<Snapshot<'_>> {
        let root = self.tree_of(commit)?.map(Tree::stored).unwrap_or_default();
        Ok(Snapshot { store: self, commit, root })
    }
}

impl<'s> Snapshot<'s> {
    pub fn store(&self) -> &'s Store {
        self.store
    }

    /// The regular files that differ from `earlier`, counting the edits of both.
    pub fn changes_since(&self, earlier: &Snapshot<'_>) -> Result<Vec<Change>> {
        self.store.tree_changes(Some(earlier.root.id(self.store)?), Some(self.root.id(self.store)?))
    }

    /// The commit that the edits, if any, were made on.
    pub fn commit(&self) -> Option<Oid> {
        self.commit
    }

    pub fn read(&self, path: &ZonePath) -> Result<Option<Vec<u8>>> {
        let id = self.blob_id(path)?;
        id.map(|id| self.store.blob(id)).transpose()
    }

    /// A file as clean text. If it does not decode, the user gets a notice.
    pub fn text(&self, path: &ZonePath) -> Result<Option<String>> {
        let Some(content) = self.read(path)? else { return Ok(None) };
        let text = text::decode(&content).into_owned();
        if let Some(cause) = text.contains('\u{fffd}').then(|| text::illegible(&content)).flatten() {
            self.store.notice(format!("{path}: {cause}, so some of it reads as \u{fffd}; save it as UTF-8"));
        }
        Ok(Some(text))
    }

    pub fn blob_id(&self, path: &ZonePath) -> Result<Option<Oid>> {
        Ok(self.node(path)?.and_then(Node::blob))
    }

    /// The id of a file or a folder, which is equal wherever their content is.
    pub fn content_id(&self, path: &ZonePath) -> Result<Option<Oid>> {
        match self.node(path)? {
            Some(Node::Tree(tree)) => tree.id(self.store).map(Some),
            None if path.is_root() => self.root.id(self.store).map(Some),
            node => Ok(node.and_then(Node::blob)),
        }
    }

    pub fn is_dir(&self, path: &ZonePath) -> Result<bool> {
        Ok(self.tree(&names(path))?.is_some())
    }

    /// Whether there is a file or a folder at `path`.
    pub fn exists(&self, path: &ZonePath) -> Result<bool> {
        Ok(self.node(path)?.is_some())
    }

    /// The id of a folder, unless there is none at `path`.
    pub fn folder_id(&self, path: &ZonePath) -> Result<Option<Oid>> {
        self.tree(&names(path))?.map(|tree| tree.id(self.store)).transpose()
    }

    /// What `dir` holds, sorted by name. Empty if there is no such folder.
    pub fn list(&self, dir: &ZonePath) -> Result<Vec<TreeEntry>> {
        let Some(tree) = self.tree(&names(dir))? else {
            return Ok(Vec::new());
        };
        let mut entries = Vec::new();
        for (name, node) in tree.children(self.store)? {
            let is_dir = node.tree().is_some();
            if is_dir || node.blob().is_some() {
                entries.extend(child_path(dir, name).map(|path| TreeEntry { path, is_dir }));
            }
        }
        Ok(entries)
    }

    /// Every file under `dir`, at any depth, sorted by name within each folder.
    pub fn files(&self, dir: &ZonePath) -> Result<Vec<(ZonePath, Oid)>> {
        let mut files = Vec::new();
        if let Some(tree) = self.tree(&names(dir))? {
            self.collect(tree, dir, &mut files)?;
        }
        Ok(files)
    }

    fn collect(&self, tree: &Tree, dir: &ZonePath, files: &mut Vec<(ZonePath, Oid)>) -> Result<()> {
        for (name, node) in tree.children(self.store)? {
            let Some(path) = child_path(dir, name) else {
                continue;
            };
            match node {
                Node::Tree(tree) => self.collect(tree, &path, files)?,
                Node::Leaf(..) => files.extend(node.blob().map(|id| (path, id))),
            }
        }
        Ok(())
    }

    /// Frees the memory that reading `dir` took. It can be read again.
    pub fn unload(&mut self, dir: &ZonePath) {
        self.root.unload(&names(dir));
    }

    /// Writes a file without its secrets, and returns the blob that will be stored.
    /// This is the only way onto the branch for new content.
    pub fn put(&mut self, path: &ZonePath, content: impl Into<Vec<u8>>) -> Result<Oid> {
        let content = content.into();
        let limit = self.store.size_limit.get();
        if content.len() as u64 > limit {
            return Err(error::too_large(path, limit));
        }
        let content = self.store.redact(path.as_str(), content);
        let id = self.store.add_object(Kind::Blob, content)?;
        self.link(path, id)?;
        Ok(id)
    }

    /// Replaces a file with what `change` makes of its bytes. A missing file counts as empty.
    pub fn edit(&mut self, path: &ZonePath, change: impl FnOnce(&[u8]) -> Vec<u8>) -> Result<()> {
        let old = self.read(path)?.unwrap_or_default();
        let new = change(&old);
        if new != old {
            self.put(path, new)?;
        }
        Ok(())
    }

    /// Writes the merge of two versions of a file. Returns whether they clashed, and so left a [`Conflict`].
    pub fn put_merged(
        &mut self,
        path: &ZonePath,
        base: Option<&[u8]>,
        winner: &[u8],
        other: &[u8],
    ) -> Result<bool> {
        let merged = merge::file(path, base, winner, other);
        if merged.conflicted {
            self.keep_conflict(path, &merged.content, &merge::file(path, base, other, winner).content)?;
        }
        self.put(path, merged.content)?;
        Ok(merged.conflicted)
    }

    /// Keeps both outcomes of a clash in the file at `path`, until somebody settles it.
    pub fn keep_conflict(&mut self, path: &ZonePath, won: &[u8], lost: &[u8]) -> Result<()> {
        if won != lost {
            let conflict = Conflict::new(path, won, lost);
            self.put(&conflict.won(), won)?;
            self.put(&conflict.lost(), lost)?;
        }
        Ok(())
    }

    /// Writes a file of the record, whose every text was redacted before it was cut short.
    pub fn put_clean(&mut self, path: &ZonePath, content: impl Into<Vec<u8>>) -> Result<()> {
        let id = self.store.add_object(Kind::Blob, content.into())?;
        self.link(path, id)
    }

    /// Places a folder that is already stored at `path`, in place of whatever is there.
    pub fn link_folder(&mut self, path: &ZonePath, tree: Oid) -> Result<()> {
        self.attach(path, Node::Tree(Tree::stored(tree)))
    }

    /// Places a blob that is already stored at `path`.
    pub fn link(&mut self, path: &ZonePath, blob: Oid) -> Result<()> {
        let node = match self.node(path)? {
            Some(Node::Tree(_)) => {
                return Err(refuse(
                    format!("{path} is a folder, so it cannot be written as a file"),
                    "give the file another name",
                ));
            }
            Some(Node::Leaf(mode, _)) if mode.is_blob() => Node::Leaf(*mode, blob),
            _ => Node::file(blob),
        };
        self.check_way(path)?;
        self.attach(path, node)
    }

    /// Removes a file or a whole folder, if it is there.
    pub fn remove(&mut self, path: &ZonePath) -> Result<()> {
        if self.node(path)?.is_some() {
            detach(self.store, &mut self.root, &names(path))?;
        }
        Ok(())
    }

    /// Moves a file or a whole folder to a path that is free.
    pub fn rename(&mut self, from: &ZonePath, to: &ZonePath) -> Result<()> {
        let Some(node) = self.node(from)?.cloned() else {
            bail!("cannot move {from}: there is no such file or folder");
        };
        // The old name goes first, as the new one may differ from it only in case.
        self.remove(from)?;
        let checked = match self.node(to)? {
            Some(_) => {
                Err(refuse(format!("cannot move {from} to {to}, which exists"), "choose another name"))
            }
            None => self.check_way(to),
        };
        // After a refusal it goes back where it was.
        self.attach(if checked.is_ok() { to } else { from }, node)?;
        checked
    }

    fn attach(&mut self, path: &ZonePath, node: Node) -> Result<()> {
        let names = names(path);
        let Some((name, dirs)) = names.split_last() else {
            bail!("the zone's root cannot be replaced");
        };
        let mut tree = &mut self.root;
        for dir in dirs {
            match tree.child_mut(self.store, dir)? {
                Node::Tree(child) => tree = child,
                Node::Leaf(..) => bail!("{dir} is not a folder"),
            }
        }
        *tree.child_mut(self.store, name)? = node;
        Ok(())
    }

    /// Refuses a path that leads through a file, or that some file system could not tell from another.
    fn check_way(&self, path: &ZonePath) -> Result<()> {
        let names = names(path);
        let mut tree = &self.root;
        for (depth, name) in names.iter().enumerate() {
            let children = tree.children(self.store)?;
            match children.get(BStr::new(name)) {
                Some(Node::Tree(child)) => tree = child,
                Some(Node::Leaf(..)) if depth + 1 < names.len() => {
                    return Err(refuse(
                        format!("cannot write {path}: {} is a file", names[..=depth].join("/")),
                        "give the folder another name",
                    ));
                }
                Some(Node::Leaf(..)) => break,
                None => {
                    self.check_no_secret(&names, depth)?;
                    let Some(twin) = tree.twin(self.store, name)? else {
                        break;
                    };
                    return Err(refuse(
                        format!(
                            "cannot write {path}: `{name}` differs from `{twin}` only in case, \
                             and macOS could not keep both"
                        ),
                        format!("use `{twin}`, or choose another name"),
                    ));
                }
            }
        }
        Ok(())
    }

    /// A name cannot be redacted, so one that holds a secret is refused. Those from `new` on are new.
    fn check_no_secret(&self, names: &[&str], new: usize) -> Result<()> {
        let redactor = self.store.redactor();
        if self.store.location.is_bare()
            || names[new..].iter().all(|name| redactor.redact(name.as_bytes()).is_none())
        {
            return Ok(());
        }
        let shown: Vec<_> = names.iter().map(|name| redactor.text(name)).collect();
        Err(refuse(format!("the name {} holds a secret", shown.join("/")), "rename it"))
    }

    fn node(&self, path: &ZonePath) -> Result<Option<&Node>> {
        let names = names(path);
        let Some((name, dirs)) = names.split_last() else {
            return Ok(None);
        };
        match self.tree(dirs)? {
            Some(tree) => Ok(tree.children(self.store)?.get(BStr::new(name))),
            None => Ok(None),
        }
    }

    fn tree(&self, names: &[&str]) -> Result<Option<&Tree>> {
        let mut tree = &self.root;
        for name in names {
            match tree.children(self.store)?.get(BStr::new(name)) {
                Some(Node::Tree(child)) => tree = child,
                _ => return Ok(None),
            }
        }
        Ok(Some(tree))
    }
}

fn names(path: &ZonePath) -> Vec<&str> {
    path.segments().collect()
}

/// Removes an entry, and the folders that it leaves empty.
fn detach(store: &Store, tree: &mut Tree, names: &[&str]) -> Result<()> {
    let Some((name, rest)) = names.split_first() else {
        return Ok(());
    };
    let children = tree.children_mut(store)?;
    if !rest.is_empty()
        && let Some(Node::Tree(child)) = children.get_mut(BStr::new(name))
    {
        detach(store, child, rest)?;
        if !child.children(store)?.is_empty() {
            return Ok(());
        }
    }
    children.remove(BStr::new(name));
    Ok(())
}
