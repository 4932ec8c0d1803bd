//! What a rewrite asks about each thing that it meets.

use anyhow::Result;

use crate::store::Oid;

/// Says what a history is to lose. Its answer for a version of a path is remembered.
pub trait Sieve {
    /// Called before each commit. Returns whether the answers may now differ from earlier ones.
    fn select_commit(&self, _commit: Oid) -> bool {
        false
    }

    /// What becomes of a folder. Only after [`Verdict::Enter`] is it asked about what is inside.
    fn folder(&self, _path: &str, _tree: Oid) -> Result<Verdict> {
        Ok(Verdict::Enter)
    }

    fn file(&self, path: &str, blob: Oid) -> Result<Verdict>;

    /// Another name for a file, a folder or a person.
    fn name(&self, _name: &[u8]) -> Option<Vec<u8>> {
        None
    }

    /// Another message for a commit. `brought` says that some of what goes first appeared in it.
    fn message(&self, _message: &[u8], _brought: bool) -> Option<Vec<u8>> {
        None
    }
}

pub enum Verdict {
    Keep,
    Enter,
    Drop,
    /// The file's new content, and a count of what was taken from it. A version in which that has
    /// grown brought more.
    Replace(Vec<u8>, usize),
}
