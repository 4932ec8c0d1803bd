//! Comparing snapshots with this clone: what each has, whether that is here, and which one is wanted.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};

use anyhow::Result;

use super::capture::with_folders;
use super::{ledger, restore, setting};
use crate::format::worktree;
use crate::store::{
    CodeFile, CodeRefs, CodeSnapshot, CodeStore, Edits, Oid, Store, UnpushedCommits, WorkKind,
};

/// All the snapshots, beside the worktrees, branches and stash of this clone as they were when it was opened.
///
/// `code list`, `code diff`, `code restore` and `reactivate` ask it what a snapshot holds, and whether that is
/// here. Each look at the clone is made once, so a list costs no more for each snapshot as worktrees are added.
pub struct SnapshotView<'p> {
    pub code: CodeStore<'p>,
    pub checkouts: Vec<Checkout>,
    pub refs: CodeRefs,
    pub unpushed: UnpushedCommits,
    own_place: String,
    /// What the remote of the snapshots has confirmed.
    ledger: ledger::CodeLedger,
}

/// A worktree of this clone.
pub struct Checkout {
    pub store: Store,
    pub place: String,
    pub branch: Option<String>,
    head: Option<Oid>,
    restored: BTreeMap<String, u64>,
    files: RefCell<HashMap<String, Option<CodeFile>>>,
    commits: RefCell<HashMap<Oid, bool>>,
}

impl Checkout {
    fn new(store: Store) -> Self {
        let (place, branch, head) = (store.place(), store.code_branch(), store.code_head());
        let restored = restore::restored_into(&store, &place);
        Self { store, place, branch, head, restored, files: RefCell::default(), commits: RefCell::default() }
    }

    /// Whether it has the commit, and the files as `edits` leave them.
    fn has(&self, head: Option<Oid>, edits: &Edits) -> bool {
        let has_commit = |commit: Oid| {
            let look = || self.head.is_some_and(|own| self.store.code_contains(own, commit));
            *self.commits.borrow_mut().entry(commit).or_insert_with(look)
        };
        let has_file = |(path, file): (&String, &Option<CodeFile>)| {
            let mut files = self.files.borrow_mut();
            let found = files.entry(path.clone()).or_insert_with(|| restore::on_disk(&self.store, path));
            restore::is_same(*found, *file)
        };
        edits.iter().all(has_file) && head.is_none_or(has_commit)
    }

    /// Whether it stands for another clone's worktree: it has the same name, or has had that one's work restored.
    pub fn is_twin_of(&self, place: &str) -> bool {
        self.place.rsplit('/').next() == place.rsplit('/').next() || self.restored.contains_key(place)
    }

    /// Whether that snapshot, or a later one of its place, has been restored into it.
    pub(super) fn has_restored(&self, snapshot: &CodeSnapshot) -> bool {
        self.restored.get(&snapshot.place).is_some_and(|&order| snapshot.order <= order)
    }
}

impl<'p> SnapshotView<'p> {
    /// `None` if there is no snapshot.
    pub fn open(project: &'p Store) -> Result<Option<Self>> {
        let Some(code) = CodeStore::open(project)?.filter(|code| !code.snapshots.is_empty()) else {
            return Ok(None);
        };
        let checkouts = Vec::from_iter(project.code_worktrees().into_iter().map(Checkout::new));
        let refs = project.code_refs()?;
        let heads = checkouts.iter().filter_map(|checkout| checkout.head);
        let unpushed = code.unpushed(heads, &code.snapshots, ledger::pushed(project, &refs))?;
        let ledger =
            setting::remote(project)?.map(|it| ledger::CodeLedger::read(project, &it)).unwrap_or_default();
        Ok(Some(Self { code, checkouts, refs, unpushed, own_place: project.place(), ledger }))
    }

    /// The worktree that the command was run in.
    pub fn own_checkout(&self) -> Option<&Checkout> {
        self.checkouts.iter().find(|checkout| checkout.place == self.own_place)
    }

    pub fn is_of_this_clone(&self, snapshot: &CodeSnapshot) -> bool {
        snapshot.clone_name() == worktree::clone_of(&self.own_place)
    }

    pub fn is_sent(&self, snapshot: &CodeSnapshot) -> bool {
        self.ledger.has(snapshot.id)
    }

    /// The commit that a snapshot's uncommitted work is on, the one of its files, and one of further files.
    /// For an entry of the stash they are the stash's own.
    fn layers(&self, snapshot: &CodeSnapshot) -> Result<(Option<Oid>, Oid, Option<Oid>)> {
        let Some(stash) = snapshot.stash_commit() else {
            return Ok((snapshot.head, snapshot.id, None));
        };
        let parents = self.code.objects().commit(stash)?.parents;
        Ok((parents.first().copied(), stash, parents.get(2).copied()))
    }

    /// Its unpushed commits, the newest first.
    pub fn commits(&self, snapshot: &CodeSnapshot) -> Result<Vec<Oid>> {
        Ok(self.unpushed.behind(self.layers(snapshot)?.0, &snapshot.entry.bases).0)
    }

    /// Its uncommitted changes.
    pub fn edits(&self, snapshot: &CodeSnapshot) -> Result<Edits> {
        if snapshot.kind() != WorkKind::Stash || !self.code.missing_bases(snapshot).is_empty() {
            return self.code.edits(snapshot);
        }
        let (objects, (head, files, untracked)) = (self.code.objects(), self.layers(snapshot)?);
        let mut edits = objects.code_edits(head, files)?;
        edits.extend(untracked.map(|files| objects.code_edits(None, files)).transpose()?.unwrap_or_default());
        Ok(edits)
    }

    /// Its new files that only their owner could read, which are mostly keys and passwords.
    pub fn private_files(&self, snapshot: &CodeSnapshot) -> Result<Vec<String>> {
        let is_private = |path: &String| with_folders(path).any(|part| snapshot.private.contains(part));
        let is_new =
            |path: &String| snapshot.head.is_none_or(|it| self.code.objects().code_file(it, path).is_none());
        Ok(self.edits(snapshot)?.into_keys().filter(is_private).filter(is_new).collect())
    }

    /// All that it holds and no remote has, but the `hidden` files.
    pub fn patch(&self, snapshot: &CodeSnapshot, hidden: &[String]) -> Result<String> {
        if !self.code.missing_bases(snapshot).is_empty() {
            return Ok(String::new());
        }
        let (head, files, untracked) = self.layers(snapshot)?;
        let base = self.code.newest(&self.unpushed.behind(head, &snapshot.entry.bases).1);
        let untracked = untracked.map(|files| self.code.patch(None, files, hidden)).transpose()?;
        Ok(self.code.patch(base, files, hidden)? + &untracked.unwrap_or_default())
    }

    pub fn has_work(&self, snapshot: &CodeSnapshot) -> Result<bool> {
        let has_commits = snapshot
            .head
            .is_some_and(|head| !snapshot.entry.bases.contains(&head) && self.unpushed.contains(head));
        let is_whole = self.code.missing_bases(snapshot).is_empty();
        let has_staged =
            || anyhow::Ok(!self.code.objects().code_edits(snapshot.head, snapshot.index)?.is_empty());
        Ok(has_commits || !self.code.edits(snapshot)?.is_empty() || (is_whole && has_staged()?))
    }

    /// Whether this clone has all of it, where such work belongs.
    pub fn is_here(&self, snapshot: &CodeSnapshot) -> Result<bool> {
        let (Some(head), WorkKind::Branch | WorkKind::Stash) = (snapshot.head, snapshot.kind()) else {
            let may_have_it = |it: &&Checkout| {
                [&snapshot.place, &self.own_place].contains(&&it.place)
                    || (it.branch.is_some() && it.branch == snapshot.branch)
                    || it.has_restored(snapshot)
            };
            let edits = self.code.edits(snapshot)?;
            return Ok(self.checkouts.iter().filter(may_have_it).any(|it| it.has(snapshot.head, &edits)));
        };
        let tip = snapshot.branch.as_ref().and_then(|branch| self.refs.branches.get(branch));
        Ok(!self.unpushed.contains(head)
            || tip.is_some_and(|&tip| self.code.project.code_contains(tip, head))
            || self.refs.stash.iter().any(|(id, _)| *id == head))
    }

    /// Whether restoring it would bring `checkout` anything.
    pub fn would_change(&self, checkout: &Checkout, snapshot: &CodeSnapshot) -> Result<bool> {
        // One with nothing unpushed still takes the place of the changes that it was built on.
        let matters = self.has_work(snapshot)? || snapshot.built_on.contains_key(&checkout.place);
        if !matters || checkout.has(snapshot.head, &self.code.edits(snapshot)?) {
            return Ok(false);
        }
        if self.is_of_this_clone(snapshot) || !checkout.has_restored(snapshot) {
            return Ok(true);
        }
        // It was restored here once. It is wanted again only if nothing has been built on it.
        let is_behind = |(own, head)| self.code.objects().code_contains(head, own);
        Ok(checkout.head.zip(snapshot.head).is_none_or(is_behind)
            && !checkout.store.code_status()?.files.iter().any(|file| file.is_tracked)
            && self.code.edits(snapshot)?.keys().all(|path| !self.is_untracked(checkout, path)))
    }

    fn is_untracked(&self, checkout: &Checkout, path: &str) -> bool {
        restore::on_disk(&checkout.store, path).is_some()
            && checkout.head.is_none_or(|head| checkout.store.code_file(head, path).is_none())
    }

    /// The branches and entries of the stash that `snapshot`'s clone has, and this one lacks. The oldest first.
    pub fn refs_beside(&self, checkout: &Checkout, snapshot: &CodeSnapshot) -> Result<Vec<&CodeSnapshot>> {
        let mut beside = Vec::new();
        if snapshot.is_latest() && !self.is_of_this_clone(snapshot) {
            let of_its_clone = self.latest().filter(|it| it.clone_name() == snapshot.clone_name());
            for other in
                of_its_clone.filter(|it| it.kind() != WorkKind::Worktree && !checkout.has_restored(it))
            {
                beside.extend((!self.is_here(other)?).then_some(other));
            }
        }
        beside.sort_by_key(|it| it.order);
        Ok(beside)
    }

    /// The user's latest work for this worktree that it lacks. Another person's is never taken, nor that of
    /// another worktree, nor anything that had been given up by the time of its worktree's last snapshot but one.
    pub fn wanted(&self, checkout: &Checkout) -> Result<Option<&CodeSnapshot>> {
        let own = self.latest().find(|it| it.place == checkout.place);
        // The last turn may have thrown work away by accident. A restore does so on purpose.
        let was_just_lost = |it: &&CodeSnapshot| {
            let by = it.entry.ended.as_ref().and_then(|end| end.by);
            own.is_some_and(|own| {
                it.place == own.place && by == Some(own.order) && it.built_on == own.built_on
            }) && it.loss().is_some()
        };
        let elsewhere =
            || self.latest().filter(|it| it.kind() == WorkKind::Worktree && !self.is_of_this_clone(it));
        let is_its_counterpart =
            |it: &&CodeSnapshot| checkout.is_twin_of(&it.place) || it.built_on.contains_key(&checkout.place);
        let mut counterparts =
            Vec::from_iter(own.into_iter().chain(self.code.snapshots.iter().find(was_just_lost)));
        counterparts.extend(elsewhere().filter(is_its_counterpart));
        counterparts.sort_by_key(|it| std::cmp::Reverse((it.time, it.order)));
        let on_its_branch = elsewhere().filter(|it| it.branch.is_some() && it.branch == checkout.branch);
        for snapshot in counterparts.into_iter().chain(on_its_branch).filter(|it| !self.is_taken_over(it)) {
            if self.would_change(checkout, snapshot)? || !self.refs_beside(checkout, snapshot)?.is_empty() {
                return Ok(Some(snapshot));
            }
        }
        Ok(None)
    }

    /// The user's latest snapshots of worktrees, with work that no worktree here has or has had.
    pub fn missing(&self) -> Result<Vec<&CodeSnapshot>> {
        let mut missing = Vec::new();
        for snapshot in self.latest().filter(|it| it.kind() == WorkKind::Worktree && !self.is_taken_over(it))
        {
            let is_known = self.checkouts.iter().any(|checkout| checkout.has_restored(snapshot));
            if !is_known
                && !self.is_of_this_clone(snapshot)
                && self.has_work(snapshot)?
                && !self.is_here(snapshot)?
            {
                missing.push(snapshot);
            }
        }
        Ok(missing)
    }

    fn latest(&self) -> impl Iterator<Item = &CodeSnapshot> {
        self.code.snapshots.iter().filter(|it| it.is_mine() && it.is_latest())
    }

    /// Whether a third machine has carried on from it, so that the work to have is that machine's.
    fn is_taken_over(&self, snapshot: &CodeSnapshot) -> bool {
        let is_another =
            |it: &&CodeSnapshot| it.clone_name() != snapshot.clone_name() && !self.is_of_this_clone(it);
        self.latest().filter(is_another).any(|it| it.is_built_on(snapshot))
    }
}
