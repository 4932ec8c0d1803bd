//! The working copy: finding what was edited, and bringing the files up to the branch.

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

pub use self::apply::Surprise;
use self::base::Bases;
pub use self::base::{checked_out, forget_bases};
pub use self::edit::Edit;
use self::folder::Folder;
pub use self::folder::{SPARE, Unsavable};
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
