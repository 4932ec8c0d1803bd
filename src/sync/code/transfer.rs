//! Sending this clone's latest snapshots to a remote, and fetching those of other clones.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Snapshot;
use crate::error::refuse;
use crate::model::redact::OwnRules;
use crate::model::{text, worktree};
use crate::store::{Attendance, LATEST, Oid, Parcel, Pushed, Remote, Store};

/// Stands in for [`LATEST`] on a host that takes only branches.
const BRANCHES: &str = "refs/heads/atwz-code/";

/// What one remote has been sent.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Sent {
    takes_only_branches: bool,
    /// By place, the snapshot and the commit that it was on.
    snapshots: BTreeMap<String, (String, Option<String>)>,
}

/// The snapshots that a remote lacks.
pub struct Outbox<'a> {
    store: &'a Store,
    pub remote: Remote,
    sent: Sent,
    due: Vec<Snapshot>,
    /// Why one of them may not leave.
    held: Option<anyhow::Error>,
}

impl<'a> Outbox<'a> {
    pub fn open(store: &'a Store, remote: Remote) -> Result<Self> {
        let sent: Sent = fs::read(path(store, &remote))
            .ok()
            .and_then(|file| serde_json::from_slice(&file).ok())
            .unwrap_or_default();
        let (own, mut due, mut held) = (store.place(), Vec::new(), None);
        for snapshot in super::all(store)?
            .into_iter()
            .filter(|it| it.latest && worktree::clone_of(&it.label.place) == worktree::clone_of(&own))
        {
            let last = sent.snapshots.get(&snapshot.label.place);
            if last.is_some_and(|(id, _)| *id == snapshot.id.to_string()) {
                continue;
            }
            let known = last
                .and_then(|(_, head)| head.as_deref()?.parse().ok())
                .filter(|&head| store.has_commit(head));
            match secret_behind(store, &snapshot, known, &remote)? {
                Some(refusal) => held = Some(refusal),
                None => due.push(snapshot),
            }
        }
        Ok(Self { store, remote, sent, due, held })
    }

    /// Each snapshot, with the ref that it takes on the remote.
    pub fn refs(&self) -> Vec<(Oid, String)> {
        let prefix = if self.sent.takes_only_branches { BRANCHES } else { LATEST };
        self.due.iter().map(|snapshot| (snapshot.id, format!("{prefix}{}", snapshot.label.place))).collect()
    }

    fn push(&mut self, attendance: Attendance) -> Result<()> {
        let parcel = Parcel { snapshots: &self.refs(), ..Parcel::default() };
        match self.store.push(&self.remote, &parcel, attendance)? {
            Pushed::Accepted => Ok(()),
            Pushed::Declined(_) if !self.sent.takes_only_branches => {
                self.sent.takes_only_branches = true;
                self.push(attendance)
            }
            Pushed::Declined(error) | Pushed::Failed(error) => Err(error),
        }
    }

    /// Pushes them, unless they `went_along` with the zone. Returns why one was held back, if one was.
    pub fn send(mut self, went_along: bool, attendance: Attendance) -> Result<Option<anyhow::Error>> {
        if self.due.is_empty() {
            return Ok(self.held);
        }
        if !went_along {
            self.push(attendance)?;
        }
        for snapshot in self.due {
            self.sent.snapshots.insert(
                snapshot.label.place,
                (snapshot.id.to_string(), snapshot.head.map(|head| head.to_string())),
            );
        }
        self.store.replace_file(&path(self.store, &self.remote), &serde_json::to_vec(&self.sent)?)?;
        Ok(self.held)
    }
}

/// Brings in the latest snapshots that other clones have pushed to `remote`.
pub fn fetch(store: &Store, remote: &Remote, attendance: Attendance) -> Result<()> {
    let own = store.place();
    let mut theirs = Vec::new();
    for (id, name) in
        store.remote_refs(remote, &[&format!("{LATEST}*"), &format!("{BRANCHES}*")], attendance)?
    {
        let place = name.strip_prefix(LATEST).or(name.strip_prefix(BRANCHES)).map(String::from);
        let is_news = |place: &String| {
            worktree::clone_of(place) != worktree::clone_of(&own) && store.code_snapshot(place) != Some(id)
        };
        theirs.extend(place.filter(is_news).map(|place| (id, name, place)));
    }
    if theirs.is_empty() {
        return Ok(());
    }
    store.fetch_refs(remote, &Vec::from_iter(theirs.iter().map(|(_, name, _)| name.as_str())), attendance)?;
    for (id, name, place) in theirs {
        let is_later =
            |new: Snapshot| Snapshot::latest_of(store, &place).is_none_or(|known| known.time <= new.time);
        if Snapshot::read(store, name, id).filter(|new| new.label.place == place).is_some_and(is_later) {
            store.set_ref(&format!("{LATEST}{place}"), id)?;
        }
    }
    Ok(())
}

/// A snapshot takes the unpushed commits along, and those cannot leave a file out.
fn secret_behind(
    store: &Store,
    snapshot: &Snapshot,
    known: Option<Oid>,
    remote: &Remote,
) -> Result<Option<anyhow::Error>> {
    let Some(head) = snapshot.head.filter(|head| Some(*head) != known) else { return Ok(None) };
    let commits = store.code_additions(head, known, remote.name())?;
    Ok(commits.iter().find_map(|(commit, added)| {
        let rules = store.redactor().redact(added.as_bytes())?.rules.join(", ");
        Some(refuse(
            format!(
                "the snapshot of {} stays on this machine: the unpushed commit {} holds a secret ({rules})",
                snapshot.label.place,
                commit.short()
            ),
            format!(
                "rewrite that commit or, if the value is harmless, add it to {}",
                store.location().state_dir().join(OwnRules::EXCEPTIONS).display()
            ),
        ))
    }))
}

fn path(store: &Store, remote: &Remote) -> PathBuf {
    store.location().state_dir().join(format!("code-sent-{}", text::short_id(&[remote.name()])))
}
