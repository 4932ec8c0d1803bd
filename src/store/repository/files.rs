//! Making files and folders in the git directory, with the permissions that git would give them.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::Context;

use super::Repository;
use crate::os::{self, disk};

impl Repository {
    /// Durably replaces a small file.
    pub fn replace_file(&self, path: &Path, content: &[u8]) -> anyhow::Result<()> {
        let written = disk::replace(path, content).and_then(|()| self.share(path));
        written.with_context(|| format!("cannot write {}", path.display()))
    }

    /// Creates a folder and its missing parents. Returns the folders that gained an entry.
    pub fn create_dir(&self, dir: &Path) -> io::Result<Vec<PathBuf>> {
        let Some(parent) = dir.parent() else {
            return Ok(Vec::new());
        };
        let mut changed = if parent.is_dir() { Vec::new() } else { self.create_dir(parent)? };
        match fs::create_dir(dir) {
            Ok(()) => self.share(dir)?,
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            Err(error) => return Err(error),
        }
        changed.push(parent.to_owned());
        Ok(changed)
    }

    /// Opens a new file or folder to the users that `core.sharedRepository` names.
    pub fn share(&self, path: &Path) -> io::Result<()> {
        self.shared_mode.map_or(Ok(()), |granted| os::share(path, granted))
    }
}
