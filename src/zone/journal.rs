//! Reading a journal's pages, and the one way to add to them.

use anyhow::Result;

use crate::model::journal::{self, Entry, Forgotten, Mark, Owner};
use crate::model::{Time, ZonePath, worktree};
use crate::store::Snapshot;

/// A page of this many bytes takes no more entries. Adding one rewrites the page, so this bounds the cost.
const FULL_PAGE: usize = 32_000;

/// The last second of the year 9999, after which the names of pages would not sort.
const LAST_ORDER: i64 = 253_402_300_799;

const STILL_AT_WORK: chrono::TimeDelta = chrono::TimeDelta::minutes(15);

pub struct Journal<'a, 's> {
    tree: &'a Snapshot<'s>,
    owner: Owner,
}

impl<'a, 's> Journal<'a, 's> {
    pub fn new(tree: &'a Snapshot<'s>, owner: impl Into<Owner>) -> Self {
        Self { tree, owner: owner.into() }
    }

    /// Every entry, oldest first.
    pub fn all(&self) -> Result<Vec<Entry>> {
        self.newest(usize::MAX)
    }

    /// The newest `limit` entries, oldest first.
    pub fn newest(&self, limit: usize) -> Result<Vec<Entry>> {
        self.after(i64::MIN, limit)
    }

    /// The newest `limit` entries whose order is higher than `order`, oldest first. Older days are not read.
    pub fn after(&self, order: i64, limit: usize) -> Result<Vec<Entry>> {
        let [first_page, _] = self.owner.pages_at(order.clamp(0, LAST_ORDER));
        let mut found = Vec::new();
        for page in self.pages() {
            let page = page?;
            if found.len() >= limit || page < first_page {
                break;
            }
            let entries = self.read(&page)?.into_iter().rev().map(|entry| (entry.order(), entry));
            found.extend(entries.filter(|(its_order, _)| *its_order > order));
        }
        found.reverse();
        found.sort_by_key(|(order, _)| *order);
        Ok(found.drain(found.len().saturating_sub(limit)..).map(|(_, entry)| entry).collect())
    }

    /// The same for the entries of what happened from `since` on.
    pub fn since(&self, since: Time, limit: usize) -> Result<Vec<Entry>> {
        let mut entries = self.after(since.timestamp() - 1, limit)?;
        entries.retain(|entry| entry.at.timestamp() >= since.timestamp());
        Ok(entries)
    }

    /// The other machine on which its owner seems to be at work: it wrote the last entry, lately, and not as its last word.
    pub fn running_elsewhere(&self, now: Time) -> Result<Option<String>> {
        let last = self
            .since(now - STILL_AT_WORK, 1)?
            .pop()
            .filter(|entry| !journal::LAST_WORDS.contains(&entry.subject.as_str()));
        let place = last.and_then(|entry| entry.mark().place);
        let elsewhere =
            place.filter(|place| worktree::clone_of(place) != worktree::clone_of(&self.tree.store().place()));
        Ok(elsewhere.map(|place| worktree::machine_of(&place).to_owned()))
    }

    /// The order of the last entry, or 0 if there is none.
    pub fn last_order(&self) -> Result<i64> {
        Ok(self.newest(1)?.first().map_or(0, Entry::order))
    }

    pub fn read(&self, page: &ZonePath) -> Result<Vec<Entry>> {
        Ok(journal::entries(&self.tree.text(page)?.unwrap_or_default()))
    }

    /// The pages, newest first. A folder is listed only once it is reached.
    pub fn pages(&self) -> impl Iterator<Item = Result<ZonePath>> {
        let mut ahead = vec![(self.owner.journal(), true)];
        std::iter::from_fn(move || {
            loop {
                let (path, is_dir) = ahead.pop()?;
                if !is_dir {
                    match Owner::of_page(&path) {
                        Some(_) => return Some(Ok(path)),
                        None => continue,
                    }
                }
                let mut listed = match self.tree.list(&path) {
                    Ok(listed) => listed,
                    Err(error) => return Some(Err(error)),
                };
                // A day's first page, `03.md`, comes before those in `03/`.
                listed.sort_by_cached_key(|it| {
                    format!("{}{}", it.path.file_name(), if it.is_dir { "/" } else { "" })
                });
                ahead.extend(listed.into_iter().map(|entry| (entry.path, entry.is_dir)));
            }
        })
    }
}

/// Adds entries to the end of a journal, and returns the order of its last.
pub fn append(tree: &mut Snapshot, owner: &Owner, mut entries: Vec<Entry>) -> Result<i64> {
    let journal = Journal::new(tree, owner.clone());
    let (mut order, last_page) = (journal.last_order()?, journal.pages().next().transpose()?);
    let mut pages: Vec<(ZonePath, Vec<u8>)> = Vec::new();
    for entry in &mut entries {
        order = entry.at.timestamp().max(order.saturating_add(1)).clamp(1, LAST_ORDER);
        *entry = entry.marked(&Mark { order, ..entry.mark() });
        let [first, later] = owner.pages_at(order);
        let is_of_day = |page: &ZonePath| *page == first || page.parent() == later.parent();
        let opened = |page: &ZonePath| anyhow::Ok((page.clone(), tree.read(page)?.unwrap_or_default()));
        if let Some(page) = last_page.as_ref().filter(|page| pages.is_empty() && is_of_day(page)) {
            pages.push(opened(page)?);
        }
        match pages.last() {
            Some((page, content)) if is_of_day(page) && content.len() < FULL_PAGE => {}
            Some((page, _)) if is_of_day(page) => pages.push(opened(&later)?),
            _ => pages.push(opened(&first)?),
        }
        if let Some((_, content)) = pages.last_mut() {
            entry.append_to(content);
        }
    }
    for (page, content) in pages {
        tree.put(&page, content)?;
    }
    Ok(order)
}

pub fn forgotten(tree: &Snapshot) -> Result<Forgotten> {
    Ok(Forgotten::parse(&tree.text(&Forgotten::path())?.unwrap_or_default()))
}

/// What transcripts must not bring back, in this clone or in any that pulls.
pub enum Forget<'a> {
    Before(Time),
    Session(&'a str),
}

pub fn forget(tree: &mut Snapshot, what: Forget<'_>) -> Result<()> {
    let mut forgotten = forgotten(tree)?;
    match what {
        Forget::Before(time) => forgotten.before = forgotten.before.max(Some(time)),
        Forget::Session(id) => forgotten.add_session(id),
    }
    tree.put(&Forgotten::path(), forgotten.render()).map(drop)
}
