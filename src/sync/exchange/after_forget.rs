//! Exchanges between a history that `forget` has rewritten and one that it has not. They never merge.

use anyhow::Result;

use super::split::Split;
use super::{Exchange, SyncReport};
use crate::error::refuse;
use crate::forget::rewrites::Rewrites;
use crate::forget::{self, lease, replay};
use crate::store::Oid;
use crate::sync::outgoing;
use crate::zone::workdir::Scope;

impl Exchange<'_> {
    /// Replaces the remote's history with the one that `forget` made here.
    pub fn force(mut self) -> Result<SyncReport> {
        self.zone.transact(&Scope::All, |_| Ok(()))?;
        let ours = self.our_tip()?;
        let theirs = match self.look()? {
            (Some(theirs), Some(Split::ForgottenHere)) => theirs,
            (_, Some(split)) if split.is_by_forget() => return Err(self.refusal(split)?),
            // The answer to an earlier one may have been lost.
            (Some(theirs), _) if lease::is_held_on_a_remote(self.store)? && self.has(Some(ours), theirs) => {
                self.set_seen(theirs)?;
                lease::release(self.store, theirs)?;
                return self.push();
            }
            // What was forgotten may have been in the record alone, whose sealed copy any push replaces.
            _ if forget::was_run(self.store) => return self.push(),
            _ => {
                let what = format!(
                    "--force publishes what `atwz forget` did, and {} has nothing that was forgotten here",
                    self.report.remote
                );
                return Err(refuse(what, "run `atwz push` without it"));
            }
        };
        let known = self.connection.remote.seen(self.store)?.filter(|&seen| self.has(Some(ours), seen));
        self.report.pushed = outgoing::inspect(&mut self.graph, ours, known)?.0.len();
        self.connection.push_branch(ours, Some(theirs), self.verify)?.map_err(|failure| failure.error)?;
        self.set_seen(ours)?;
        lease::release(self.store, ours)?;
        self.zone.notice("other clones refuse to sync until they run `atwz pull --reset`; the host may keep the old objects for a while".into());
        self.finish_push()
    }

    /// Repeats on this machine's history what others have since added to the old one.
    pub(super) fn catch_up(mut self, theirs: Oid) -> Result<SyncReport> {
        let mut leases = lease::tips(self.store)?;
        leases.extend(self.connection.remote.seen(self.store)?);
        leases.retain(|&tip| self.has(Some(theirs), tip));
        let latest =
            leases.into_iter().reduce(|one, other| if self.has(Some(one), other) { one } else { other });
        // Without a commit that the rewrite is known to cover, what it took out would pass for new work.
        let Some(leased) = latest else {
            replay::discard(self.store, theirs)?;
            return Err(refuse(
                format!("{} still has what was forgotten here", self.report.remote),
                "run `atwz pull --reset` there, from a copy that has the new history",
            ));
        };
        self.admit(theirs)?;
        let replayed = replay::catch_up(self.zone, &mut self.graph, &self.connection.remote, leased, theirs)?;
        (self.report.pulled, self.report.left) = (replayed.commits, Some(replayed.left));
        let remote = &self.report.remote;
        self.zone.notice(format!("{remote} still has the old history; replace it with `atwz push --force`"));
        self.finish_pull()
    }

    /// Takes the remote's rewritten history, and repeats this machine's unpushed work on it.
    pub(super) fn follow(mut self, theirs: Oid) -> Result<SyncReport> {
        self.admit(theirs)?;
        let ours = self.our_tip()?;
        if Rewrites::of(self.store, ours)?.is_ahead_of(&Rewrites::of(self.store, theirs)?) {
            self.zone.notice(
                "the remote's history still has what was forgotten here: run that `atwz forget` again".into(),
            );
        }
        let seen = self.last_seen(Some(ours))?;
        self.report.pulled = self.graph.only_in(&[theirs], &[ours])?.len();
        let replayed = replay::adopt(self.zone, &mut self.graph, &self.connection.remote, seen, theirs)?;
        (self.report.replayed, self.report.left) = (Some(replayed.commits), Some(replayed.left));
        self.finish_pull()
    }

    /// Completes a [`follow`](Self::follow) that was cut short after the branch had moved.
    pub(super) fn resume_following(mut self, theirs: Oid) -> Result<SyncReport> {
        self.admit(theirs)?;
        let left = replay::resume(self.zone, &self.connection.remote, theirs)?;
        (self.report.replayed, self.report.left) = (Some(0), Some(left));
        self.finish_pull()
    }
}
