//! Putting a snapshot back: commits as commits, and the rest uncommitted.
//!
//! Nothing is overwritten that neither git nor a snapshot has.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::capture::with_folders;
use crate::error::{ErrorKind, refuse};
use crate::format::text;
use crate::os;
use crate::os::disk::{self, Durability, Replacement};
use crate::store::{
    CodeFile, CodeRefs, CodeSnapshot, CodeStore, DirtyFile, Edits, Oid, Repository, Store, UnpushedCommits,
    WorkKind, WorktreeStatus,
};

/// One snapshot on its way back.
pub struct Restore<'a> {
    code: &'a CodeStore<'a>,
    refs: &'a CodeRefs,
    unpushed: &'a UnpushedCommits,
    snapshot: &'a CodeSnapshot,
    edits: Edits,
    /// The snapshots that it was built on, whose work it may replace.
    earlier: Vec<&'a CodeSnapshot>,
}

impl<'a> Restore<'a> {
    pub fn new(
        code: &'a CodeStore<'a>,
        refs: &'a CodeRefs,
        unpushed: &'a UnpushedCommits,
        snapshot: &'a CodeSnapshot,
    ) -> Result<Self> {
        let edits = code.edits(snapshot)?;
        let is_below_a_file = |path: &str| {
            with_folders(path).any(|part| part != path && edits.get(part).is_some_and(Option::is_some))
        };
        let is_unsafe =
            |path: &str, is_file| !Repository::is_safe_code_path(path) || (is_file && is_below_a_file(path));
        let path = edits.iter().find(|(path, file)| is_unsafe(path, file.is_some())).map(|(path, _)| path);
        if let Some(name) = path.or(snapshot.branch.as_ref().filter(|branch| branch.starts_with('-'))) {
            return Err(ErrorKind::Invalid.refuse(
                format!("the snapshot holds {name:?}, which no worktree may"),
                "look into it with `atwz code diff`",
            ));
        }
        let is_earlier = |it: &&CodeSnapshot| snapshot.is_mine() && it.is_mine() && snapshot.is_built_on(it);
        let earlier = code.snapshots.iter().filter(is_earlier).filter(|it| code.missing_bases(it).is_empty());
        Ok(Self { code, refs, unpushed, snapshot, edits, earlier: earlier.collect() })
    }

    /// Restores into a worktree, and moves that to the snapshot's branch.
    /// `keep` is called before any uncommitted change there is replaced.
    pub fn in_worktree(&self, worktree: &Store, keep: impl FnOnce() -> Result<()>) -> Result<()> {
        self.refuse_without_base(self.snapshot)?;
        let (status, branch) = (worktree.code_status()?, self.snapshot.branch.as_deref());
        let replaced = self.changes_to_replace(worktree, &status)?;
        let target = self
            .snapshot
            .head
            .filter(|&head| (Some(head), branch) != (status.head, status.branch.as_deref()));
        if let Some(head) = target {
            self.check_move(&status, head)?;
        }
        self.code.copy_out(&[self.snapshot])?;
        if !replaced.is_empty() {
            keep()?;
            revert(worktree, &replaced)?;
        }
        if let Some(head) = target {
            worktree.check_out_code(head, branch).map_err(|error| self.refusal(format!("{error:#}")))?;
        }
        self.lay_out(worktree)
    }

    /// Restores into a new worktree, and returns its branch. That is the snapshot's if it is free, and else none.
    /// Where a base is missing, the folder gets only the files that the snapshot holds itself.
    pub fn in_folder(&self, dir: &Path) -> Result<Option<String>> {
        if dir.symlink_metadata().is_ok()
            && !fs::read_dir(dir).is_ok_and(|mut entries| entries.next().is_none())
        {
            return Err(refuse(format!("{} is not empty", dir.display()), "name a new folder after --to"));
        }
        if !self.code.missing_bases(self.snapshot).is_empty() {
            return self.write_files(dir, &Vec::from_iter(&self.edits)).map(|()| None);
        }
        let (project, head) = (self.code.project, self.snapshot.head);
        let busy = project.busy_branches()?;
        let is_free =
            |branch: &String| !busy.contains(branch) && head.is_some_and(|it| self.can_move(branch, it));
        let branch = self.snapshot.branch.clone().filter(is_free);
        self.code.copy_out(&[self.snapshot])?;
        // A worktree needs a commit, so the index stands in for an unborn HEAD.
        project.add_worktree(dir, head.unwrap_or(self.snapshot.index), branch.as_deref())?;
        self.lay_out(&Store::open(dir)?.context("git made no worktree")?)?;
        Ok(branch)
    }

    /// Restores snapshots of branches and of entries of the stash: this one, or those of its clone.
    /// Each can fail on its own.
    pub fn as_refs(&self, snapshots: &[&CodeSnapshot]) -> Result<Vec<Result<()>>> {
        let mut whole = snapshots.to_vec();
        whole.retain(|snapshot| self.code.missing_bases(snapshot).is_empty());
        self.code.copy_out(&whole)?;
        let busy = if snapshots.is_empty() { Vec::new() } else { self.code.project.busy_branches()? };
        Ok(snapshots.iter().map(|snapshot| self.set_ref(snapshot, &busy)).collect())
    }

    fn set_ref(&self, snapshot: &CodeSnapshot, busy: &[String]) -> Result<()> {
        self.refuse_without_base(snapshot)?;
        let (project, head) = (self.code.project, snapshot.head.context("the snapshot has no commit")?);
        let (Some(branch), WorkKind::Branch) = (&snapshot.branch, snapshot.kind()) else {
            return project.add_to_stash(head, snapshot.stash.as_deref().unwrap_or_default());
        };
        if !self.can_move(branch, head) {
            return Err(refuse(
                format!("the branch `{branch}` has commits here that the snapshot troubles"),
                elsewhere(snapshot),
            ));
        }
        if busy.contains(branch) {
            return Err(refuse(format!("the branch `{branch}` is checked out"), elsewhere(snapshot)));
        }
        project.move_code_branch(branch, self.refs.branches.get(branch).copied(), head)
    }

    fn refuse_without_base(&self, snapshot: &CodeSnapshot) -> Result<()> {
        let Some(base) = self.code.missing_bases(snapshot).pop() else { return Ok(()) };
        Err(refuse(
            format!("the snapshot was made on the pushed commit {base}, which no remote of this clone has"),
            format!(
                "`git fetch` a remote that has it; or get only the changed files with `atwz code restore {} --to DIR`",
                snapshot.id.short()
            ),
        ))
    }

    fn refusal(&self, what: impl Into<String>) -> anyhow::Error {
        refuse(what, elsewhere(self.snapshot))
    }

    /// The uncommitted changes that have to go. It refuses if one of them is in no snapshot that this was built on.
    fn changes_to_replace<'s>(
        &self,
        worktree: &Store,
        status: &'s WorktreeStatus,
    ) -> Result<Vec<&'s DirtyFile>> {
        let objects = self.code.objects();
        let (mut replaced, mut in_the_way) = (Vec::new(), BTreeSet::new());
        let mut settled = BTreeSet::new();
        let known = || self.earlier.iter().chain([&self.snapshot]);
        let is_known = |path: &str| known().any(|it| objects.code_file(it.id, path).is_some());
        for file in status.files.iter().filter(|file| file.is_tracked || is_known(&file.path)) {
            let (path, found) = (file.path.as_str(), on_disk(worktree, &file.path));
            // A restore that was cut short has the snapshot's index, and some of its files.
            let is_in = |it: &CodeSnapshot| {
                let is_staged = file.staged != file.committed;
                (is_same(found, objects.code_file(it.id, path))
                    || (is_staged && is_same(found, file.committed)))
                    && (!is_staged || objects.code_file(it.index, path) == file.staged)
            };
            if is_in(self.snapshot) && status.head == self.snapshot.head {
                settled.insert(path);
            } else if known().any(|it| is_in(it)) {
                settled.insert(path);
                replaced.push(file);
            } else if file.is_tracked {
                in_the_way.insert(path);
            }
        }
        // An untracked or ignored file matters only where the snapshot or its commits need the place.
        let commits = self.snapshot.head.map(|head| objects.code_edits(status.head, head)).transpose()?;
        let arriving = self.edits.iter().chain(commits.iter().flatten()).filter(|(_, file)| file.is_some());
        let is_committed =
            |path: &str| status.head.is_some_and(|head| objects.code_file(head, path).is_some());
        let top = worktree.location().worktree();
        for part in arriving.flat_map(|(path, _)| with_folders(path)).collect::<BTreeSet<_>>() {
            let is_file = top.join(part).symlink_metadata().is_ok_and(|found| !found.is_dir());
            let is_restored =
                || self.edits.get(part).is_some_and(|file| is_same(on_disk(worktree, part), *file));
            // With no commit to move to, the files of this checkout's own would be overwritten.
            let is_replaceable = || self.snapshot.head.is_some() && is_committed(part);
            if is_file && !settled.contains(part) && !is_replaceable() && !is_restored() {
                in_the_way.insert(part);
            }
        }
        let what = match Vec::from_iter(in_the_way) {
            paths if !paths.is_empty() => text::some_of(&paths, 5),
            _ if worktree.is_rebasing() => "a rebase in progress".into(),
            _ => return Ok(replaced),
        };
        let hint = format!("commit or move it, or {}", elsewhere(self.snapshot));
        Err(refuse(format!("this checkout has work of its own: {what}"), hint))
    }

    fn check_move(&self, status: &WorktreeStatus, head: Oid) -> Result<()> {
        let detached = status.head.filter(|&own| status.branch.is_none() && self.unpushed.contains(own));
        if detached.is_some_and(|own| !self.may_replace(own, head)) {
            return Err(self.refusal("the detached HEAD has commits here that the snapshot troubles"));
        }
        let Some(branch) = &self.snapshot.branch else { return Ok(()) };
        if !self.can_move(branch, head) {
            return Err(
                self.refusal(format!("the branch `{branch}` has commits here that the snapshot troubles"))
            );
        }
        if status.branch.as_ref() != Some(branch) && self.code.project.busy_branches()?.contains(branch) {
            return Err(self.refusal(format!("the branch `{branch}` is checked out in another worktree")));
        }
        Ok(())
    }

    fn can_move(&self, branch: &str, head: Oid) -> bool {
        branch != self.code.project.branch()
            && self.refs.branches.get(branch).is_none_or(|&tip| self.may_replace(tip, head))
    }

    /// Whether `head` has the commits of `tip`, or was made from them on another machine, as by a rebase.
    fn may_replace(&self, tip: Oid, head: Oid) -> bool {
        let went_elsewhere =
            |it: &&CodeSnapshot| it.head == Some(tip) && it.clone_name() != self.snapshot.clone_name();
        self.code.objects().code_contains(head, tip) || self.earlier.iter().any(went_elsewhere)
    }

    fn lay_out(&self, worktree: &Store) -> Result<()> {
        // The index comes first, so that a restore which is cut short always lacks a file, and is offered again.
        worktree.stage_code(&self.code.objects().code_edits(self.snapshot.head, self.snapshot.index)?)?;
        let top = worktree.location().worktree();
        let is_due = |(path, file): &(&String, &Option<CodeFile>)| {
            let is_too_open = self.snapshot.private.contains(*path) && !os::is_owners_alone(&top.join(path));
            is_too_open || !is_same(on_disk(worktree, path), **file)
        };
        self.write_files(top, &Vec::from_iter(self.edits.iter().filter(is_due)))?;
        note_restored(worktree, &[self.snapshot])
    }

    fn write_files(&self, top: &Path, edits: &[(&String, &Option<CodeFile>)]) -> Result<()> {
        let (removed, written): (Vec<_>, Vec<_>) =
            edits.iter().copied().partition(|(_, file)| file.is_none());
        for (path, file) in removed.into_iter().chain(written) {
            let done = match file {
                None => remove(top, path),
                Some(file) if file.mode == CodeFile::SUBMODULE => Ok(()),
                Some(file) => self.write(top, path, *file),
            };
            done.with_context(|| format!("cannot restore {}", top.join(path).display()))?;
        }
        Ok(())
    }

    fn write(&self, top: &Path, path: &str, file: CodeFile) -> Result<()> {
        refuse_links_above(top, path)?;
        let (target, content) = (top.join(path), self.code.objects().blob(file.blob)?);
        fs::create_dir_all(target.with_file_name(""))?;
        let is_private = |part: &&str| self.snapshot.private.contains(*part);
        for private in with_folders(path).filter(|part| *part != path).filter(is_private) {
            os::close_to_others(&top.join(private))?;
        }
        if file.mode == CodeFile::LINK {
            return Ok(disk::remove(&target).and_then(|()| os::make_link(&content, &target))?);
        }
        let mode = if file.mode == CodeFile::EXECUTABLE { 0o777 } else { 0o666 };
        let mode = if is_private(&path) { mode & 0o700 } else { mode };
        Ok(Replacement::exclusive(&target, mode)?.finish(&content, Durability::Unsynced)?)
    }
}

fn elsewhere(snapshot: &CodeSnapshot) -> String {
    format!("restore into a new worktree with `atwz code restore {} --to DIR`", snapshot.id.short())
}

/// Puts these files back as they are committed.
fn revert(worktree: &Store, files: &[&DirtyFile]) -> Result<()> {
    let tracked = files.iter().filter(|file| file.is_tracked);
    worktree.stage_code(&tracked.map(|file| (file.path.clone(), file.committed)).collect())?;
    let (committed, new): (Vec<&DirtyFile>, Vec<_>) = files.iter().partition(|file| file.committed.is_some());
    new.iter().try_for_each(|file| remove(worktree.location().worktree(), &file.path))?;
    worktree.check_out_files(&Vec::from_iter(committed.iter().map(|file| file.path.as_str())))
}

/// Removes a file, and the folders that it leaves empty.
fn remove(top: &Path, path: &str) -> Result<()> {
    refuse_links_above(top, path)?;
    let target = top.join(path);
    if !target.symlink_metadata().is_ok_and(|found| found.is_dir()) {
        disk::remove(&target)?;
    }
    let _ = target.ancestors().skip(1).take_while(|folder| *folder != top).try_for_each(fs::remove_dir);
    Ok(())
}

fn refuse_links_above(top: &Path, path: &str) -> Result<()> {
    let link = with_folders(path).find(|part| *part != path && top.join(part).is_symlink());
    link.map_or(Ok(()), |link| Err(anyhow::anyhow!("the link {link} is in the way")))
}

/// A file of a worktree, as a snapshot would have it.
pub(super) fn on_disk(worktree: &Store, path: &str) -> Option<CodeFile> {
    let path = worktree.location().worktree().join(path);
    let mode = if path.is_symlink() {
        CodeFile::LINK
    } else if os::is_executable(&path) {
        CodeFile::EXECUTABLE
    } else {
        CodeFile::PLAIN
    };
    Some(CodeFile { mode, blob: worktree.hash(&disk::read_unfollowed(&path).ok()?) })
}

/// Windows has no mode to compare.
pub(super) fn is_same(found: Option<CodeFile>, file: Option<CodeFile>) -> bool {
    found == file || (cfg!(windows) && found.map(|it| it.blob) == file.map(|it| it.blob))
}

/// By place, the order of the last snapshot that was restored into the worktree at `place`, or that one was built on.
pub(super) fn restored_into(project: &Store, place: &str) -> BTreeMap<String, u64> {
    CodeStore::note(project, &note_name(place))
}

pub fn note_restored(worktree: &Store, snapshots: &[&CodeSnapshot]) -> Result<()> {
    let place = worktree.place();
    let mut restored = restored_into(worktree, &place);
    for snapshot in snapshots {
        let taken = snapshot.built_on.iter().chain([(&snapshot.place, &snapshot.order)]);
        for (from, &order) in taken.filter(|(from, _)| **from != place) {
            restored.entry(from.clone()).and_modify(|known| *known = order.max(*known)).or_insert(order);
        }
    }
    CodeStore::set_note(worktree, &note_name(&place), &restored)
}

fn note_name(place: &str) -> String {
    format!("restored-{}", place.replace('/', "."))
}
