//! The zone as it was at a past moment, on all machines together.

use anyhow::Result;

use super::index::Index;
use super::index::walk::PastMoment;
use crate::error::{ErrorKind, refuse};
use crate::format::time::{self, When};
use crate::format::{Action, PathKind, Stamp, Time, WorkFile, merge};
use crate::page::when::minute;
use crate::store::{Change, Commit, Oid, Snapshot, Store};
use crate::zone::Zone;

/// The zone at a commit or a time. Never builds the index or waits for it, so writers may call it.
pub fn snapshot_at<'z>(zone: &'z Zone, when: &When) -> Result<Snapshot<'z>> {
    let store = zone.store();
    let time = match Point::of(store, when)? {
        Point::Commit(commit) => return store.snapshot(Some(commit.id)),
        Point::Time(time) => time,
    };
    let Some(tip) = store.tip()? else {
        return store.snapshot(None);
    };
    let moment = match Index::if_current(store, tip).and_then(|index| index.moment(time).ok()) {
        Some(moment) => moment,
        None => PastMoment::by_walking(store, tip, time)?,
    };
    if moment.heads.is_empty() {
        return Err(before_the_beginning(when));
    }
    moment.snapshot(store)
}

/// The time itself, or the date of the commit.
pub fn time_of(store: &Store, when: &When) -> Result<Time> {
    match when {
        When::Time(time) => Ok(*time),
        When::Commit(_) => Ok(time::of_seconds(Point::of(store, when)?.time())),
    }
}

/// Refuses a period that ends before it starts.
pub fn check_order(start: Option<Time>, end: Option<Time>) -> Result<()> {
    match start.zip(end) {
        Some((start, end)) if start > end => Err(ErrorKind::Invalid.refuse(
            format!("the period would start at {}, after its end at {}", minute(start), minute(end)),
            "give an earlier start, as with --since",
        )),
        _ => Ok(()),
    }
}

pub fn before_the_beginning(when: &When) -> anyhow::Error {
    refuse(format!("the zone did not exist yet at {}", describe(when)), "`atwz log` shows when it began")
}

fn describe(when: &When) -> String {
    match when {
        When::Commit(digits) => digits.clone(),
        When::Time(time) => time::stamp(*time),
    }
}

/// A [`When`] that has been looked up. A commit of the code stands for its date.
pub enum Point {
    Commit(Box<Commit>),
    Time(i64),
}

impl Point {
    /// In seconds.
    pub fn time(&self) -> i64 {
        match self {
            Self::Commit(commit) => commit.time.timestamp(),
            Self::Time(time) => *time,
        }
    }

    pub fn of(store: &Store, when: &When) -> Result<Self> {
        match when {
            When::Time(time) => Ok(Self::Time(time.timestamp())),
            When::Commit(digits) => match store.find_commit(digits)? {
                Some(commit) if store.is_zone(commit.id)? => Ok(Self::Commit(commit.into())),
                Some(commit) => Ok(Self::Time(commit.time.timestamp())),
                None => Err(refuse(format!("there is no commit {digits}"), "`atwz log` lists the commits")),
            },
        }
    }
}

impl PastMoment {
    pub fn snapshot<'s>(&self, store: &'s Store) -> Result<Snapshot<'s>> {
        let mut snapshot = store.snapshot(self.heads.first().copied())?;
        for &head in self.heads.iter().skip(1) {
            let fork = store.fork_point(self.heads[0], head)?;
            for change in store.changes(fork, head)? {
                absorb(&mut snapshot, &change, (self.heads[0], head))?;
            }
        }
        for &commit in &self.early {
            undo(&mut snapshot, &store.commit(commit)?)?;
        }
        Ok(snapshot)
    }
}

/// Takes in what another machine had changed, much as a sync at that moment would have.
fn absorb(snapshot: &mut Snapshot, change: &Change, (newest, other): (Oid, Oid)) -> Result<()> {
    let (store, path) = (snapshot.store(), &change.path);
    let present = snapshot.blob_id(path)?;
    match (present, change.new) {
        (_, None) if present == change.old => snapshot.remove(path),
        (_, None) => Ok(()),
        (Some(ours), Some(theirs)) if ours != theirs && present != change.old => match PathKind::of(path) {
            // A blend of two checkpoints is one that the agent never had: the later is what it knew.
            PathKind::Workstation(agent, WorkFile::Checkpoint | WorkFile::Stamp) => {
                let saved = |commit: Oid| -> Result<_> {
                    let stamp = store.snapshot(Some(commit))?.text(&agent.file(WorkFile::STAMP))?;
                    Ok(stamp.and_then(|stamp| Stamp::parse(&stamp)).map(|stamp| stamp.at))
                };
                if saved(other)? > saved(newest)? { snapshot.link(path, theirs) } else { Ok(()) }
            }
            _ => {
                let base = change.old.map(|blob| store.blob(blob)).transpose()?;
                let merged = merge::file(path, base.as_deref(), &store.blob(ours)?, &store.blob(theirs)?);
                snapshot.put(path, merged.content).map(drop)
            }
        },
        (_, Some(theirs)) => snapshot.link(path, theirs),
    }
}

/// Takes back what a commit wrote in workstations, unless it has been written over since.
/// Who exists stays as it is, or the commits that followed would have no agent to belong to.
fn undo(snapshot: &mut Snapshot, commit: &Commit) -> Result<()> {
    let [parent] = commit.parents[..] else {
        return Ok(());
    };
    if !Action::parse(&commit.message).moved.is_empty() || !snapshot.store().has_commit(parent) {
        return Ok(());
    }
    for change in snapshot.store().changes_in(commit, Some(parent))? {
        let PathKind::Workstation(_, file) = PathKind::of(&change.path) else { continue };
        let written_later =
            matches!(file, WorkFile::Checkpoint | WorkFile::Stamp | WorkFile::Decisions | WorkFile::Journal);
        match change.old {
            _ if snapshot.blob_id(&change.path)? != change.new => {}
            Some(old) => snapshot.link(&change.path, old)?,
            None if written_later => snapshot.remove(&change.path)?,
            None => {}
        }
    }
    Ok(())
}
