//! The sieve for a text: in files, in their names, and in what commits say.

use anyhow::Result;

use crate::model::Place;
use crate::model::needle::Needle;
use crate::store::{Oid, Sieve, Store, Verdict};

pub struct Text<'a> {
    pub store: &'a Store,
    pub needles: &'a [Needle],
}

/// `content` without any of the texts, and how often it held them. `None` if it held none.
pub fn scrub(needles: &[Needle], content: &[u8]) -> Option<(Vec<u8>, usize)> {
    needles.iter().fold(None, |so_far, needle| {
        let (before, count) = so_far.as_ref().map_or((content, 0), |(clean, count)| (clean, *count));
        needle.scrub(before).map(|(clean, more)| (clean, count + more)).or(so_far)
    })
}

impl Sieve for Text<'_> {
    fn file(&self, path: &str, blob: Oid) -> Result<Verdict> {
        if [Place::FORGOTTEN, Place::REWRITES].contains(&path) {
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
