//! Taking a snapshot of one worktree. Files go in byte for byte: no filter runs, and code is never redacted.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::Result;
use chrono::TimeDelta;

use super::{Label, LeftOut, Snapshot};
use crate::model::Time;
use crate::os;
use crate::store::{CodeFile, Dirty, Edits, LATEST, Oid, PAST, Status, Store};

/// In bytes, for one file and for all.
const LARGEST_FILE: u64 = 10_000_000;
const LARGEST_SNAPSHOT: u64 = 100_000_000;

/// How many earlier snapshots of a worktree are kept, and for how long.
const KEPT: usize = 50;
const KEPT_FOR: TimeDelta = TimeDelta::days(14);

/// Returns the new snapshot. There is none if the worktree is as it was at the last.
pub fn take(store: &Store, status: &Status, now: Time) -> Result<Option<Snapshot>> {
    let place = store.place();
    let last = Snapshot::latest_of(store, &place);
    let mut packer = Packer { store, last: last.as_ref(), room: LARGEST_SNAPSHOT, left_out: Vec::new() };
    let (mut staged, mut on_disk) = (Edits::new(), Edits::new());
    let worktrees = store.location().worktrees();
    for file in
        status.files.iter().filter(|file| !worktrees.contains(&store.location().worktree().join(&file.path)))
    {
        match packer.pack(file) {
            Ok(held) => {
                staged.extend(file.is_tracked.then(|| (file.path.clone(), file.staged)));
                on_disk.insert(file.path.clone(), held);
            }
            Err(why) => packer.left_out.push(LeftOut { path: file.path.clone(), why }),
        }
    }
    let in_lfs = only_in_lfs(store, status.head)?.into_iter().filter(|path| !on_disk.contains_key(path));
    packer.left_out.extend(in_lfs.map(|path| LeftOut { path, why: "only Git LFS has its content".into() }));
    let label = Label { place: place.clone(), branch: status.branch.clone(), left_out: packer.left_out };
    let (staged, on_disk) =
        (store.edited_code(status.head, &staged)?, store.edited_code(status.head, &on_disk)?);
    if let Some(last) = &last {
        let trees = (store.commit(last.index)?.tree, store.commit(last.id)?.tree);
        if (last.head, &last.label, trees) == (status.head, &label, (staged, on_disk)) {
            return Ok(None);
        }
    }
    let index = store.commit_code(staged, status.head.as_slice(), "The index\n", now)?;
    let message = format!("Snapshot of {place} [skip ci]\n\n{}\n", serde_json::to_string(&label)?);
    let id = store.commit_code(on_disk, &[status.head.as_slice(), &[index]].concat(), &message, now)?;
    if let Some(last) = last {
        let earlier = store.refs(&format!("{PAST}{place}/"))?;
        let numbers = earlier.iter().filter_map(|(name, _)| name.rsplit('/').next()?.parse().ok());
        let number = numbers.max().map_or(1, |number: u64| number + 1);
        store.set_ref(&format!("{PAST}{place}/{number:08}"), last.id)?;
    }
    store.keep_commit(&format!("{LATEST}{place}"), id)?;
    drop_old(store, now)?;
    Ok(Snapshot::latest_of(store, &place))
}

/// A snapshot ages from when the next one replaced it, however long before that it was taken.
fn drop_old(store: &Store, now: Time) -> Result<()> {
    let all = super::all(store)?;
    for (at, snapshot) in all.iter().enumerate().filter(|(_, it)| !it.latest) {
        let later = || all[..at].iter().filter(|it| it.label.place == snapshot.label.place);
        let replaced = later().next_back().unwrap_or(snapshot).time;
        if later().filter(|it| !it.latest).count() >= KEPT || now - replaced > KEPT_FOR {
            store.delete_ref(&snapshot.name)?;
        }
    }
    Ok(())
}

/// The files of unpushed commits that reach a remote as mere pointers, since it is a hook that uploads the rest.
fn only_in_lfs(store: &Store, head: Option<Oid>) -> Result<Vec<String>> {
    let uses_lfs = |head: &Oid| {
        let attributes = store.code_file(*head, ".gitattributes").and_then(|file| store.blob(file.blob).ok());
        attributes.is_some_and(|file| String::from_utf8_lossy(&file).contains("filter=lfs"))
    };
    let Some(head) = head.filter(|head| super::setting(store).flatten().is_some() && uses_lfs(head)) else {
        return Ok(Vec::new());
    };
    let Some(base) = store.before_code(&store.unpushed_code(head)?)? else { return Ok(Vec::new()) };
    let is_pointer = |file: CodeFile| {
        store.blob_size(file.blob).is_ok_and(|size| size < 1_024)
            && store.blob(file.blob).is_ok_and(|content| content.starts_with(b"version https://git-lfs."))
    };
    Ok(store
        .code_edits(base, head)?
        .into_iter()
        .filter(|(_, file)| file.is_some_and(is_pointer))
        .map(|(path, _)| path)
        .collect())
}

struct Packer<'a> {
    store: &'a Store,
    last: Option<&'a Snapshot>,
    room: u64,
    left_out: Vec<LeftOut>,
}

impl Packer<'_> {
    /// What the path holds on disk, or why it is left out.
    fn pack(&mut self, file: &Dirty) -> Result<Option<CodeFile>, String> {
        let path = self.store.location().worktree().join(&file.path);
        if file.path.ends_with('/')
            || [file.mode, file.staged.map(|it| it.mode)].contains(&Some(CodeFile::SUBMODULE))
        {
            return Err("it is a repository of its own".into());
        }
        if file.path.contains('\u{fffd}') && path.symlink_metadata().is_err() {
            return Err("its name is not UTF-8".into());
        }
        if let Some(staged) = file.staged.filter(|staged| Some(*staged) != file.committed) {
            self.admit_size(self.store.blob_size(staged.blob).map_err(|error| format!("{error:#}"))?)?;
            self.admit(
                file,
                staged.blob,
                &self.store.blob(staged.blob).map_err(|error| format!("{error:#}"))?,
            )?;
        }
        let Some(found) = path.symlink_metadata().ok().filter(|found| found.is_file() || found.is_symlink())
        else {
            return Ok(None);
        };
        // After `git rm --cached` it is listed again as untracked, unless it is ignored.
        if file.is_tracked && file.mode.is_none() {
            return Ok(file.committed);
        }
        self.admit_size(found.len())?;
        let content = read(&path).map_err(|error| format!("it cannot be read: {error}"))?;
        self.admit(file, self.store.hash(&content), &content)?;
        let mode = match file.mode {
            _ if found.is_symlink() => CodeFile::LINK,
            None if os::is_executable(&path) => CodeFile::EXECUTABLE,
            mode => mode.unwrap_or(CodeFile::PLAIN),
        };
        Ok(Some(CodeFile { mode, blob: self.store.add_code(content).map_err(|error| format!("{error:#}"))? }))
    }

    fn admit_size(&mut self, size: u64) -> Result<(), String> {
        if size > LARGEST_FILE {
            return Err(format!("it is over {} MB", LARGEST_FILE / 1_000_000));
        }
        self.room = self
            .room
            .checked_sub(size)
            .ok_or_else(|| format!("the snapshot is over {} MB", LARGEST_SNAPSHOT / 1_000_000))?;
        Ok(())
    }

    /// Only new lines count: what is committed has been the user's own choice.
    fn admit(&self, file: &Dirty, blob: Oid, content: &[u8]) -> Result<(), String> {
        let (store, redactor) = (self.store, self.store.redactor());
        if self
            .last
            .and_then(|last| store.code_file(last.id, &file.path))
            .is_some_and(|known| known.blob == blob)
        {
            return Ok(());
        }
        let Some(redacted) = redactor.redact(content) else { return Ok(()) };
        let committed = file.committed.and_then(|it| store.blob(it.blob).ok()).unwrap_or_default();
        let harmless: HashSet<&[u8]> = lines(&committed).chain(lines(&redacted.content)).collect();
        match lines(content).all(|line| harmless.contains(line)) {
            true => Ok(()),
            false => Err(format!("it holds a secret ({})", redacted.rules.join(", "))),
        }
    }
}

fn lines(content: &[u8]) -> impl Iterator<Item = &[u8]> {
    content.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii)
}

/// A file's bytes or a link's target, as git would store them with no filter.
pub(super) fn read(path: &Path) -> std::io::Result<Vec<u8>> {
    match path.is_symlink() {
        true => Ok(fs::read_link(path)?.into_os_string().into_encoded_bytes()),
        false if path.is_file() => fs::read(path),
        false => Err(std::io::ErrorKind::NotFound.into()),
    }
}
