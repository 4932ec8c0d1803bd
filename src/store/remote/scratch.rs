//! Carrying small sets of files to and from refs of a remote, each as one commit with no parent.
//!
//! The commits pass through a scratch repository that borrows the project's git configuration. So the
//! user's remotes and logins apply, and their repository gains no object and no tracking ref.

use std::ffi::OsString;
use std::process::Output;

use anyhow::{Context, Result};
use gix::objs::{Kind, Write as _};
use tempfile::TempDir;

use super::transfer::FETCH;
use super::{Pushed, Remote, TransferOptions};
use crate::format::Time;
use crate::os::disk;
use crate::store::repository::git::{Git, NO_HOOKS};
use crate::store::repository::open;
use crate::store::{Location, Oid, Store};

pub struct ScratchRepository<'s> {
    project: &'s Store,
    remote: &'s Remote,
    options: TransferOptions,
    scratch: gix::Repository,
    dir: TempDir,
}

impl<'s> ScratchRepository<'s> {
    pub fn new(project: &'s Store, remote: &'s Remote, options: TransferOptions) -> Result<Self> {
        let private = project.location.created_private_dir()?;
        let dir =
            disk::scratch_dir(&private).with_context(|| format!("cannot write in {}", private.display()))?;
        open::lay_out(dir.path(), "main", project.repo.object_hash(), &[])?;
        let scratch = Store::at(Location::bare(dir.path()))?.repository.repo;
        Ok(Self {
            project,
            remote,
            options: TransferOptions { shows_progress: false, ..options },
            scratch,
            dir,
        })
    }

    /// A folder for the caller's own files, which goes with the courier.
    pub fn dir(&self) -> &std::path::Path {
        self.dir.path()
    }

    /// Fetches the commits at these refs.
    pub fn fetch(&self, names: &[&str]) -> Result<()> {
        let output = self.connect(&FETCH, names)?;
        if output.status.success() {
            Ok(())
        } else {
            Err(self.project.failure("fetch from", self.remote, &output))
        }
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

    /// Moves each ref from its first commit to its second. `None` stands for no ref.
    /// A ref that is not where it was expected stays where it is.
    pub fn push(&self, moves: &[(String, Option<Oid>, Option<Oid>)]) -> Result<Pushed> {
        let shown = |commit: &Option<Oid>| commit.map(|commit| commit.to_string()).unwrap_or_default();
        let no_mirror = format!("remote.{}.mirror=false", self.remote.name);
        let mut args = if self.project.is_named(self.remote) { vec!["-c", &no_mirror] } else { Vec::new() };
        args.extend(["push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no", "--no-verify"]);
        let leases: Vec<String> = moves
            .iter()
            .map(|(name, from, _)| format!("--force-with-lease={name}:{}", shown(from)))
            .collect();
        args.extend(leases.iter().map(String::as_str));
        let refspecs: Vec<String> =
            moves.iter().map(|(name, _, to)| format!("{}:{name}", shown(to))).collect();
        let output = self.connect(&args, &Vec::from_iter(refspecs.iter().map(String::as_str)))?;
        Ok(self.project.verdict(self.remote, &output))
    }

    fn connect(&self, args: &[&str], refspecs: &[&str]) -> Result<Output> {
        let mut include = OsString::from("include.path=");
        include.push(self.project.location.common_dir().join("config"));
        let mut options = vec!["--git-dir".into(), self.dir.path().into(), "-c".into(), include];
        // The files are encrypted, so git would look for deltas and compress them in vain.
        options.extend(
            ["-c", "pack.window=0", "-c", "core.compression=0"].iter().chain(&NO_HOOKS).map(OsString::from),
        );
        let options: Vec<_> = options.iter().map(OsString::as_os_str).collect();
        let words = self.project.transfer_words(args, self.remote, refspecs);
        self.options.run(Git::new(self.project.location.worktree(), &options, words))
    }
}
