//! Replacing files at once, and making them durable, many at a time.
//!
//! A sync is mostly waiting, so those of a batch run side by side, and share the drive's flushes.
//! `syncfs` would be one call, but it also waits for every other program's writes.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use tempfile::NamedTempFile;

use super::platform::{self, Rename};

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
    builder(mode).prefix(prefix).tempfile_in(dir)
}

/// A new folder in `dir`, for its owner alone, that disappears with all it holds.
pub fn scratch_dir(dir: &Path) -> io::Result<tempfile::TempDir> {
    builder(0o700).prefix(&own_scratch_prefix()).tempdir_in(dir)
}

fn builder<'a>(mode: u32) -> tempfile::Builder<'a, 'a> {
    let mut builder = tempfile::Builder::new();
    if let Some(permissions) = platform::permissions(mode) {
        builder.permissions(permissions);
    }
    builder
}

/// How the names of this process's scratch folders start.
pub fn own_scratch_prefix() -> String {
    format!("tmp_{}_", std::process::id())
}

/// What a power cut may do to a file that has just been replaced. A kill always leaves the old content or the new.
#[derive(Clone, Copy, PartialEq)]
pub enum Durability {
    /// It has the new content.
    Synced,
    /// On common file systems, it has the old content or the new.
    Unsynced,
    /// It may be empty. This is the quickest, since ext4 flushes a file that is renamed over another.
    Cache,
}

/// The one way to replace a file at once: a draft is written beside it, and then takes its name.
pub struct Replacement<'p> {
    draft: NamedTempFile,
    target: &'p Path,
}

impl<'p> Replacement<'p> {
    /// For a file that others may be replacing too. `mode` is subject to the umask.
    pub fn new(target: &'p Path, mode: u32) -> io::Result<Self> {
        Ok(Self { draft: draft(&target.with_file_name(""), "tmp_", mode)?, target })
    }

    /// For a file that has one writer. Its draft always has the same name, so the next try clears
    /// away one that a kill left.
    pub fn exclusive(target: &'p Path, mode: u32) -> io::Result<Self> {
        // The name is cut short, since the target's may be as long as the file system allows.
        let stem: String =
            target.file_name().unwrap_or_default().to_string_lossy().chars().take(60).collect();
        let name = format!("{stem}.atwz-draft");
        let create = || builder(mode).prefix(&name).rand_bytes(0).tempfile_in(target.with_file_name(""));
        let draft = create().or_else(|_| remove(&target.with_file_name(&name)).and_then(|()| create()))?;
        Ok(Self { draft, target })
    }

    /// [`Replacement::exclusive`], with the permissions of the file that is there.
    pub fn keeping_permissions(target: &'p Path) -> io::Result<Self> {
        let replacement = Self::exclusive(target, 0o666)?;
        if let Ok(existing) = fs::metadata(target) {
            replacement.draft.as_file().set_permissions(existing.permissions())?;
        }
        Ok(replacement)
    }

    pub fn finish(mut self, content: &[u8], durability: Durability) -> io::Result<()> {
        self.draft.write_all(content)?;
        if durability == Durability::Synced {
            sync([self.draft.as_file()])?;
        }
        // Keeping it first clears the mark by which Windows knows a temporary file.
        let (_, draft) = self.draft.keep()?;
        if durability == Durability::Cache && platform::rename(&draft, self.target, Rename::Exchange).is_ok()
        {
            return remove(&draft);
        }
        rename(&draft, self.target).inspect_err(|_| drop(fs::remove_file(&draft)))?;
        if durability == Durability::Synced { sync_dirs([&draft.with_file_name("")]) } else { Ok(()) }
    }
}

/// Durably replaces a small file.
pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    Replacement::new(path, 0o666)?.finish(content, Durability::Synced)
}

/// Makes an empty file that is as old as this moment, and the folders above it.
pub fn touch(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(path, ""))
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

/// The regular files at or below `path`, sorted.
pub fn files_under(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let walk = ignore::WalkBuilder::new(path).standard_filters(false).sort_by_file_path(Ord::cmp).build();
    let files = walk.flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    files.map(ignore::DirEntry::into_path)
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
