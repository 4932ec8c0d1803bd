//! What one commit brought: the files it changed or moved, and the lines that are new in them.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use crate::format::journal::{self, Line, Owner};
use crate::format::moves::{self, Sign};
use crate::format::worktree::Worktree;
use crate::format::{Action, Kind, PathKind, SessionFile, WorkFile, ZonePath, text};
use crate::store::{Change, Commit, Oid, Store};

/// Bookkeeping that atwz writes into files, which nobody means to read or search.
const BOOKKEEPING: [&str; 4] =
    [journal::OWN_LINE, "_Last updated:", "_Checkpoint trigger:", "\"updated_at\":"];

const MOST_PARSED: usize = 500_000;

pub struct Contribution {
    pub commit: Commit,
    pub action: Action,
    pub files: Vec<ChangedFile>,
    /// Files and folders, as `(from, to)`. A merge moves nothing: its sides did.
    pub moves: Vec<(ZonePath, ZonePath)>,
}

pub struct ChangedFile {
    /// The difference from the first parent.
    pub change: Change,
    /// False where a merge took the file, as it was, from another parent.
    pub own: bool,
    /// The file in each parent that had it, under this name or the one it moved from.
    pub sources: Vec<Oid>,
    /// Whether it only took in entries that another file gave up.
    pub is_copy: bool,
}

/// A file's text before and after a commit.
pub struct Revision {
    pub old: String,
    pub new: String,
    /// The lines that no parent had.
    pub added: String,
}

impl Contribution {
    /// For a commit of the branch, even at the edge of a shallow clone.
    pub fn read(store: &Store, commit: Oid) -> Result<Self> {
        let commit = store.commit(commit)?;
        let parents: Vec<Oid> =
            commit.parents.iter().copied().filter(|&parent| store.has_commit(parent)).collect();
        Self::of(store, commit, &parents)
    }

    pub fn of(store: &Store, commit: Commit, parents: &[Oid]) -> Result<Self> {
        let action = Action::parse(&commit.message);
        let changes = store.changes_in(&commit, parents.first().copied())?;
        let others: Vec<_> =
            parents.iter().skip(1).map(|&other| store.snapshot(Some(other))).collect::<Result<_>>()?;
        let moves = if others.is_empty() { moves(&action, &changes) } else { Vec::new() };
        let removed: HashMap<ZonePath, Oid> = changes
            .iter()
            .filter(|change| change.new.is_none())
            .filter_map(|change| Some((change.path.clone(), change.old?)))
            .collect();
        let sources: HashMap<&ZonePath, &ZonePath> = moves.iter().map(|(from, to)| (to, from)).collect();

        let heirs = heirs(&action, &changes);
        let mut files = Vec::new();
        for change in changes {
            let moved_here = || {
                let (to, from) = change.path.ancestors().find_map(|to| sources.get_key_value(&to))?;
                removed.get(&change.path.moved(to, from)?).copied()
            };
            let elsewhere: Vec<_> =
                others.iter().map(|other| other.blob_id(&change.path)).collect::<Result<_>>()?;
            let own = !elsewhere.contains(&change.new);
            let sources = [change.old.or_else(moved_here)].into_iter().chain(elsewhere).flatten().collect();
            let is_copy = !heirs.is_empty() && heirs.contains(&PathKind::of(&change.path));
            files.push(ChangedFile { change, own, sources, is_copy });
        }
        Ok(Self { commit, action, files, moves })
    }

    /// What the commit's message says, without its trailers.
    pub fn message(&self) -> String {
        format!("{}\n{}", self.action.summary, self.action.body)
    }
}

impl ChangedFile {
    pub fn has_words(&self) -> bool {
        !self.is_copy && is_prose(&self.change.path)
    }

    /// `None` if the file was removed or only moved, is not text, or is derived from others.
    pub fn revision(&self, store: &Store) -> Result<Option<Revision>> {
        let Some(blob) = self.change.new.filter(|blob| !self.sources.contains(blob) && self.has_words())
        else {
            return Ok(None);
        };
        let sources: Vec<_> = self.sources.iter().map(|&source| store.blob(source)).collect::<Result<_>>()?;
        Ok(Revision::between(&sources, &store.blob(blob)?))
    }
}

impl Revision {
    pub fn between(sources: &[Vec<u8>], content: &[u8]) -> Option<Self> {
        let new = text::decode(content).into_owned();
        if new.contains('\0') {
            return None;
        }
        let sources: Vec<_> = sources.iter().map(|source| text::decode(source)).collect();
        let (fresh, known) = match &sources[..] {
            // What is appended is new even where it repeats an earlier line.
            [old] if old.ends_with('\n') && new.starts_with(&**old) => (&new[old.len()..], HashSet::new()),
            _ => (&new[..], sources.iter().flat_map(|source| source.lines()).collect()),
        };
        let lines = fresh.lines().filter(|line| !known.contains(line) && !is_bookkeeping(line));
        let added = joined(lines);
        let old = sources.into_iter().next().unwrap_or_default().into_owned();
        Some(Self { old, new, added })
    }
}

/// As much of a file as is taken apart into items, which costs many times their size.
pub fn head(text: &str) -> &str {
    &text[..text.floor_char_boundary(MOST_PARSED)]
}

/// A journal's page as people read it: with no marks, and no fingerprints of edits.
pub fn legible(page: &str) -> String {
    joined(page.lines().filter(|line| !line.starts_with(journal::OWN_LINE)))
}

fn joined<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let mut text = String::new();
    for line in lines {
        let edit =
            line.ends_with("-->").then(|| Line::parse(line)).flatten().filter(|it| !it.added.is_empty());
        text.extend([edit.map(|edit| edit.to_string()).as_deref().unwrap_or(line), "\n"]);
    }
    text
}

/// The files that take in old entries: `older-decisions/` those of a `decisions.md` that was full,
/// and an agent's journal those of a session that was bound to it.
fn heirs(action: &Action, changes: &[Change]) -> Vec<PathKind> {
    let heir = |change: &Change| match PathKind::of(&change.path) {
        PathKind::Workstation(agent, WorkFile::Decisions) => {
            Some(PathKind::Workstation(agent, WorkFile::OlderDecisions))
        }
        _ if action.kind == Kind::Journal
            && change.new.is_none()
            && Owner::of_page(&change.path).is_some() =>
        {
            Some(PathKind::Workstation(action.actor.agent()?.clone(), WorkFile::Journal))
        }
        _ => None,
    };
    changes.iter().filter(|change| change.old.is_some()).filter_map(heir).collect()
}

fn is_bookkeeping(line: &str) -> bool {
    BOOKKEEPING.iter().any(|start| line.trim_start().starts_with(start))
}

/// Whether the file holds somebody's words, and not just what atwz derives or sets aside.
pub fn is_prose(path: &ZonePath) -> bool {
    !matches!(
        PathKind::of(path),
        PathKind::Workstation(_, WorkFile::Stamp | WorkFile::FormerHomes | WorkFile::Id)
            | PathKind::Session(_, SessionFile::Card)
            | PathKind::RecentSessions
            | PathKind::Forgotten
            | PathKind::Conflict
    ) && path.segments().next() != Some(PathKind::DEPARTED)
        && !path.is_within(&Worktree::folder())
}

/// The moves that the commit declares, and those that plain git makes without saying so.
fn moves(action: &Action, changes: &[Change]) -> Vec<(ZonePath, ZonePath)> {
    let mut moves = action.moved.clone();
    let declared: HashSet<&ZonePath> = action.moved.iter().flat_map(|(from, to)| [from, to]).collect();
    let undeclared = |change: &&Change| !change.path.ancestors().any(|path| declared.contains(&path));
    let files = |blob: fn(&Change) -> Option<Oid>| -> Vec<_> {
        let only_on_one_side = changes.iter().filter(|change| change.old.is_none() != change.new.is_none());
        only_on_one_side.filter(undeclared).filter_map(|change| Some((&change.path, blob(change)?))).collect()
    };
    let (gone, new) = (files(|change| change.old), files(|change| change.new));
    for (from, to) in moves::find(&gone, &new, &[Sign::DocumentName, Sign::NameAndContent, Sign::Content]) {
        let (source, path) = (gone[from].0, new[to].0);
        moves.push((source.clone(), path.clone()));
        if let (
            PathKind::Workstation(before, WorkFile::Readme),
            PathKind::Workstation(after, WorkFile::Readme),
        ) = (PathKind::of(source), PathKind::of(path))
        {
            moves.push((before.dir(), after.dir()));
        }
    }
    moves
}
