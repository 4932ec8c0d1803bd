//! The snapshots of release 0.2. They were refs of the project, and went to a remote in plain.
//!
//! Each is taken into the private store with the id that it has. Those on a remote stay until their owner
//! has them removed.

use std::path::PathBuf;

use anyhow::Result;

use super::ledger::{self, CodeLedger};
use super::{keep, setting};
use crate::format::{Time, worktree};
use crate::os::disk;
use crate::sealed::{Key, Vault};
use crate::state::LocalFile;
use crate::store::{CodeSnapshot, CodeStore, End, InventoryEntry, Oid, People, Store};

/// Below these, `CLONE/WORKTREE` named a worktree's latest snapshot. A host that takes only branches got the second.
const LATEST: [&str; 2] = ["refs/atwz/code/", "refs/heads/atwz-code/"];
const PAST: &str = "refs/atwz/past-code/";

/// Moves this clone's into the private store.
pub fn take_over_local(project: &Store, now: Time) -> Result<()> {
    let refs = [project.refs(LATEST[0])?, project.refs(PAST)?].concat();
    if refs.is_empty() {
        return Ok(());
    }
    let snapshots = refs.iter().filter_map(|(name, id)| Some(((*id)?, name.starts_with(PAST))));
    take_over(project, &Vec::from_iter(snapshots), now)?;
    refs.iter().try_for_each(|(name, _)| project.delete_ref(name))
}

/// Takes in those of a remote that have not been seen there before.
pub fn receive(vault: &Vault, ledger: &mut CodeLedger, now: Time) -> Result<()> {
    let (project, listed) = (vault.store, listed(vault));
    let unseen = Vec::from_iter(listed.iter().filter(|(id, _)| !ledger.plain.contains_key(id)));
    if unseen.is_empty() {
        return Ok(());
    }
    vault.connection.fetch_refs(&Vec::from_iter(unseen.iter().map(|(_, name)| name.as_str())))?;
    let fetched = unseen.iter().map(|(id, _)| (*id, false)).filter(|(id, _)| project.has_commit(*id));
    let own = take_over(project, &Vec::from_iter(fetched), now)?;
    ledger.plain.extend(own);
    ledger.plain.retain(|id, _| listed.iter().any(|(there, _)| there == id));
    ledger.save(project, vault.remote)
}

/// Each commit comes with whether it had been replaced. Returns whether each snapshot is the user's own.
fn take_over(project: &Store, commits: &[(Oid, bool)], now: Time) -> Result<Vec<(Oid, bool)>> {
    let (mut code, people, place) = (CodeStore::lock(project)?, People::of(project), project.place());
    let (mut new, mut own) = (Vec::<CodeSnapshot>::new(), Vec::new());
    for &(id, is_past) in commits {
        let Some(mut snapshot) = code.read(id, InventoryEntry::default()) else { continue };
        let commit = project.commit(id)?;
        let is_own = people.is_me(&commit.person) || snapshot.clone_name() == worktree::clone_of(&place);
        snapshot.entry.whose = (!is_own).then_some(commit.author);
        snapshot.entry.ended = is_past.then(|| End { at: now, by: Some(0), loss: Some(id.short()) });
        own.push((id, is_own));
        // Those of 0.2 have no order. With one, a stranger could pass theirs off as the next of the user's.
        let is_known = code.dropped.contains(&id) || code.snapshots.iter().chain(&new).any(|it| it.id == id);
        if !is_known && snapshot.order == 0 {
            new.push(snapshot);
        }
    }
    let heads = new.iter().filter_map(|snapshot| snapshot.head);
    let unpushed = code.unpushed(heads, [], ledger::pushed(project, &project.code_refs()?))?;
    new.iter_mut().for_each(|snapshot| snapshot.entry.bases = unpushed.behind(snapshot.head, &[]).1);
    code.copy_in(&new)?;
    code.snapshots.extend(new);
    keep::save_and_tidy(&mut code, now).map(|()| own)
}

fn listed(vault: &Vault) -> Vec<(Oid, String)> {
    let is_plain = |(_, name): &&(Oid, String)| LATEST.iter().any(|folder| name.starts_with(folder));
    vault.other_refs.iter().filter(is_plain).cloned().collect()
}

/// Deletes from a remote those of the user's that have been dropped here.
pub fn remove_dropped(vault: &mut Vault, ledger: &mut CodeLedger) -> Result<()> {
    if ledger.plain.is_empty() {
        return Ok(());
    }
    let dropped = CodeStore::open(vault.store)?.map(|code| code.dropped).unwrap_or_default();
    remove(vault, ledger, |id| dropped.contains(id)).map(drop)
}

/// Deletes all the user's from a remote, once this clone has them. Returns how many there were.
pub fn remove_all(mut vault: Vault, now: Time) -> Result<usize> {
    let mut ledger = CodeLedger::read(vault.store, vault.remote);
    receive(&vault, &mut ledger, now)?;
    remove(&mut vault, &mut ledger, |_| true)
}

fn remove(vault: &mut Vault, ledger: &mut CodeLedger, is_to_go: impl Fn(&Oid) -> bool) -> Result<usize> {
    let going = Vec::from_iter(ledger.own_plain().filter(is_to_go));
    if going.is_empty() {
        return Ok(0);
    }
    let mut refs = listed(vault);
    refs.retain(|(id, _)| going.contains(id));
    vault.delete_refs(&refs)?;
    for (name, id) in vault.store.refs("refs/remotes/")? {
        if name.contains("/atwz-code/") && id.is_some_and(|id| going.contains(&id)) {
            vault.store.delete_ref(&name)?;
        }
    }
    ledger.plain.retain(|id, _| !going.contains(id));
    ledger.save(vault.store, vault.remote).map(|()| refs.len())
}

/// Ends the advice to remove them.
pub fn note_removed(project: &Store) -> Result<()> {
    Ok(records_of_sending(project).iter().try_for_each(|file| disk::remove(file))?)
}

fn records_of_sending(project: &Store) -> Vec<PathBuf> {
    let dir = project.location().state_dir();
    let names = disk::names(&dir).unwrap_or_default().into_iter();
    names
        .filter(|name| name.starts_with(LocalFile::PlainSnapshotsSent.name()))
        .map(|name| dir.join(name))
        .collect()
}

/// What to do about the plain snapshots that this clone sent, if it sent any.
pub fn removal_advice(project: &Store) -> Option<String> {
    (!records_of_sending(project).is_empty()).then(|| {
        "the snapshots that release 0.2 pushed are not sealed; `atwz code drop --plain` takes them off the remote, \
         and keeps them here"
            .into()
    })
}

/// What to do in a clone whose snapshots are to leave it, and cannot be sealed.
pub fn passphrase_advice(project: &Store) -> Result<Option<String>> {
    let Some(remote) = setting::remote(project)? else { return Ok(None) };
    if !Key::all(project)?.is_empty() {
        return Ok(None);
    }
    let removal = removal_advice(project).map(|advice| format!("; also, {advice}")).unwrap_or_default();
    Ok(Some(format!(
        "your code is not leaving this machine: snapshots leave only sealed, and this clone has no passphrase; \
         run `atwz code on {}` at a terminal, or with ATWZ_PASSPHRASE set{removal}",
        shlex::try_quote(&remote.label())?
    )))
}
