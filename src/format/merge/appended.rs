//! Append-only files: the union of their entries, in time order.

use std::collections::HashSet;

use super::keyed::{blocks, identify};
use super::lines::{self, Additions};
use super::sides::{Clash, Sides};
use crate::format::{Time, journal, time};

/// Merges a journal or `decisions.md`, whose entries open with `### <time> — <subject>`.
pub fn entries(sides: Sides<&str>, clash: &mut Clash) -> String {
    let parts = sides.map(|text| {
        let mut entries = blocks(text, |line| entry_time(line).is_some());
        let titled = entries.first().is_some_and(|first| entry_time(first).is_none());
        let title = if titled { entries.remove(0) } else { "" };
        (title, entries.into_iter().map(str::trim_end).collect::<Vec<_>>())
    });
    let titles = parts.as_ref().map(|(title, _)| *title);
    let mut merged = lines::merge(titles, Additions::KeepBoth, clash);

    let mut entries = union(parts.as_ref().map(|(_, entries)| entries.as_slice()));
    entries.sort_by_cached_key(|entry| journal::entries(entry).first().map(journal::Entry::order));
    for entry in entries {
        while !merged.is_empty() && !merged.ends_with("\n\n") {
            merged.push('\n');
        }
        merged.push_str(entry);
        merged.push_str("\n\n");
    }
    merged
}

/// Merges a list of finished work, whose lines read `- <date> | ...`.
pub fn dated_lines(sides: Sides<&str>, clash: &mut Clash) -> String {
    let merged = super::list::merge(sides, clash);
    let mut items = blocks(&merged, |line| !line.starts_with([' ', '\t']));
    for run in items.chunk_by_mut(|a, b| line_time(a).is_some() && line_time(b).is_some()) {
        run.sort_by_cached_key(|item| line_time(item));
    }
    items.concat()
}

/// Every entry of either side, but for one that a side has reworded under the same heading.
fn union<'a>(sides: Sides<&[&'a str]>) -> Vec<&'a str> {
    let ids =
        sides.map(|entries| -> HashSet<_> { identify(entries, |entry| *entry).map(|(id, _)| id).collect() });
    let base = ids.base.unwrap_or_default();
    let mut reworded: HashSet<(&str, usize)> = HashSet::new();
    for side in [&ids.winner, &ids.other] {
        let new: HashSet<_> = side.difference(&base).map(|id| heading(id.0)).collect();
        reworded.extend(base.difference(side).filter(|id| new.contains(heading(id.0))));
    }
    let others = identify(sides.other, |entry| *entry).filter(|(id, _)| !ids.winner.contains(id));
    identify(sides.winner, |entry| *entry)
        .chain(others)
        .filter(|(id, _)| !reworded.contains(id))
        .map(|(_, entry)| *entry)
        .collect()
}

fn heading(entry: &str) -> &str {
    entry.lines().next().unwrap_or_default()
}

fn entry_time(entry: &str) -> Option<Time> {
    journal::heading(heading(entry)).map(|(time, _subject)| time)
}

fn line_time(item: &str) -> Option<Time> {
    let (time, _work) = heading(item).strip_prefix("- ")?.split_once('|')?;
    time::parse_utc(time.trim())
}
