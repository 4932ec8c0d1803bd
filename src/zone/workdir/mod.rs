//! The working copy: finding what was edited, and bringing the files up to the branch.
//!
//! All linked worktrees share one branch and one working copy. Each file has a *base*: the hash that it
//! had on disk, and the blob stored for it. The two differ after redaction.
//!
//! - A file is edited when it differs from its base. If the branch moved too, the two merge as in a sync.
//!   File times are trusted only when they were already two seconds old at the scan that saw them.
//! - A missing or emptied file is checked out again; only `atwz rm` deletes. It has moved if its name and
//!   content turn up at exactly one new path.
//! - Checkout exchanges two files atomically, and looks at what it displaced. A racing write is put back
//!   and committed.
//! - A late write to a promoted, renamed or archived path is forwarded to the new one. An edit that drops
//!   a decision or an open promise gets it put back.
//! - `save`, `reactivate`, `push` and `pull` scan everything. The others skip what grows without end.
//! - While the checked-out code commit tracks the zone, atwz neither scans nor checks out.

mod apply;
mod base;
mod checkout;
mod edit;
mod folder;
pub mod forward;
mod hiding;
mod ignored;
mod moved;
mod scan;
mod scope;
mod source;
mod stale;

use std::collections::BTreeSet;

pub use self::apply::SaveWarning;
use self::base::Bases;
pub use self::base::{checked_out, forget_bases};
pub use self::edit::Edit;
use self::folder::Folder;
pub use self::folder::{SWAP_FILE, Unsavable};
pub use self::hiding::hide;
use self::ignored::Ignored;
pub use self::scope::Scope;
pub use self::source::{Source, SourceFile};
use crate::format::ZonePath;
use crate::store::Store;

/// A folder of zone files, and what each file was when atwz last saw it.
///
/// What it learns stays in memory until [`Workdir::check_out`], which follows the commit, so a
/// failed command never marks an edit as saved.
pub struct Workdir<'s> {
    store: &'s Store,
    folder: Folder,
    bases: Bases,
    ignored: Ignored,
    size_limit: u64,
    /// Paths that may differ from the branch for another reason than a new commit.
    behind: BTreeSet<ZonePath>,
}

impl<'s> Workdir<'s> {
    pub fn new(store: &'s Store, size_limit: u64) -> Self {
        let location = store.location();
        Self {
            store,
            folder: Folder::new(location.zone_dir()),
            bases: Bases::new(location),
            ignored: Ignored::default(),
            size_limit,
            behind: BTreeSet::new(),
        }
    }

    /// Spares the next scan the hashing that this one did, as `git status` does. A reader may call it.
    pub fn remember_unchanged(&self) {
        // It is only a cache, and the repository may be read-only.
        let _ = self.bases.save_signatures();
    }
}
