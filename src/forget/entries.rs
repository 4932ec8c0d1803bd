//! The sieve for what was recorded: of one session, or before some time.

use std::cell::RefCell;
use std::collections::HashSet;

use anyhow::Result;

use super::sieve::{blank, original};
use crate::format::journal::{self, Card, Entry, Owner};
use crate::format::worktree::Worktree;
use crate::format::{PathKind, SessionDir, Time, ZonePath, text, time};
use crate::store::{Oid, Sieve, Store, Verdict};

pub struct JournalSieve<'a> {
    store: &'a Store,
    selection: Selection,
    /// The titles of the sessions that have gone so far.
    titles: RefCell<HashSet<String>>,
    /// Whether format 2's notes of worktrees go too.
    worktrees: bool,
}

enum Selection {
    /// The ids of sessions and, as format 1 spelled them, their digests.
    Sessions(HashSet<String>),
    Before(Time),
}

impl<'a> JournalSieve<'a> {
    /// A session's entries include those of the teammates within it.
    pub fn of_sessions<'i>(
        store: &'a Store,
        ids: impl IntoIterator<Item = &'i String>,
        worktrees: bool,
    ) -> Self {
        let spellings = ids.into_iter().flat_map(|id| [id.clone(), text::short_id(&[id])]);
        Self {
            store,
            selection: Selection::Sessions(spellings.collect()),
            titles: RefCell::default(),
            worktrees,
        }
    }

    fn has_session(&self, id: &str) -> bool {
        matches!(&self.selection, Selection::Sessions(ids) if ids.contains(id) || ids.contains(SessionDir::client_id(id)))
    }

    pub fn before(store: &'a Store, time: Time) -> Self {
        Self { store, selection: Selection::Before(time), titles: RefCell::default(), worktrees: false }
    }

    fn goes(&self, entry: &Entry) -> bool {
        match self.selection {
            Selection::Sessions(_) => entry.conversation().is_some_and(|id| self.has_session(&id)),
            Selection::Before(time) => entry.at < time,
        }
    }

    /// A page without the entries that go. The others keep their bytes.
    fn page(&self, page: &str) -> Verdict {
        let mut chunks = vec![String::new()];
        for line in page.split_inclusive('\n') {
            match chunks.last_mut() {
                Some(chunk) if journal::heading(line).is_none() => chunk.push_str(line),
                _ => chunks.push(line.to_owned()),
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
        let goes = |line: &&str| match self.selection {
            Selection::Sessions(_) => {
                line.trim_end().rsplit('/').next().is_some_and(|id| self.has_session(id))
            }
            Selection::Before(time) => {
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

impl Sieve for JournalSieve<'_> {
    fn folder(&self, path: &str, tree: Oid) -> Result<Verdict> {
        let path = ZonePath::parse(original(path)).ok();
        if self.worktrees && path == Some(Worktree::folder()) {
            return Ok(Verdict::Drop);
        }
        let Some(dir) =
            path.as_ref().and_then(SessionDir::of).filter(|dir| Some(dir.path()) == path.as_ref())
        else {
            return Ok(Verdict::Enter);
        };
        let card = || {
            anyhow::Ok(
                self.store
                    .file_in(tree, SessionDir::CARD)?
                    .and_then(|card| Card::parse(&text::decode(&card))),
            )
        };
        let goes = match self.selection {
            Selection::Sessions(_) => self.has_session(dir.id()),
            Selection::Before(time) => card()?.is_some_and(|card| card.last < time),
        };
        if !goes {
            return Ok(Verdict::Enter);
        }
        self.titles.borrow_mut().extend(card()?.map(|card| card.title));
        Ok(Verdict::Drop)
    }

    fn file(&self, path: &str, blob: Oid) -> Result<Verdict> {
        let read = || self.store.blob(blob).map(|content| text::decode(&content).into_owned());
        Ok(match ZonePath::parse(original(path)) {
            Ok(path) if PathKind::of(&path) == PathKind::RecentSessions => self.recent(&read()?),
            Ok(path) if Owner::of_page(&path).is_some() => self.page(&read()?),
            Ok(path) if SessionDir::around(&path).is_some_and(|dir| dir.card() == path) => {
                // A title is a first request: the session's own or, in format 2, that of one before it.
                let quotes_what_goes = |card: &Card| match self.selection {
                    Selection::Before(time) => card.started < time,
                    Selection::Sessions(_) => {
                        card.continues.is_some() && self.titles.borrow().contains(&card.title)
                    }
                };
                match Card::parse(&read()?).filter(|card| !card.title.is_empty() && quotes_what_goes(card)) {
                    Some(card) => Verdict::Replace(Card { title: String::new(), ..card }.render()?.into(), 0),
                    None => Verdict::Keep,
                }
            }
            _ => Verdict::Keep,
        })
    }

    fn message(&self, message: &[u8], brought: bool) -> Option<Vec<u8>> {
        brought.then(|| blank(message, |_| false))
    }
}
