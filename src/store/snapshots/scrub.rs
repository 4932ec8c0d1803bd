//! Making a snapshot again without a text. Only what the store holds is read, and never a pushed commit.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use gix::objs::{Kind, TreeRef};

use super::{CodeSnapshot, CodeStore, Contents};
use crate::format::needle::Needle;
use crate::store::Oid;

/// Rewrites the snapshots that have one list of bases. The new objects are in memory.
struct Scrubber<'c> {
    code: &'c CodeStore<'c>,
    needle: &'c Needle,
    contents: Contents<'c>,
    /// What each object of those snapshots becomes. One that has not been looked at yet has nothing.
    becomes: HashMap<Oid, Option<Oid>>,
    /// The paths that held the text, as they read without it.
    paths: &'c mut BTreeSet<String>,
}

impl CodeStore<'_> {
    /// Each snapshot that holds the text, by its id, as it is without; and the files that held it.
    pub fn scrubbed(&self, needle: &Needle) -> Result<(HashMap<Oid, CodeSnapshot>, BTreeSet<String>)> {
        let (mut clean, mut paths) = (HashMap::new(), BTreeSet::new());
        for bases in BTreeSet::from_iter(self.snapshots.iter().map(|snapshot| &snapshot.entry.bases)) {
            let (contents, becomes) = (Contents::new(self), HashMap::new());
            let mut scrubber = Scrubber { code: self, needle, contents, becomes, paths: &mut paths };
            for snapshot in self.snapshots.iter().filter(|snapshot| snapshot.entry.bases == *bases) {
                clean.extend(scrubber.snapshot(snapshot)?.map(|new| (snapshot.id, new)));
            }
        }
        Ok((clean, paths))
    }
}

impl Scrubber<'_> {
    fn snapshot(&mut self, old: &CodeSnapshot) -> Result<Option<CodeSnapshot>> {
        for (id, ..) in self.contents.add([old])? {
            self.becomes.insert(id, None);
        }
        let old_trees = self.code.trees(old)?;
        let head = old.head.map(|head| self.history(head)).transpose()?;
        let trees = [self.file(old_trees[0], Kind::Tree, "")?, self.file(old_trees[1], Kind::Tree, "")?];
        let mut label = old.label.clone();
        label.private = label.private.iter().map(|path| self.text(path)).collect();
        let left_out = label.left_out.iter_mut().map(|left| &mut left.path);
        left_out.chain(&mut label.branch).chain(&mut label.stash).for_each(|text| *text = self.text(text));
        if (head, trees, &label) == (old.head, old_trees, &old.label) {
            return Ok(None);
        }
        label.scrubbed = true;
        self.code.add_snapshot(label, head, trees, old.entry.clone(), old.time).map(Some)
    }

    fn text(&self, text: &str) -> String {
        let clean = self.needle.scrub(text.as_bytes());
        clean.map_or(text.to_owned(), |(clean, _)| String::from_utf8_lossy(&clean).into_owned())
    }

    /// `None` while the object is one of the snapshots', and has not been looked at.
    fn settled(&self, id: Oid) -> Option<Oid> {
        self.becomes.get(&id).copied().unwrap_or(Some(id))
    }

    /// What the last of a line of unpushed commits becomes.
    fn history(&mut self, head: Oid) -> Result<Oid> {
        for ancestor in self.code.store.ancestry(&[head], |id| self.settled(id).is_none())? {
            let (id, old) = (ancestor.id, self.code.store.raw_commit(ancestor.id)?);
            let parents =
                ancestor.parents.iter().map(|&parent| self.settled(parent).unwrap_or(parent).0).collect();
            let tree = self.file(Oid(old.tree), Kind::Tree, "")?.0;
            let message =
                self.needle.scrub(&old.message).map_or(old.message.clone(), |(clean, _)| clean.into());
            let mut new = gix::objs::Commit { tree, parents, message, ..old.clone() };
            let new = if new == old {
                id
            } else {
                // A signature would no longer hold.
                new.extra_headers.clear();
                self.code.store.add_encoded(&new)?
            };
            self.becomes.insert(id, Some(new));
        }
        Ok(self.settled(head).unwrap_or(head))
    }

    /// What a file or a folder becomes.
    fn file(&mut self, id: Oid, kind: Kind, path: &str) -> Result<Oid> {
        if let Some(settled) = self.settled(id) {
            return Ok(settled);
        }
        let data = self.code.store.object(id, kind)?;
        let new = if kind == Kind::Tree {
            self.folder(id, &data, path)?
        } else if let Some((clean, _)) = self.needle.scrub(&data) {
            self.paths.insert(path.to_owned());
            self.code.add_blob(clean)?
        } else {
            id
        };
        self.becomes.insert(id, Some(new));
        Ok(new)
    }

    fn folder(&mut self, id: Oid, data: &[u8], path: &str) -> Result<Oid> {
        let old = TreeRef::from_bytes(data, id.0.kind())?.into_owned();
        let mut new = old.clone();
        for entry in &mut new.entries {
            let child = Oid(entry.oid);
            if entry.mode.is_commit() || !self.becomes.contains_key(&child) {
                continue;
            }
            let renamed = self.needle.scrub(&entry.filename).map(|(name, _)| entry.filename = name.into());
            let path = format!("{path}{}{}", if path.is_empty() { "" } else { "/" }, entry.filename);
            self.paths.extend(renamed.map(|()| path.clone()));
            entry.oid =
                self.file(child, if entry.mode.is_tree() { Kind::Tree } else { Kind::Blob }, &path)?.0;
        }
        if new == old {
            return Ok(id);
        }
        new.entries.sort();
        new.entries.dedup_by(|one, other| one.filename == other.filename);
        self.code.store.add_encoded(&new)
    }
}
