//! Taking the record in from a remote, and sending it there.
//!
//! The remote has it in a few *parts*, `record-0`, `record-1` and so on. A part is a git bundle of one
//! commit with some of the record's files, whole. It needs no other part, so one that is damaged takes
//! no other with it. A push writes the new files together with those of part 0. When that would outgrow
//! its level, it takes in the next part too, which has eight times the room. So a push costs about what
//! is new, and a new clone reads one part for each eightfold of the record's size.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::ledger::{OUTGOING, RecordLedger, Unsent};
use super::unlock::{self, Locked, Passphrases};
use super::vault::SealedRef;
use super::{Key, Vault, clean};

use crate::format::journal::Forgotten;
use crate::format::{SessionDir, Settings, ZonePath};
use crate::record::{self, merge};
use crate::store::{Oid, Remote, Snapshot, Store, TransferOptions};
use crate::zone::{Zone, worktrees};

const PART: &str = "record-";
/// The room in part 0, in bytes before compression.
const SMALLEST_PART: u64 = 256_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    In,
    InAndOut,
}

/// What became of the record in one exchange.
#[derive(Default, Serialize)]
pub struct RecordTransfer {
    /// How many sessions gained steps here, and how many did on the remote.
    pub received: usize,
    pub sent: usize,
    /// Whether anything was sent at all: it may have been only pins, or the absence of something forgotten.
    pub has_sent: bool,
    /// Why there was no key.
    pub locked: Option<Locked>,
    /// What stayed on this machine for that reason.
    pub stayed: Unsent,
}

/// What a part says of itself, as its commit's message.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Manifest {
    format: u32,
    /// The id of `forgotten.txt` when it was written. Under another, it may hold what has since been forgotten.
    forgotten: Option<Oid>,
    /// The commits of the parts that it left standing, and of those whose files it took over.
    beside: Vec<String>,
    replaces: Vec<String>,
}

struct OpenedPart {
    at: SealedRef,
    files: Oid,
    manifest: Manifest,
}

/// Merges what the remote has of the record into this clone's, and with [`Direction::InAndOut`] the reverse too.
pub fn exchange_record(
    zone: &Zone,
    remote: &Remote,
    options: TransferOptions,
    passphrases: &Passphrases,
    direction: Direction,
) -> Result<RecordTransfer> {
    let mut transfer = RecordTransfer::default();
    Vault::open(zone, remote, options)?.retrying(|vault| {
        match vault.unlock(passphrases, direction == Direction::InAndOut)? {
            Ok(key) => {
                let _lock = zone.store().created_record()?.lock_exchange()?;
                transfer.received += receive(zone, vault, &key)?;
                if direction == Direction::InAndOut {
                    worktrees::record_worktrees(zone);
                    send(zone, vault, &key, &mut transfer)?;
                    vault.leave_branches(&key.owner);
                }
            }
            Err(why) => transfer.locked = Some(why),
        }
        Ok(())
    })?;
    Ok(transfer)
}

/// Seals all that this clone has under a new key and a new passphrase.
///
/// If the clone has the old key, it first takes in all that the remote has. If not, the old refs
/// are set aside under another owner, where the old passphrase still opens them.
pub fn reset(zone: &Zone, vault: &mut Vault, passphrases: &Passphrases) -> Result<RecordTransfer> {
    let (store, mut transfer) = (zone.store(), RecordTransfer::default());
    let old = vault.unlock(&Passphrases::default(), false)?.ok();
    let owner = old.as_ref().map_or_else(|| unlock::owner(store), |old| old.owner.clone());
    let key = Key::generate(owner, &passphrases.required_new_one()?)?;
    let _lock = store.created_record()?.lock_exchange()?;
    match &old {
        Some(old) => transfer.received = vault.retrying(|vault| receive(zone, vault, old))?,
        None => {
            if vault.set_aside(&key.owner)? {
                zone.notice(
                    "what this clone could not open stays on the remote, for the old passphrase".into(),
                );
            }
        }
    }
    // The ledger says so first, so that the next push completes a reset that is cut short.
    record::transact(store, |tx| {
        let mut ledger = RecordLedger::read(tx.store(), vault.remote)?;
        for part in vault.named(&key.owner, PART) {
            ledger.add_part(&part.commit.to_string(), level_of(&part), None)?;
        }
        ledger.notes.owes_all = true;
        ledger.save(tx, zone.now())
    })?;
    let key = vault.publish(key)?;
    send(zone, vault, &key, &mut transfer).map(|()| transfer)
}

/// Returns how many sessions gained steps.
fn receive(zone: &Zone, vault: &mut Vault, key: &Key) -> Result<usize> {
    let store = zone.store().created_record()?;
    let (mut ledger, listed) = (RecordLedger::read(store, vault.remote)?, vault.named(&key.owner, PART));
    let is_listed = |commit: &String| listed.iter().any(|part| part.commit.to_string() == *commit);
    let vanished: Vec<String> =
        ledger.notes.parts.keys().filter(|commit| !is_listed(commit)).cloned().collect();
    let mut new = listed.clone();
    new.retain(|part| !ledger.notes.parts.contains_key(&part.commit.to_string()));
    if new.is_empty() && vanished.is_empty() {
        return clean::finish_in_record(zone).map(|()| 0);
    }
    vault.fetch(&new)?;
    let (mut parts, mut troubles) = (Vec::new(), Vec::new());
    for at in new {
        ledger.add_part(&at.commit.to_string(), level_of(&at), None)?;
        match vault.unseal(key, &at)? {
            Some(bundle) => parts.push(read_part(store, at, &bundle)?),
            None => troubles.push(format!("{} is damaged", at.full_name)),
        }
    }
    let is_accounted_for =
        |commit: &String| is_listed(commit) || parts.iter().any(|it| it.manifest.replaces.contains(commit));
    if troubles.is_empty() && !parts.iter().flat_map(|part| &part.manifest.beside).all(is_accounted_for) {
        troubles.push("a part of it is missing".into());
    }
    let (gained, must_clean) = record::transact(zone.store(), |tx| {
        let forgotten_before = tx.blob_id(&Forgotten::path())?;
        let mut offered: BTreeMap<ZonePath, Vec<Oid>> = BTreeMap::new();
        for part in &parts {
            ledger.add_part(&part.at.commit.to_string(), level_of(&part.at), Some(part.files))?;
            for (path, blob) in ledger.files_of(&part.at.commit.to_string())? {
                offered.entry(path).or_default().push(blob);
            }
        }
        let gained = merge_all(tx, &offered)?;
        let forgotten = tx.blob_id(&Forgotten::path())?;
        let is_stale = parts.iter().any(|part| part.manifest.forgotten != forgotten);
        let must_clean = is_stale || (forgotten != forgotten_before && tx.head().is_some());
        if drop_vanished(&mut ledger, store, &vanished, &offered)? && !must_clean && troubles.is_empty() {
            troubles.push("it has lost steps that it had, as if it was rolled back".into());
        }
        for (path, blobs) in &offered {
            let merged = tx.blob_id(path)?;
            ledger.confirm(path, merged.filter(|merged| blobs.contains(merged)))?;
        }
        let keeps_older_parts = ledger.notes.parts.len() > parts.len() && forgotten != forgotten_before;
        ledger.notes.owes_all |= is_stale || keeps_older_parts || !troubles.is_empty();
        ledger.notes.forgotten = forgotten;
        if must_clean {
            // Until this is done, the files that were just merged may hold what was forgotten.
            store.owe_purge([])?;
        }
        zone.store().keep_out(&record::forgotten(tx)?.texts)?;
        record::commit(tx, "take in a remote's parts", zone.now())?;
        tx.publish()?;
        ledger.save(tx, zone.now())?;
        Ok((gained, must_clean))
    })?;
    if must_clean {
        clean::finish_in_record(zone)?;
    }
    for trouble in troubles {
        let remote = vault.remote.label();
        zone.notice(format!("your sealed record on {remote}: {trouble}; the rest was read, and a push sends all that this clone has"));
    }
    Ok(gained)
}

fn read_part(store: &Store, at: SealedRef, bundle: &Path) -> Result<OpenedPart> {
    let commit = store.commit(store.packs().read_bundle(bundle)?)?;
    let manifest: Manifest = serde_json::from_str(&commit.message)?;
    at.refuse_newer(manifest.format)?;
    Ok(OpenedPart { at, files: commit.tree, manifest })
}

/// Merges each offered version into the record's file. Returns how many sessions changed.
fn merge_all(record: &mut Snapshot, offered: &BTreeMap<ZonePath, Vec<Oid>>) -> Result<usize> {
    let (store, mut sessions) = (record.store(), BTreeSet::new());
    for (path, blobs) in offered {
        let before = record.blob_id(path)?;
        for &theirs in blobs {
            match record.blob_id(path)? {
                Some(ours) if ours == theirs => {}
                Some(ours) => {
                    record.put_clean(path, merge::file(path, &store.blob(ours)?, &store.blob(theirs)?))?
                }
                None => record.link(path, theirs)?,
            }
        }
        if record.blob_id(path)? != before {
            sessions.extend(SessionDir::around(path));
        }
    }
    Ok(sessions.len())
}

/// Takes the parts that the remote no longer has off the ledger. Returns whether one held something
/// that none of the new parts does.
fn drop_vanished(
    ledger: &mut RecordLedger,
    store: &Store,
    vanished: &[String],
    offered: &BTreeMap<ZonePath, Vec<Oid>>,
) -> Result<bool> {
    let mut has_lost = false;
    for part in vanished {
        for (path, old) in ledger.files_of(part)? {
            let covers = |&new: &Oid| {
                let both = store.blob(old).and_then(|old| Ok((old, store.blob(new)?)));
                new == old || both.is_ok_and(|(old, new)| merge::file(&path, &old, &new) == new)
            };
            has_lost |= !offered.get(&path).is_some_and(|versions| versions.iter().any(covers));
            ledger.confirm(&path, None)?;
        }
        ledger.remove_part(part)?;
    }
    Ok(has_lost)
}

fn send(zone: &Zone, vault: &mut Vault, key: &Key, transfer: &mut RecordTransfer) -> Result<()> {
    let store = zone.store().created_record()?;
    let (mut ledger, tip) = (RecordLedger::read(store, vault.remote)?, record::snapshot(zone.store())?);
    let (owed, listed) = (ledger.owed(&tip)?, vault.named(&key.owner, PART));
    if owed.is_empty() && !ledger.notes.owes_all {
        return Ok(());
    }
    let sessions = BTreeSet::from_iter(owed.iter().filter_map(SessionDir::around)).len();
    let (level, files) = pack_part(&ledger, &tip, &listed, owed)?;
    let (replaced, beside): (Vec<_>, Vec<_>) =
        listed.into_iter().partition(|part| ledger.notes.owes_all || level_of(part) <= level);
    let commits = |parts: &[SealedRef]| Vec::from_iter(parts.iter().map(|part| part.commit.to_string()));
    let forgotten = tip.blob_id(&Forgotten::path())?;
    let manifest = Manifest {
        format: Settings::FORMAT,
        forgotten,
        beside: commits(&beside),
        replaces: commits(&replaced),
    };
    store.begin()?.set_aside(OUTGOING, &files, &serde_json::to_string(&manifest)?, zone.now())?;
    let bundle = vault.scratch_file("outgoing.bundle")?;
    store.packs().write_bundle(OUTGOING, &bundle)?;
    let new = vault.seal(key, &format!("{PART}{level}"), &bundle)?;
    let deleted = vault
        .delete(&Vec::from_iter(replaced.iter().filter(|part| part.full_name != new.full_name).cloned()));
    for part in replaced.iter().filter(|part| !vault.refs.contains(part)) {
        ledger.remove_part(&part.commit.to_string())?;
    }
    ledger.add_part(&new.commit.to_string(), level, files.folder_id(&ZonePath::root())?)?;
    ledger.confirm_all(&tip)?;
    ledger.notes.forgotten = forgotten;
    // A part that could not be deleted does harm only if it holds what was forgotten.
    ledger.notes.owes_all &= deleted.is_err();
    ledger.save(&store.begin()?, zone.now())?;
    (transfer.sent, transfer.has_sent) = (transfer.sent + sessions, true);
    if ledger.notes.owes_all { deleted } else { Ok(()) }
}

/// The level of the part to write, and its files: those that are owed, and those of the parts up to that level.
fn pack_part<'s>(
    ledger: &RecordLedger,
    tip: &Snapshot<'s>,
    listed: &[SealedRef],
    owed: Vec<ZonePath>,
) -> Result<(u32, Snapshot<'s>)> {
    let store = tip.store();
    let mut more = if ledger.notes.owes_all {
        tip.files(&ZonePath::root())?.into_iter().map(|(path, _)| path).collect()
    } else {
        owed
    };
    let (mut files, mut bytes) = (store.snapshot(None)?, 0);
    for level in 0.. {
        for part in listed.iter().filter(|part| level_of(part) == level) {
            more.extend(ledger.files_of(&part.commit.to_string())?.into_iter().map(|(path, _)| path));
        }
        for path in more.drain(..).filter(|path| *path != Settings::path()) {
            if let (None, Some(blob)) = (files.blob_id(&path)?, tip.blob_id(&path)?) {
                bytes += store.blob_size(blob)?;
                files.link(&path, blob)?;
            }
        }
        if bytes >> (3 * level) <= SMALLEST_PART {
            return Ok((level, files));
        }
    }
    unreachable!("each level has more room than the one before")
}

fn level_of(part: &SealedRef) -> u32 {
    part.name.strip_prefix(PART).and_then(|level| level.parse().ok()).unwrap_or(0)
}
