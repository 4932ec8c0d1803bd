//! The sieve for a text: in files, in their names, and in what commits say.

use anyhow::Result;

use crate::format::PathKind;
use crate::format::needle::{Needle, scrub};
use crate::store::{Oid, Sieve, Store, Verdict};

pub struct TextSieve<'a> {
    pub store: &'a Store,
    pub needles: &'a [Needle],
}

impl Sieve for TextSieve<'_> {
    fn file(&self, path: &str, blob: Oid) -> Result<Verdict> {
        if [PathKind::FORGOTTEN, PathKind::REWRITES].contains(&path) {
            return Ok(Verdict::Keep);
        }
        Ok(match scrub(self.needles, &self.store.blob(blob)?) {
            Some((content, count)) => Verdict::Replace(content, count),
            None => Verdict::Keep,
        })
    }

    fn name(&self, name: &[u8]) -> Option<Vec<u8>> {
        scrub(self.needles, name).map(|(name, _)| name)
    }

    fn message(&self, message: &[u8], _brought: bool) -> Option<Vec<u8>> {
        self.name(message)
    }
}
