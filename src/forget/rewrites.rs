//! `rewrites.txt`: a line for each time that a history which others may have was rewritten.
//!
//! Two histories whose lines differ never merge, whatever a clone remembers of the other. A line
//! names no old commit, since with the new history at hand its id would confirm a guess at the text.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::format::{PathKind, Time, ZonePath, text, time};
use crate::store::{Oid, Snapshot, Store};

/// What sort of thing a rewrite took.
#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Reach {
    Text,
    /// Files or entries, from the present too.
    Files,
    /// Only what the present no longer held.
    Past,
}

pub struct Rewrites(BTreeSet<String>);

impl Rewrites {
    pub fn path() -> ZonePath {
        ZonePath::root().join(PathKind::REWRITES)
    }

    pub fn of(store: &Store, commit: Oid) -> Result<Self> {
        Self::read(&store.snapshot(Some(commit))?)
    }

    fn read(tree: &Snapshot) -> Result<Self> {
        let file = tree.text(&Self::path())?.unwrap_or_default();
        Ok(Self(file.lines().map(str::trim).filter(|line| !line.is_empty()).map(String::from).collect()))
    }

    /// Notes a rewrite in the history that it made.
    pub fn add(tree: &mut Snapshot, reach: Reach, now: Time) -> Result<()> {
        let Self(mut lines) = Self::read(tree)?;
        let id = text::short_id(&[&tree.commit().map(|tip| tip.to_string()).unwrap_or_default()]);
        lines.insert(format!("{} {} {reach}", time::stamp(now), text::abbreviate(&id)));
        tree.put(&Self::path(), lines.iter().map(|line| format!("{line}\n")).collect::<String>()).map(drop)
    }

    /// Whether this history has been through a rewrite that `other` has not.
    pub fn is_ahead_of(&self, other: &Self) -> bool {
        !self.0.is_subset(&other.0)
    }

    pub fn took_files_from(&self, other: &Self) -> bool {
        self.0.difference(&other.0).any(|line| line.ends_with(&Reach::Files.to_string()))
    }
}
