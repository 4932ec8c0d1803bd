//! Making files durable, many at a time.
//!
//! A sync is mostly waiting, so those of a batch run side by side, and share the drive's flushes.
//! `syncfs` would be one call, but it also waits for every other program's writes.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use anyhow::Context;
use rustix::io::Errno;
use tempfile::NamedTempFile;

use super::Store;

/// Enough to give each file of an ordinary commit its own.
const MOST_THREADS: usize = 16;

/// Writes a file's content, and starts its writeback without waiting.
pub(super) fn write(mut file: &File, content: &[u8]) -> io::Result<()> {
    file.write_all(content)?;
    #[cfg(target_os = "linux")]
    {
        use std::os::fd::AsRawFd;
        // SAFETY: the descriptor is open, and no memory is passed. A failure surfaces in `sync`.
        unsafe { libc::sync_file_range(file.as_raw_fd(), 0, 0, libc::SYNC_FILE_RANGE_WRITE) };
    }
    Ok(())
}

/// Returns once every file would survive a power cut.
pub(super) fn sync<'f>(files: impl IntoIterator<Item = &'f File>) -> io::Result<()> {
    let files: Vec<&File> = files.into_iter().collect();
    let mut shares = files.chunks(files.len().div_ceil(MOST_THREADS).max(1));
    let own_share = shares.next().unwrap_or_default();
    let sync_each = |share: &[&File]| share.iter().try_for_each(rustix::fs::fsync);
    thread::scope(|scope| {
        let mut threads = Vec::new();
        for share in shares {
            match thread::Builder::new().spawn_scoped(scope, move || sync_each(share)) {
                Ok(thread) => threads.push(thread),
                Err(_) => sync_each(share)?,
            }
        }
        sync_each(own_share)?;
        threads.into_iter().try_for_each(|thread| thread.join().unwrap_or(Err(Errno::IO)))
    })?;
    // On macOS only `sync_all` empties the drive's cache. That is slow, and once serves all.
    match files.first() {
        Some(file) if cfg!(target_vendor = "apple") => file.sync_all(),
        _ => Ok(()),
    }
}

/// Returns once the names in these folders would survive a power cut.
pub(super) fn sync_dirs<'p>(dirs: impl IntoIterator<Item = &'p PathBuf>) -> io::Result<()> {
    let mut opened = Vec::new();
    for dir in dirs {
        match File::open(dir) {
            Ok(dir) => opened.push(dir),
            // `git gc` removes a folder only after it has packed, and synced, what was in it.
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(error),
        }
    }
    match sync(&opened) {
        // Some network and shared file systems cannot sync a folder, and git never asks them to.
        Err(error) if matches!(error.raw_os_error(), Some(libc::EINVAL | libc::ENOTSUP)) => Ok(()),
        synced => synced,
    }
}

/// A new file in `dir` that disappears unless it is persisted.
pub(super) fn draft(dir: &Path, prefix: &str, mode: u32) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(prefix).permissions(fs::Permissions::from_mode(mode)).tempfile_in(dir)
}

/// Replaces a small file, so that a crash leaves the old content or the new.
pub(super) fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut file = draft(path.parent().unwrap_or(path), "tmp_", 0o666)?;
    file.write_all(content)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

/// Removes a file, if nobody else has.
pub(super) fn remove(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}

/// How long ago a file was written, if it exists.
pub(super) fn age(path: &Path) -> Option<Duration> {
    let modified = fs::symlink_metadata(path).ok()?.modified().ok()?;
    Some(modified.elapsed().unwrap_or_default())
}

impl Store {
    /// Durably replaces a small file in the state folder.
    pub fn replace_file(&self, path: &Path, content: &[u8]) -> anyhow::Result<()> {
        let written = replace(path, content)
            .and_then(|()| self.share(path))
            .and_then(|()| sync_dirs([&self.location.state_dir()]));
        written.with_context(|| format!("cannot write {}", path.display()))
    }

    /// Creates a folder and its missing parents. Returns the folders that gained an entry.
    pub(super) fn create_dir(&self, dir: &Path) -> io::Result<Vec<PathBuf>> {
        let Some(parent) = dir.parent() else {
            return Ok(Vec::new());
        };
        let mut changed = match parent.is_dir() {
            true => Vec::new(),
            false => self.create_dir(parent)?,
        };
        match fs::create_dir(dir) {
            Ok(()) => self.share(dir)?,
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            Err(error) => return Err(error),
        }
        changed.push(parent.to_owned());
        Ok(changed)
    }

    /// Opens a new file or folder to the users that `core.sharedRepository` names.
    pub(super) fn share(&self, path: &Path) -> io::Result<()> {
        let Some(granted) = self.shared_mode else {
            return Ok(());
        };
        let file = fs::metadata(path)?;
        let (readable, writable) = (granted & 0o444, granted & 0o222);
        let added = match file.permissions().readonly() {
            // A folder is searchable by its readers, and passes its group on.
            _ if file.is_dir() => readable | writable | readable >> 2 | 0o2000,
            true => readable,
            false => readable | writable,
        };
        let mode = file.permissions().mode() | added;
        fs::set_permissions(path, fs::Permissions::from_mode(mode))
    }
}
