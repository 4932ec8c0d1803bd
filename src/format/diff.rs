//! The line diff behind merges, blame, patches and comparisons.

use std::hash::Hash;
use std::ops::Range;

use similar::{Algorithm, DiffTag};

/// A file with more lines cannot be compared within a query's memory.
pub const MOST_LINES: usize = 100_000;

/// The runs of lines that differ, each as its place in `old` and in `new`.
pub fn hunks<Line: Eq + Hash>(old: &[Line], new: &[Line]) -> Vec<(Range<usize>, Range<usize>)> {
    let steps = similar::capture_diff_slices(Algorithm::Myers, old, new);
    let changes = steps.iter().filter(|step| step.tag() != DiffTag::Equal);
    changes.map(|step| (step.old_range(), step.new_range())).collect()
}

/// For each line of `new`, its index in `old`, if it was there.
pub fn earlier_indexes<Line: Eq + Hash>(old: &[Line], new: &[Line]) -> Vec<Option<usize>> {
    let mut places = Vec::with_capacity(new.len());
    let mut done = 0;
    for (before, after) in hunks(old, new) {
        places.extend((done..before.start).map(Some).chain(after.map(|_| None)));
        done = before.end;
    }
    places.extend((done..old.len()).map(Some));
    places
}

pub fn is_too_long(content: &[u8]) -> bool {
    content.len() > MOST_LINES && memchr::memchr_iter(b'\n', content).nth(MOST_LINES).is_some()
}

/// A file's lines, each with its line end.
pub fn lines(content: &[u8]) -> Vec<&[u8]> {
    let (mut lines, mut start) = (Vec::new(), 0);
    for end in memchr::memchr_iter(b'\n', content) {
        lines.push(&content[start..=end]);
        start = end + 1;
    }
    lines.extend(Some(&content[start..]).filter(|rest| !rest.is_empty()));
    lines
}
