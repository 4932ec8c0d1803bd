//! The lock that puts writers in a queue. The operating system frees it when its process dies.

use std::fs::{File, OpenOptions};
use std::io;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use super::Repository;
use crate::error::ErrorKind;
use crate::os;

/// Writes take milliseconds, so a longer wait means that the holder is stopped or stuck.
const PATIENCE: Duration = Duration::from_secs(120);

/// Proof that no other atwz on this host is writing.
pub struct WriteLock {
    _file: File,
}

impl Repository {
    pub fn lock(&self) -> Result<WriteLock> {
        Ok(WriteLock { _file: self.lock_file("lock")? })
    }

    /// Waits for a file in the state folder to be free. It stays locked until it is dropped.
    pub fn lock_file(&self, name: &str) -> Result<File> {
        self.lock_file_within(name, PATIENCE)
    }

    pub fn lock_file_within(&self, name: &str, patience: Duration) -> Result<File> {
        let path = self.location.state_dir().join(name);
        let file = self.open_state_file(&path, File::options().write(true));
        let locked = file.and_then(|file| os::lock::wait_and_sign(file, &path, patience));
        locked.with_context(|| format!("cannot lock {}", path.display()))?.ok_or_else(|| {
            ErrorKind::Busy.refuse(
                format!("{} still holds {}", os::lock::holder(&path), path.display()),
                "let it finish or end it, then run the command again",
            )
        })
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
