//! Telling an edit from an old copy of a file, as `git stash pop` or an editor's stale buffer writes it.

use std::collections::HashSet;

use super::Workdir;
use super::edit::Edit;
use crate::format::{ZonePath, text};
use crate::store::{Oid, Snapshot};

/// How many commits back a file's versions are looked for.
const RECENT: usize = 2_000;

/// A version from before the file's base, from which an edit seems to have been made.
pub struct Origin {
    pub blob: Oid,
    /// Whether the edit changes nothing in it.
    pub is_exact: bool,
}

impl Workdir<'_> {
    /// `blob` is the edit as it would be stored.
    pub fn older_origin(&mut self, edit: &Edit, blob: Oid, tip: &Snapshot) -> Option<Origin> {
        let base = edit.base.filter(|&base| base != blob && edit.moved_from.is_none())?;
        let earlier = self.bases.get(&edit.path).map(|base| base.earlier).unwrap_or_default();
        // Only content that the repository knows already can be an old version.
        let is_old = earlier.contains(&blob)
            || (self.store.is_stored(blob) && past_versions(&edit.path, tip).any(|old| old == blob));
        if is_old {
            return Some(Origin { blob, is_exact: true });
        }
        let read = |blob| self.store.blob(blob).ok().map(|content| text::decode(&content).into_owned());
        if earlier.is_empty() {
            return None;
        }
        let (current, edited) = (read(base)?, read(blob)?);
        let (current, edited) = (lines(&current), lines(&edited));
        let mut origin = None;
        for blob in earlier {
            let Some(old) = read(blob) else { break };
            let old = lines(&old);
            if knows_of(&edited, &old, &current) {
                break;
            }
            let keeps_what_went = old.difference(&current).all(|line| edited.contains(line));
            let is_copy = old.intersection(&edited).count() * 2 >= old.len().max(1);
            if old != current && keeps_what_went && is_copy {
                origin = Some(Origin { blob, is_exact: false });
            }
        }
        origin
    }
}

/// The versions of a file in recent commits, newest first.
pub fn past_versions(path: &ZonePath, tip: &Snapshot) -> impl Iterator<Item = Oid> {
    let store = tip.store();
    let parent = move |&commit: &Oid| store.commit(commit).ok()?.parents.first().copied();
    let commits = std::iter::successors(tip.commit(), parent).take(RECENT);
    commits.filter_map(move |commit| store.snapshot(Some(commit)).ok()?.blob_id(path).ok()?)
}

fn lines(text: &str) -> HashSet<&str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty()).collect()
}

/// Whether `edited` has a line that was added since `old`, as it was or reworded.
fn knows_of(edited: &HashSet<&str>, old: &HashSet<&str>, current: &HashSet<&str>) -> bool {
    let words = |line| str::split(line, |c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let own: HashSet<&str> = edited.difference(old).copied().flat_map(words).collect();
    current.difference(old).any(|&added| {
        edited.contains(added)
            || words(added).filter(|word| own.contains(word)).count() * 3 >= words(added).count().max(1) * 2
    })
}
