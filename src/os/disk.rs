//! Making files durable, many at a time.
//!
//! A sync is mostly waiting, so those of a batch run side by side, and share the drive's flushes.
//! `syncfs` would be one call, but it also waits for every other program's writes.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use tempfile::NamedTempFile;

use super::platform;

/// Enough to give each file of an ordinary commit its own.
const MOST_THREADS: usize = 16;

/// Writes a file's content, and starts its writeback without waiting.
pub fn write(mut file: &File, content: &[u8]) -> io::Result<()> {
    file.write_all(content)?;
    platform::start_writeback(file);
    Ok(())
}

/// Returns once every file would survive a power cut.
pub fn sync<'f>(files: impl IntoIterator<Item = &'f File>) -> io::Result<()> {
    let files: Vec<&File> = files.into_iter().collect();
    let mut shares = files.chunks(files.len().div_ceil(MOST_THREADS).max(1));
    let own_share = shares.next().unwrap_or_default();
    let sync_each = |share: &[&File]| share.iter().try_for_each(|file| platform::flush(file));
    thread::scope(|scope| {
        let mut threads = Vec::new();
        for share in shares {
            match thread::Builder::new().spawn_scoped(scope, move || sync_each(share)) {
                Ok(thread) => threads.push(thread),
                Err(_) => sync_each(share)?,
            }
        }
        sync_each(own_share)?;
        threads.into_iter().try_for_each(|thread| thread.join().unwrap_or(Err(io::ErrorKind::Other.into())))
    })?;
    files.first().map_or(Ok(()), |file| platform::flush_drive(file))
}

/// Returns once the names in these folders would survive a power cut.
pub fn sync_dirs<'p>(dirs: impl IntoIterator<Item = &'p PathBuf>) -> io::Result<()> {
    let mut opened = Vec::new();
    for dir in dirs.into_iter().filter(|_| platform::SYNCS_FOLDERS) {
        match File::open(dir) {
            Ok(dir) => opened.push(dir),
            // `git gc` removes a folder only after it has packed, and synced, what was in it.
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(error),
        }
    }
    match sync(&opened) {
        Err(error) if platform::cannot_sync_folders(&error) => Ok(()),
        synced => synced,
    }
}

/// A new file in `dir` that disappears unless it is persisted.
pub fn draft(dir: &Path, prefix: &str, mode: u32) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    if let Some(permissions) = platform::permissions(mode) {
        builder.permissions(permissions);
    }
    builder.prefix(prefix).tempfile_in(dir)
}

/// A new folder in `dir`, for its owner alone, that disappears with all it holds.
pub fn scratch_dir(dir: &Path) -> io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    if let Some(permissions) = platform::permissions(0o700) {
        builder.permissions(permissions);
    }
    builder.prefix(&own_scratch_prefix()).tempdir_in(dir)
}

/// How the names of this process's scratch folders start.
pub fn own_scratch_prefix() -> String {
    format!("tmp_{}_", std::process::id())
}

/// Replaces a small file, so that a crash leaves the old content or the new.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut file = draft(path.parent().unwrap_or(path), "tmp_", 0o666)?;
    file.write_all(content)?;
    sync([file.as_file()])?;
    persist(file, path)
}

/// Gives a draft its name, in place of any file that has it.
pub fn persist(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    // Keeping it first clears the mark by which Windows knows a temporary file.
    let (_, name) = draft.keep()?;
    rename(&name, path).inspect_err(|_| drop(fs::remove_file(&name)))
}

/// Renames a file, in place of any that has the new name.
pub fn rename(from: impl AsRef<Path>, to: impl AsRef<Path>) -> io::Result<()> {
    patiently(|| fs::rename(&from, &to))
}

/// On Windows, another program that has a file open keeps it from being replaced or removed. Most soon let go.
fn patiently(change: impl Fn() -> io::Result<()>) -> io::Result<()> {
    for pause in (0..9).map(|doublings| Duration::from_millis(1 << doublings)) {
        match change() {
            Err(error) if platform::is_in_use(&error) => thread::sleep(pause),
            done => return done,
        }
    }
    change()
}

/// Removes a file, if nobody else has.
pub fn remove(path: &Path) -> io::Result<()> {
    match patiently(|| fs::remove_file(path)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}

/// The names in a folder that are text. A folder that is not there has none.
pub fn names(dir: &Path) -> io::Result<Vec<String>> {
    match fs::read_dir(dir) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        entries => entries?
            .filter_map(|entry| entry.map(|entry| entry.file_name().into_string().ok()).transpose())
            .collect(),
    }
}

/// A file's bytes or a link's target, as git would store them with no filter.
pub fn read_unfollowed(path: &Path) -> io::Result<Vec<u8>> {
    if path.is_symlink() {
        Ok(fs::read_link(path)?.into_os_string().into_encoded_bytes())
    } else if path.is_file() {
        fs::read(path)
    } else {
        Err(io::ErrorKind::NotFound.into())
    }
}

/// How long ago a file was written, if it exists.
pub fn age(path: &Path) -> Option<Duration> {
    let modified = fs::symlink_metadata(path).ok()?.modified().ok()?;
    Some(modified.elapsed().unwrap_or_default())
}
