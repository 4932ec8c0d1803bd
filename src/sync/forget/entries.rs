//! The sieve for what was recorded: of one session, or before some time.

use anyhow::Result;

use super::sieve::{blank, original};
use crate::model::journal::{self, Card, Entry, Owner, Recent};
use crate::model::{SessionDir, Time, ZonePath, text, time};
use crate::store::{Oid, Sieve, Store, Verdict};

pub struct Entries<'a> {
    store: &'a Store,
    which: Which<'a>,
}

enum Which<'a> {
    Session(&'a str),
    Before(Time),
}

impl<'a> Entries<'a> {
    pub fn of_session(store: &'a Store, id: &'a str) -> Self {
        Self { store, which: Which::Session(id) }
    }

    pub fn before(store: &'a Store, time: Time) -> Self {
        Self { store, which: Which::Before(time) }
    }

    fn goes(&self, entry: &Entry) -> bool {
        match self.which {
            Which::Session(id) => entry.mark().is_of(id),
            Which::Before(time) => entry.at < time,
        }
    }

    /// A page without the entries that go. The others keep their bytes.
    fn page(&self, page: &str) -> Verdict {
        let mut chunks = vec![String::new()];
        for line in page.split_inclusive('\n') {
            match chunks.last_mut().filter(|_| journal::heading(line).is_none()) {
                Some(chunk) => chunk.push_str(line),
                None => chunks.push(line.to_owned()),
            }
        }
        let all = chunks.len();
        chunks.retain(|chunk| !journal::entries(chunk).iter().any(|entry| self.goes(entry)));
        match chunks.len() {
            kept if kept == all => Verdict::Keep,
            1 => Verdict::Drop,
            kept => Verdict::Replace(chunks.concat().into_bytes(), all - kept),
        }
    }

    fn recent(&self, list: &str) -> Verdict {
        let goes = |line: &&str| match self.which {
            Which::Session(id) => line.trim_end().rsplit('/').next() == Some(id),
            Which::Before(time) => {
                line.split(' ').next().and_then(time::parse_utc).is_some_and(|at| at < time)
            }
        };
        match list.split_inclusive('\n').partition::<Vec<_>, _>(goes) {
            (gone, _) if gone.is_empty() => Verdict::Keep,
            (_, kept) if kept.is_empty() => Verdict::Drop,
            (_, kept) => Verdict::Replace(kept.concat().into_bytes(), 0),
        }
    }
}

impl Sieve for Entries<'_> {
    fn folder(&self, path: &str, tree: Oid) -> Result<Verdict> {
        let path = ZonePath::parse(original(path)).ok();
        let Some(dir) =
            path.as_ref().and_then(SessionDir::of).filter(|dir| Some(dir.path()) == path.as_ref())
        else {
            return Ok(Verdict::Enter);
        };
        let goes = match self.which {
            Which::Session(id) => dir.id() == id,
            Which::Before(time) => {
                let card = self.store.file_in(tree, dir.card().file_name())?;
                card.and_then(|card| Card::parse(&text::decode(&card))).is_some_and(|card| card.last < time)
            }
        };
        Ok(if goes { Verdict::Drop } else { Verdict::Enter })
    }

    fn file(&self, path: &str, blob: Oid) -> Result<Verdict> {
        let read = || self.store.blob(blob).map(|content| text::decode(&content).into_owned());
        Ok(match ZonePath::parse(original(path)) {
            Ok(path) if path == Recent::path() => self.recent(&read()?),
            Ok(path) if Owner::of_page(&path).is_some() => self.page(&read()?),
            Ok(path) if SessionDir::around(&path).is_some_and(|dir| dir.card() == path) => {
                // A session that went on keeps its card, whose title is its first request.
                match (Card::parse(&read()?), &self.which) {
                    (Some(card), Which::Before(time)) if card.started < *time && !card.title.is_empty() => {
                        Verdict::Replace(Card { title: String::new(), ..card }.render()?.into(), 0)
                    }
                    _ => Verdict::Keep,
                }
            }
            _ => Verdict::Keep,
        })
    }

    fn message(&self, message: &[u8], brought: bool) -> Option<Vec<u8>> {
        brought.then(|| blank(message, |_| false))
    }
}
