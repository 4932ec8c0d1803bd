//! The sieve for all before some time. The commits until then become one, which holds only what
//! still stands today.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::entries::JournalSieve;
use crate::format::{PathKind, Time, ZonePath};
use crate::store::{Ancestor, Oid, Sieve, Store, Verdict};

pub struct PeriodSieve<'a> {
    store: &'a Store,
    commits: HashSet<Oid>,
    /// Those of them that the later history goes on from.
    last: HashSet<Oid>,
    /// The versions of files that stood when the period ended, and no longer do.
    superseded: HashSet<Oid>,
    present: HashMap<String, Oid>,
    journals: Option<JournalSieve<'a>>,
}

impl<'a> PeriodSieve<'a> {
    pub fn new(store: &'a Store, history: &[Ancestor], tip: Oid, end: Time, journals: bool) -> Result<Self> {
        let (mut commits, mut last) = (HashSet::new(), HashSet::new());
        for commit in history {
            // What follows a later commit is later too, whatever its clock said.
            if commit.time < end && commit.parents.iter().all(|parent| commits.contains(parent)) {
                commits.insert(commit.id);
            } else {
                last.extend(commit.parents.iter().filter(|parent| commits.contains(*parent)));
            }
        }
        last.extend(commits.get(&tip));
        let files = |commit| store.snapshot(Some(commit))?.files(&ZonePath::root());
        let mut superseded = HashSet::new();
        for &commit in &last {
            superseded.extend(files(commit)?.into_iter().map(|(_, blob)| blob));
        }
        let present: HashMap<_, _> =
            files(tip)?.into_iter().map(|(path, blob)| (path.to_string(), blob)).collect();
        for blob in present.values() {
            superseded.remove(blob);
        }
        Ok(Self {
            store,
            commits,
            last,
            superseded,
            present,
            journals: journals.then(|| JournalSieve::before(store, end)),
        })
    }

    pub fn covers(&self, commit: Oid) -> bool {
        self.commits.contains(&commit)
    }

    pub fn ends_with(&self, commit: Oid) -> bool {
        self.last.contains(&commit)
    }

    /// Whether a version says nothing that today's does not, as when the file has only grown.
    fn lives_on(&self, path: &str, blob: Oid) -> Result<bool> {
        let Some(&today) = self.present.get(path) else { return Ok(false) };
        let (then, today) = (self.store.blob(blob)?, self.store.blob(today)?);
        let today: HashSet<&[u8]> = today.split(|&byte| byte == b'\n').collect();
        Ok(then.split(|&byte| byte == b'\n').all(|line| today.contains(line)))
    }
}

impl Sieve for PeriodSieve<'_> {
    fn folder(&self, path: &str, tree: Oid) -> Result<Verdict> {
        self.journals.as_ref().map_or(Ok(Verdict::Enter), |journals| journals.folder(path, tree))
    }

    fn file(&self, path: &str, blob: Oid) -> Result<Verdict> {
        // A commit is no zone without the settings, nor a team without its roster.
        let is_needed = || {
            matches!(
                ZonePath::parse(path).map(|path| PathKind::of(&path)),
                Ok(PathKind::Settings | PathKind::Roster(_))
            )
        };
        if self.superseded.contains(&blob) && !is_needed() && !self.lives_on(path, blob)? {
            return Ok(Verdict::Drop);
        }
        self.journals.as_ref().map_or(Ok(Verdict::Keep), |journals| journals.file(path, blob))
    }

    fn message(&self, message: &[u8], brought: bool) -> Option<Vec<u8>> {
        self.journals.as_ref()?.message(message, brought)
    }
}
