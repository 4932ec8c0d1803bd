//! Carrying small sets of files to and from refs of a remote, each as one commit with no parent.
//!
//! The commits pass through a scratch repository that borrows the project's git configuration. So the
//! user's remotes and logins apply, and their repository gains no object and no tracking ref.

use std::path::Path;

use anyhow::{Context, Result};
use gix::objs::{Kind, Write as _};
use tempfile::TempDir;

use super::Connection;
use crate::format::Time;
use crate::os::disk;
use crate::store::Oid;
use crate::store::repository::open;

/// A repository that exists for one exchange, and is deleted when it is dropped.
pub struct ScratchRepository<'s> {
    pub connection: Connection<'s>,
    scratch: gix::Repository,
    dir: TempDir,
}

impl<'s> ScratchRepository<'s> {
    pub fn new(connection: &Connection<'s>) -> Result<Self> {
        let private = connection.store.location.created_private_dir()?;
        let dir =
            disk::scratch_dir(&private).with_context(|| format!("cannot write in {}", private.display()))?;
        open::lay_out(dir.path(), "main", connection.store.repo.object_hash(), &[])?;
        // The files are encrypted, so compressing them would take long and gain nothing.
        let options =
            gix::open::Options::isolated().open_path_as_is(true).config_overrides(["core.compression=0"]);
        let scratch = gix::open_opts(dir.path(), options)?;
        Ok(Self { connection: connection.for_scratch(dir.path()), scratch, dir })
    }

    /// A folder for the caller's own files, which is deleted with the repository.
    pub fn dir(&self) -> &Path {
        self.dir.path()
    }

    pub fn has(&self, commit: Oid) -> bool {
        self.scratch.has_object(commit.0)
    }

    /// The name and the blob of each file of a fetched commit, sorted by name.
    pub fn files(&self, commit: Oid) -> Result<Vec<(String, Oid)>> {
        let tree = self.scratch.find_commit(commit.0)?.tree()?;
        let entries = tree.decode()?.entries;
        Ok(entries.iter().map(|entry| (entry.filename.to_string(), Oid(entry.oid.to_owned()))).collect())
    }

    pub fn read(&self, blob: Oid) -> Result<Vec<u8>> {
        Ok(self.scratch.find_blob(blob.0)?.take_data())
    }

    pub fn add(&self, content: &[u8]) -> Result<Oid> {
        Ok(Oid(self.scratch.objects.write_buf(Kind::Blob, content)?))
    }

    /// A commit of these files, which must be sorted by name. It names no person and no machine.
    pub fn commit(&self, files: &[(String, Oid)], time: Time) -> Result<Oid> {
        let entry = |(name, blob): &(String, Oid)| gix::objs::tree::Entry {
            mode: gix::objs::tree::EntryKind::Blob.into(),
            filename: name.as_str().into(),
            oid: blob.0,
        };
        let tree =
            self.scratch.objects.write(&gix::objs::Tree { entries: files.iter().map(entry).collect() })?;
        let nobody = gix::actor::Signature {
            name: "atwz".into(),
            email: "atwz@localhost".into(),
            time: gix::date::Time::new(time.timestamp().max(0), 0),
        };
        Ok(Oid(self.scratch.objects.write(&gix::objs::Commit {
            tree,
            parents: Default::default(),
            author: nobody.clone(),
            committer: nobody,
            encoding: None,
            message: "Sealed by atwz [skip ci]\n".into(),
            extra_headers: Vec::new(),
        })?))
    }
}
