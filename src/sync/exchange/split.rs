//! Noticing that one side's history was rewritten. A merge would bring back what was taken out of it.

use anyhow::Result;

use super::Exchange;
use crate::error::refuse;
use crate::forget::rewrites::Rewrites;
use crate::forget::{lease, replay};
use crate::state::LocalFile;
use crate::store::Oid;
use crate::sync::outgoing::last_seen;

/// Why the two histories must not be merged.
///
/// `forget` says what it did in the history itself, in [`Rewrites`]. What plain git did shows only against
/// what this clone has seen before.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Split {
    ForgottenThere,
    /// And the remote is where the rewrite took it to be.
    ForgottenHere,
    /// And others have since added to the old history, which now has this tip.
    ForgottenHereAndExtended(Oid),
    DeletedThere,
    RewrittenThere,
    RewrittenHere,
    /// One side has a commit that an earlier rewrite dropped from some remote.
    Returned {
        commit: Oid,
        is_here: bool,
    },
}

impl Split {
    pub fn is_by_forget(&self) -> bool {
        matches!(self, Self::ForgottenThere | Self::ForgottenHere | Self::ForgottenHereAndExtended(_))
    }
}

impl Exchange<'_> {
    /// The remote's tip, which is fetched unless it is known to hold what was forgotten here, and any split.
    pub(super) fn look(&mut self) -> Result<(Option<Oid>, Option<Split>)> {
        let (theirs, ours) = (self.remote_tip()?, self.store.tip()?);
        if let Some(theirs) = theirs {
            // A `forget` that was killed may have noted its leases, and not moved the branch.
            if lease::tips(self.store)?.contains(&theirs) && !self.has(ours, theirs) {
                return Ok((Some(theirs), Some(Split::ForgottenHere)));
            }
            self.connection.fetch_branch(theirs)?;
        }
        if let (Some(ours), Some(theirs)) = (ours, theirs) {
            let (here, there) = (Rewrites::of(self.store, ours)?, Rewrites::of(self.store, theirs)?);
            if there.is_ahead_of(&here) {
                return Ok((Some(theirs), Some(Split::ForgottenThere)));
            }
            // A remote that never had what went can simply be brought forward.
            if here.is_ahead_of(&there) && !self.has(Some(ours), theirs) {
                return Ok((Some(theirs), Some(Split::ForgottenHereAndExtended(theirs))));
            }
        }
        Ok((theirs, if self.republish { None } else { self.split_by_git(ours, theirs)? }))
    }

    /// Whether `commit` is known to be in the history of `tip`.
    pub(super) fn has(&mut self, tip: Option<Oid>, commit: Oid) -> bool {
        self.store.has_commit(commit) && self.graph.contains(tip.as_slice(), commit).unwrap_or(false)
    }

    fn split_by_git(&mut self, ours: Option<Oid>, theirs: Option<Oid>) -> Result<Option<Split>> {
        if let Some(seen) = self.last_seen(ours)? {
            match (self.graph.contains(ours.as_slice(), seen)?, self.graph.contains(theirs.as_slice(), seen)?)
            {
                (true, false) if theirs.is_none() => return Ok(Some(Split::DeletedThere)),
                (true, false) => return Ok(Some(Split::RewrittenThere)),
                (false, true) => return Ok(Some(Split::RewrittenHere)),
                _ => {}
            }
        }
        for commit in self.store.read_ids(LocalFile::DroppedCommits)? {
            let is_here = self.has(ours, commit);
            if is_here != self.has(theirs, commit) {
                return Ok(Some(Split::Returned { commit, is_here }));
            }
        }
        Ok(None)
    }

    /// Notes what the remote dropped on its way to `theirs`, so that it cannot return through another clone.
    pub(super) fn accept_rewrite(&mut self, theirs: Oid) -> Result<()> {
        let seen = self.last_seen(self.store.tip()?)?;
        let dropped = self.graph.only_in(seen.as_slice(), &[theirs])?;
        let mut list = self.graph.earliest(&dropped)?;
        for earlier in self.store.read_ids(LocalFile::DroppedCommits)? {
            if !self.has(Some(theirs), earlier) && !list.contains(&earlier) {
                list.push(earlier);
            }
        }
        self.store.write_ids(LocalFile::DroppedCommits, list)
    }

    pub(super) fn last_seen(&mut self, ours: Option<Oid>) -> Result<Option<Oid>> {
        ours.map_or(Ok(None), |ours| last_seen(&mut self.graph, &self.connection.remote, ours))
    }

    /// The error that says what to do about a split. What was fetched of a forgotten history is deleted again.
    pub(super) fn refusal(&self, split: Split) -> Result<anyhow::Error> {
        let (branch, label) = (self.store.branch(), &self.report.remote);
        let name = shlex::try_quote(label)?;
        Ok(match split {
            Split::ForgottenThere => refuse(
                format!("the history on {label} was rewritten by `atwz forget`; this machine's is untouched"),
                format!("run `atwz pull {name} --reset`, which keeps your unpushed work"),
            ),
            Split::ForgottenHere => refuse(
                format!("{label} still has what was forgotten here"),
                format!("replace its history with `atwz push {name} --force`"),
            ),
            Split::ForgottenHereAndExtended(theirs) => {
                replay::discard(self.store, theirs)?;
                refuse(
                    format!("{label} still has what was forgotten here, and others have pushed to it since"),
                    format!(
                        "take their work in with `atwz pull {name}`, then run `atwz push {name} --force`"
                    ),
                )
            }
            Split::DeletedThere => refuse(
                format!("{label} no longer has the branch `{branch}`; this machine's history is untouched"),
                format!("if it was not deleted to be rid of a secret, run `atwz push {name} --republish`"),
            ),
            Split::RewrittenThere => refuse(
                format!(
                    "the history on {label} was rewritten, perhaps to remove a secret; this machine's is untouched"
                ),
                format!("adopt it with `atwz pull {name} --reset`, which keeps a backup of yours"),
            ),
            Split::RewrittenHere => refuse(
                format!("this machine's history was rewritten, and {label} still has the old one"),
                format!(
                    "go back to that with `atwz pull {name} --reset`; to remove something for good, use `atwz forget`"
                ),
            ),
            Split::Returned { commit, is_here } => {
                let holder = if is_here { "this machine" } else { label };
                refuse(
                    format!(
                        "{holder} has commit {}, which was scrubbed from the zone's history",
                        commit.short()
                    ),
                    "run `atwz pull --reset` there, against the remote that was scrubbed",
                )
            }
        })
    }
}
