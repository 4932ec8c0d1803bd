//! Carrying work that was done on a history over to the one that replaced it.

use std::collections::HashSet;

use anyhow::Result;

use super::inferred::ForgottenContent;
use super::lease;
use super::rewrites::Rewrites;
use super::sieve::TextSieve;
use super::traces::{self, Left};
use crate::format::Action;
use crate::format::needle::Needle;
use crate::state::cleaning;
use crate::store::{Ancestor, Change, Commit, Graph, Oid, Purge, Remote, SideRef, Store, Transaction};
use crate::zone::Zone;
use crate::zone::workdir::{Scope, forward};

pub struct Replayed {
    /// The commits that were carried over.
    pub commits: usize,
    pub left: Left,
}

/// Takes the remote's rewritten history, puts this clone's unpushed work on it, and purges the old.
/// `seen` is the remote's tip as this clone last knew it. The caller holds the lock on exchanges.
pub fn adopt(
    zone: &Zone,
    graph: &mut Graph,
    remote: &Remote,
    seen: Option<Oid>,
    theirs: Oid,
) -> Result<Replayed> {
    let store = zone.store();
    let purge = Purge::prepare(store)?;
    let (commits, forgotten) = zone.transact(&Scope::All, |tx| {
        tx.publish()?;
        let ours = tx.head().unwrap_or(theirs);
        let (commits, forgotten) = replay(tx, graph, ours, seen, theirs)?;
        let given_up = graph.only_in(&[ours], &[theirs])?;
        let starts = graph.earliest(&given_up)?;
        let mut old = Vec::new();
        for side in store.side_refs()? {
            for &start in &starts {
                if graph.contains(&[side.tip], start)? {
                    old.push(side);
                    break;
                }
            }
        }
        store.owe_purge(old.iter().map(|side| side.tip).chain([ours]))?;
        cleaning::scrub_files(store.location(), &forgotten.needles)?;
        // This clone's record may hold the text too, and must not bring it back onto the branch.
        store.keep_out(&Vec::from_iter(forgotten.needles.iter().map(Needle::hash)))?;
        // Other remotes may now be brought up to date from here.
        old.retain(|side| !remote.refs().contains(&side.name));
        lease::add(store, old.iter().filter(|side| side.is_of_a_remote()).cloned().collect())?;
        for side in &old {
            tx.move_side_ref(&side.name, None)?;
            if !side.is_of_a_remote() {
                zone.notice(format!("deleted {}, which held the old history", side.name));
            }
        }
        tx.publish()?;
        Ok((commits, forgotten))
    })?;
    Ok(Replayed { commits, left: finish_adoption(&purge, remote, theirs, &forgotten.needles)? })
}

/// Points this clone's records of a remote at its new history, and purges the old. It follows the
/// branch's move, since until then those records tell unpushed work from the rest.
fn finish_adoption(purge: &Purge, remote: &Remote, theirs: Oid, needles: &[Needle]) -> Result<Left> {
    let store = purge.store;
    let tx = store.begin()?;
    for name in remote.refs() {
        if store.read_ref(&name)?.is_some() {
            tx.move_side_ref(&name, Some(theirs))?;
        }
    }
    drop(tx);
    remote.set_seen(store, theirs)?;
    lease::release(store, theirs)?;
    traces::remove(purge, needles)
}

/// Completes an [`adopt`] that was cut short after the branch had moved.
pub fn resume(zone: &Zone, remote: &Remote, theirs: Oid) -> Result<Left> {
    let purge = Purge::prepare(zone.store())?;
    zone.transact(&Scope::All, |_| Ok(()))?;
    finish_adoption(&purge, remote, theirs, &[])
}

/// Takes in what others pushed, after `leased`, to the history that this clone has since rewritten.
pub fn catch_up(
    zone: &Zone,
    graph: &mut Graph,
    remote: &Remote,
    leased: Oid,
    theirs: Oid,
) -> Result<Replayed> {
    let store = zone.store();
    let purge = Purge::prepare(store)?;
    store.owe_purge([theirs])?;
    let (commits, forgotten) = zone.transact(&Scope::All, |tx| {
        tx.publish()?;
        let ours = tx.head().unwrap_or(theirs);
        replay(tx, graph, theirs, Some(leased), ours)
    })?;
    lease::add(store, vec![SideRef { name: remote.seen_ref(), tip: theirs }])?;
    Ok(Replayed { commits, left: traces::remove(&purge, &forgotten.needles)? })
}

/// Deletes what was fetched of a history that still holds what was forgotten here.
pub fn discard(store: &Store, fetched: Oid) -> Result<()> {
    let purge = Purge::prepare(store)?;
    store.owe_purge([fetched])?;
    purge.run(&store.begin()?).map(drop)
}

/// Moves `tx` to `onto`, and repeats on it what `stale` did after `known`, which `onto` accounts for.
fn replay(
    tx: &mut Transaction,
    graph: &mut Graph,
    stale: Oid,
    known: Option<Oid>,
    onto: Oid,
) -> Result<(usize, ForgottenContent)> {
    let store = &tx.store().for_long_walk()?;
    let mut only = |tip: Oid, other: Oid| {
        let commits: HashSet<Oid> = graph.only_in(&[tip], &[other])?.into_iter().collect();
        store.ancestry(&[tip], |commit| commits.contains(&commit))
    };
    let (old, new) = (only(stale, onto)?, only(onto, stale)?);
    let rewritten = accounted_for(store, &old, known, &new)?;
    let (old, unpushed): (Vec<_>, Vec<_>) =
        old.into_iter().partition(|commit| rewritten.contains(&commit.id));
    let took_files = Rewrites::of(store, onto)?.took_files_from(&Rewrites::of(store, stale)?);
    let mut forgotten = ForgottenContent::infer(store, &old, &new, &store.snapshot(Some(onto))?, took_files)?;
    tx.reset_to(onto)?;
    let mut replayed = 0;
    // A merge brought nothing of its own, and its sides are each repeated or accounted for.
    for commit in unpushed.iter().filter(|commit| commit.parents.len() < 2) {
        repeat(tx, &store.commit(commit.id)?, &mut forgotten)?;
        replayed +=
            usize::from(tx.commit_like(commit.id, &TextSieve { store, needles: &forgotten.needles })?);
    }
    Ok((replayed, forgotten))
}

/// The commits of `old` that the new history was made from. With no record of the remote, they are
/// those whose like is among the `new`, or that are older than its start, and all their ancestors.
fn accounted_for(
    store: &Store,
    old: &[Ancestor],
    known: Option<Oid>,
    new: &[Ancestor],
) -> Result<HashSet<Oid>> {
    let mut found: HashSet<Oid> = known.into_iter().collect();
    if known.is_none() {
        let likeness = |commit: &Ancestor| {
            store.commit(commit.id).map(|commit| (commit.time, commit.author, commit.message))
        };
        let likes = new.iter().map(likeness).collect::<Result<HashSet<_>>>()?;
        let start = new.iter().filter(|commit| commit.parents.is_empty()).map(|commit| commit.time).min();
        for commit in old {
            if start.is_some_and(|start| commit.time < start) || likes.contains(&likeness(commit)?) {
                found.insert(commit.id);
            }
        }
    }
    for commit in old.iter().rev() {
        if found.contains(&commit.id) {
            found.extend(&commit.parents);
        }
    }
    Ok(found)
}

/// Makes a commit's changes again, each by a three-way merge with the file as it now is.
fn repeat(tx: &mut Transaction, commit: &Commit, forgotten: &mut ForgottenContent) -> Result<()> {
    let (store, parent) = (tx.store(), commit.parents.first().copied());
    let moves = Action::parse(&commit.message).moved;
    for (from, to) in &moves {
        let (from, to) = (forgotten.path(from), forgotten.path(to));
        forgotten.follow(&from, &to);
        if tx.exists(&from)? && !tx.exists(&to)? {
            tx.rename(&from, &to)?;
        }
    }
    let (before, mut changes) = (store.snapshot(parent)?, store.changes_in(commit, parent)?);
    changes.retain(|change| change.path != Rewrites::path());
    // Removals come first, as they may make room for what is added.
    changes.sort_by_key(|change| change.new.is_some());
    for Change { path, old, new } in changes {
        let source = moves.iter().find_map(|(from, to)| path.moved(to, from));
        let old = if let (None, Some(source)) = (old, &source) { before.blob_id(source)? } else { old };
        let path = forgotten.path(&path);
        let read = |blob: Option<Oid>| -> Result<_> {
            let Some(blob) = blob else { return Ok(None) };
            Ok(forgotten.clean(&path, store.blob(blob)?))
        };
        let (is_removal, base, ours) = (new.is_none(), read(old)?, read(new)?);
        let is_here = is_removal || tx.blob_id(&path)?.is_some();
        let path = if is_here { path.clone() } else { forward::target(tx, &path)?.unwrap_or(path.clone()) };
        match (tx.read(&path)?, ours) {
            (theirs, None) if is_removal && theirs == base => tx.remove(&path)?,
            // An edit beats a deletion.
            (_, None) => {}
            (None, ours) if ours == base => {}
            (None, Some(ours)) => drop(tx.put(&path, ours)?),
            (Some(theirs), Some(ours)) => drop(tx.put_merged(&path, base.as_deref(), &ours, &theirs)?),
        }
    }
    Ok(())
}
