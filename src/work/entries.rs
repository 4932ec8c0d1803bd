//! The entries of a line of work: those of all its journals, in order and each once.

use std::collections::{HashSet, VecDeque};

use anyhow::Result;
use chrono::TimeDelta;

use super::catalog::SessionFolder;
use super::{LineOfWork, RecordedSession, Work};
use crate::format::journal::{Entry, LAST_WORDS, Mark, Owner};
use crate::format::{SessionDir, Time, ZonePath, worktree};
use crate::record::journal::Journal;

const STILL_AT_WORK: TimeDelta = TimeDelta::minutes(15);

/// One of the journals that a line is made of.
pub(super) struct LineJournal<'s> {
    pub journal: Journal<'s>,
    /// Whether it is on the branch, where anybody may have written it.
    is_shared: bool,
    /// Only the entries whose orders lie above the first, and at most at the second, are the line's.
    /// Earlier ones were replaced, and later ones are those of a fork's origin alone.
    orders: (i64, i64),
}

/// Reads a stretch of one journal, a page at a time.
struct Reader<'a, 's> {
    source: &'a LineJournal<'s>,
    /// Each with the orders that its entries must lie above, and at most at.
    pages: VecDeque<(ZonePath, i64, i64)>,
    entries: VecDeque<(i64, Entry)>,
}

impl<'s> Work<'_, 's> {
    /// The journals that have an entry with a higher order than this, with those that the line inherits.
    pub(super) fn sources(&self, line: &LineOfWork, order: i64) -> Result<Vec<LineJournal<'s>>> {
        let mut sources = self.own_sources(line, order)?;
        for (origin, last) in self.origins(line)?.into_iter().filter(|(_, last)| *last > order) {
            for source in self.own_sources(&origin, order)? {
                sources.push(LineJournal { orders: (source.orders.0, last), ..source });
            }
        }
        Ok(sources)
    }

    /// The lines that this one is a fork of, the nearest first, each with the last order that it inherits.
    pub fn origins(&self, line: &LineOfWork) -> Result<Vec<(LineOfWork, i64)>> {
        let mut origins: Vec<(LineOfWork, i64)> = Vec::new();
        loop {
            let (heir, last) = origins.last().map_or((line, i64::MAX), |(origin, last)| (origin, *last));
            let Some(first) = self.catalog.sessions("id = ?", [heir.id()])?.pop() else { break };
            let Some(fork) = first.card.fork else { break };
            let Some(session) = self.session(&fork.of)? else { break };
            let origin = self.line_of(&session)?;
            if origin == *line || origins.iter().any(|(known, _)| *known == origin) {
                break;
            }
            origins.push((origin, fork.order.min(last)));
        }
        Ok(origins)
    }

    fn own_sources(&self, line: &LineOfWork, order: i64) -> Result<Vec<LineJournal<'s>>> {
        let mut sources = Vec::new();
        for session in self.sessions_after(line, order)? {
            sources.extend(self.sources_of(&session)?);
        }
        if let Some(agent) = &line.agent {
            let journal = Journal::new(self.zone, agent)?;
            sources.push(LineJournal { journal, is_shared: true, orders: (i64::MIN, i64::MAX) });
        }
        Ok(sources)
    }

    fn sources_of(&self, session: &RecordedSession) -> Result<Vec<LineJournal<'s>>> {
        let (zone, mut sources) = (self.zone.store(), Vec::new());
        for (folder, is_shared) in [(&session.private, false), (&session.shared, true)] {
            if let Some(SessionFolder { dir, pages: Some(pages) }) = folder {
                let store = if is_shared { zone } else { zone.created_record()? };
                sources.push(LineJournal {
                    journal: Journal::stored(store, Some(*pages), Owner::from(dir))?,
                    is_shared,
                    orders: (session.card.replaced.unwrap_or(i64::MIN), i64::MAX),
                });
            }
        }
        Ok(sources)
    }

    /// The entries of one session, oldest first.
    pub fn entries_of(&self, session: &RecordedSession) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for source in self.sources_of(session)? {
            entries.extend(source.journal.after(source.orders.0, usize::MAX)?);
        }
        let has_only_a_card_there = session.shared.as_ref().is_some_and(|folder| folder.pages.is_none());
        if let Some(agent) = self.line_of(session)?.agent.filter(|_| has_only_a_card_there) {
            let of_agent = Journal::new(self.zone, &agent)?.since(session.card.started, usize::MAX)?;
            let key = SessionDir::conversation(&session.card.id);
            entries.extend(of_agent.into_iter().filter(|entry| entry.mark().is_of(key)));
        }
        Ok(self.in_order(entries))
    }

    /// The newest `limit` entries of what happened from `since` on, oldest first. Older days are not read.
    pub fn entries_since(&self, line: &LineOfWork, since: Time, limit: usize) -> Result<Vec<Entry>> {
        // In the past, the newest entries of a journal may all be yet to come.
        let from_each = if self.is_present() { limit } else { usize::MAX };
        let mut entries = Vec::new();
        for source in self.own_sources(line, since.timestamp() - 1)? {
            let newest = source.journal.since(since, from_each)?.into_iter();
            entries.extend(newest.filter(|entry| entry.order() > source.orders.0));
        }
        let mut entries = self.in_order(entries);
        Ok(entries.split_off(entries.len().saturating_sub(limit)))
    }

    fn in_order(&self, mut entries: Vec<Entry>) -> Vec<Entry> {
        let mut seen = HashSet::new();
        entries.retain(|entry| self.has_happened(entry) && seen.insert(entry.id()));
        entries.sort_by_cached_key(Entry::order);
        entries
    }

    fn has_happened(&self, entry: &Entry) -> bool {
        self.until.is_none_or(|until| entry.at <= until)
    }

    /// The order of the line's last entry, or 0 if it has none.
    pub fn last_order(&self, line: &LineOfWork) -> Result<i64> {
        let sql = "SELECT coalesce(max(last_order), 0) FROM sessions WHERE line = ?";
        let mut last =
            line.agent.as_ref().map_or(Ok(0), |agent| Journal::new(self.zone, agent)?.last_order())?;
        for id in &line.ids {
            last = last.max(self.catalog.db.prepare_cached(sql)?.query_row([id], |row| row.get(0))?);
        }
        Ok(last)
    }

    /// The other machine on which the line seems to be running: that wrote the last entry, lately, and has not ended.
    pub fn running_elsewhere(&self, line: &LineOfWork, now: Time) -> Result<Option<String>> {
        let last = self.entries_since(line, now - STILL_AT_WORK, 1)?.pop();
        let Some(mark) =
            last.filter(|entry| !LAST_WORDS.contains(&entry.subject.as_str())).map(|entry| entry.mark())
        else {
            return Ok(None);
        };
        let has_ended = self.session(&mark.session)?.is_some_and(|session| session.card.end.is_some());
        let here = self.zone.store().place();
        let elsewhere =
            mark.place.filter(|place| !has_ended && worktree::clone_of(place) != worktree::clone_of(&here));
        Ok(elsewhere.map(|place| worktree::machine_of(&place).to_owned()))
    }

    /// Visits the entries after the order `from` and up to `to`, oldest first, holding one page of each journal.
    ///
    /// A merge may leave an entry on an earlier page than its order calls for. It is then visited with that
    /// page, so that stretches which follow one another visit every entry exactly once.
    pub(super) fn visit(
        &self,
        sources: &[LineJournal<'s>],
        from: i64,
        to: i64,
        mut visit: impl FnMut(&Entry),
    ) -> Result<()> {
        let mut readers: Vec<Reader> =
            sources.iter().map(|source| Reader::new(source, from, to)).collect::<Result<_>>()?;
        let mut queue = std::collections::BTreeSet::new();
        for (index, reader) in readers.iter_mut().enumerate() {
            queue.extend(reader.next_order()?.map(|order| (order, index)));
        }
        let (mut last_order, mut seen) = (i64::MIN, HashSet::new());
        while let Some((order, index)) = queue.pop_first() {
            let reader = &mut readers[index];
            if order != std::mem::replace(&mut last_order, order) {
                seen.clear();
            }
            if let Some((_, entry)) = reader.entries.pop_front()
                && self.has_happened(&entry)
                && (sources.len() == 1 || seen.insert(entry.id()))
            {
                visit(&if reader.source.is_shared { self.signed(entry)? } else { entry });
            }
            queue.extend(reader.next_order()?.map(|order| (order, index)));
        }
        Ok(())
    }

    /// A shared entry, in the name of whoever really brought it onto the branch.
    fn signed(&self, entry: Entry) -> Result<Entry> {
        let mark = entry.mark();
        Ok(match self.bringer_of_session(&mark.session)? {
            Some(person) if !mark.session.is_empty() => entry.marked(&Mark { person: Some(person), ..mark }),
            _ => entry,
        })
    }
}

impl<'a, 's> Reader<'a, 's> {
    fn new(source: &'a LineJournal<'s>, from: i64, to: i64) -> Result<Self> {
        let (from, to) = (from.max(source.orders.0), to.min(source.orders.1));
        let mut pages = if from < to { source.journal.pages_after(from)? } else { Vec::new() };
        let beyond = if to == i64::MAX { 0 } else { source.journal.pages_after(to)?.len().saturating_sub(1) };
        pages.truncate(pages.len().saturating_sub(beyond));
        let last = pages.len().saturating_sub(1);
        let bounded = |(index, page)| {
            (page, if index == 0 { from } else { i64::MIN }, if index == last { to } else { i64::MAX })
        };
        Ok(Self {
            source,
            pages: pages.into_iter().enumerate().map(bounded).collect(),
            entries: VecDeque::new(),
        })
    }

    fn next_order(&mut self) -> Result<Option<i64>> {
        while self.entries.is_empty()
            && let Some((page, above, most)) = self.pages.pop_front()
        {
            let entries = self.source.journal.read(&page)?.into_iter().map(|entry| (entry.order(), entry));
            let mut entries: Vec<_> = entries.filter(|(order, _)| above < *order && *order <= most).collect();
            entries.sort_by_key(|(order, _)| *order);
            self.entries = entries.into();
        }
        Ok(self.entries.front().map(|(order, _)| *order))
    }
}
