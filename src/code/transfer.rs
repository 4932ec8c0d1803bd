//! Taking snapshots in from a remote, and sending them there, sealed.
//!
//! All of a person's machines share one inventory on a remote. It is in the sealed ref `code`, with the newest
//! objects. Older objects are in *parts*, `code-RANDOM`, which never change. A sending merges what is there,
//! and replaces `code` on condition that nobody else has, so it needs no lock. A new part takes in those
//! before it that are not twice its size, so a sending costs about what is new, and parts stay few.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;

use super::ledger::{self, CodeLedger, Part, RemoteIndex};
use super::{keep, plain, remove, setting, take};

use crate::format::{Settings, Time, text, worktree};
use crate::os::disk;
use crate::sealed::{Key, Locked, Overtaken, Passphrases, SealedRef, Vault};
use crate::store::{CodeSnapshot, CodeStore, Inventory, Oid, Remote, Store, TransferOptions};
use crate::zone::{Zone, remote};

const HEAD: &str = "code";

/// Beyond this many bytes or snapshots, what is new makes a part. The count is well below the number of earlier
/// snapshots that are kept, so that some part always has one to show which objects need no sending.
const LARGEST_HEAD: u64 = 256_000;
const MOST_IN_HEAD: usize = 20;

/// What became of the snapshots in a sending.
#[derive(Serialize)]
pub struct Sent {
    pub remote: String,
    /// How many the remote gained.
    pub snapshots: usize,
    /// Why there was no key, so that all stayed here.
    pub locked: Option<Locked>,
}

/// Who is there for a transfer.
#[derive(Clone, Copy)]
pub struct Transfer<'a> {
    pub zone: &'a Zone,
    pub options: TransferOptions,
    pub passphrases: &'a Passphrases,
}

impl Transfer<'_> {
    /// The remotes that may have snapshots.
    pub fn remotes(&self) -> Result<Vec<Remote>> {
        let (project, mut seen) = (self.zone.store(), HashSet::new());
        let chosen = setting::remote(project)?.into_iter().chain(remote::remembered(project)?);
        let known = CodeLedger::all(project)?.into_iter().map(|(remote, _)| remote);
        let all = chosen.chain(project.named_remotes()?).chain(known);
        Ok(all.filter(|remote| seen.insert(remote.key().to_owned())).collect())
    }

    /// Takes in the snapshots of every remote. One that is out of reach or locked is only mentioned.
    pub fn fetch(&self) -> Result<()> {
        plain::take_over_local(self.zone.store(), self.zone.now())?;
        for remote in self.remotes()? {
            let trouble = match self.fetch_from(&remote) {
                Ok(None | Some(Locked::NoRecord)) => continue,
                Ok(Some(locked)) => {
                    let (why, remedy) = locked.explained(&remote.label());
                    format!("{why}; {remedy}")
                }
                Err(error) => text::one_line(&format!("{error:#}")),
            };
            self.zone.notice(format!("no snapshots were fetched: {trouble}"));
        }
        Ok(())
    }

    /// Returns why there was no key, if one was needed.
    pub fn fetch_from(&self, remote: &Remote) -> Result<Option<Locked>> {
        self.vault(remote)?.retrying(|vault| {
            let mut ledger = CodeLedger::read(vault.store, remote);
            plain::receive(vault, &mut ledger, self.zone.now())?;
            if !vault.refs.iter().any(|it| it.name.starts_with(HEAD)) && ledger.refs.is_empty() {
                return Ok(None);
            }
            match vault.unlock(self.passphrases, false)? {
                Ok(key) => self.receive(vault, &key, &mut ledger).map(|_| None),
                Err(locked) => Ok(Some(locked)),
            }
        })
    }

    /// Sends the snapshots to `remote`, which must be the one that the user chose for them.
    pub fn send(&self, remote: &Remote) -> Result<Sent> {
        self.exchange(remote, true)
    }

    /// Takes what was dropped off every remote that still has it, and sends those remotes nothing new.
    pub fn send_removals(&self) -> Result<()> {
        let project = self.zone.store();
        for remote in remove::remotes_behind(project)? {
            let failure = || format!("{} still has snapshots that were removed here", remote.label());
            if let Some(locked) = self.exchange(&remote, false).with_context(failure)?.locked {
                return Err(locked.refusal(&remote.label()).context(failure()));
            }
        }
        Ok(())
    }

    /// Runs `reset`, which gives the user's record on `remote` a new key, and seals the snapshots under that
    /// key: there, and on their own remote.
    pub fn around_new_key<T>(&self, remote: &Remote, reset: impl FnOnce() -> Result<T>) -> Result<T> {
        let (project, other) = (self.zone.store(), self.other_remote(remote)?);
        let with_old_key = Transfer { passphrases: &Passphrases::default(), ..*self };
        let mut locked = Vec::new();
        for remote in other.iter().chain([remote]) {
            locked.extend(with_old_key.fetch_from(remote)?.map(|_| remote));
            // The ledger says so first, so that the next push completes a reset that is cut short.
            let mut ledger = CodeLedger::read(project, remote);
            if !ledger.refs.is_empty() {
                ledger.owes_all = true;
                ledger.save(project, remote)?;
            }
        }
        let done = reset()?;
        if let Some(other) = &other {
            self.vault(other)?.take_newest_key()?;
        }
        // What this clone could not open has been copied aside, for the old passphrase.
        let owner = Key::all(project)?.into_iter().next().map(|key| key.owner).unwrap_or_default();
        for remote in locked {
            let mut vault = self.vault(remote)?;
            vault.delete(&vault.named(&owner, HEAD))?;
        }
        let chosen = setting::remote(project)?;
        if chosen.as_ref().is_none_or(|chosen| !chosen.is_same(remote)) {
            with_old_key.exchange(remote, false)?;
        }
        chosen.iter().try_for_each(|chosen| with_old_key.send(chosen).map(drop)).map(|()| done)
    }

    /// After the key on `remote` has been given a new passphrase, does the same on the remote of the snapshots.
    pub fn follow_new_passphrase(&self, remote: &Remote) -> Result<()> {
        let Some(other) = self.other_remote(remote)? else { return Ok(()) };
        self.vault(&other)?.unlock(&Passphrases::default(), true).map(drop)
    }

    fn other_remote(&self, remote: &Remote) -> Result<Option<Remote>> {
        Ok(setting::remote(self.zone.store())?.filter(|chosen| !chosen.is_same(remote)))
    }

    fn vault<'v>(&'v self, remote: &'v Remote) -> Result<Vault<'v>> {
        Vault::open(self.zone, remote, self.options)
    }

    fn exchange(&self, remote: &Remote, sends_all: bool) -> Result<Sent> {
        let (project, now) = (self.zone.store(), self.zone.now());
        let mut sent = Sent { remote: remote.label(), snapshots: 0, locked: None };
        if sends_all && CodeStore::open(project)?.is_none() {
            take::take(project, now)?;
        }
        self.vault(remote)?.retrying(|vault| {
            let mut ledger = CodeLedger::read(project, remote);
            plain::remove_dropped(vault, &mut ledger)?;
            if !sends_all && ledger.refs.is_empty() {
                return Ok(());
            }
            let key = match vault.unlock(self.passphrases, true)? {
                Ok(key) => key,
                Err(locked) => {
                    sent.locked = Some(locked);
                    return Ok(());
                }
            };
            let had = ledger.index.inventory.clone();
            let has_own_news = self.receive(vault, &key, &mut ledger)?;
            if sends_all
                && (ledger::note_deleted_branches(project, remote, &vault.other_refs)? || has_own_news)
            {
                take::take(project, now)?;
            }
            let has = ledger.index.inventory.clone();
            let was_there = |id: &Oid| had.snapshots.contains_key(id) || has.snapshots.contains_key(id);
            let is_wanted =
                |it: &CodeSnapshot| sends_all || was_there(&it.id) || it.entry.formerly.iter().any(was_there);
            sent.snapshots = self.replace_head(vault, &key, &mut ledger, &is_wanted)?;
            vault.leave_branches(&key.owner);
            Ok(())
        })?;
        Ok(sent)
    }

    /// Returns whether a snapshot of this very clone came, as one does after a backup has been put back.
    fn receive(&self, vault: &mut Vault, key: &Key, ledger: &mut CodeLedger) -> Result<bool> {
        let (project, listed) = (self.zone.store(), vault.named(&key.owner, HEAD));
        let commits = BTreeSet::from_iter(listed.iter().map(|it| it.commit));
        if commits == ledger.refs {
            return Ok(false);
        }
        let mark = keep::packing_mark(project);
        let is_unread = |it: &&SealedRef| {
            it.name == HEAD || mark != ledger.packing_mark || !ledger.refs.contains(&it.commit)
        };
        let unread = Vec::from_iter(listed.iter().filter(is_unread).cloned());
        vault.fetch(&unread)?;
        let mut code = CodeStore::lock(project)?;
        if keep::packing_mark(project) != mark {
            return Err(Overtaken.into());
        }
        let (mut heads, mut parts, mut damage) = (Vec::new(), Vec::new(), Vec::new());
        for sealed in &unread {
            match vault.unseal(key, sealed)? {
                Some(bundle) if sealed.name == HEAD => heads.push(read_index(&mut code, sealed, &bundle)?),
                Some(bundle) => parts.push(read_index(&mut code, sealed, &bundle)?),
                None => damage.push(format!("{} is damaged", sealed.full_name)),
            }
        }
        let is_listed = |part: &Part| listed.iter().any(|it| it.name == part.name);
        if !heads.iter().flat_map(|head| &head.parts).all(is_listed) {
            damage.push("a part is missing".into());
        }
        // Each part has the inventory of its day, which is better than none.
        let indexes = if heads.is_empty() { &parts } else { &heads };
        let mut theirs = Inventory::default();
        indexes.iter().for_each(|index| theirs.add(&index.inventory));
        if damage.is_empty() && theirs.last_order < ledger.index.inventory.last_order {
            damage.push("some are gone, as if the remote was rolled back".into());
        }
        let dropped_before = code.dropped.len();
        let has_own_news = merge(&mut code, &ledger.index.inventory, &theirs, &mut damage);
        keep::save_and_tidy(&mut code, self.zone.now())?;
        let in_parts = indexes.iter().flat_map(|index| &index.parts).flat_map(|part| &part.snapshots);
        let has_read_dropped = in_parts.chain(theirs.snapshots.keys()).any(|id| code.dropped.contains(id));
        if has_read_dropped || code.dropped.len() > dropped_before {
            keep::repack(&mut code, self.zone.now())?;
        }
        // There are two heads when one machine wrote a hidden ref, and another a branch.
        let is_sound = damage.is_empty() && heads.len() == 1;
        ledger.owes_all = !is_sound;
        if is_sound {
            ledger.index = heads.remove(0);
        } else {
            let kept = code.inventory().snapshots;
            theirs.snapshots.retain(|id, _| kept.contains_key(id));
            ledger.index = RemoteIndex { inventory: theirs, ..RemoteIndex::default() };
        }
        (ledger.refs, ledger.packing_mark) = (commits, mark);
        ledger.save(project, vault.remote)?;
        if let Some(damage) = damage.first() {
            let remote = vault.remote.label();
            self.zone.notice(format!(
                "your snapshots on {remote}: {damage}; the rest were read, and a push sends all that this clone has"
            ));
        }
        Ok(has_own_news)
    }

    /// Leaves on the remote those of the user's snapshots that are wanted. Returns how many it gained.
    fn replace_head(
        &self,
        vault: &mut Vault,
        key: &Key,
        ledger: &mut CodeLedger,
        is_wanted: &dyn Fn(&CodeSnapshot) -> bool,
    ) -> Result<usize> {
        let project = self.zone.store();
        let code = CodeStore::lock(project)?;
        let wanted = Vec::from_iter(code.snapshots.iter().filter(|it| it.is_mine() && is_wanted(it)));
        let snapshots = wanted.iter().map(|it| (it.id, it.entry.clone())).collect();
        let inventory = Inventory { snapshots, ..code.inventory() };
        let owes_all = ledger.owes_all || ledger.sealed().any(|id| code.dropped.contains(&id));
        if inventory == ledger.index.inventory && !owes_all {
            return Ok(0);
        }
        let gained = wanted.iter().filter(|it| !ledger.has(it.id)).count();
        let parts = if owes_all { Vec::new() } else { parts_to_keep(&code, ledger, self.zone.now()) };
        let mut index = RemoteIndex { format: Settings::FORMAT, inventory, parts };
        let files = [vault.scratch_file("part.bundle")?, vault.scratch_file("head.bundle")?];
        let new_part = write_bundles(&code, &wanted, &mut index, &files, self.zone.now())?;
        drop(code);

        let listed = vault.named(&key.owner, HEAD);
        let is_kept = |it: &SealedRef| index.parts.iter().any(|part| part.name == it.name);
        let (mut current, mut spent): (Vec<_>, Vec<_>) = listed.iter().cloned().partition(is_kept);
        if let Some(name) = new_part {
            current.push(vault.seal(key, &name, &files[0])?);
        }
        let head = vault.seal(key, HEAD, &files[1])?;
        spent.retain(|it| it.full_name != head.full_name);
        let deleted = vault.delete(&spent);
        current.extend(spent.into_iter().filter(|it| vault.refs.contains(it)).chain([head]));
        ledger.refs = current.iter().map(|it| it.commit).collect();
        // A part that could not be deleted does harm only if it holds what was dropped.
        (ledger.index, ledger.owes_all) = (index, owes_all && deleted.is_err());
        ledger.save(project, vault.remote)?;
        if ledger.owes_all { deleted.map(|()| gained) } else { Ok(gained) }
    }
}

/// Whether the remote of the snapshots is not known to have all that this clone keeps. It uses no network.
pub fn is_due(project: &Store, remote: &Remote) -> Result<bool> {
    let Some(code) = CodeStore::open(project)? else { return Ok(true) };
    let ledger = CodeLedger::read(project, remote);
    let is_confirmed = |it: &CodeSnapshot| ledger.index.inventory.snapshots.get(&it.id) == Some(&it.entry);
    Ok(ledger.owes_all || !code.snapshots.iter().filter(|it| it.is_mine()).all(is_confirmed))
}

fn read_index(code: &mut CodeStore, sealed: &SealedRef, bundle: &Path) -> Result<RemoteIndex> {
    let index: RemoteIndex = serde_json::from_slice(&code.read_bundle(bundle)?)?;
    sealed.refuse_newer(index.format).map(|()| index)
}

/// Applies to the store what has happened on a remote since it `had` one inventory, and now has `theirs`.
/// Returns whether a snapshot of this clone came.
fn merge(code: &mut CodeStore, had: &Inventory, theirs: &Inventory, damage: &mut Vec<String>) -> bool {
    let place = code.project.place();
    let is_of_this_clone = |it: &CodeSnapshot| it.clone_name() == worktree::clone_of(&place);
    let mut merged = code.inventory();
    let is_new = |id: &Oid| !merged.snapshots.contains_key(id) && !had.snapshots.contains_key(id);
    let mut new = Vec::new();
    for (id, entry) in theirs.snapshots.iter().filter(|(id, _)| is_new(id) && !code.dropped.contains(id)) {
        match code.read(*id, entry.clone()) {
            Some(snapshot) => new.push(snapshot),
            None => damage.push(format!("the snapshot {} is missing", id.short())),
        }
    }
    let new = code.whole_among(new, damage);
    let has_own_news = new.iter().any(is_of_this_clone);
    merged.add(theirs);
    code.snapshots.extend(new);
    code.snapshots.retain_mut(|snapshot| {
        let Some(entry) = merged.snapshots.remove(&snapshot.id) else { return false };
        snapshot.entry = entry;
        // Only this clone decides when its own snapshots expire.
        let has_expired =
            had.snapshots.contains_key(&snapshot.id) && !theirs.snapshots.contains_key(&snapshot.id);
        !has_expired || is_of_this_clone(snapshot) || !damage.is_empty()
    });
    (code.dropped, code.last_order) = (merged.dropped, merged.last_order);
    has_own_news
}

/// The parts that need not be written again. What has expired leaves a remote when its part does.
fn parts_to_keep(code: &CodeStore, ledger: &CodeLedger, now: Time) -> Vec<Part> {
    let parts = &ledger.index.parts;
    if parts.iter().map(|part| part.bytes).sum::<u64>() > 2 * code.size_on_disk().1 + LARGEST_HEAD {
        return Vec::new();
    }
    let kept = HashSet::<Oid>::from_iter(code.snapshots.iter().map(|it| it.id));
    let is_stale =
        |part: &Part| now - part.at > keep::KEPT_FOR && !part.snapshots.iter().all(|id| kept.contains(id));
    parts.iter().take_while(|part| !is_stale(part)).cloned().collect()
}

/// Writes the head and, if it would be large, a new part. Returns that part's name, and adds it to `index`.
fn write_bundles(
    code: &CodeStore,
    wanted: &[&CodeSnapshot],
    index: &mut RemoteIndex,
    [part, head]: &[PathBuf; 2],
    now: Time,
) -> Result<Option<String>> {
    loop {
        let in_parts = HashSet::<Oid>::from_iter(index.parts.iter().flat_map(|it| &it.snapshots).copied());
        let (held, new): (Vec<&CodeSnapshot>, Vec<_>) =
            wanted.iter().partition(|it| in_parts.contains(&it.id));
        code.write_bundle(&new, &held, &serde_json::to_vec(index)?, head)?;
        let bytes = head.metadata()?.len();
        if new.is_empty() || (bytes <= LARGEST_HEAD && new.len() <= MOST_IN_HEAD) {
            return Ok(None);
        }
        let mut joined = bytes;
        while let Some(last) = index.parts.pop_if(|last| last.bytes <= 2 * joined) {
            joined += last.bytes;
        }
        if joined == bytes {
            let name = format!("{HEAD}-{:016x}", fastrand::u64(..));
            index.parts.push(Part {
                name: name.clone(),
                at: now,
                bytes,
                snapshots: new.iter().map(|it| it.id).collect(),
            });
            disk::rename(head, part)?;
            code.write_bundle(&[], &[], &serde_json::to_vec(index)?, head)?;
            return Ok(Some(name));
        }
    }
}
