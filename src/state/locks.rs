//! Every lock that atwz takes, and their order.
//!
//! Each is the operating system's lock on a file, and so ends with its process. To rule out a
//! deadlock, a thread waits only for a lock that comes later in this list than all that it holds:
//!
//! 1. The project's folder, while `install` or `uninstall` edits the clients' files.
//! 2. A [job's](super::Job) own lock, which its worker holds throughout.
//! 3. [`Lock::Upgrade`].
//! 4. [`Lock::Exchange`] and then [`Lock::Packing`] of the zone, and then the same two of the record.
//! 5. [`Lock::Snapshots`].
//! 6. [`Lock::Write`] of the zone, and then that of the record or of the snapshots.
//! 7. One of these, under which nothing else is taken: [`Lock::Index`], the folders
//!    [`Sessions`](super::LocalFile::Sessions) and [`Bases`](super::LocalFile::Bases), and git's lock
//!    on a ref.
//!
//! A debug build checks the order of each [`Lock`] as it is taken.

use std::cell::RefCell;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

use super::Location;
use crate::error::ErrorKind;
use crate::os::lock;

/// A lock that is a file in a state folder. The zone, the record and the snapshots each have their own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lock {
    /// Held while the sessions of an earlier release are moved off the branch.
    Upgrade,
    /// Held while a remote is fetched from and pushed to. Writers never take it, so no agent waits
    /// for a network.
    Exchange,
    /// Held while packs are written, merged or deleted.
    Packing,
    /// Held while the list of snapshots changes.
    Snapshots,
    /// Puts writers in a queue. Readers never take it.
    Write,
    /// Puts those who update the index in a queue.
    Index,
}

/// A [`Lock`] that this thread holds until the value is dropped.
pub struct HeldLock {
    _file: File,
    rank: u8,
}

thread_local! {
    static HELD_RANKS: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

impl Lock {
    pub(super) const ALL: [Self; 6] =
        [Self::Upgrade, Self::Exchange, Self::Packing, Self::Snapshots, Self::Write, Self::Index];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Upgrade => "upgrade.lock",
            Self::Exchange => "sync.lock",
            Self::Packing => "packing",
            Self::Snapshots => "snapshots",
            Self::Write => "lock",
            Self::Index => "index.lock",
        }
    }

    pub fn path(self, location: &Location) -> PathBuf {
        location.state_dir().join(self.name())
    }

    /// Waits for the lock, or says who has it. `open` opens its file for writing, and makes it if need be.
    pub fn take(
        self,
        location: &Location,
        patience: Duration,
        open: impl FnOnce(&Path) -> std::io::Result<File>,
    ) -> Result<HeldLock> {
        let (path, rank) = (self.path(location), self.rank(location));
        let is_in_order = HELD_RANKS.with_borrow(|held| held.iter().all(|&earlier| earlier < rank));
        debug_assert!(is_in_order, "{} is taken out of order", path.display());
        let locked = open(&path).and_then(|file| lock::wait_and_sign(file, &path, patience));
        let Some(file) = locked.with_context(|| format!("cannot lock {}", path.display()))? else {
            return Err(ErrorKind::Busy.refuse(
                format!("{} still holds {}", lock::holder(&path), path.display()),
                "let it finish or end it, then run the command again",
            ));
        };
        HELD_RANKS.with_borrow_mut(|held| held.push(rank));
        Ok(HeldLock { _file: file, rank })
    }

    fn rank(self, location: &Location) -> u8 {
        let (of_zone, of_private_store) = match self {
            Self::Upgrade => (0, 0),
            Self::Exchange => (1, 3),
            Self::Packing => (2, 4),
            Self::Snapshots => (5, 5),
            Self::Write => (6, 7),
            Self::Index => (8, 8),
        };
        if location.is_bare() { of_private_store } else { of_zone }
    }
}

impl Drop for HeldLock {
    fn drop(&mut self) {
        HELD_RANKS.with_borrow_mut(|held| held.retain(|&rank| rank != self.rank));
    }
}
