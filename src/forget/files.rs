//! The sieve for a file or a folder, under every name that it has had.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};

use anyhow::Result;

use super::sieve::{blank, original};
use crate::format::{Action, PathKind, ZonePath};
use crate::store::{Ancestor, Oid, Sieve, Store, Verdict};

pub struct PathSieve {
    homes: Vec<Home>,
    /// The homes that it had at the commit at hand.
    current: RefCell<BTreeSet<String>>,
    /// A document keeps its name wherever it goes, and no other file has that name.
    documents: HashSet<String>,
}

struct Home {
    path: ZonePath,
    /// The commits by which it had moved away. In those, the name may be somebody else's.
    left_in: HashSet<Oid>,
}

impl PathSieve {
    pub fn new(store: &Store, history: &[Ancestor], path: &ZonePath) -> Result<Self> {
        let mut homes = vec![Home { path: path.clone(), left_in: HashSet::new() }];
        let is_document = |path: &ZonePath| matches!(PathKind::of(path), PathKind::Room { .. });
        let mut documents: HashSet<String> =
            is_document(path).then(|| path.file_name().into()).into_iter().collect();
        for (index, commit) in history.iter().enumerate().rev() {
            for (from, to) in Action::parse(&store.commit(commit.id)?.message).moved {
                let here = homes.iter().filter(|home| !home.left_in.contains(&commit.id));
                let former = |home: &Home| {
                    home.path.moved(&to, &from).or_else(|| to.is_within(&home.path).then(|| from.clone()))
                };
                for path in here.filter_map(former).collect::<Vec<_>>() {
                    if is_document(&path) {
                        documents.insert(path.file_name().into());
                    } else {
                        homes.push(Home { path, left_in: descendants(&history[index..]) });
                    }
                }
            }
        }
        Ok(Self { homes, current: RefCell::default(), documents })
    }

    fn is_gone(&self, path: &str) -> bool {
        self.current.borrow().contains(original(path))
            || path.rsplit('/').next().is_some_and(|name| self.documents.contains(name))
    }

    fn has_some_in(&self, dir: &str) -> bool {
        let dir = format!("{dir}/");
        self.current.borrow().range(dir.clone()..).next().is_some_and(|path| path.starts_with(&dir))
    }
}

/// The first commit, and those that descend from it.
fn descendants(history: &[Ancestor]) -> HashSet<Oid> {
    let mut found = HashSet::from([history[0].id]);
    for commit in history {
        if commit.parents.iter().any(|parent| found.contains(parent)) {
            found.insert(commit.id);
        }
    }
    found
}

impl Sieve for PathSieve {
    fn select_commit(&self, commit: Oid) -> bool {
        let homes = self.homes.iter().filter(|home| !home.left_in.contains(&commit));
        let current: BTreeSet<String> = homes.map(|home| home.path.to_string()).collect();
        self.current.replace(current) != *self.current.borrow()
    }

    fn folder(&self, path: &str, _tree: Oid) -> Result<Verdict> {
        if self.is_gone(path) {
            return Ok(Verdict::Drop);
        }
        let is_in_conflicts = original(path) != path || path == PathKind::CONFLICTS;
        let may_hold_it = self.has_some_in(path) || !self.documents.is_empty() || is_in_conflicts;
        Ok(if may_hold_it { Verdict::Enter } else { Verdict::Keep })
    }

    fn file(&self, path: &str, _blob: Oid) -> Result<Verdict> {
        Ok(if self.is_gone(path) { Verdict::Drop } else { Verdict::Keep })
    }

    fn message(&self, message: &[u8], brought: bool) -> Option<Vec<u8>> {
        let is_gone = |path: &ZonePath| {
            self.documents.contains(path.file_name())
                || self.homes.iter().any(|home| path.is_within(&home.path))
        };
        let moves_it =
            || Action::parse(&String::from_utf8_lossy(message)).moved.iter().any(|(_, to)| is_gone(to));
        (brought || moves_it()).then(|| blank(message, is_gone))
    }
}
