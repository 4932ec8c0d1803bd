//! The record: all that atwz overhears, in a repository that only its owner can read.
//!
//! It has a folder for each session, with a card and a journal, laid out as a shared session is on the
//! branch. It also has the owner's own pins, the state of each worktree, and what was forgotten.
//!
//! Only the newest files count. Journals only grow, and every other file says which of two versions is
//! the later, so two machines' records merge with no common history, in any order, and any number of
//! times. That is why a push can send single files, and why `forget` can simply drop the history.

pub mod journal;
pub mod merge;
pub mod pins;
pub mod sessions;
pub mod sieve;

use anyhow::Result;

use crate::format::journal::Forgotten;
use crate::format::{Action, Actor, Kind, Settings, Time};
use crate::store::{Snapshot, Store, Transaction};

/// The files of the record that belongs to `zone`. There are none before the first write.
pub fn snapshot(zone: &Store) -> Result<Snapshot<'_>> {
    match zone.record()? {
        Some(record) => record.snapshot(record.tip()?),
        None => zone.snapshot(None),
    }
}

/// Runs a job under the record's write lock, and makes the commits that it made durable.
pub fn transact<T>(zone: &Store, job: impl FnOnce(&mut Transaction) -> Result<T>) -> Result<T> {
    zone.own_rules()?;
    let mut tx = zone.created_record()?.begin()?;
    match tx.text(&Settings::path())? {
        Some(settings) => Settings::refuse_newer(&settings)?,
        None => tx.put_clean(&Settings::path(), Settings::format_line())?,
    }
    let value = job(&mut tx)?;
    tx.publish().map(|()| value)
}

/// Commits the edits made to `tx`, and returns whether there were any. `what` must quote nothing.
pub fn commit(tx: &mut Transaction, what: &str, now: Time) -> Result<bool> {
    Ok(tx.commit(&Action::new(Actor::User, Kind::Journal, what), now)?.is_some())
}

/// What a record, or the branch, says was forgotten.
pub fn forgotten(tree: &Snapshot) -> Result<Forgotten> {
    Ok(Forgotten::parse(&tree.text(&Forgotten::path())?.unwrap_or_default()))
}
