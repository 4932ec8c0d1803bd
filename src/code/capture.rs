//! Reading what one worktree has not committed. Files go in byte for byte: no filter runs, and nothing is redacted.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::os::{self, disk};
use crate::store::{CodeFile, CodeStore, DirtyFile, Edits, LeftOut, WorktreeStatus};

/// In bytes, for one file and for all of a worktree's.
const LARGEST_FILE: u64 = 10_000_000;
const LARGEST_SNAPSHOT: u64 = 100_000_000;

/// How the index and the disk differ from HEAD. New content is in the store's memory.
#[derive(Default)]
pub struct Uncommitted {
    pub staged: Edits,
    pub on_disk: Edits,
    pub left_out: Vec<LeftOut>,
    /// The files, and the folders above them, that only their owner can read.
    pub private: BTreeSet<String>,
}

/// `stored` has the files of this worktree's last snapshot, and `worktrees` the tops of all of the project's.
pub fn capture(
    code: &CodeStore,
    top: &Path,
    status: &WorktreeStatus,
    stored: &Edits,
    worktrees: &HashSet<PathBuf>,
) -> Uncommitted {
    let (mut reader, mut found) =
        (Reader { code, top, stored, room: LARGEST_SNAPSHOT }, Uncommitted::default());
    for file in status.files.iter().filter(|file| !worktrees.contains(&top.join(&file.path))) {
        match reader.read(file) {
            Ok(held) => {
                found.staged.extend(file.is_tracked.then(|| (file.path.clone(), file.staged)));
                found.on_disk.insert(file.path.clone(), held);
            }
            Err(why) => found.left_out.push(LeftOut { path: file.path.clone(), why }),
        }
    }
    let paths: BTreeSet<&str> = found.on_disk.keys().flat_map(|path| with_folders(path)).collect();
    found.private =
        paths.into_iter().filter(|path| os::is_owners_alone(&top.join(path))).map(String::from).collect();
    found
}

/// The folders above a path, and then the path.
pub fn with_folders(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at]).chain([path])
}

struct Reader<'a> {
    code: &'a CodeStore<'a>,
    top: &'a Path,
    stored: &'a Edits,
    room: u64,
}

impl Reader<'_> {
    /// What the path holds on disk, or why it is left out.
    fn read(&mut self, file: &DirtyFile) -> Result<Option<CodeFile>, String> {
        let path = self.top.join(&file.path);
        if file.path.ends_with('/')
            || [file.mode, file.staged.map(|it| it.mode)].contains(&Some(CodeFile::SUBMODULE))
        {
            return Err("it is a repository of its own".into());
        }
        if file.path.contains('\u{fffd}') && path.symlink_metadata().is_err() {
            return Err("its name is not UTF-8".into());
        }
        if let Some(staged) = file.staged.filter(|staged| Some(*staged) != file.committed) {
            self.admit(self.code.project.blob_size(staged.blob).map_err(|error| format!("{error:#}"))?)?;
        }
        let Some(found) = path.symlink_metadata().ok().filter(|found| found.is_file() || found.is_symlink())
        else {
            return Ok(None);
        };
        // After `git rm --cached` it is listed again as untracked, unless it is ignored.
        if file.is_tracked && file.mode.is_none() {
            return Ok(file.committed);
        }
        self.admit(found.len())?;
        let content = disk::read_unfollowed(&path).map_err(|error| format!("it cannot be read: {error}"))?;
        let mode = match file.mode {
            _ if found.is_symlink() => CodeFile::LINK,
            None if os::is_executable(&path) => CodeFile::EXECUTABLE,
            mode => mode.unwrap_or(CodeFile::PLAIN),
        };
        let last = self.stored.get(&file.path).copied().flatten().map(|last| last.blob);
        let blob = match last {
            Some(blob) if blob == self.code.project.hash(&content) => blob,
            _ => self.code.add_blob(content).map_err(|error| format!("{error:#}"))?,
        };
        Ok(Some(CodeFile { mode, blob }))
    }

    fn admit(&mut self, size: u64) -> Result<(), String> {
        if size > LARGEST_FILE {
            return Err(format!("it is over {} MB", LARGEST_FILE / 1_000_000));
        }
        self.room = self
            .room
            .checked_sub(size)
            .ok_or_else(|| format!("the snapshot is over {} MB", LARGEST_SNAPSHOT / 1_000_000))?;
        Ok(())
    }
}
