//! Divides lines into entries: one for each turn, and more where a turn is long.

use std::borrow::Cow;

use chrono::TimeDelta;

use super::draft::DatedLine;
use super::seen::StepKey;
use crate::format::journal::{Entry, Line, Mark, Verb};
use crate::record::journal;

/// An entry has one time, so this bounds how far that is from the time of any of its steps.
const LONGEST_SPAN: TimeDelta = TimeDelta::minutes(15);
/// In bytes of text.
const LONGEST_ENTRY: usize = 12_000;

/// An entry that is ready to be stored.
pub struct OrderedEntry {
    pub order: i64,
    pub entry: Entry,
    /// The key of the request that it has.
    pub request: Option<StepKey>,
}

/// Their orders lie above `floor`. The last gets `subject`, and the cursor of `mark`.
pub fn of(rows: &[DatedLine], subject: &str, mark: &Mark, floor: i64) -> Vec<OrderedEntry> {
    let (cursor, branch) = (mark.cursor.clone(), mark.branch.clone());
    let mut mark = Mark { order: floor, cursor: None, ..mark.clone() };
    let (mut entries, mut rest) = (Vec::new(), rows);
    while !rest.is_empty() {
        let group;
        (group, rest) = rest.split_at(rows_of_first_entry(rest));
        let (first, last) = (&group[0], &group[group.len() - 1]);
        mark.order = journal::next_order(mark.order, last.at);
        mark.lasted = Some((last.at - first.at).num_seconds().max(0));
        mark.branch = last.branch.clone().or(branch.clone());
        let subject = if rest.is_empty() {
            mark.cursor.clone_from(&cursor);
            subject
        } else if last.line.verb == Verb::Answer {
            "turn ended"
        } else {
            "turn under way"
        };
        let mut entry = Entry::of_lines(last.at, subject, lines_of(group).iter().map(Cow::as_ref));
        entry.body.extend(["\n", &mark.render()]);
        entries.push(OrderedEntry {
            order: mark.order,
            entry,
            request: group.iter().find_map(|row| row.request),
        });
    }
    entries
}

fn rows_of_first_entry(rows: &[DatedLine]) -> usize {
    let mut size = 0;
    for count in 1..rows.len() {
        size += rows[count - 1].line.text.len() + 20;
        if !belongs(&rows[count], &rows[..count], size) {
            return count;
        }
    }
    rows.len()
}

/// Whether the row goes into the entry that has `size` bytes so far. A fork inherits whole entries, so none
/// holds parts of two turns.
fn belongs(row: &DatedLine, group: &[DatedLine], size: usize) -> bool {
    let (first, last) = (&group[0], &group[group.len() - 1]);
    let begins_turn = matches!(row.line.verb, Verb::User | Verb::Rewound) && last.line.verb != Verb::Rewound;
    !begins_turn
        && last.line.verb != Verb::Answer
        && (last.line.verb == Verb::Asked || size < LONGEST_ENTRY)
        && (row.at - first.at).abs() <= LONGEST_SPAN
        && row.branch == last.branch
}

/// Edits of one file that follow each other become one line.
fn lines_of(rows: &[DatedLine]) -> Vec<Cow<'_, Line>> {
    let mut lines: Vec<Cow<'_, Line>> = Vec::new();
    for DatedLine { line, error, .. } in rows {
        match lines.last_mut() {
            Some(last)
                if line.edited().is_some()
                    && last.edited() == line.edited()
                    && last.outcome == line.outcome =>
            {
                last.to_mut().absorb(line.clone());
            }
            _ => lines.push(Cow::Borrowed(line)),
        }
        lines.extend(error.as_ref().map(Cow::Borrowed));
    }
    lines
}
