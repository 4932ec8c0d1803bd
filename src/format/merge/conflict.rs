//! Where the outcomes of a clash are kept until someone settles it.

use serde::Serialize;

use crate::format::{PathKind, ZonePath, text};

const WON: &str = "won";
const LOST: &str = "lost";

/// A file that two sides changed in the same place.
///
/// `.conflicts/<id>/won/<path>` is the file as it was merged, and `.conflicts/<id>/lost/<path>` as
/// it would have been had the other side won. They differ in what was disputed and little else,
/// so the choice can still be reversed after later edits.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Conflict {
    /// Where the file was when the sides met.
    pub path: ZonePath,
    id: String,
}

impl Conflict {
    /// Every machine that makes the same merge derives the same id, so the records coincide.
    pub fn new(path: &ZonePath, won: &[u8], lost: &[u8]) -> Self {
        Self { path: path.clone(), id: text::short_digest(&[path.as_str().as_bytes(), won, lost].join(&0)) }
    }

    /// The conflict whose losing version lies at `kept`.
    pub fn of_lost(kept: &ZonePath) -> Option<Self> {
        let (id, rest) = kept.below(&Self::root())?.split_once('/')?;
        let path = ZonePath::parse(rest.strip_prefix(LOST)?.strip_prefix('/')?).ok()?;
        Some(Self { path, id: id.to_owned() })
    }

    /// The folder that holds all conflicts.
    pub fn root() -> ZonePath {
        ZonePath::root().join(PathKind::CONFLICTS)
    }

    pub fn dir(&self) -> ZonePath {
        Self::root().join(&self.id)
    }

    pub fn won(&self) -> ZonePath {
        self.outcome(WON)
    }

    pub fn lost(&self) -> ZonePath {
        self.outcome(LOST)
    }

    /// A path that is too deep to be repeated here goes by its file name.
    fn outcome(&self, outcome: &str) -> ZonePath {
        let dir = self.dir().join(outcome);
        ZonePath::parse(&format!("{dir}/{}", self.path)).unwrap_or_else(|_| dir.join(self.path.file_name()))
    }
}
