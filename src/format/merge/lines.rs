//! Three-way merge by line, without conflict markers.
//!
//! Unlike git's and `similar`'s merges, edits that merely touch do not clash: agents' files are
//! lists and tables, where neighbouring lines have nothing to do with each other.

use std::ops::Range;

use super::sides::{Clash, Sides};
use crate::format::{diff, markdown};

/// What to do when both sides add different lines at the same place.
#[derive(Clone, Copy)]
pub enum Additions {
    /// Right for notes and replies.
    KeepBoth,
    /// The same, but rows of a table that describe one thing are made one by this function.
    MatchRows(fn(Sides<&str>, &mut Clash) -> String),
    /// Right for code and data, which two additions in a row could break.
    Clash,
}

/// One side's replacement for a run of the base's lines.
struct Edit<'a> {
    replaced: Range<usize>,
    lines: Vec<&'a str>,
    by_winner: bool,
}

/// Merges texts whose last line ends in a newline. With no base, the lines in common serve as one.
pub fn merge(sides: Sides<&str>, additions: Additions, clash: &mut Clash) -> String {
    let shared;
    let base = match sides.base {
        Some(base) => base,
        None => {
            // Sorted, so that the lines in common do not depend on who wins.
            shared = common(sides.winner.min(sides.other), sides.winner.max(sides.other));
            &shared
        }
    };
    let mut all = edits(base, sides.winner, true);
    all.extend(edits(base, sides.other, false));
    all.sort_by_key(|edit| (edit.replaced.start, edit.replaced.end));

    let base = split(base);
    let mut merged = String::new();
    let mut done = 0;
    let mut rest = all.as_slice();
    while !rest.is_empty() {
        let (span, count) = overlapping(rest);
        let (group, later) = rest.split_at(count);
        let version = |by_winner| {
            let edits = group.iter().filter(|edit| edit.by_winner == by_winner);
            apply(&base, span.clone(), edits)
        };
        merged.extend(base[done..span.start].iter().copied());
        let (winner, other) = (version(true), version(false));
        let versions = Sides { base: Some(&base[span.clone()]), winner: &winner[..], other: &other[..] };
        match (additions, versions.try_map(table_rows)) {
            (Additions::MatchRows(by_row), Some(rows)) => {
                merged += &by_row(rows.as_ref().map(String::as_str), clash)
            }
            _ => merged.extend(resolve(versions, additions, clash)),
        }
        (done, rest) = (span.end, later);
    }
    merged.extend(base[done..].iter().copied());
    merged
}

fn table_rows(lines: &[&str]) -> Option<String> {
    lines.iter().all(|line| line.starts_with('|')).then(|| lines.concat())
}

fn resolve<'a>(sides: Sides<&[&'a str]>, additions: Additions, clash: &mut Clash) -> Vec<&'a str> {
    let (base, winner, other) = (sides.base.unwrap_or_default(), sides.winner, sides.other);
    if let Some(lines) = sides.undisputed() {
        return lines.to_vec();
    }
    let is_prose = !matches!(additions, Additions::Clash);
    // Editors add and trim spaces at the ends of lines unasked, which in prose is no rival to an edit.
    let is_respaced = |side: &[&str]| trimmed(side).eq(trimmed(base));
    if is_prose && (is_respaced(winner) || is_respaced(other)) {
        return if is_respaced(other) { winner } else { other }.to_vec();
    }
    if winner.is_empty() || other.is_empty() {
        // An edit beats a deletion, but a smaller deletion is no edit.
        let survivor = [winner, other].concat();
        let mut original = base.iter();
        let only_deleted = survivor.iter().all(|line| original.any(|old| old == line));
        return if only_deleted { Vec::new() } else { survivor };
    }
    if is_prose && base.iter().all(|line| is_placeholder(line)) {
        return both(other, winner);
    }
    if base.len() == winner.len() && base.len() == other.len() {
        let line = |at: usize| Sides { base: Some(base[at]), winner: winner[at], other: other[at] };
        if let Some(lines) = (0..base.len()).map(|at| line(at).undisputed()).collect() {
            return lines;
        }
    }
    clash.decide(sides).to_vec()
}

fn trimmed<'a>(lines: &[&'a str]) -> impl Iterator<Item = &'a str> {
    lines.iter().map(|line| line.trim_end())
}

/// A blank line, or a hint such as `(none yet)`, which the first real line replaces.
fn is_placeholder(line: &str) -> bool {
    let line = line.trim();
    line.is_empty() || line.starts_with(['(', '（']) && line.ends_with([')', '）'])
}

/// Two additions in a row, with the lines that both open with written once.
fn both<'a>(first: &[&'a str], second: &[&'a str]) -> Vec<&'a str> {
    let mut repeated = first.iter().zip(second).take_while(|(a, b)| a == b).count();
    if repeated < first.len().min(second.len()) {
        // A blank line or a code fence belongs to the text after it.
        let opens = |line: &&str| markdown::fence(line).is_some();
        repeated = second[..repeated].iter().position(opens).unwrap_or(repeated);
        let continues_list = second[repeated].starts_with("- ");
        while !continues_list && repeated > 0 && second[repeated - 1].trim().is_empty() {
            repeated -= 1;
        }
    }
    [first, &second[repeated..]].concat()
}

/// The span of the leading edits that concern the same lines or the same gap, and their number.
fn overlapping(edits: &[Edit]) -> (Range<usize>, usize) {
    let mut span = edits[0].replaced.clone();
    let mut count = 1;
    for edit in &edits[1..] {
        if edit.replaced.start >= span.end && edit.replaced != span {
            break;
        }
        span.end = span.end.max(edit.replaced.end);
        count += 1;
    }
    (span, count)
}

fn apply<'a, 'e>(
    base: &[&'a str],
    span: Range<usize>,
    edits: impl Iterator<Item = &'e Edit<'a>>,
) -> Vec<&'a str>
where
    'a: 'e,
{
    let mut lines = Vec::new();
    let mut done = span.start;
    for edit in edits {
        lines.extend(&base[done..edit.replaced.start]);
        lines.extend(&edit.lines);
        done = edit.replaced.end;
    }
    lines.extend(&base[done..span.end]);
    lines
}

fn edits<'a>(base: &str, side: &'a str, by_winner: bool) -> Vec<Edit<'a>> {
    let lines = split(side);
    let edit = |(replaced, new): (_, Range<usize>)| Edit { replaced, lines: lines[new].to_vec(), by_winner };
    diff::hunks(&split(base), &lines).into_iter().map(edit).collect()
}

fn common(first: &str, second: &str) -> String {
    let lines = split(first);
    diff::earlier_indexes(&lines, &split(second)).into_iter().flatten().map(|at| lines[at]).collect()
}

fn split(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}
