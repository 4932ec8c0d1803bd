//! Moving the objects of snapshots: in from the project, out to it, to and from bundles, and into one pack.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use gix::objs::Kind;

use super::{CodeSnapshot, CodeStore, Contents};
use crate::os::disk;
use crate::state::LocalFile;
use crate::store::Oid;
use crate::store::repository::git::Git;

impl CodeStore<'_> {
    /// Copies from the project what `new` snapshots hold, so that the user may delete it there.
    pub fn copy_in(&self, new: &[CodeSnapshot]) -> Result<()> {
        if new.is_empty() {
            return Ok(());
        }
        self.fetch_trees(new.iter().flat_map(|snapshot| &snapshot.entry.bases))?;
        let held = self.snapshots.iter().filter(|it| it.is_latest() && self.missing_bases(it).is_empty());
        let mut objects = Contents::beyond(self, held)?.add(new)?;
        objects.retain(|(id, ..)| !self.store.pending.borrow().contains_key(id));
        self.project.fetch_objects(objects.iter().map(|(id, ..)| *id))?;
        self.pack_into(&self.store.packs().dir(), &objects).map(drop)
    }

    /// Has a partial clone fetch the folders of these commits, if it has the commits.
    pub fn fetch_trees<'a>(&self, commits: impl Iterator<Item = &'a Oid>) -> Result<()> {
        let here = commits.filter(|&&commit| self.project.has_commit(commit));
        self.project.fetch_objects(here.filter_map(|&commit| Some(self.project.commit(commit).ok()?.tree)))
    }

    /// Gives the project the commits of these snapshots, and what they had staged.
    pub fn copy_out(&self, snapshots: &[&CodeSnapshot]) -> Result<()> {
        let index_of = |snapshot: &&CodeSnapshot| CodeSnapshot { id: snapshot.index, ..(*snapshot).clone() };
        let mut objects = Contents::new(self).add(&Vec::from_iter(snapshots.iter().map(index_of)))?;
        objects.retain(|(id, ..)| !self.project.is_stored(*id));
        self.pack_into(&self.project.packs().dir(), &objects).map(drop)
    }

    /// Writes a git bundle of what `snapshots` hold beyond `held`. Its one ref names a blob of `index`.
    pub fn write_bundle(
        &self,
        snapshots: &[&CodeSnapshot],
        held: &[&CodeSnapshot],
        index: &[u8],
        file: &Path,
    ) -> Result<()> {
        let mut objects = Contents::beyond(self, held.iter().copied())?.add(snapshots.iter().copied())?;
        let index = Oid(self.store.repo.write_blob(index)?.detach());
        objects.push((index, Kind::Blob, String::new()));
        let version = match index.0.kind() {
            gix::hash::Kind::Sha1 => "# v2 git bundle".to_owned(),
            other => format!("# v3 git bundle\n@object-format={other}"),
        };
        let mut bundle = File::create(file).with_context(|| format!("cannot write {}", file.display()))?;
        write!(bundle, "{version}\n{index} refs/index\n\n")?;
        self.packer(&objects, "--stdout".into()).output_to(bundle).run().map(drop)
    }

    /// Takes in the objects of such a bundle, and returns its index.
    pub fn read_bundle(&mut self, file: &Path) -> Result<Vec<u8>> {
        self.own_objects.take();
        self.store.blob(self.store.packs().read_bundle(file)?)
    }

    /// How many files the store's objects are in, and their size in bytes.
    pub fn size_on_disk(&self) -> (u64, u64) {
        let sizes = self.object_files().into_iter().filter_map(|file| Some(file.metadata().ok()?.len()));
        sizes.fold((0, 0), |(files, bytes), size| (files + 1, bytes + size))
    }

    /// Deletes every object and every pin that the saved snapshots do not need.
    pub fn repack(&mut self) -> Result<()> {
        let mut objects = Contents::new(self).add(&self.snapshots)?;
        if let Some(tip) = self.store.read_ref(&self.store.branch_ref())? {
            let tree = self.store.commit(tip)?.tree;
            objects.extend([(tip, Kind::Commit, String::new()), (tree, Kind::Tree, String::new())]);
        }
        let kept = self.pack_into(&self.store.packs().dir(), &objects)?;
        let is_kept = |file: &PathBuf| kept.iter().any(|name| file.to_string_lossy().contains(name));
        let mut old = self.object_files();
        old.retain(|file| !is_kept(file));
        // git and gix see a pack for as long as it has an index.
        old.sort_by_key(|file| file.extension().is_none_or(|extension| extension != "idx"));
        for file in old {
            disk::remove(&file).with_context(|| format!("cannot remove {}", file.display()))?;
        }
        self.own_objects.take();
        // Writes leave a tally of loose objects and a mark for each pack, which this store has no use for.
        disk::remove(&self.store.location.file(LocalFile::UnpackedTally))?;
        let _ = fs::remove_dir_all(self.store.location.file(LocalFile::PackMarks));

        let needed = Vec::from_iter(self.bases().iter().map(|base| format!("{}{base}", self.pins())));
        let mut spent =
            self.project.refs(&self.pins())?.into_iter().filter(|(name, _)| !needed.contains(name));
        spent.try_for_each(|(name, _)| self.project.delete_ref(&name))
    }

    fn object_files(&self) -> Vec<PathBuf> {
        let dir = self.store.location.objects_dir();
        disk::files_under(&dir).filter(|file| !file.starts_with(dir.join("info"))).collect()
    }

    /// Durably writes these objects as packs in `dir`, and returns the checksums in their names.
    fn pack_into(&self, dir: &Path, objects: &[(Oid, Kind, String)]) -> Result<Vec<String>> {
        if objects.is_empty() {
            return Ok(Vec::new());
        }
        self.project.create_dir(dir)?;
        let checksums = self.packer(objects, dir.join("pack").into()).run()?;
        disk::sync_dirs([&dir.to_owned()])?;
        Ok(checksums.lines().map(String::from).collect())
    }

    fn packer(&self, objects: &[(Oid, Kind, String)], target: OsString) -> Git {
        let listing = objects.iter().map(|(id, _, path)| format!("{id} {}\n", path.replace('\n', " ")));
        let packer = self.store.git(["pack-objects", "--quiet", "--delta-base-offset"]).args([target]);
        // Looking for deltas between large files takes long, and seldom finds one.
        packer.settings(["pack.compression=1", "core.bigFileThreshold=1m"]).input(listing.collect::<String>())
    }
}
