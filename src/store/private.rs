//! The bare repositories that only their owner can read, and what only they allow.
//!
//! They lie in the state folder, where `git push --all`, `git log --all` and `git filter-repo` never
//! look. Every object in the record is atwz's own, so git may repack and prune it whole.

use anyhow::{Context, Result};

use super::repository::open;
use super::{Location, Store};
use crate::os::{self, disk};
use crate::state::HeldLock;

/// The branch of a private store, which its HEAD names.
pub(super) const BRANCH: &str = "main";

impl Store {
    pub fn is_private_store(&self) -> bool {
        self.location.is_bare()
    }

    /// The record of this clone, if anything has been recorded.
    pub fn record(&self) -> Result<Option<&Store>> {
        let is_there =
            self.record.get().is_some() || self.location.of_record().git_dir().join("HEAD").is_file();
        is_there.then(|| self.created_record()).transpose()
    }

    /// The record of this clone, made if need be.
    pub fn created_record(&self) -> Result<&Store> {
        if let Some(record) = self.record.get() {
            return Ok(record);
        }
        // The record's ids are SHA-1 in every project, so that it can follow one that changes its own.
        let record = self.open_private(self.location.of_record(), gix::hash::Kind::Sha1, &[])?;
        Ok(self.record.get_or_init(|| record.into()))
    }

    pub(super) fn open_private(
        &self,
        location: Location,
        hash: gix::hash::Kind,
        own_files: &[(&str, &str)],
    ) -> Result<Store> {
        let dir = location.git_dir();
        if !dir.join("HEAD").is_file() {
            let made = self.create_dir(&self.location.state_dir()).and_then(|_| os::create_private_dir(dir));
            let made = made.and_then(|()| open::lay_out(dir, BRANCH, hash, own_files));
            made.with_context(|| format!("cannot create {}", dir.display()))?;
        }
        Store::at(location)
    }

    /// Deletes every object of a private store that no ref leads to, and ends an owed purge.
    /// The caller holds the write lock, and proves that nothing is being packed.
    pub(super) fn prune_private(&self, _packing: &HeldLock) -> Result<()> {
        for name in disk::names(&self.pack_dir())?
            .iter()
            .filter(|name| !name.starts_with("pack-") || name.ends_with(".keep"))
        {
            disk::remove(&self.pack_dir().join(name))?;
        }
        self.git(["-c", "repack.writeBitmaps=false", "repack", "-a", "-d", "-n", "--quiet"]).run()?;
        self.git(["prune", "--expire=now"]).run()?;
        self.delete(&[], &[]).context("cannot delete the old objects")
    }
}
