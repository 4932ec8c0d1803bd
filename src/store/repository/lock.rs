//! Taking the [locks](Lock) of a repository's state folder.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::Repository;
use crate::os::disk;
use crate::state::{HeldLock, LocalFile, Location, Lock};

/// Writes take milliseconds, so a longer wait means that the holder is stopped or stuck.
const PATIENCE: Duration = Duration::from_secs(120);

const ASK_AFTER: Duration = Duration::from_secs(1);
const GIVE_UP_AFTER: Duration = Duration::from_millis(1_700);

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

    /// Keeps other exchanges out until dropped. Writers do not wait for it, so no agent waits for a network.
    ///
    /// Its holder may be waiting for a remote or a pre-push hook that hangs. So after a second it is
    /// [asked to give way](Self::is_exchange_wanted), which a background worker does, and before three
    /// have passed this fails.
    pub fn lock_exchange(&self) -> Result<HeldLock> {
        self.lock_within(Lock::Exchange, ASK_AFTER).or_else(|_| {
            let request = self.location.file(LocalFile::ExchangeWanted);
            let _ = fs::write(&request, "\n");
            let locked = self.lock_within(Lock::Exchange, GIVE_UP_AFTER);
            let _ = fs::remove_file(request);
            locked
        })
    }

    /// Whether a process is waiting for the lock on exchanges, and has been for a while.
    pub fn is_exchange_wanted(location: &Location) -> bool {
        // An older request was left by a kill.
        disk::age(&location.file(LocalFile::ExchangeWanted)).is_some_and(|age| age < GIVE_UP_AFTER)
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
