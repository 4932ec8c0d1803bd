//! A git repository, whatever its branches hold: objects, refs, configuration, and running `git`.

mod commits;
pub(super) mod draft;
mod files;
pub(super) mod git;
pub(super) mod lock;
pub(super) mod loose;
pub(super) mod objects;
pub(super) mod open;
pub(super) mod pack_writer;
pub(super) mod packs;

mod partial;
pub(super) mod refs;

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::Instant;

pub use self::git::{git_release, plain_git};
pub use self::objects::Commit;
use super::oid::Oid;
use crate::state::Location;

/// A git repository, as seen from one worktree.
///
/// Objects and settings are read with gix. New objects wait in memory until a transaction publishes them.
/// Refs are moved by [our own code](refs), and everything that needs a network or the user's index is left
/// to [the `git` program](git).
pub struct Repository {
    pub(super) location: Location,
    pub(super) repo: gix::Repository,
    pub(super) machine: String,
    opened: Instant,
    /// Whether refs live in a reftable, which only the `git` program can read and write.
    pub(super) reftable: bool,
    /// The permissions that `core.sharedRepository` grants, as for a writable file.
    shared_mode: Option<u32>,
    /// Objects made by this process that are not on disk. Reads see them.
    pub(super) pending: RefCell<HashMap<Oid, objects::Object>>,
    /// Revisions whose history a partial clone fetches whole, once it misses any object.
    pub(super) fetched_together: Vec<String>,
}

impl Repository {
    pub fn location(&self) -> &Location {
        &self.location
    }
}
