//! Mending the record. Only its newest files count, so it starts a new history with those that can be read.
//!
//! Going back to the last whole commit, as the zone does, would give up every session since the damaged one,
//! and there are no working files to save them from.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::Result;
use gix::bstr::{BStr, BString};
use gix::objs::{Kind, Tree, TreeRef};

use super::{broken_refs, intact_object, remove_debris, zone_commits};
use crate::format::{self, Action, Actor, Settings, Time};
use crate::os::disk;
use crate::state::Lock;
use crate::store::repository::packs::MULTI_PACK_INDEX;
use crate::store::{Oid, Store};

/// Starts the names of the files that a mending has set aside, in the folder of packs. `forget` deletes them.
const SET_ASIDE: &str = "damaged-";

struct Salvage<'s> {
    store: &'s Store,
    /// The trees of the commits that can be read, the newest first.
    roots: Vec<Oid>,
    lost: HashSet<Oid>,
}

/// Keeps the newest version of each file that is intact. The old objects are set aside, and none is deleted.
pub fn salvage(record: &Store, now: Time) -> Result<()> {
    let (_packing, lock) = (record.lock(Lock::Packing)?, record.lock_writes()?);
    remove_debris(record, &lock)?;
    if broken_refs(record)?.is_empty() {
        return Ok(());
    }
    let mut salvage = Salvage { store: record, roots: roots(record)?, lost: HashSet::new() };
    let mut files = record.snapshot(None)?;
    if let Some(tree) = salvage.newest_intact(&mut Vec::new(), Kind::Tree)? {
        files = record.snapshot(Some(record.add_commit(tree, &[], "", record.user(now), None)?))?;
    }
    if files.blob_id(&Settings::path())?.is_none() {
        files.put_clean(&Settings::path(), Settings::format_line())?;
    }
    let message = Action::new(Actor::User, format::Kind::Journal, "what was left after damage").message();
    let commit = record.add_commit(files.root.id(record)?, &[], &message, record.user(now), None)?;
    record.keep_commit(&lock, &record.branch_ref(), commit)?;
    set_aside_all_but(record, commit)
}

/// The line that leads to the tip comes first. Then come the commits that a lost one has cut off from it.
fn roots(record: &Store) -> Result<Vec<Oid>> {
    let mut commits = zone_commits(record)?;
    // The others are ledgers, and parts that were sent or fetched.
    commits.retain(|_, commit| Action::parse(&commit.message).kind == format::Kind::Journal);
    let (mut roots, mut next) = (Vec::new(), record.read_ref(&record.branch_ref()).ok().flatten());
    loop {
        while let Some(commit) = next.and_then(|id| commits.remove(&id)) {
            roots.push(commit.tree);
            next = commit.parents.first().copied();
        }
        // Those that are left may hold what was forgotten.
        if record.owes_purge() && !roots.is_empty() {
            return Ok(roots);
        }
        let parents: HashSet<&Oid> = commits.values().flat_map(|commit| &commit.parents).collect();
        let ends = commits.values().filter(|commit| !parents.contains(&commit.id));
        let Some(end) = ends.max_by_key(|commit| (commit.time, commit.id)) else { return Ok(roots) };
        next = Some(end.id);
    }
}

impl Salvage<'_> {
    /// The newest version of what is at `path`, without whatever cannot be read in it.
    fn newest_intact(&mut self, path: &mut Vec<BString>, kind: Kind) -> Result<Option<Oid>> {
        for index in 0..self.roots.len() {
            let version =
                path.iter().try_fold(self.roots[index], |tree, name| self.entry(tree, name.as_ref()));
            if let Some(id) = version
                && let Some(kept) = self.kept(id, path, kind)?
            {
                return Ok(Some(kept));
            }
        }
        Ok(None)
    }

    /// What one version becomes. `None` if it cannot be read itself.
    fn kept(&mut self, id: Oid, path: &mut Vec<BString>, kind: Kind) -> Result<Option<Oid>> {
        if kind == Kind::Blob {
            return Ok(self.content(id).map(|_| id));
        }
        let Some(old) = self.tree(id) else { return Ok(None) };
        let mut new = Tree::empty();
        for mut entry in old.entries.iter().cloned() {
            let kind = if entry.mode.is_tree() { Kind::Tree } else { Kind::Blob };
            path.push(entry.filename.clone());
            let kept = match self.kept(Oid(entry.oid), path, kind)? {
                None => self.newest_intact(path, kind)?,
                kept => kept,
            };
            path.pop();
            if let Some(kept) = kept {
                entry.oid = kept.0;
                new.entries.push(entry);
            }
        }
        if new == old { Ok(Some(id)) } else { self.store.add_encoded(&new).map(Some) }
    }

    fn entry(&mut self, tree: Oid, name: &BStr) -> Option<Oid> {
        self.tree(tree)?.entries.iter().find(|entry| entry.filename == name).map(|entry| Oid(entry.oid))
    }

    fn tree(&mut self, id: Oid) -> Option<Tree> {
        Some(TreeRef::from_bytes(&self.content(id)?, id.0.kind()).ok()?.into_owned())
    }

    /// A read that fails is tried several times, so what is lost is remembered.
    fn content(&mut self, id: Oid) -> Option<Vec<u8>> {
        let object = if self.lost.contains(&id) { None } else { intact_object(self.store, id) };
        if object.is_none() {
            self.lost.insert(id);
        }
        object.map(|object| object.data)
    }
}

/// A corrupt object would fail every packing, and would hide the sound copy that a remote may bring.
fn set_aside_all_but(record: &Store, commit: Oid) -> Result<()> {
    let dir = record.packs().dir();
    disk::remove(&dir.join(MULTI_PACK_INDEX))?;
    let kept = record.packs().write(&["--revs", "--no-reuse-object"], format!("{commit}\n"))?;
    let mut files: Vec<(PathBuf, String)> =
        record.loose_objects().map(|id| (record.loose_path(id), id.to_string())).collect();
    for pack in record.packs().all()?.iter().filter(|pack| !kept.contains(&pack.name)) {
        files.extend(["idx", "pack"].map(|part| (pack.file(part), format!("{}-{part}", pack.name))));
    }
    for (file, name) in files.into_iter().filter(|(file, _)| file.exists()) {
        disk::rename(file, dir.join(format!("{SET_ASIDE}{name}")))?;
    }
    Ok(disk::sync_dirs([&dir])?)
}
