//! What a push would send, and whether it may leave.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use serde::Serialize;

use crate::error::refuse;
use crate::format::journal::{Card, Owner, Sharing};
use crate::format::{Time, ZonePath};
use crate::sealed;
use crate::share::copy;
use crate::state::LocalFile;
use crate::store::{Change, Commit, Graph, Oid, Remote, Store, first_flaw};
use crate::zone::{Zone, adopt, remote, sharing};

/// How far this machine is ahead of its remote, as of their last exchange.
#[derive(Serialize)]
pub struct Unpushed {
    pub remote: String,
    pub commits: usize,
    /// The time of the oldest.
    pub since: Option<Time>,
    /// What the record has that the remote lacks.
    pub record: sealed::Unsent,
}

/// What a push would send.
#[derive(Default, Serialize)]
pub struct Preview {
    pub remote: String,
    /// Oldest first.
    pub commits: Vec<Outgoing>,
    /// The files that those commits write.
    pub files: BTreeSet<ZonePath>,
    /// Edits that a push would commit and send as well.
    pub unsaved: BTreeSet<ZonePath>,
    /// The sessions that `share --always on` would first copy to the branch.
    pub to_share: Vec<Card>,
    /// What would leave sealed.
    pub sealed: sealed::Unsent,
}

#[derive(Serialize)]
pub struct Outgoing {
    pub id: Oid,
    pub time: Time,
    pub subject: String,
}

/// `None` until a remote has been chosen. Uses no network.
pub fn unpushed(zone: &Zone) -> Result<Option<Unpushed>> {
    let store = zone.store();
    let (Some(remote), Some(ours)) = (remote::remembered(store)?, store.tip()?) else { return Ok(None) };
    let mut graph = Graph::new(store);
    let seen = last_seen(&mut graph, &remote, ours)?;
    let commits = graph.only_in(&[ours], seen.as_slice())?;
    let since = commits.first().map(|&oldest| graph.node(oldest).map(|node| node.time)).transpose()?;
    Ok(Some(Unpushed {
        remote: remote.label(),
        commits: commits.len(),
        since,
        record: only_here(zone, &remote.push_target(store)?)?,
    }))
}

/// The remote's tip as this clone last knew it. A branch that was fetched or pushed with plain git has only git's record.
pub fn last_seen(graph: &mut Graph, remote: &Remote, ours: Oid) -> Result<Option<Oid>> {
    let store = graph.store();
    match (remote.seen(store)?, remote.tracked_tip(store)?) {
        (None, Some(tracked)) if graph.contains(&[ours], tracked)? => Ok(Some(tracked)),
        (seen, _) => Ok(seen),
    }
}

/// Clears the note that there is work which no remote has, if `remote` now has it all.
pub fn note_if_all_sent(zone: &Zone, remote: &Remote) -> Result<()> {
    let store = zone.store();
    // Under both write locks, no commit can fall between the look and the note.
    let (branch, _record) = (store.begin()?, store.record()?.map(Store::begin).transpose()?);
    if remote.seen(store)?.is_some_and(|seen| branch.head() == Some(seen))
        && only_here(zone, remote)?.is_empty()
    {
        store.note_all_sent()?;
    }
    Ok(())
}

/// What the record has that `remote` lacks. In a clone that shares everything and seals nothing,
/// a session counts as sent once the branch has it.
pub fn only_here(zone: &Zone, remote: &Remote) -> Result<sealed::Unsent> {
    let mut unsent = sealed::unsent(zone.store(), remote)?;
    if sharing::is_always_on(zone.store()) && sealed::Key::all(zone.store())?.is_empty() {
        let due = copy::due(zone)?;
        let is_due = |card: &Card| due.iter().any(|session| session.card.id == card.id);
        unsent.sessions.retain(|card| card.sharing != Some(Sharing::Always) || is_due(card));
    }
    Ok(unsent)
}

/// The commits that `ours` adds to `theirs`, and the files that they write.
/// They are looked over, because plain git can put on the branch what atwz never would.
pub fn inspect(
    graph: &mut Graph,
    ours: Oid,
    theirs: Option<Oid>,
) -> Result<(Vec<Outgoing>, BTreeSet<ZonePath>)> {
    let store = graph.store();
    if let Some(flaw) = first_flaw(store, ours, theirs, adopt::size_limit(store, [ours])?)? {
        return Err(refuse(
            format!("other machines would refuse this branch: {flaw}"),
            "nothing was sent; remove it from the branch, then run the command again",
        ));
    }
    let (mut commits, mut files) = (Vec::new(), BTreeSet::new());
    let (mut scanned, mut last) = (HashSet::new(), None::<(ZonePath, Vec<u8>)>);
    for id in graph.only_in(&[ours], theirs.as_slice())? {
        let commit = store.commit(id)?;
        refuse_secret(store, id, "its message", commit.message.as_bytes())?;
        for Change { path, new, .. } in written_by(store, &commit)? {
            let Some(blob) = new else { continue };
            if scanned.insert(blob) {
                let content = store.blob(blob)?;
                // A journal's page mostly grows, and its entries hold no part of one another's secrets.
                let known = last.as_ref().filter(|(known, start)| {
                    *known == path && start.ends_with(b"\n\n") && content.starts_with(start)
                });
                refuse_secret(
                    store,
                    id,
                    path.as_str(),
                    &content[known.map_or(0, |(_, start)| start.len())..],
                )?;
                last = Owner::of_page(&path).map(|_| (path.clone(), content)).or(last);
            }
            files.insert(path);
        }
        let subject = commit.message.lines().next().unwrap_or_default().to_owned();
        commits.push(Outgoing { id, time: commit.time, subject });
    }
    Ok((commits, files))
}

/// The changes that a commit did not take from one of its parents.
fn written_by(store: &Store, commit: &Commit) -> Result<Vec<Change>> {
    let mut changes = store.changes_in(commit, commit.parents.first().copied())?;
    for &parent in commit.parents.iter().skip(1) {
        let differing: HashSet<_> =
            store.changes_in(commit, Some(parent))?.into_iter().map(|change| change.path).collect();
        changes.retain(|change| differing.contains(&change.path));
    }
    Ok(changes)
}

fn refuse_secret(store: &Store, commit: Oid, place: &str, content: &[u8]) -> Result<()> {
    let Some(found) = store.redactor().redact(content) else { return Ok(()) };
    Err(refuse(
        format!(
            "nothing was sent: commit {} has a secret ({}) in {place}",
            commit.short(),
            found.rules.join(", ")
        ),
        format!(
            "remove it from all history with `atwz forget --text`; if the value is harmless, add it to {}",
            store.location().file(LocalFile::AllowedSecrets).display()
        ),
    ))
}
