//! Divides lines into entries: one for each turn, and more where a turn is long.

use chrono::TimeDelta;

use super::draft::DatedLine;
use super::seen::StepKey;
use crate::format::journal::{Entry, Mark, Verb};

/// An entry has one time, so this bounds how far that is from the time of any of its steps.
const LONGEST_SPAN: TimeDelta = TimeDelta::minutes(15);
/// In bytes of text.
const LONGEST_ENTRY: usize = 12_000;

/// The entries, each with the key of the request that it has. The last gets `subject`, and the cursor of `mark`.
pub fn of(rows: &[DatedLine], subject: &str, mark: &Mark) -> Vec<(Entry, Option<StepKey>)> {
    let (mut groups, mut size) = (Vec::<Vec<DatedLine>>::new(), 0);
    for row in rows.iter().cloned() {
        let length = row.line.text.len() + 20;
        if let Some(group) = groups.last_mut().filter(|group| belongs(&row, group, size)) {
            size += length;
            add(group, row);
        } else {
            size = length;
            groups.push(vec![row]);
        }
    }
    let count = groups.len();
    let entry = |(index, rows): (usize, Vec<DatedLine>)| {
        let last = &rows[rows.len() - 1];
        let (subject, cursor) = match last.line.verb {
            _ if index + 1 == count => (subject, mark.cursor.clone()),
            Verb::Answer => ("turn ended", None),
            _ => ("turn under way", None),
        };
        let lasted = Some((last.at - rows[0].at).num_seconds().max(0));
        let mark =
            Mark { cursor, lasted, branch: last.branch.clone().or(mark.branch.clone()), ..mark.clone() };
        let lines = rows.iter().flat_map(|row| [&row.line].into_iter().chain(&row.error));
        (Entry::of_lines(last.at, subject, lines).marked(&mark), rows.iter().find_map(|row| row.request))
    };
    groups.into_iter().enumerate().map(entry).collect()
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
fn add(group: &mut Vec<DatedLine>, row: DatedLine) {
    let is_same = |last: &&mut DatedLine| {
        let (one, other) = (&last.line, &row.line);
        one.edited().is_some() && one.edited() == other.edited() && one.outcome == other.outcome
    };
    match group.last_mut().filter(is_same) {
        Some(last) => {
            last.at = row.at;
            last.line.absorb(row.line);
        }
        None => group.push(row),
    }
}
