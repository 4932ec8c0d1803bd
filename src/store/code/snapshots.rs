//! The commits and refs of snapshots. They are made in memory, so the user's index is never read whole or copied.

use anyhow::Result;
use gix::objs::tree::Editor;
use gix::objs::{Kind, TreeRef, WriteTo};

use super::Edits;
use crate::model::Time;
use crate::store::{Oid, Store};

/// Below this, `CLONE/WORKTREE` names each worktree's latest snapshot, here and on a remote.
pub const LATEST: &str = "refs/atwz/code/";

/// Below this, `CLONE/WORKTREE/ID` names its earlier ones, which stay on their machine.
pub const PAST: &str = "refs/atwz/past-code/";

impl Store {
    pub fn code_snapshot(&self, place: &str) -> Option<Oid> {
        self.read_ref(&format!("{LATEST}{place}")).ok()?
    }

    /// A blob in memory, exactly as given.
    pub fn add_code(&self, content: Vec<u8>) -> Result<Oid> {
        self.add_object(Kind::Blob, content)
    }

    /// The tree of `base`, or else an empty one, with these edits. It is in memory.
    pub fn edited_code(&self, base: Option<Oid>, edits: &Edits) -> Result<Oid> {
        let hash = self.repo.object_hash();
        let root = base
            .map(|base| self.object(self.commit(base)?.tree, Kind::Tree))
            .transpose()?
            .unwrap_or_default();
        let mut editor =
            Editor::new(TreeRef::from_bytes(&root, hash)?.into_owned(), &self.repo.objects, hash);
        // Removals come first, as they may make room for what is added.
        for (path, _) in edits.iter().filter(|(_, file)| file.is_none()) {
            editor.remove(path.split('/'))?;
        }
        for (path, file) in edits.iter().filter_map(|(path, file)| Some((path, (*file)?))) {
            editor.upsert(path.split('/'), file.kind(), file.blob.0)?;
        }
        let write = |tree: &gix::objs::Tree| -> Result<_> {
            let mut data = Vec::new();
            tree.write_to(&mut data)?;
            Ok(self.add_object(Kind::Tree, data)?.0)
        };
        editor.write(write).map(Oid)
    }

    /// A commit of the user's, in memory.
    pub fn commit_code(&self, tree: Oid, parents: &[Oid], message: &str, time: Time) -> Result<Oid> {
        let commit = gix::objs::Commit {
            tree: tree.0,
            parents: parents.iter().map(|parent| parent.0).collect(),
            author: self.user(time),
            committer: self.user(time),
            encoding: None,
            message: message.into(),
            extra_headers: Vec::new(),
        };
        let mut data = Vec::new();
        commit.write_to(&mut data)?;
        self.add_object(Kind::Commit, data)
    }
}
