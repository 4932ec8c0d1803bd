//! What a clone keeps for itself, outside the branch: its files, its locks and its background jobs.
//!
//! All of it is in the *state folder*, `atwz/` in git's common directory, which every worktree
//! shares. Nothing here opens a repository, so a hook with nothing to do pays a few `stat` calls.
//!
//! Three things concern more than one clone, and are in [the user's home](crate::os::user_state_dir) instead:
//! a copy of [`LocalFile::OffRecord`], the list of [`projects`], and `hooks.log`, which `ATWZ_LOG=debug` turns on.

pub mod cleaning;
mod files;
pub mod hook_errors;
mod jobs;
mod location;
mod locks;
pub mod projects;
mod sqlite;

pub use self::files::LocalFile;
pub use self::jobs::Job;
pub use self::location::{Location, PRIVATE_DIR, PRIVATE_MARK};
pub use self::locks::{HeldLock, Lock};
pub use self::sqlite::Queries;
