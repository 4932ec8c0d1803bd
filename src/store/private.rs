//! The bare repositories that only their owner can read: the record, and the snapshots of code.
//!
//! They lie in the state folder, where `git push --all`, `git log --all` and `git filter-repo` never
//! look.

use anyhow::{Context, Result};

use super::repository::open;
use super::{Location, Store};
use crate::os;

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
}
