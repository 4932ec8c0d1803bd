//! Putting a snapshot back: commits as commits, and the rest uncommitted. Nothing is overwritten that git does not have.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use super::Snapshot;
use super::take::read;
use crate::error::{ErrorKind, refuse};
use crate::model::text;
use crate::os::{self, disk};
use crate::store::{CodeFile, Dirty, Edits, Oid, Repository, Store};

/// Starts the name of a file while it is being written.
const DRAFT: &str = ".atwz-restoring-";

/// Whether this worktree has the snapshot's commits, and its files as they were.
pub fn is_here(store: &Store, snapshot: &Snapshot) -> Result<bool> {
    let has_commits =
        snapshot.head.is_none_or(|head| store.code_head().is_some_and(|own| contains(store, own, head)));
    Ok(has_commits
        && store.code_edits(snapshot.head, snapshot.id)?.iter().all(|(path, file)| holds(store, path, *file)))
}

/// Restores into this worktree, and moves it to the snapshot's branch.
pub fn restore(store: &Store, snapshot: &Snapshot) -> Result<()> {
    let (status, edits) = (store.code_status()?, checked_edits(store, snapshot)?);
    let elsewhere =
        format!("restore into a new worktree with `atwz code restore {} --to DIR`", snapshot.id.short());
    let is_restored = |path: &str| edits.get(path).is_some_and(|file| holds(store, path, *file));
    let staged = store.code_edits(snapshot.head, snapshot.index)?;
    // A restore that was cut short is no obstacle to the next.
    let is_from_snapshot = |file: &Dirty| {
        let is_staged_alike = file.staged == file.committed || staged.get(&file.path) == Some(&file.staged);
        let is_safe = is_restored(&file.path)
            || (file.staged != file.committed && holds(store, &file.path, file.committed));
        is_safe && is_staged_alike && status.head == snapshot.head
    };
    let changed = status.files.iter().filter(|file| file.is_tracked && !is_from_snapshot(file));
    let mut in_the_way: Vec<&str> = changed.map(|file| file.path.as_str()).collect();
    let is_committed = |path: &str| status.head.is_some_and(|head| store.code_file(head, path).is_some());
    let top = store.location().worktree();
    let is_blocked = |path: &&String| {
        let is_file = |part: &&Path| top.join(part).symlink_metadata().is_ok_and(|found| !found.is_dir());
        Path::new(path)
            .ancestors()
            .filter(is_file)
            .any(|part| !is_committed(&part.to_string_lossy()) && !is_restored(&part.to_string_lossy()))
    };
    in_the_way.extend(edits.keys().filter(is_blocked).map(String::as_str));
    if !in_the_way.is_empty() || store.is_rebasing() {
        let what =
            if in_the_way.is_empty() { "a rebase in progress".into() } else { text::some_of(&in_the_way, 5) };
        return Err(refuse(
            format!("this checkout has work of its own: {what}"),
            format!("commit or move it, or {elsewhere}"),
        ));
    }
    let branch = snapshot.label.branch.as_deref();
    match snapshot.head {
        Some(head) if (Some(head), branch) != (status.head, status.branch.as_deref()) => {
            let leaves_commits = status.branch.is_none()
                && status.head.is_some_and(|own| {
                    !contains(store, head, own) && store.unpushed_code(own).is_ok_and(|it| !it.is_empty())
                });
            if leaves_commits || branch.is_some_and(|branch| !can_advance(store, branch, head)) {
                let name = branch
                    .filter(|_| !leaves_commits)
                    .map_or("the detached HEAD".into(), |branch| format!("the branch `{branch}`"));
                return Err(refuse(format!("{name} has commits here that the snapshot lacks"), elsewhere));
            }
            store.check_out_code(head, branch).map_err(|error| refuse(format!("{error:#}"), elsewhere))?;
        }
        None if edits.keys().any(|path| is_committed(path) && !is_restored(path)) => {
            return Err(refuse(
                "the snapshot is from before the first commit, and this checkout has its files",
                elsewhere,
            ));
        }
        _ => {}
    }
    lay_out(store, snapshot, &edits)
}

/// Restores into a new worktree. It gets the snapshot's branch if that is free, and else is detached.
pub fn restore_to(store: &Store, snapshot: &Snapshot, dir: &Path) -> Result<Option<String>> {
    let edits = checked_edits(store, snapshot)?;
    if dir.symlink_metadata().is_ok() && !fs::read_dir(dir).is_ok_and(|mut entries| entries.next().is_none())
    {
        return Err(refuse(format!("{} is not empty", dir.display()), "name a new folder after --to"));
    }
    let busy = store.busy_branches()?;
    let is_free = |branch: &String| {
        !busy.contains(branch) && snapshot.head.is_some_and(|head| can_advance(store, branch, head))
    };
    let branch = snapshot.label.branch.clone().filter(is_free);
    // A worktree needs a commit, so the index stands in for an unborn HEAD.
    store.add_worktree(dir, snapshot.head.unwrap_or(snapshot.index), branch.as_deref())?;
    lay_out(&Store::open(dir)?.context("git made no worktree")?, snapshot, &edits)?;
    Ok(branch)
}

fn checked_edits(store: &Store, snapshot: &Snapshot) -> Result<Edits> {
    let edits = store.code_edits(snapshot.head, snapshot.id)?;
    let is_below_a_file = |path: &str| {
        path.match_indices('/').any(|(at, _)| edits.get(&path[..at]).is_some_and(Option::is_some))
    };
    let path = edits
        .iter()
        .find(|(path, file)| {
            !Repository::is_safe_code_path(path) || (file.is_some() && is_below_a_file(path))
        })
        .map(|(path, _)| path);
    match path.or(snapshot.label.branch.as_ref().filter(|branch| branch.starts_with('-'))) {
        Some(name) => Err(ErrorKind::Invalid.refuse(
            format!("the snapshot holds {name:?}, which no worktree may"),
            "look into it with `atwz code diff`",
        )),
        None => Ok(edits),
    }
}

fn lay_out(store: &Store, snapshot: &Snapshot, edits: &Edits) -> Result<()> {
    // The index comes first, so that a restore which is cut short always lacks a file, and is offered again.
    store.stage_code(&store.code_edits(snapshot.head, snapshot.index)?)?;
    let top = store.location().worktree();
    let (removed, written): (Vec<_>, Vec<_>) =
        edits.iter().filter(|(path, file)| !holds(store, path, **file)).partition(|(_, file)| file.is_none());
    for folder in written.iter().map(|(path, _)| top.join(path).with_file_name("")).collect::<BTreeSet<_>>() {
        let abandoned =
            disk::names(&folder).unwrap_or_default().into_iter().filter(|name| name.starts_with(DRAFT));
        abandoned.map(|name| folder.join(name)).try_for_each(|draft| disk::remove(&draft))?;
    }
    for (path, file) in removed.into_iter().chain(written) {
        let target = top.join(path);
        let put = || -> Result<()> {
            let mut folders = target.ancestors().skip(1).take_while(|folder| *folder != top);
            anyhow::ensure!(!folders.clone().any(Path::is_symlink), "a link is in the way");
            let Some(file) = file else {
                disk::remove(&target)?;
                let _ = folders.try_for_each(fs::remove_dir);
                return Ok(());
            };
            let (folder, content) = (target.with_file_name(""), store.blob(file.blob)?);
            fs::create_dir_all(&folder)?;
            if file.mode == CodeFile::LINK {
                return Ok(disk::remove(&target).and_then(|()| os::make_link(&content, &target))?);
            }
            let mut draft =
                disk::draft(&folder, DRAFT, if file.mode == CodeFile::EXECUTABLE { 0o777 } else { 0o666 })?;
            draft.write_all(&content)?;
            Ok(disk::persist(draft, &target)?)
        };
        if file.is_none_or(|file| file.mode != CodeFile::SUBMODULE) {
            put().with_context(|| format!("cannot restore {}", target.display()))?;
        }
    }
    Ok(())
}

fn holds(store: &Store, path: &str, file: Option<CodeFile>) -> bool {
    let path = store.location().worktree().join(path);
    let has_mode = file.is_none_or(|file| {
        file.mode == CodeFile::LINK
            || cfg!(windows)
            || os::is_executable(&path) == (file.mode == CodeFile::EXECUTABLE)
    });
    read(&path).ok().map(|content| store.hash(&content)) == file.map(|file| file.blob) && has_mode
}

/// Whether the branch is absent here, or can move to `head` and lose nothing.
fn can_advance(store: &Store, branch: &str, head: Oid) -> bool {
    store
        .read_ref(&format!("refs/heads/{branch}"))
        .is_ok_and(|own| own.is_none_or(|own| contains(store, head, own)))
}

fn contains(store: &Store, tip: Oid, commit: Oid) -> bool {
    tip == commit || store.fork_point(tip, commit).is_ok_and(|fork| fork == Some(commit))
}
