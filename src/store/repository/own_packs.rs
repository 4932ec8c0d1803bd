//! Which packs atwz made. They have git's own names, as JGit and go-git read no others, so an
//! empty file of the same name in the state folder marks each one.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Repository;
use crate::os::{self, disk};
use crate::state::LocalFile;
use crate::store::oid::Oid;

/// `git pack-objects` names a pack with this, until it is marked. It lies beside the folder of packs,
/// where git does not look: `git gc` fails if a pack that it has seen goes away.
pub const NEW_PREFIX: &str = ".tmp-atwz-";

/// Our own drafts of packs. `git prune` clears away any file here that starts with `tmp_`.
pub const DRAFT_PREFIX: &str = "tmp_pack_atwz_";

/// A pack's files. git sees it once it has an index, so that comes last and goes first.
const EXTENSIONS: [&str; 7] = ["keep", "promisor", "mtimes", "rev", "bitmap", "pack", "idx"];

/// What a `.keep` file of ours says.
const SHIELD: &str = "atwz is writing\n";

/// No write takes this long, so an older draft, shield or `gc.pid` was left by a kill.
pub const STALE_AFTER: Duration = Duration::from_secs(12 * 3600);

/// A younger `gc.pid` is believed even if its process cannot be seen, as from inside a sandbox.
const SURELY_COLLECTING: Duration = Duration::from_secs(600);

/// Keeps `git gc` off a pack that no ref leads to yet, as `git fetch` does, until it is dropped.
pub struct Shield(PathBuf);

impl Drop for Shield {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

/// Removes a `.pack` file and those that belong to it.
pub(super) fn remove_pack_files(pack: &Path) -> io::Result<()> {
    EXTENSIONS.iter().rev().try_for_each(|extension| disk::remove(&pack.with_extension(extension)))
}

impl Repository {
    pub fn pack_dir(&self) -> PathBuf {
        self.location.objects_dir().join("pack")
    }

    pub fn pack_file(&self, name: &str, extension: &str) -> PathBuf {
        self.pack_dir().join(format!("{name}.{extension}"))
    }

    /// The name of every pack, without an extension.
    pub fn packs(&self) -> io::Result<Vec<String>> {
        let files = disk::names(&self.pack_dir())?;
        Ok(files.iter().filter_map(|file| file.strip_suffix(".idx")).map(String::from).collect())
    }

    pub fn packed_objects(&self, name: &str) -> anyhow::Result<Vec<Oid>> {
        let index = gix::odb::pack::index::File::at(self.pack_file(name, "idx"), self.repo.object_hash())?;
        Ok(index.iter().map(|entry| Oid(entry.oid)).collect())
    }

    pub fn is_own_pack(&self, name: &str) -> bool {
        self.location.is_bare() || self.marks().join(name).exists()
    }

    pub(super) fn mark_pack(&self, name: &str) -> io::Result<()> {
        self.create_dir(&self.marks())?;
        File::options().append(true).create(true).open(self.marks().join(name)).map(drop)
    }

    pub(super) fn shield_pack(&self, name: &str) -> io::Result<Shield> {
        let shield = Shield(self.pack_file(name, "keep"));
        fs::write(&shield.0, SHIELD).map(|()| shield)
    }

    pub fn remove_pack(&self, name: &str) -> io::Result<()> {
        self.mark_pack(name)?;
        remove_pack_files(&self.pack_file(name, "pack"))?;
        disk::remove(&self.marks().join(name))
    }

    /// Removes a pack whose objects another holds, unless `git gc` may have seen it. That removes it itself.
    pub fn retire_pack(&self, name: &str) -> io::Result<()> {
        if self.git_is_collecting() { Ok(()) } else { self.remove_pack(name) }
    }

    /// Removes what a kill left of packs that were being written or removed. Nobody may be at either.
    pub fn remove_unindexed_packs(&self) -> io::Result<()> {
        let mut marks = disk::names(&self.marks())?;
        marks.retain(|name| !self.pack_file(name, "idx").exists());
        marks.iter().try_for_each(|name| self.remove_pack(name))
    }

    /// Whether git keeps one index of all packs. It names them, so none may go while it is there.
    pub fn has_multi_pack_index(&self) -> bool {
        ["multi-pack-index", "multi-pack-index.d"].iter().any(|name| self.pack_dir().join(name).exists())
    }

    /// A chain of such indexes, or one that gix cannot read, is taken to name every pack.
    pub fn packs_outside_multi_pack_index(&self) -> io::Result<Vec<String>> {
        let mut packs = self.packs()?;
        if self.has_multi_pack_index() {
            match gix::odb::pack::multi_index::File::at(self.pack_dir().join("multi-pack-index"), None) {
                Ok(index) if !self.pack_dir().join("multi-pack-index.d").exists() => {
                    packs.retain(|name| !index.index_names().contains(&format!("{name}.idx").into()));
                }
                _ => packs.clear(),
            }
        }
        Ok(packs)
    }

    /// Durably makes a pack of ours visible under git's name too, and returns that name.
    pub fn name_pack(&self, pack: &Path, checksum: &str) -> io::Result<String> {
        let name = format!("pack-{checksum}");
        if self.pack_file(&name, "idx").exists() {
            return Ok(name);
        }
        self.mark_pack(&name)?;
        for extension in EXTENSIONS {
            let (from, to) = (pack.with_extension(extension), self.pack_file(&name, extension));
            let linked = match fs::hard_link(&from, &to) {
                Err(error) if os::lacks_hard_links(&error) => self.copy_whole(&from, &to),
                linked => linked,
            };
            let is_optional = !matches!(extension, "pack" | "idx");
            match linked {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                Err(error) if error.kind() == ErrorKind::NotFound && is_optional => {}
                linked => linked?,
            }
        }
        disk::sync_dirs([&self.pack_dir()]).map(|()| name)
    }

    fn copy_whole(&self, from: &Path, to: &Path) -> io::Result<()> {
        let mut copy = disk::draft(&self.pack_dir(), DRAFT_PREFIX, 0o444)?;
        io::copy(&mut File::open(from)?, &mut copy)?;
        copy.as_file().sync_all()?;
        self.share(copy.path())?;
        Ok(copy.persist(to).map(drop)?)
    }

    /// Clears away the marks of packs that `git gc` has replaced, and the shields that kills left.
    pub fn tidy_marks(&self) -> io::Result<()> {
        for name in disk::names(&self.marks())? {
            if disk::age(&self.marks().join(&name)).is_none_or(|age| age < STALE_AFTER) {
                continue;
            }
            if !self.is_kept_by_user(&name) {
                disk::remove(&self.pack_file(&name, "keep"))?;
            }
            if !self.pack_file(&name, "idx").exists() {
                self.remove_pack(&name)?;
            }
        }
        Ok(())
    }

    pub fn is_kept_by_user(&self, name: &str) -> bool {
        fs::read(self.pack_file(name, "keep")).is_ok_and(|reason| reason != SHIELD.as_bytes())
    }

    /// Whether `git gc` is running, and so may delete any object that no ref led to when it looked.
    pub fn git_is_collecting(&self) -> bool {
        let file = self.location.common_dir().join("gc.pid");
        let has_ended = || {
            let owner = fs::read_to_string(&file).unwrap_or_default();
            let here = owner.split_once(' ').filter(|(_, host)| host.trim() == os::host_name());
            here.and_then(|(pid, _)| pid.parse().ok()).is_some_and(|pid| !os::process::is_alive(pid))
        };
        disk::age(&file).is_some_and(|age| age < SURELY_COLLECTING || (age < STALE_AFTER && !has_ended()))
    }

    fn marks(&self) -> PathBuf {
        self.location.file(LocalFile::PackMarks)
    }
}
