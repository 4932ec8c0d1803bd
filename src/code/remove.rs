//! Dropping snapshots, and taking a text out of them. A remote follows at the next sending.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;

use super::ledger::CodeLedger;
use super::{keep, plain};
use crate::format::needle::Needle;
use crate::format::{Time, worktree};
use crate::store::{CodeStore, Oid, Remote, Store};

/// Where a text is, or was, in snapshots.
#[derive(Default, Serialize)]
pub struct Scrubbed {
    pub snapshots: usize,
    pub files: BTreeSet<String>,
    /// Whether the latest snapshot of some worktree, branch or stash of this clone is among them.
    pub in_latest: bool,
    /// Whether a remote has snapshots from before.
    pub on_a_remote: bool,
}

/// The remotes that may still have something that was dropped here. It uses no network.
pub fn remotes_behind(project: &Store) -> Result<Vec<Remote>> {
    let Some(code) = CodeStore::open(project)? else { return Ok(Vec::new()) };
    let behind = CodeLedger::all(project)?.into_iter().filter(|(_, ledger)| ledger.owes_removal(&code));
    Ok(behind.map(|(remote, _)| remote).collect())
}

pub fn drop_snapshots(project: &Store, ids: &[Oid], now: Time) -> Result<()> {
    let mut code = CodeStore::lock(project)?;
    code.snapshots.retain(|snapshot| !ids.contains(&snapshot.id));
    code.dropped.extend(ids);
    keep::repack(&mut code, now)
}

/// Finds the text and, if that is `confirmed`, replaces each snapshot that holds it with one that does not.
pub fn scrub(project: &Store, needle: &Needle, confirmed: bool, now: Time) -> Result<Scrubbed> {
    plain::take_over_local(project, now)?;
    if CodeStore::open(project)?.is_none() {
        return Ok(Scrubbed::default());
    }
    let (mut code, place) = (CodeStore::lock(project)?, project.place());
    let (mut clean, files) = code.scrubbed(needle)?;
    let in_latest = clean.values().any(|it| it.is_latest() && it.clone_name() == worktree::clone_of(&place));
    let found = Scrubbed { snapshots: clean.len(), files, in_latest, on_a_remote: false };
    if !confirmed {
        return Ok(found);
    }
    for snapshot in &mut code.snapshots {
        if let Some(mut new) = clean.remove(&snapshot.id) {
            new.entry.formerly.push(snapshot.id);
            code.dropped.insert(snapshot.id);
            *snapshot = new;
        }
    }
    // A remote may still hold snapshots that have expired here, and there is no telling what was in those.
    let kept = code.inventory().snapshots;
    for (_, ledger) in CodeLedger::all(project)? {
        code.dropped.extend(ledger.sealed().chain(ledger.own_plain()).filter(|id| !kept.contains_key(id)));
    }
    keep::repack(&mut code, now)?;
    Ok(Scrubbed { on_a_remote: !remotes_behind(project)?.is_empty(), ..found })
}
