//! Reading objects, from the repository or from this process's unpublished ones.

use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use chrono::{DateTime, FixedOffset, Offset, Utc};
use gix::objs::{CommitRef, Exists, Find, FindHeader, Kind, TreeRefIter};

use super::Repository;
use crate::error::{ErrorKind, refuse};
use crate::format::time::Time;
use crate::os::disk;
use crate::state::LocalFile;
use crate::store::oid::Oid;

/// `git gc` moves objects between files while we look for them, so one miss proves nothing.
const READ_ATTEMPTS: u32 = 6;

/// A handle that has outlived several runs of `git gc` may have lost track of a pack, so later attempts use new ones.
const ATTEMPTS_WITH_OWN_HANDLE: u32 = 2;

/// Half of the cache of a long walk.
const READ_AHEAD_BYTES: u64 = 2 << 20;

/// An object's kind and content.
#[derive(Clone)]
pub struct Object {
    pub kind: Kind,
    pub data: Vec<u8>,
}

/// A commit, as git stores it.
#[derive(Clone, Debug)]
pub struct Commit {
    pub id: Oid,
    pub parents: Vec<Oid>,
    pub tree: Oid,
    /// The author's name.
    pub author: String,
    pub author_email: String,
    /// The committer, as `Name <email>`. In the zone, that is whom the author was working for.
    pub person: String,
    /// The author's date.
    pub time: Time,
    /// The committer's date, in seconds.
    pub committed: i64,
    pub message: String,
}

impl Repository {
    pub fn blob(&self, id: Oid) -> Result<Vec<u8>> {
        self.object(id, Kind::Blob)
    }

    /// A blob's size in bytes, without reading it.
    pub fn blob_size(&self, id: Oid) -> Result<u64> {
        match self.repo.objects.try_header(&id.0) {
            Ok(Some(header)) => Ok(header.size),
            _ => Ok(self.blob(id)?.len() as u64),
        }
    }

    /// Caches the first of `ids`, as many as are sure to fit, and says how many. Each delta is read after
    /// its base: in another order, gix would rebuild every one through its whole chain.
    pub fn read_ahead(&self, ids: impl Iterator<Item = Oid>) -> usize {
        let mut bytes = 0;
        let mut depths: Vec<_> = ids
            .map_while(|id| {
                let header = self.repo.try_find_header(id.0).ok()??;
                bytes += header.size();
                (bytes <= READ_AHEAD_BYTES).then_some((header.num_deltas(), id))
            })
            .collect();
        depths.sort();
        depths.iter().take_while(|(_, id)| self.repo.find_object(id.0).is_ok()).count()
    }

    /// The id that `content` has as a blob.
    pub fn hash(&self, content: &[u8]) -> Oid {
        // Content forged to collide under SHA-1 equals no stored blob, and `put` refuses it.
        self.object_id(Kind::Blob, content).unwrap_or(Oid(self.repo.object_hash().null()))
    }

    pub fn commit(&self, id: Oid) -> Result<Commit> {
        let data = self.object(id, Kind::Commit)?;
        let malformed = || format!("commit {id} is malformed");
        let commit = CommitRef::from_bytes(&data, id.0.kind()).with_context(malformed)?;
        let author = commit.author().with_context(malformed)?;
        let committer = commit.committer().unwrap_or(author);
        let time = author.time().unwrap_or_default();
        let offset = FixedOffset::east_opt(time.offset).unwrap_or(Utc.fix());
        Ok(Commit {
            id,
            parents: commit.parents().map(Oid).collect(),
            tree: Oid(commit.tree()),
            author: author.name.to_string(),
            author_email: author.email.to_string(),
            committed: committer.time().map_or(time.seconds, |time| time.seconds).min(u32::MAX.into()),
            person: format!("{} <{}>", committer.name, committer.email),
            time: DateTime::from_timestamp(time.seconds, 0).unwrap_or_default().with_timezone(&offset),
            message: commit.message.to_string(),
        })
    }

    /// The tree of a commit, if there is one.
    pub fn tree_of(&self, commit: Option<Oid>) -> Result<Option<Oid>> {
        commit.map(|commit| Ok(self.commit(commit)?.tree)).transpose()
    }

    /// A commit in the form that gix edits.
    pub(in crate::store) fn raw_commit(&self, id: Oid) -> Result<gix::objs::Commit> {
        Ok(CommitRef::from_bytes(&self.object(id, Kind::Commit)?, id.0.kind())?.into_owned()?)
    }

    /// Whether this clone holds the commit. Never fetches.
    pub fn has_commit(&self, id: Oid) -> bool {
        self.is_stored(id)
    }

    /// Whether an object is on disk.
    pub fn is_stored(&self, id: Oid) -> bool {
        id.0.kind() == self.repo.object_hash() && self.repo.objects.exists(&id.0)
    }

    /// The kind of an object on disk, without reading or fetching it.
    pub fn kind_of(&self, id: Oid) -> Option<Kind> {
        Some(self.repo.objects.try_header(&id.0).ok()??.kind)
    }

    /// What `tree` holds under `name`.
    pub fn tree_entry(&self, tree: Oid, name: &str) -> Result<Option<gix::objs::tree::Entry>> {
        let data = self.object(tree, Kind::Tree)?;
        for entry in TreeRefIter::from_bytes(&data, tree.0.kind()) {
            let entry = entry.with_context(|| format!("tree {tree} is malformed"))?;
            if entry.filename == name {
                return Ok(Some(entry.into()));
            }
        }
        Ok(None)
    }

    /// The content of the file that `tree` holds under `name`.
    pub fn file_in(&self, tree: Oid, name: &str) -> Result<Option<Vec<u8>>> {
        let entry = self.tree_entry(tree, name)?.filter(|entry| entry.mode.is_blob());
        entry.map(|entry| self.blob(Oid(entry.oid))).transpose()
    }

    /// An object's content. Rides out `git gc`, and fetches what a partial clone lacks.
    pub fn object(&self, id: Oid, kind: Kind) -> Result<Vec<u8>> {
        let pending = self.pending.borrow().get(&id).cloned();
        let object = match pending {
            Some(object) => object,
            None => self.stored_object(id)?,
        };
        ensure!(object.kind == kind, "{id} is a {}, not a {kind}", object.kind);
        Ok(object.data)
    }

    pub fn stored_object(&self, id: Oid) -> Result<Object> {
        ensure!(
            id.0.kind() == self.repo.object_hash(),
            "{id} belongs to a repository with another hash function"
        );
        let mut data = self.repo.empty_reusable_buffer();
        let mut cause = String::new();
        for attempt in 0..READ_ATTEMPTS {
            let found = if attempt < ATTEMPTS_WITH_OWN_HANDLE {
                self.repo.objects.try_find(&id.0, &mut data)
            } else {
                gix::odb::at(self.location.objects_dir(), id.0.kind())?.try_find(&id.0, &mut data)
            };
            match found {
                Ok(Some(found)) => return Ok(Object { kind: found.kind, data: found.data.to_vec() }),
                Ok(None) => {
                    cause = "it is missing".into();
                    if attempt == 0 {
                        self.fetch_missing(id)?;
                    }
                }
                Err(error) => cause = format!("{error:#}"),
            }
            thread::sleep(Duration::from_millis(1 << attempt));
        }
        if self.was_purged_meanwhile() {
            let what = "the history was rewritten while it was being read";
            return Err(ErrorKind::Busy.refuse(what, "run the command again"));
        }
        Err(refuse(format!("cannot read object {id}: {cause}"), "run `atwz doctor --fix`"))
    }

    /// Whether `forget` has begun to delete objects since this handle was opened.
    fn was_purged_meanwhile(&self) -> bool {
        disk::age(&self.location.file(LocalFile::LastPurge)).is_some_and(|age| age < self.opened.elapsed())
    }

    /// Keeps a new object in memory until a transaction publishes a commit that needs it.
    pub fn add_object(&self, kind: Kind, data: Vec<u8>) -> Result<Oid> {
        let id = self.object_id(kind, &data)?;
        self.pending.borrow_mut().insert(id, Object { kind, data });
        Ok(id)
    }

    /// The same for a tree or a commit.
    pub fn add_encoded(&self, object: &impl gix::objs::WriteTo) -> Result<Oid> {
        let mut data = Vec::new();
        object.write_to(&mut data)?;
        self.add_object(object.kind(), data)
    }

    pub fn object_id(&self, kind: Kind, data: &[u8]) -> Result<Oid> {
        Ok(Oid(gix::objs::compute_hash(self.repo.object_hash(), kind, data)?))
    }
}

/// The objects that an object names: for a commit, its parents and then its tree. A submodule's commit lives in another repository.
pub fn links(id: Oid, object: &Object) -> Result<Vec<Oid>> {
    match object.kind {
        Kind::Commit => {
            let commit = CommitRef::from_bytes(&object.data, id.0.kind())?;
            Ok(commit.parents().chain([commit.tree()]).map(Oid).collect())
        }
        Kind::Tree => {
            let entries = TreeRefIter::from_bytes(&object.data, id.0.kind()).entries()?;
            let local = entries.iter().filter(|entry| !entry.mode.is_commit());
            Ok(local.map(|entry| Oid(entry.oid.to_owned())).collect())
        }
        Kind::Blob | Kind::Tag => Ok(Vec::new()),
    }
}
