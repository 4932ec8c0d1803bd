//! What another clone forgot, as told by the difference between the old history and the new.
//!
//! Nobody sends the text, or a hash of it. But a clone that still has the old history has it
//! anyway, and needs it to clean its own unpushed work. What is worked out here stays in memory.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use anyhow::Result;

use crate::format::needle::{self, Needle, STAND_IN, scrub};
use crate::format::{PathKind, ZonePath, text};
use crate::store::{Ancestor, Oid, Snapshot, Store};

/// What a rewrite took out of a history, in the form that can be taken out of later commits too.
#[derive(Default)]
pub struct ForgottenContent {
    pub needles: Vec<Needle>,
    /// By path, the lines that were taken out of the file.
    lines: HashMap<ZonePath, HashSet<Vec<u8>>>,
    /// The names of documents that went whole.
    documents: HashSet<String>,
}

/// By path, the versions that some commits wrote, oldest first.
type Versions = BTreeMap<ZonePath, Vec<Oid>>;

impl ForgottenContent {
    /// `old` are the commits that were rewritten, and `new` those that only the new history has.
    pub fn infer(
        store: &Store,
        old: &[Ancestor],
        new: &[Ancestor],
        present: &Snapshot,
        took_files: bool,
    ) -> Result<Self> {
        let (old, new) = (versions(store, old)?, versions(store, new)?);
        let mut texts = BTreeSet::new();
        for name in new.keys().filter(|path| path.as_str().contains(STAND_IN) && !old.contains_key(path)) {
            for former in old.keys().filter(|path| !new.contains_key(path)) {
                texts.extend(
                    needle::forgotten_between(former.as_str(), name.as_str()).into_iter().map(String::from),
                );
            }
        }
        let mut forgotten = Self { needles: needles(&texts, present)?, ..Self::default() };
        for (path, before) in &old {
            let after = new.get(&forgotten.path(path)).map_or(&[][..], Vec::as_slice);
            let only = |these: &[Oid], those: &[Oid]| {
                let those: HashSet<&Oid> = those.iter().collect();
                these.iter().filter(|blob| !those.contains(blob)).copied().collect::<Vec<_>>()
            };
            for (before, after) in only(before, after).into_iter().zip(only(after, before)) {
                let after = store.blob(after)?;
                if memchr::memmem::find(&after, STAND_IN.as_bytes()).is_some() {
                    let before = store.blob(before)?;
                    let (before, after) = (text::decode(&before), text::decode(&after));
                    texts.extend(needle::forgotten_between(&before, &after).into_iter().map(String::from));
                }
            }
        }
        forgotten.needles = needles(&texts, present)?;
        if !took_files {
            return Ok(forgotten);
        }
        for (path, before) in &old {
            let path = forgotten.path(path);
            let Some(&last) = before.last() else { continue };
            let last = forgotten.scrubbed(store.blob(last)?);
            if new.get(&path).is_some_and(|after| after.contains(&store.hash(&last))) {
                continue;
            }
            let now = present.read(&path)?;
            if now.is_none() && matches!(PathKind::of(&path), PathKind::Room { .. }) {
                forgotten.documents.insert(path.file_name().into());
            }
            let now = now.unwrap_or_default();
            let kept: HashSet<&[u8]> = lines(&now).collect();
            forgotten
                .lines
                .insert(path, lines(&last).filter(|line| !kept.contains(line)).map(Vec::from).collect());
        }
        Ok(forgotten)
    }

    /// A path as the new history has it.
    pub fn path(&self, path: &ZonePath) -> ZonePath {
        let clean = self.scrubbed(path.as_str().into());
        ZonePath::parse(&String::from_utf8_lossy(&clean)).unwrap_or_else(|_| path.clone())
    }

    /// A file without what was forgotten. `None` if nothing else was in it.
    pub fn clean(&self, path: &ZonePath, content: Vec<u8>) -> Option<Vec<u8>> {
        if self.documents.contains(path.file_name()) {
            return None;
        }
        let content = self.scrubbed(content);
        let Some(gone) = self.lines.get(path) else { return Some(content) };
        let is_kept = |line: &&[u8]| !gone.contains(line.trim_ascii());
        let kept: Vec<u8> =
            content.split_inclusive(|&byte| byte == b'\n').filter(is_kept).flatten().copied().collect();
        (!kept.trim_ascii().is_empty()).then_some(kept)
    }

    /// Follows a file or a folder that the unpushed work moved.
    pub fn follow(&mut self, from: &ZonePath, to: &ZonePath) {
        let moved: Vec<_> = self
            .lines
            .iter()
            .filter_map(|(path, lines)| Some((path.moved(from, to)?, lines.clone())))
            .collect();
        self.lines.extend(moved);
    }

    fn scrubbed(&self, content: Vec<u8>) -> Vec<u8> {
        scrub(&self.needles, &content).map_or(content, |(clean, _)| clean)
    }
}

fn lines(content: &[u8]) -> impl Iterator<Item = &[u8]> {
    content.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(|line| !line.is_empty())
}

fn versions(store: &Store, commits: &[Ancestor]) -> Result<Versions> {
    let mut versions = Versions::new();
    for commit in commits {
        for change in store.changes(commit.parents.first().copied(), commit.id)? {
            versions.entry(change.path).or_default().extend(change.new);
        }
    }
    Ok(versions)
}

/// Versions that were wrongly paired suggest texts that were not forgotten, and so are still there.
fn needles(texts: &BTreeSet<String>, present: &Snapshot) -> Result<Vec<Needle>> {
    let mut needles: Vec<Needle> = texts.iter().filter_map(|text| Needle::new(text).ok()).collect();
    for (_, blob) in if needles.is_empty() { Vec::new() } else { present.files(&ZonePath::root())? } {
        let content = present.store().blob(blob)?;
        needles.retain(|needle| needle.scrub(&content).is_none());
    }
    Ok(needles)
}
