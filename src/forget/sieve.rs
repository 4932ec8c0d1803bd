//! The sieve for a text, and what the other sieves have in common.

use anyhow::Result;

use crate::format::needle::{Needle, STAND_IN, scrub};
use crate::format::{Action, Kind, PathKind, ZonePath};
use crate::store::{Oid, Sieve, Store, Verdict};

/// Takes texts out of files, out of their names, and out of what commits say.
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

/// The path that a file stands for: a side of a conflict is a copy of the file in dispute.
pub fn original(path: &str) -> &str {
    match path.strip_prefix(PathKind::CONFLICTS).and_then(|rest| rest.strip_prefix('/')) {
        Some(rest) => rest.splitn(3, '/').nth(2).unwrap_or_default(),
        None => path,
    }
}

/// A commit's message without its words, which may quote what it brought, or the moves of what is `gone`.
pub fn blank(message: &[u8], is_gone: impl Fn(&ZonePath) -> bool) -> Vec<u8> {
    let mut action = Action::parse(&String::from_utf8_lossy(message));
    if action.kind == Kind::Other {
        return format!("{STAND_IN}\n").into_bytes();
    }
    action.moved.retain(|(from, to)| !is_gone(from) && !is_gone(to));
    Action { summary: STAND_IN.into(), body: String::new(), ..action }.message().into_bytes()
}
