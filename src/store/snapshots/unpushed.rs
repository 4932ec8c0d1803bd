//! Which commits no remote is known to have.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use anyhow::Result;

use super::{CodeSnapshot, CodeStore};
use crate::store::{Oid, Store};

/// The user's refs that say what is unpushed.
#[derive(Default)]
pub struct CodeRefs {
    /// The local branches but the zone's, by their short names.
    pub branches: BTreeMap<String, Oid>,
    /// What git last saw on each remote, as `REMOTE/BRANCH`.
    pub tracking: BTreeMap<String, Oid>,
    /// Each entry with its message, the oldest first.
    pub stash: Vec<(Oid, String)>,
}

/// Commits that no remote is known to have, each with its parents.
pub struct UnpushedCommits(HashMap<Oid, Vec<Oid>>);

impl Store {
    pub fn code_refs(&self) -> Result<CodeRefs> {
        let format = "--format=%(objectname) %(refname) %(symref)";
        let listing =
            self.code_git(&["for-each-ref", format, "refs/heads", "refs/remotes", "refs/stash"]).run()?;
        let mut refs = CodeRefs::default();
        for line in listing.lines() {
            let [id, name, ""] = line.split(' ').collect::<Vec<_>>()[..] else { continue };
            if name == "refs/stash" {
                refs.stash = self.stash()?;
            } else if let Some(branch) = name.strip_prefix("refs/heads/") {
                refs.branches.insert(branch.into(), id.parse()?);
            // Release 0.2 may have put snapshots on such branches, which is not pushing their commits.
            } else if let Some(branch) = name.strip_prefix("refs/remotes/")
                && !branch.contains("/atwz-code/")
            {
                refs.tracking.insert(branch.into(), id.parse()?);
            }
        }
        refs.branches.remove(self.branch());
        Ok(refs)
    }

    fn stash(&self) -> Result<Vec<(Oid, String)>> {
        let log = ["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "refs/stash", "--"];
        let listing = self.code_git(&log).run()?;
        let entries = listing.lines().rev().filter_map(|line| line.split_once(' '));
        entries.map(|(id, message)| Ok((id.parse()?, message.to_owned()))).collect()
    }
}

impl CodeStore<'_> {
    /// The commits behind `tips` and behind the heads of `snapshots` that are behind none of `pushed`.
    pub fn unpushed<'s>(
        &self,
        tips: impl IntoIterator<Item = Oid>,
        snapshots: impl IntoIterator<Item = &'s CodeSnapshot>,
        pushed: impl IntoIterator<Item = Oid>,
    ) -> Result<UnpushedCommits> {
        let (mut tips, mut commits) = (BTreeSet::from_iter(tips), HashMap::new());
        for snapshot in snapshots {
            if self.missing_bases(snapshot).is_empty() {
                tips.extend(snapshot.head);
                continue;
            }
            // git cannot walk a history that ends in a missing commit.
            let mut stack = Vec::from_iter(snapshot.head);
            while let Some(id) = stack.pop() {
                if !snapshot.entry.bases.contains(&id) && !commits.contains_key(&id) {
                    let parents = self.store.commit(id)?.parents;
                    stack.extend(&parents);
                    commits.insert(id, parents);
                }
            }
        }
        // The commits at which a shallow clone ends came from a remote too.
        let pushed = pushed.into_iter().chain(self.project.shallow_edge()?).map(|id| format!("^{id}\n"));
        let revisions: String = tips.iter().map(|id| format!("{id}\n")).chain(pushed).collect();
        if !tips.is_empty() {
            for line in self.git(&["rev-list", "--parents", "--stdin"]).input(revisions).run()?.lines() {
                let ids = line.split(' ').map(str::parse).collect::<Result<Vec<Oid>>>()?;
                commits.insert(ids[0], ids[1..].to_vec());
            }
        }
        Ok(UnpushedCommits(commits))
    }
}

impl UnpushedCommits {
    pub fn contains(&self, commit: Oid) -> bool {
        self.0.contains_key(&commit)
    }

    /// The unpushed commits behind `tips` and above `floor`, and the other commits that those are made on.
    pub fn behind(&self, tips: impl IntoIterator<Item = Oid>, floor: &[Oid]) -> (Vec<Oid>, Vec<Oid>) {
        let (mut commits, mut bases, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        let mut stack = Vec::from_iter(tips);
        while let Some(id) = stack.pop() {
            if !seen.insert(id) {
                continue;
            }
            match self.0.get(&id) {
                Some(parents) if !floor.contains(&id) => {
                    commits.push(id);
                    stack.extend(parents.iter().rev());
                }
                _ => bases.push(id),
            }
        }
        bases.sort();
        (commits, bases)
    }
}
