//! Reading and replacing files on disk, never through a symbolic link.

use std::fmt;
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};

use super::hiding;
use crate::error::{self, refuse};
use crate::format::ZonePath;
use crate::os::{self, Rename, rename};

/// Holds a file on its way in or out. The store's lock makes one name per folder enough.
pub const SWAP_FILE: &str = ".atwz-swap";

/// The coarsest clock of a file system in use, in seconds.
const TICK: i64 = 2;

pub struct Folder {
    root: PathBuf,
    /// A file that changed after this could change again and keep its times.
    settled_before: i64,
}

pub enum Found {
    Nothing,
    Folder,
    /// A regular file, with its signature if that can be trusted.
    File(Option<Signature>),
}

/// Metadata that differs whenever the content does. The change time cannot be set by `touch`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature(pub [i64; 4]);

/// Why something in the folder is not saved, such as a symlink. It stops nothing else from being saved.
#[derive(Debug)]
pub struct Unsavable(pub String);

impl fmt::Display for Unsavable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Unsavable {}

/// What came of replacing a file.
#[derive(Debug, PartialEq, Eq)]
pub enum Swap {
    Done,
    /// Someone has written to it since it was read, and their version stays.
    Edited,
    /// A program has it open, and what that wrote later would go to a file with no name.
    Open,
}

impl Folder {
    pub fn new(root: PathBuf) -> Self {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        Self { root, settled_before: now.as_secs().cast_signed() - TICK }
    }

    fn at(&self, path: &ZonePath) -> PathBuf {
        if path.is_root() { self.root.clone() } else { self.root.join(path.as_str()) }
    }

    /// What is at `path`, whose folder is known to be a real one.
    pub fn look(&self, path: &ZonePath) -> Result<Found> {
        let file = self.at(path);
        match fs::symlink_metadata(&file) {
            Ok(metadata) if metadata.is_dir() => Ok(Found::Folder),
            Ok(metadata) if metadata.is_file() => Ok(Found::File(self.signature(&metadata))),
            Ok(metadata) => {
                let what = if metadata.is_symlink() {
                    "a symlink, which atwz never follows"
                } else {
                    "not a regular file"
                };
                Err(Unsavable(format!("{} is {what}", file.display())).into())
            }
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Found::Nothing),
            Err(error) => Err(error).with_context(|| format!("cannot read {}", file.display())),
        }
    }

    fn signature(&self, metadata: &Metadata) -> Option<Signature> {
        let (fields, touched) = os::change_stamp(metadata);
        (touched < self.settled_before).then_some(Signature(fields))
    }

    /// Whether `dir` exists. It is an error if it, or a folder on the way, is a link or a file.
    pub fn reach(&self, dir: &ZonePath) -> Result<bool> {
        if !dir.is_root() && !self.reach(&dir.parent())? {
            return Ok(false);
        }
        match self.look(dir)? {
            Found::Nothing => Ok(false),
            Found::Folder => Ok(true),
            Found::File(_) => Err(refuse(
                format!("{} is a file, where the zone has a folder", self.at(dir).display()),
                "move it away",
            )),
        }
    }

    pub fn create(&self, dir: &ZonePath) -> Result<()> {
        let dir = self.at(dir);
        fs::create_dir_all(&dir).with_context(|| format!("cannot create {}", dir.display()))
    }

    /// The entries of a real folder. One whose name the branch cannot hold goes to `skipped`.
    pub fn list(&self, dir: &ZonePath, skipped: &mut Vec<anyhow::Error>) -> Result<Vec<ZonePath>> {
        let folder = self.at(dir);
        let mut paths = Vec::new();
        let cannot_list = || format!("cannot list {}", folder.display());
        for entry in fs::read_dir(&folder).with_context(cannot_list)? {
            match entry.with_context(cannot_list)?.file_name().into_string() {
                Ok(name) if name == ".git" => {}
                Ok(name) => match dir.child(&name) {
                    Ok(path) => paths.push(path),
                    Err(error) => skipped.push(error),
                },
                Err(name) => skipped
                    .push(refuse(format!("the name {:?} is not UTF-8", folder.join(name)), "rename it")),
            }
        }
        Ok(paths)
    }

    /// A regular file's content, or `None` if it is gone.
    pub fn read(&self, path: &ZonePath, limit: u64) -> Result<Option<Vec<u8>>> {
        let content = match read(&self.at(path), limit) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            content => content.with_context(|| format!("cannot read {}", self.at(path).display()))?,
        };
        let content = content.ok_or_else(|| error::too_large(path, limit))?;
        Ok(if hiding::is_the_file(path) { hiding::without_ending(content) } else { Some(content) })
    }

    /// Replaces the file that held `expected` (`None`: no file) by `content` (`None`: no file).
    pub fn swap(&self, path: &ZonePath, expected: Option<&[u8]>, content: Option<&[u8]>) -> Result<Swap> {
        let file = self.at(path);
        let spare = file.with_file_name(SWAP_FILE);
        let on_disk = hiding::is_the_file(path).then(|| fs::read(&file).ok()).flatten();
        let is_as_expected =
            |on_disk: &&[u8]| hiding::without_ending(on_disk.to_vec()).as_deref() == expected;
        let expected = on_disk.as_deref().filter(is_as_expected).or(expected);
        let swapped = swap(&file, &spare, expected, content);
        if expected.is_some() || !matches!(swapped, Ok(Swap::Done)) {
            let _ = fs::remove_file(&spare);
        }
        swapped.with_context(|| format!("cannot update {}", file.display()))
    }

    /// Removes `dir` and the folders above it for as long as they are empty.
    pub fn prune(&self, dir: &ZonePath) {
        if !dir.is_root() && fs::remove_dir(self.at(dir)).is_ok() {
            self.prune(&dir.parent());
        }
    }
}

/// `None` if the file is over the limit.
fn read(file: &Path, limit: u64) -> io::Result<Option<Vec<u8>>> {
    let file = os::open_unfollowed(file)?;
    let size = file.metadata()?.len();
    if size > limit {
        return Ok(None);
    }
    let mut content = Vec::with_capacity(usize::try_from(size).unwrap_or_default() + 1);
    file.take(limit + 1).read_to_end(&mut content)?;
    Ok((content.len() as u64 <= limit).then_some(content))
}

fn swap(file: &Path, spare: &Path, expected: Option<&[u8]>, content: Option<&[u8]>) -> io::Result<Swap> {
    if expected.is_some() && os::has_writer(file) {
        return Ok(Swap::Open);
    }
    if let Some(content) = content {
        write_spare(spare, content)?;
    }
    let Some(expected) = expected else {
        return match rename(spare, file, Rename::NoReplace) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(Swap::Edited),
            renamed => renamed.map(|_| Swap::Done),
        };
    };
    let how = if content.is_some() { Rename::Exchange } else { Rename::Replace };
    let kept_old = if content.is_some() { rename(spare, file, how)? } else { rename(file, spare, how)? };
    // In this order: a writer that has closed the file has written all that it will.
    let outcome = match kept_old {
        true if os::has_writer(spare) => Swap::Open,
        true if read(spare, expected.len() as u64).ok().flatten().as_deref() != Some(expected) => {
            Swap::Edited
        }
        _ => return Ok(Swap::Done),
    };
    fs::rename(spare, file).map(|()| outcome)
}

fn write_spare(spare: &Path, content: &[u8]) -> io::Result<()> {
    let create = || File::options().write(true).create_new(true).open(spare);
    let mut file = match create() {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            fs::remove_file(spare).and_then(|()| create())?
        }
        file => file?,
    };
    file.write_all(content)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_that_races_with_a_swap_is_put_back() {
        let dir = tempfile::tempdir().unwrap();
        let (folder, path) = (Folder::new(dir.path().into()), ZonePath::parse("notes.md").unwrap());
        fs::write(folder.at(&path), "late edit").unwrap();
        for (expected, content) in [(Some("old"), Some("new")), (Some("old"), None), (None, Some("new"))] {
            let swap = folder.swap(&path, expected.map(str::as_bytes), content.map(str::as_bytes));
            assert_ne!(swap.unwrap(), Swap::Done);
            assert_eq!(fs::read_to_string(folder.at(&path)).unwrap(), "late edit");
            assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
        }
    }

    #[test]
    fn the_times_of_a_fresh_file_are_not_trusted() {
        let dir = tempfile::tempdir().unwrap();
        let (mut folder, path) = (Folder::new(dir.path().into()), ZonePath::parse("notes.md").unwrap());
        fs::write(folder.at(&path), "text").unwrap();
        assert!(matches!(folder.look(&path).unwrap(), Found::File(None)));
        folder.settled_before += 3_600;
        assert!(matches!(folder.look(&path).unwrap(), Found::File(Some(_))));
    }
}
