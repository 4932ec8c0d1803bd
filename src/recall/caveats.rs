//! Why a passage may no longer hold.

use std::collections::HashSet;
use std::fmt;
use std::path::{Component, Path};

use anyhow::Result;
use serde::Serialize;

use super::index::{DecisionFate, PassageId, RecallIndex};
use super::passage::{Passage, Provenance, SourceKind, WrittenCode, plain_lines};
use crate::format::{ZonePath, journal, text};
use crate::store::Store;

/// A larger file is taken to be as it was, in bytes.
const LARGEST_FILE: u64 = 1_000_000;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Caveat {
    /// A later decision replaced or retracted it.
    Superseded { by: String },
    /// It is no longer in its file on the branch.
    Removed,
    /// The user rewound the conversation to before it.
    Rewound,
    /// Most of the code that its turn wrote is not in the worktree. `file` lacks the most.
    Rewritten { file: String, is_of_another_branch: bool },
}

impl Caveat {
    /// Whether the words themselves were taken back. What led to code that has changed since may still be true.
    pub fn withdraws(&self) -> bool {
        !matches!(self, Self::Rewritten { .. })
    }
}

impl fmt::Display for Caveat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Superseded { by } => write!(f, "superseded by {}", text::abbreviate(by)),
            Self::Removed => f.write_str("since replaced or removed"),
            Self::Rewound => f.write_str("rewound by the user"),
            Self::Rewritten { file, is_of_another_branch } => {
                let or_else = if *is_of_another_branch { " or unmerged" } else { "" };
                let name = text::cut(&text::one_line(file.rsplit('/').next().unwrap_or(file)), 40);
                write!(f, "{name} since rewritten{or_else}")
            }
        }
    }
}

pub fn of(
    store: &Store,
    index: &RecallIndex,
    id: PassageId,
    passage: &Passage,
    provenance: &Provenance,
) -> Result<Option<Caveat>> {
    Ok(match &provenance.kind {
        _ if passage.is_rewound => Some(Caveat::Rewound),
        SourceKind::Decision { id } => match index.fate(id)? {
            DecisionFate::Standing => None,
            DecisionFate::Superseded(by) => Some(Caveat::Superseded { by }),
            DecisionFate::Removed => Some(Caveat::Removed),
        },
        SourceKind::Checkpoint { path, .. } | SourceKind::Note { path, .. } => {
            is_replaced(store, path, passage)?.then_some(Caveat::Removed)
        }
        SourceKind::Document { .. } => None,
        SourceKind::Session { .. } | SourceKind::Journal { .. } => {
            let turn = index.passage(PassageId::new(id.source(), passage.turn))?.unwrap_or_default();
            rewritten_file(store.location().worktree(), &turn.written).map(|file| {
                let is_of_another_branch = passage.branch.is_some() && passage.branch != store.code_branch();
                Caveat::Rewritten { file, is_of_another_branch }
            })
        }
    })
}

/// Whether a later version of the file lacks a line of the passage.
fn is_replaced(store: &Store, path: &str, passage: &Passage) -> Result<bool> {
    let Some(file) = store.snapshot(store.tip()?)?.text(&ZonePath::parse(path)?)? else { return Ok(false) };
    let without_spaces = |line: &str| line.split_whitespace().collect::<String>();
    let file: String = plain_lines(&file).map(|line| without_spaces(&line)).collect();
    Ok(passage.text().lines().any(|line| !file.contains(&without_spaces(line))))
}

/// The file that has lost the most lines, if fewer than half of all that were written are left.
fn rewritten_file(worktree: &Path, written: &[WrittenCode]) -> Option<String> {
    let losses: Vec<(&WrittenCode, usize)> =
        written.iter().filter_map(|code| Some((code, lost_lines(worktree, code)?))).collect();
    let lost: usize = losses.iter().map(|(_, lost)| lost).sum();
    let all: usize = losses.iter().map(|(code, _)| code.lines.len()).sum();
    let (worst, _) = losses.iter().max_by_key(|(_, lost)| lost)?;
    (lost * 2 > all).then(|| worst.path.clone())
}

/// `None` for a file that is not looked at: one outside the worktree, or a large one.
fn lost_lines(worktree: &Path, code: &WrittenCode) -> Option<usize> {
    let is_inside = Path::new(&code.path).components().all(|part| matches!(part, Component::Normal(_)));
    let file = is_inside.then(|| worktree.join(&code.path))?;
    let Ok(found) = file.symlink_metadata() else { return Some(code.lines.len()) };
    let bytes = (found.is_file() && found.len() <= LARGEST_FILE).then(|| std::fs::read(file).ok())??;
    let present: HashSet<u16> = text::decode(&bytes).lines().filter_map(journal::fingerprint).collect();
    Some(code.lines.iter().filter(|line| !present.contains(line)).count())
}
