//! Reading and moving refs by git's own protocol, locking nothing but the ref that moves.
//!
//! gix's ref transactions read `packed-refs` before they lock, which can lose a commit beside
//! `git pack-refs`, and they take `packed-refs.lock`, which a kill would strand.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};

use super::Repository;
use super::lock::WriteLock;
use crate::error::{self, refuse};
use crate::os::lock::Wait;
use crate::os::{disk, lacks_hard_links, same_file};
use crate::state::LocalFile;
use crate::store::oid::Oid;

/// How long to wait for a ref lock that git holds.
const PATIENCE: Duration = Duration::from_secs(10);
const LOCK_PAUSE: Duration = Duration::from_millis(5);

/// No git command holds a ref this long, so its lock was left by a crash.
const ABANDONED_AFTER: Duration = Duration::from_secs(600);

/// `packed-refs` is mapped into memory when it is larger than this.
const MAP_ABOVE_BYTES: u64 = 32 << 10;

impl Repository {
    /// The value of a ref, given its full name. A failed read is an error, never "no such ref".
    pub fn read_ref(&self, name: &str) -> Result<Option<Oid>> {
        if self.reftable {
            return self.git(["rev-parse", "--quiet", "--verify", name]).object_id();
        }
        // `git pack-refs` writes the packed value before it removes the loose one, so reading
        // in this order, and afresh, never misses a ref.
        let path = self.ref_path(name);
        match fs::read(&path) {
            Ok(content) => match String::from_utf8_lossy(&content).trim().parse() {
                Ok(id) => Ok(Some(id)),
                Err(_) => Err(refuse(
                    format!("{} is damaged: it names no commit", path.display()),
                    "run `atwz doctor --fix`",
                )),
            },
            Err(error) if is_absent(&error) => self.read_packed_ref(name),
            Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
        }
    }

    fn read_packed_ref(&self, name: &str) -> Result<Option<Oid>> {
        let path = self.ref_path("packed-refs");
        let unreadable = || format!("cannot read {}", path.display());
        if !path.try_exists().with_context(unreadable)? {
            return Ok(None);
        }
        let hash = self.repo.object_hash();
        let packed =
            gix::refs::packed::Buffer::open(path.clone(), MAP_ABOVE_BYTES, hash).with_context(unreadable)?;
        let found = packed.try_find(name).with_context(unreadable)?;
        Ok(found.map(|found| Oid(found.target())))
    }

    /// The refs under a prefix that ends in a slash, with their values. A symbolic one has none.
    pub fn refs(&self, prefix: &str) -> Result<Vec<(String, Option<Oid>)>> {
        let names: Vec<String> = if self.reftable {
            let listing = self.git(["for-each-ref", "--format=%(refname)", prefix]).run()?;
            listing.lines().map(String::from).collect()
        } else {
            self.repo
                .references()?
                .prefixed(prefix)?
                .flatten()
                .map(|found| found.name().to_string())
                .collect()
        };
        let with_value = |name: String| {
            let id = self.read_ref(&name).ok().flatten();
            (name, id)
        };
        Ok(names.into_iter().map(with_value).collect())
    }

    /// Deletes a ref with its reflog. git does it, since the ref may be packed.
    pub fn delete_ref(&self, name: &str) -> Result<()> {
        let delete = self.git(["update-ref", "--no-deref", "-d", name]).without_hooks(self);
        delete.settings(["core.packedRefsTimeout=10000"]).run().map(drop)
    }

    /// A branch that git could not keep beside `name`, as `a` beside `a/b`.
    pub fn branch_in_the_way(&self, name: &str) -> Result<Option<String>> {
        let branches = self.refs("refs/heads/")?;
        let is_below =
            |long: &str, short: &str| long.strip_prefix(short).is_some_and(|rest| rest.starts_with('/'));
        // Deleted branches may have left an empty folder in the way.
        let _ = fs::remove_dir(self.ref_path(name));
        Ok(branches
            .into_iter()
            .map(|(other, _)| other)
            .find(|other| is_below(other, name) || is_below(name, other)))
    }

    /// Durably sets a ref under `refs/atwz/`. Takes the write lock: not for use inside a transaction.
    pub fn set_ref(&self, name: &str, to: Oid) -> Result<()> {
        self.set_ref_locked(&self.lock_writes()?, name, to)
    }

    pub fn set_ref_locked(&self, lock: &WriteLock, name: &str, to: Oid) -> Result<()> {
        self.move_ref(lock, name, to, Expect::Anything).map(drop)
    }

    /// Durably moves a ref. Returns false if it has a value that was not expected.
    pub fn move_ref(&self, lock: &WriteLock, name: &str, to: Oid, expect: Expect) -> Result<bool> {
        let update = RefUpdate::prepare(self, lock, name, to)?;
        disk::sync(update.file()).with_context(|| format!("cannot write {name}"))?;
        let moved = update.apply(expect)?.is_none();
        update.sync().map(|()| moved)
    }

    /// The ref's lock, if whoever took it is gone. Only the write lock's holder can tell.
    pub fn stranded_lock(&self, _lock: &WriteLock, name: &str) -> Option<PathBuf> {
        let lock = self.lock_path(name);
        (same_file(&self.next_path(name), &lock) || is_abandoned(&lock)).then_some(lock)
    }

    fn next_path(&self, name: &str) -> PathBuf {
        let key = crc32fast::hash(name.as_bytes());
        self.location.file_for(LocalFile::NextRef, &format!("{key:08x}@{}", self.machine))
    }

    fn lock_path(&self, name: &str) -> PathBuf {
        self.ref_path(&format!("{name}.lock"))
    }

    pub fn ref_path(&self, name: &str) -> PathBuf {
        self.location.common_dir().join(name)
    }
}

fn is_absent(error: &io::Error) -> bool {
    use ErrorKind::{IsADirectory, NotADirectory, NotFound};
    matches!(error.kind(), NotFound | NotADirectory | IsADirectory)
}

/// What a ref must hold for an update to go ahead.
#[derive(Clone, Copy)]
pub enum Expect {
    /// For refs that only we move, under the write lock.
    Anything,
    AbsentOr(Option<Oid>),
}

/// A ref's next value, written and ready to take its place.
///
/// The value waits in a file named after this host, and the ref's lock is a hard link to that file.
/// Whoever holds the write lock and finds such a link knows that its maker is dead.
pub struct RefUpdate<'a> {
    repository: &'a Repository,
    name: &'a str,
    to: Oid,
    /// `None` in a reftable repository, where git does the work.
    next: Option<(File, PathBuf)>,
}

impl<'a> RefUpdate<'a> {
    pub fn prepare(repository: &'a Repository, _lock: &'a WriteLock, name: &'a str, to: Oid) -> Result<Self> {
        let mut update = Self { repository, name, to, next: None };
        if !repository.reftable {
            let path = repository.next_path(name);
            let unwritable = || format!("cannot write {}", path.display());
            let file = update.create_next(&path).with_context(unwritable)?;
            let written = disk::write(&file, format!("{to}\n").as_bytes());
            update.next = Some((file, path.clone()));
            written.with_context(unwritable)?;
        }
        Ok(update)
    }

    fn create_next(&self, path: &Path) -> io::Result<File> {
        let file = match File::create_new(path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                if same_file(path, &self.lock_path()) {
                    fs::remove_file(self.lock_path())?;
                }
                // Never truncated: it may be a second name of the ref itself.
                fs::remove_file(path)?;
                File::create_new(path)?
            }
            created => created?,
        };
        self.repository.share(path)?;
        Ok(file)
    }

    /// The file to sync before [`Self::apply`].
    pub fn file(&self) -> Option<&File> {
        self.next.as_ref().map(|(file, _)| file)
    }

    /// Moves the ref, unless it has a value that was not expected. That value is returned.
    pub fn apply(&self, expect: Expect) -> Result<Option<Oid>> {
        self.apply_if(expect, || Ok(()))
    }

    /// [`Self::apply`], with a last check that comes after any wait for the ref's lock.
    pub fn apply_if(&self, expect: Expect, check: impl FnOnce() -> Result<()>) -> Result<Option<Oid>> {
        let Some((_, next)) = &self.next else {
            check()?;
            return self.apply_with_git(expect);
        };
        let lock = self.lock_path();
        self.take_lock(next, &lock)?;
        let outcome = self.unexpected(expect).and_then(|unexpected| {
            if unexpected.is_none() {
                check()?;
                disk::rename(&lock, self.repository.ref_path(self.name))
                    .with_context(|| format!("cannot move {}", self.name))?;
            }
            Ok(unexpected)
        });
        if !matches!(outcome, Ok(None)) {
            let _ = fs::remove_file(&lock);
        }
        outcome
    }

    /// Returns once the move would survive a power cut.
    pub fn sync(&self) -> Result<()> {
        if self.next.is_none() {
            return Ok(());
        }
        let dir = self.repository.ref_path(self.name).with_file_name("");
        disk::sync_dirs([&dir]).map_err(|error| {
            refuse(
                format!("{} moved, but the disk did not confirm it: {error}", self.name),
                "check the disk, and see `atwz log -n 1` before you repeat the command",
            )
        })
    }

    fn take_lock(&self, next: &Path, lock: &Path) -> Result<()> {
        let unlockable = || format!("cannot create {}", lock.display());
        let holder = || format!("another program, which holds {}", lock.display());
        let mut wait = None;
        loop {
            let Err(error) = self.create_lock(next, lock) else {
                return Ok(());
            };
            match error.kind() {
                // `git pack-refs` removes the folders that it empties.
                ErrorKind::NotFound if next.exists() => {
                    let changed = self.repository.create_dir(lock.parent().unwrap_or(lock));
                    (changed.and_then(|dirs| disk::sync_dirs(&dirs))).with_context(unlockable)?;
                }
                ErrorKind::AlreadyExists if is_abandoned(lock) => {
                    disk::remove(lock).with_context(unlockable)?;
                }
                ErrorKind::AlreadyExists => {
                    if !wait.get_or_insert_with(|| Wait::new(PATIENCE)).goes_on(holder) {
                        break;
                    }
                    thread::sleep(LOCK_PAUSE);
                }
                _ => return Err(error).with_context(unlockable),
            }
        }
        Err(error::ErrorKind::Busy.refuse(
            format!("another program holds {}", lock.display()),
            "run the command again; if no git command is running, delete that file first",
        ))
    }

    fn create_lock(&self, next: &Path, lock: &Path) -> io::Result<()> {
        match fs::hard_link(next, lock) {
            // Without hard links the lock is an ordinary one, which only its age can break.
            Err(error) if lacks_hard_links(&error) => {
                let mut file = File::create_new(lock)?;
                let written = writeln!(file, "{}", self.to).and_then(|()| file.sync_all());
                written.inspect_err(|_| drop(fs::remove_file(lock)))
            }
            linked => linked,
        }
    }

    fn unexpected(&self, expect: Expect) -> Result<Option<Oid>> {
        Ok(match expect {
            Expect::Anything => None,
            Expect::AbsentOr(value) => self.repository.read_ref(self.name)?.filter(|&id| Some(id) != value),
        })
    }

    fn apply_with_git(&self, expect: Expect) -> Result<Option<Oid>> {
        let update = |old: Option<String>| {
            let wait = Wait::new(PATIENCE);
            let timeout = format!("reftable.lockTimeout={}", wait.left().as_millis());
            let update = self.repository.git(["update-ref", self.name, &self.to.to_string()]);
            update.args(old).settings([timeout]).run().map(|_| None)
        };
        let Expect::AbsentOr(value) = expect else {
            return update(None);
        };
        // git takes an empty old value to mean that the ref must not exist.
        let old = value.map(|id| id.to_string()).unwrap_or_default();
        update(Some(old)).or_else(|error| match self.repository.read_ref(self.name)? {
            current if current == value => Err(error),
            None => update(Some(String::new())),
            other => Ok(other),
        })
    }

    fn lock_path(&self) -> PathBuf {
        self.repository.lock_path(self.name)
    }
}

impl Drop for RefUpdate<'_> {
    fn drop(&mut self) {
        // A lock that could not be removed keeps its twin, so that the next writer knows it.
        if let Some((_, next)) = &self.next
            && !same_file(next, &self.lock_path())
        {
            let _ = fs::remove_file(next);
        }
    }
}

fn is_abandoned(lock: &Path) -> bool {
    disk::age(lock).is_some_and(|age| age > ABANDONED_AFTER)
}
