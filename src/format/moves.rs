//! Telling which of the files that turned up are files that vanished.

use std::collections::HashMap;
use std::hash::Hash;

use super::{PathKind, ZonePath, diff};

/// A file that shares less than this with a vanished one did not move: it is new.
const ALIKE: f64 = 0.5;

/// What a file may keep through a move.
#[derive(Clone, Copy)]
pub enum Sign {
    /// A document's file name, which is unique.
    DocumentName,
    NameAndContent,
    Content,
}

/// The moves, as indexes into `gone` and `new`, whose files come with a hash of their content.
///
/// A file has moved if one of the `signs`, tried in order, turns up at exactly one new path.
pub fn find<H: Copy + Eq + Hash>(
    gone: &[(&ZonePath, H)],
    new: &[(&ZonePath, H)],
    signs: &[Sign],
) -> Vec<(usize, usize)> {
    if gone.is_empty() {
        return Vec::new();
    }
    let mut moves = Vec::new();
    let (mut left, mut arrived) = (vec![false; gone.len()], vec![false; new.len()]);
    for sign in signs {
        let mut arrivals: HashMap<_, Vec<usize>> = HashMap::new();
        for (key, to) in
            (0..new.len()).filter(|&to| !arrived[to]).filter_map(|to| Some((sign.of(new[to])?, to)))
        {
            arrivals.entry(key).or_default().push(to);
        }
        for (from, &file) in gone.iter().enumerate() {
            if !left[from]
                && let Some(&[to]) = sign.of(file).and_then(|key| arrivals.remove(&key)).as_deref()
            {
                (left[from], arrived[to]) = (true, true);
                moves.push((from, to));
            }
        }
    }
    moves
}

impl Sign {
    fn of<H>(self, (path, hash): (&ZonePath, H)) -> Option<(&str, Option<H>)> {
        match self {
            Self::DocumentName => PathKind::is_document(path).then(|| (path.file_name(), None)),
            Self::NameAndContent => Some((path.file_name(), Some(hash))),
            Self::Content => Some(("", Some(hash))),
        }
    }
}

/// The share of the larger file's bytes that both have, if one may be the other, moved and edited.
pub fn likeness(old: &[u8], new: &[u8]) -> Option<f64> {
    if diff::is_too_long(old) {
        return None;
    }
    let lines = diff::lines(new);
    let kept = lines.iter().zip(diff::earlier_indexes(&diff::lines(old), &lines));
    let shared: usize = kept.filter(|(_, place)| place.is_some()).map(|(line, _)| line.len()).sum();
    Some(shared as f64 / old.len().max(new.len()).max(1) as f64).filter(|&share| share >= ALIKE)
}
