//! Object files between being written and being named.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::PathBuf;

use tempfile::NamedTempFile;

use super::Repository;
use crate::os::disk;

/// `git gc` removes object folders that it finds empty, even one that we have just made.
const PLACE_ATTEMPTS: u32 = 10;

/// A file written under a temporary name, and where it belongs once it is durable.
pub struct DraftFile {
    pub file: NamedTempFile,
    pub target: PathBuf,
}

impl Repository {
    /// Syncs the drafts, and some `other` files in the same batch, and then durably gives them their names.
    pub fn put_in_place(&self, drafts: Vec<DraftFile>, others: &[&File]) -> io::Result<()> {
        disk::sync(drafts.iter().map(|draft| draft.file.as_file()).chain(others.iter().copied()))?;
        let mut dirs = BTreeSet::new();
        for DraftFile { mut file, target } in drafts {
            self.share(file.path())?;
            let dir = target.parent().unwrap_or(&target);
            let mut attempts = 0;
            while let Err(failure) = file.persist(&target) {
                attempts += 1;
                if failure.error.kind() != io::ErrorKind::NotFound || attempts == PLACE_ATTEMPTS {
                    return Err(failure.error);
                }
                dirs.extend(self.create_dir(dir)?);
                file = failure.file;
            }
            dirs.insert(dir.to_owned());
        }
        disk::sync_dirs(&dirs)
    }
}
