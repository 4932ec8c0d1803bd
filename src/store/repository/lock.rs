//! Taking the [locks](Lock) of a repository's state folder.

use std::fs::{File, OpenOptions};
use std::io;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::Repository;
use crate::state::{HeldLock, Lock};

/// Writes take milliseconds, so a longer wait means that the holder is stopped or stuck.
const PATIENCE: Duration = Duration::from_secs(120);

/// Proof that no other atwz on this host is writing.
pub struct WriteLock {
    _held: HeldLock,
}

impl Repository {
    pub fn lock_writes(&self) -> Result<WriteLock> {
        Ok(WriteLock { _held: self.lock(Lock::Write)? })
    }

    pub fn lock(&self, lock: Lock) -> Result<HeldLock> {
        self.lock_within(lock, PATIENCE)
    }

    pub fn lock_within(&self, lock: Lock, patience: Duration) -> Result<HeldLock> {
        lock.take(&self.location, patience, |path| self.open_state_file(path, File::options().write(true)))
    }

    /// Opens a file in the state folder as `options` say, creating both as needed.
    pub fn open_state_file(&self, path: &Path, options: &OpenOptions) -> io::Result<File> {
        match options.open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                self.create_dir(&self.location.state_dir())?;
                let file = options.clone().create(true).open(path)?;
                self.share(path)?;
                Ok(file)
            }
            opened => opened,
        }
    }
}
