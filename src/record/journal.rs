//! One folder of a journal's pages, in the record or on the branch: reading them, and adding to them.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;

use crate::format::journal::{self, Entry, Mark, Owner};
use crate::format::{Time, ZonePath};
use crate::store::{Oid, Snapshot, Store};

/// A page of this many bytes takes no more entries. Adding one rewrites the page, so this bounds the cost.
const FULL_PAGE: usize = 32_000;

/// In seconds, as orders count.
const DAY: i64 = 86_400;

/// The last second of the year 9999, after which the names of pages would not sort.
const LAST_ORDER: i64 = 253_402_300_799;

#[derive(Clone)]
pub struct Journal<'s> {
    tree: Snapshot<'s>,
    owner: Owner,
}

impl<'s> Journal<'s> {
    pub fn new(tree: &Snapshot<'s>, owner: impl Into<Owner>) -> Result<Self> {
        let owner = owner.into();
        Self::stored(tree.store(), tree.folder_id(&owner.journal())?, owner)
    }

    /// The journal whose folder is the tree `pages` of `store`.
    pub fn stored(store: &'s Store, pages: Option<Oid>, owner: Owner) -> Result<Self> {
        let mut tree = store.snapshot(None)?;
        pages.map(|pages| tree.link_folder(&owner.journal(), pages)).transpose()?;
        Ok(Self { tree, owner })
    }

    /// The pages that may hold an entry with a higher order than this, oldest first. The first may hold others too.
    pub fn pages_after(&self, order: i64) -> Result<Vec<ZonePath>> {
        let [_, last_opened] = self.owner.pages_at(order.clamp(0, LAST_ORDER));
        let mut pages = Vec::new();
        for page in self.pages() {
            if *pages.push_mut(page?) <= last_opened {
                break;
            }
        }
        pages.reverse();
        Ok(pages)
    }

    /// Stands for every page before `page`: at each level of folders, the ids of the neighbours that sort first.
    pub fn ids_before(&self, page: &ZonePath) -> Result<Vec<Oid>> {
        let mut ids = Vec::new();
        for step in page.ancestors().filter(|step| step.parent().is_within(&self.owner.journal())) {
            for entry in self.tree.list(&step.parent())? {
                let name = format!("{}{}", entry.path, if entry.is_dir { "/" } else { "" });
                if name.as_str() < page.as_str() && entry.path != step {
                    ids.extend(self.tree.content_id(&entry.path)?);
                }
            }
        }
        Ok(ids)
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

/// Adds entries to the end of a journal, with orders above `floor`. Returns the order of its last.
pub fn append(tree: &mut Snapshot, owner: &Owner, mut entries: Vec<Entry>, floor: i64) -> Result<i64> {
    let mut order = Journal::new(tree, owner.clone())?.last_order()?.max(floor);
    for entry in &mut entries {
        order = next_order(order, entry.at);
        *entry = entry.marked(&Mark { order, ..entry.mark() });
    }
    append_ordered(tree, owner, entries.iter().map(|entry| (entry.order(), entry)))?;
    Ok(order)
}

/// The order of an entry of this time that follows the one with the order `last`.
pub fn next_order(last: i64, at: Time) -> i64 {
    at.timestamp().max(last.saturating_add(1)).clamp(1, LAST_ORDER)
}

/// Adds entries to the end of a journal, each with the order that its mark has already.
pub fn append_ordered<'e>(
    tree: &mut Snapshot,
    owner: &Owner,
    entries: impl IntoIterator<Item = (i64, &'e Entry)>,
) -> Result<()> {
    let journal = Journal::new(tree, owner.clone())?;
    let mut pages = BTreeMap::new();
    let mut last = journal.pages().next().transpose()?;
    let is_open = |page: &ZonePath, pages: &BTreeMap<ZonePath, Vec<u8>>| {
        pages.get(page).is_some_and(|content| content.len() < FULL_PAGE)
    };
    let mut last_day = None;
    for (order, entry) in entries {
        let is_same_day = last_day.replace(order / DAY) == Some(order / DAY);
        let page = match last {
            Some(page) if is_same_day && is_open(&page, &pages) => page,
            _ => page_for(&journal, &mut pages, last, order)?,
        };
        entry.append_to(pages.entry(page.clone()).or_default());
        last = Some(page);
    }
    pages.into_iter().try_for_each(|(page, content)| save(tree, &page, content))
}

/// Adds entries that have their orders already, each where its order puts it. Returns how many were new.
pub fn insert(tree: &mut Snapshot, owner: &Owner, mut entries: Vec<Entry>) -> Result<usize> {
    let journal = Journal::new(tree, owner.clone())?;
    entries.sort_by_cached_key(Entry::order);
    let Some(first) = entries.first().map(Entry::order) else { return Ok(0) };
    let mut known: HashSet<String> = journal.after(first - 1, usize::MAX)?.iter().map(Entry::id).collect();
    entries.retain(|entry| known.insert(entry.id()));
    let mut names: BTreeSet<ZonePath> = journal.pages_after(first)?.into_iter().collect();
    let mut pages = BTreeMap::new();
    for entry in &entries {
        let [_, opened] = owner.pages_at(entry.order().clamp(1, LAST_ORDER));
        let page =
            page_for(&journal, &mut pages, names.range(..=opened).next_back().cloned(), entry.order())?;
        entry.append_to(pages.entry(page.clone()).or_default());
        names.insert(page);
    }
    pages.into_iter().try_for_each(|(page, content)| save(tree, &page, content))?;
    Ok(entries.len())
}

/// The page for an entry of this order: `before` if that is of its day and has room, or else a new one.
/// `pages` holds the content of each page that has been looked at.
fn page_for(
    journal: &Journal,
    pages: &mut BTreeMap<ZonePath, Vec<u8>>,
    before: Option<ZonePath>,
    order: i64,
) -> Result<ZonePath> {
    let mut length = |page: &ZonePath| {
        if !pages.contains_key(page) {
            pages.insert(page.clone(), journal.tree.read(page)?.unwrap_or_default());
        }
        anyhow::Ok(pages[page].len())
    };
    let [first, later] = journal.owner.pages_at(order.clamp(1, LAST_ORDER));
    let page = match before.filter(|page| *page == first || page.parent() == later.parent()) {
        Some(page) if length(&page)? < FULL_PAGE => page,
        Some(_) => later,
        None => first,
    };
    length(&page).map(|_| page)
}

/// What enters the record has been redacted already. The branch looks at everything.
pub(super) fn save(tree: &mut Snapshot, path: &ZonePath, content: Vec<u8>) -> Result<()> {
    if tree.store().is_private_store() {
        tree.put_clean(path, content)
    } else {
        tree.put(path, content).map(drop)
    }
}
