//! Bundles: a commit with its files, in one file that git can read back.

use std::path::Path;

use anyhow::{Context, Result};

use super::{Oid, Store};

impl Store {
    /// Writes what the ref `name` leads to as a bundle.
    pub fn write_bundle(&self, name: &str, file: &Path) -> Result<()> {
        let create = ["-c", "pack.threads=1", "bundle", "create", "--quiet"].map(Path::new);
        self.git(create.into_iter().chain([file, Path::new(name)])).run().map(drop)
    }

    /// Takes in the objects of a bundle, and returns the first commit that it names. It sets no ref.
    pub fn read_bundle(&self, file: &Path) -> Result<Oid> {
        let listing = self.git([Path::new("bundle"), Path::new("unbundle"), file]).run()?;
        let _ = self.count_unpacked(0);
        listing.split(' ').next().context("the bundle names no commit")?.parse()
    }
}
