//! The packs of a repository, and which of them atwz made.
//!
//! Ours have git's own names, as JGit and go-git read no others. So an empty file of the same name in the
//! state folder *marks* each one. Only marked packs are ever merged.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

use super::Repository;
use crate::os::{self, disk};
use crate::state::LocalFile;
use crate::store::oid::Oid;

/// `git pack-objects` names a pack with this, until it is marked. It lies beside the folder of packs,
/// where git does not look: `git gc` fails if a pack that it has seen goes away.
pub const NEW_PREFIX: &str = ".tmp-atwz-";

/// Our own drafts of packs. `git prune` clears away any file here that starts with `tmp_`.
pub const DRAFT_PREFIX: &str = "tmp_pack_atwz_";

/// git's one index of many packs. A chain of them is in a folder of this name with `.d`.
pub const MULTI_PACK_INDEX: &str = "multi-pack-index";

/// About sixty commits of the zone. Each loose object takes a disk block, so these come to some 2 MB.
pub const OBJECTS_PER_PACKING: usize = 500;

/// A pack counts as so many objects at least, since a reader may have to open every pack.
const PACK_WEIGHT: usize = 25;

/// A pack's files. git sees it once it has an index, so that goes first.
const EXTENSIONS: [&str; 7] = ["idx", "pack", "bitmap", "rev", "mtimes", "promisor", "keep"];

/// What a `.keep` file of ours says.
const KEEP_REASON: &str = "atwz is writing\n";

/// No write takes this long, so an older draft, `.keep` file or `gc.pid` was left by a kill.
pub const STALE_AFTER: Duration = Duration::from_secs(12 * 3600);

/// A younger `gc.pid` is believed even if its process cannot be seen, as from inside a sandbox.
const SURELY_COLLECTING: Duration = Duration::from_secs(600);

/// The folder of packs.
#[derive(Clone, Copy)]
pub struct Packs<'r>(&'r Repository);

/// One pack, which need not exist yet.
pub struct Pack<'r> {
    repository: &'r Repository,
    /// Without an extension.
    pub name: String,
}

/// Keeps `git gc` off a pack that no ref leads to yet, as `git fetch` does, until it is dropped.
pub struct KeepFile(PathBuf);

impl Drop for KeepFile {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

impl Repository {
    pub fn packs(&self) -> Packs<'_> {
        Packs(self)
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
}

impl<'r> Packs<'r> {
    pub fn dir(self) -> PathBuf {
        self.0.location.objects_dir().join("pack")
    }

    pub fn named(self, name: &str) -> Pack<'r> {
        Pack { repository: self.0, name: name.to_owned() }
    }

    pub fn all(self) -> io::Result<Vec<Pack<'r>>> {
        let files = disk::names(&self.dir())?;
        Ok(files.iter().filter_map(|file| file.strip_suffix(".idx")).map(|name| self.named(name)).collect())
    }

    /// Those that have a mark, whether or not they still exist.
    pub fn marked(self) -> io::Result<Vec<Pack<'r>>> {
        let marks = disk::names(&self.0.location.file(LocalFile::PackMarks))?;
        Ok(marks.iter().map(|name| self.named(name)).collect())
    }

    /// Those that no multi-pack-index names, and so may be removed.
    /// A chain of such indexes, or one that gix cannot read, is taken to name every pack.
    pub fn outside_multi_pack_index(self) -> io::Result<Vec<Pack<'r>>> {
        let (mut packs, file) = (self.all()?, self.dir().join(MULTI_PACK_INDEX));
        if file.with_extension("d").exists() {
            packs.clear();
        } else if file.exists() {
            let index = gix::odb::pack::multi_index::File::at(file, None);
            let is_outside = |name: PathBuf| index.as_ref().is_ok_and(|it| !it.index_names().contains(&name));
            packs.retain(|pack| is_outside(format!("{}.idx", pack.name).into()));
        }
        Ok(packs)
    }

    /// Has `git pack-objects` write packs of ours, and returns their names once they are durable.
    pub fn write(self, options: &[&str], input: String) -> Result<Vec<String>> {
        let start = self.0.location.objects_dir().join(format!("{NEW_PREFIX}{}", std::process::id()));
        let words =
            ["pack-objects", "--quiet", "--local", "--non-empty", "--delta-base-offset", "--threads=1"];
        let git = self.0.git(words).args(options).args([&start]).env("GIT_NO_LAZY_FETCH", "1");
        let git = git.settings(["pack.writeReverseIndex=false", "pack.useBitmaps=false"]);
        self.0.create_dir(&self.dir())?;
        let mut names = Vec::new();
        for checksum in git.input(input).run()?.lines() {
            let pack = self.named(&format!("pack-{checksum}"));
            pack.move_in(Path::new(&format!("{}-{checksum}.pack", start.display())))?;
            names.push(pack.name);
        }
        disk::sync_dirs([&self.dir()])?;
        Ok(names)
    }

    /// Writes what the ref `name` leads to as a bundle, which is a pack that can travel as one file.
    pub fn write_bundle(self, name: &str, file: &Path) -> Result<()> {
        let create = self.0.git(["bundle", "create", "--quiet"]).args([file, Path::new(name)]);
        create.settings(["pack.threads=1"]).run().map(drop)
    }

    /// Takes in the objects of a bundle, and returns the first one that it names. It sets no ref.
    pub fn read_bundle(self, file: &Path) -> Result<Oid> {
        let listing = self.0.git(["bundle", "unbundle"]).args([file]).run()?;
        self.count_pack(0);
        listing.split(' ').next().context("the bundle names no commit")?.parse()
    }

    /// Adds a new pack to the tally, or whatever git has fetched, of which the number of `objects` is not known.
    pub fn count_pack(self, objects: usize) {
        self.count_unpacked(objects.clamp(PACK_WEIGHT, OBJECTS_PER_PACKING));
    }

    /// Adds to the tally that tells when to pack again.
    pub fn count_unpacked(self, objects: usize) {
        let tally = self.0.location.file(LocalFile::UnpackedTally);
        let tally = self.0.open_state_file(&tally, File::options().append(true));
        // A tally that falls short only delays a packing.
        let _ = tally.and_then(|mut file| file.write_all(&vec![b'.'; objects]));
    }

    /// Clears away the marks of packs that `git gc` has replaced, and the `.keep` files that kills left.
    pub fn tidy_marks(self) -> io::Result<()> {
        for pack in self.marked()? {
            if disk::age(&pack.mark_file()).is_none_or(|age| age < STALE_AFTER) {
                continue;
            }
            if !pack.file("idx").exists() {
                pack.remove()?;
            } else if !pack.is_kept_by_user() {
                disk::remove(&pack.file("keep"))?;
            }
        }
        Ok(())
    }
}

impl Pack<'_> {
    pub fn file(&self, extension: &str) -> PathBuf {
        self.repository.packs().dir().join(format!("{}.{extension}", self.name))
    }

    pub fn objects(&self) -> Result<Vec<Oid>> {
        let index = gix::odb::pack::index::File::at(self.file("idx"), self.repository.repo.object_hash())?;
        Ok(index.iter().map(|entry| Oid(entry.oid)).collect())
    }

    pub fn is_ours(&self) -> bool {
        self.repository.location.is_bare() || self.mark_file().exists()
    }

    pub fn is_kept_by_user(&self) -> bool {
        fs::read(self.file("keep")).is_ok_and(|reason| reason != KEEP_REASON.as_bytes())
    }

    /// The mark goes last, so that what a kill leaves of the pack is still known to be ours.
    pub fn remove(&self) -> io::Result<()> {
        self.mark()?;
        EXTENSIONS.iter().try_for_each(|extension| disk::remove(&self.file(extension)))?;
        disk::remove(&self.mark_file())
    }

    pub(super) fn mark(&self) -> io::Result<()> {
        self.repository.create_dir(&self.repository.location.file(LocalFile::PackMarks))?;
        File::options().append(true).create(true).open(self.mark_file()).map(drop)
    }

    pub(super) fn keep(&self) -> io::Result<KeepFile> {
        let keep = KeepFile(self.file("keep"));
        fs::write(&keep.0, KEEP_REASON).map(|()| keep)
    }

    /// Gives a new `.pack` file and its index this pack's name, unless the same pack is there already.
    fn move_in(&self, new: &Path) -> io::Result<()> {
        if self.file("idx").exists() {
            return disk::remove(&new.with_extension("idx")).and_then(|()| disk::remove(new));
        }
        self.mark()?;
        disk::rename(new, self.file("pack"))?;
        disk::rename(new.with_extension("idx"), self.file("idx"))
    }

    fn mark_file(&self) -> PathBuf {
        self.repository.location.file(LocalFile::PackMarks).join(&self.name)
    }
}
