//! Exchanges between a history that `forget` has rewritten and one that it has not. They never merge.

use anyhow::Result;

use super::{Exchange, SyncReport};
use crate::error::refuse;
use crate::forget::rewrites::Rewrites;
use crate::forget::{self, lease, replay};
use crate::store::{Graph, Oid, Parcel, Pushed};
use crate::sync::{lineage, outgoing};
use crate::zone::adopt;
use crate::zone::workdir::Scope;

/// Which side has forgotten something that the other has not.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Forgetful {
    Neither,
    /// This one, and the remote is where the rewrite took it to be.
    Ours,
    /// This one, and others have since pushed to the old history.
    OursAndOutrun,
    Theirs,
}

impl Exchange<'_> {
    /// Replaces the remote's history with the one that `forget` made here.
    pub fn force(mut self) -> Result<SyncReport> {
        self.zone.transact(&Scope::All, |_| Ok(()))?;
        let ours = self.store.tip()?.ok_or_else(|| self.nothing_there())?;
        let theirs = match self.look()? {
            (Some(theirs), Forgetful::Ours) => theirs,
            (Some(theirs), side @ (Forgetful::OursAndOutrun | Forgetful::Theirs)) => {
                return Err(self.refusal(theirs, side)?);
            }
            // The answer to an earlier one may have been lost.
            (Some(theirs), _)
                if lease::is_held_on_a_remote(self.store) && self.graph.contains(&[ours], theirs)? =>
            {
                self.store.set_seen(&self.remote, theirs)?;
                lease::release(self.store, theirs)?;
                return self.push();
            }
            // What was forgotten may have been in the record alone, whose sealed copy any push replaces.
            _ if forget::was_run(self.store) => return self.push(),
            _ => {
                let what = format!(
                    "--force publishes what `atwz forget` did, and {} has nothing that was forgotten here",
                    self.outcome.remote
                );
                return Err(refuse(what, "run `atwz push` without it"));
            }
        };
        let known = self
            .store
            .seen(&self.remote)?
            .filter(|&seen| self.graph.contains(&[ours], seen).unwrap_or(false));
        self.outcome.pushed = outgoing::inspect(&mut self.graph, ours, known)?.0.len();
        let parcel = Parcel { tip: ours, lease: Some(theirs), verify: self.verify };
        if let Pushed::Declined(error) | Pushed::Failed(error) =
            self.store.push(&self.remote, &parcel, self.options)?
        {
            return Err(error);
        }
        self.store.set_seen(&self.remote, ours)?;
        lease::release(self.store, ours)?;
        self.zone.notice("other clones refuse to sync until they run `atwz pull --reset`; the host may keep the old objects for a while".into());
        self.sent()
    }

    /// The remote's tip, which is fetched unless it is known to hold what was forgotten here.
    pub(super) fn look(&mut self) -> Result<(Option<Oid>, Forgetful)> {
        let Some(theirs) = self.remote_tip()? else { return Ok((None, Forgetful::Neither)) };
        let ours = self.store.tip()?;
        // A `forget` that was killed may have noted its leases, and not moved the branch.
        let is_ours = |graph: &mut Graph| {
            self.store.has_commit(theirs) && graph.contains(ours.as_slice(), theirs).unwrap_or(false)
        };
        if lease::tips(self.store).contains(&theirs) && !is_ours(&mut self.graph) {
            return Ok((Some(theirs), Forgetful::Ours));
        }
        adopt::fetch(self.store, &self.remote, theirs, self.options)?;
        let Some(ours) = ours else { return Ok((Some(theirs), Forgetful::Neither)) };
        let (our_rewrites, their_rewrites) =
            (Rewrites::of(self.store, ours)?, Rewrites::of(self.store, theirs)?);
        Ok((
            Some(theirs),
            match (our_rewrites.is_ahead_of(&their_rewrites), their_rewrites.is_ahead_of(&our_rewrites)) {
                (_, true) => Forgetful::Theirs,
                // A remote that never had what went can simply be brought forward.
                (true, _) if !is_ours(&mut self.graph) => Forgetful::OursAndOutrun,
                _ => Forgetful::Neither,
            },
        ))
    }

    pub(super) fn refusal(&self, theirs: Oid, side: Forgetful) -> Result<anyhow::Error> {
        let label = &self.outcome.remote;
        let name = shlex::try_quote(label)?;
        Ok(match side {
            Forgetful::Theirs => refuse(
                format!("the history on {label} was rewritten by `atwz forget`; this machine's is untouched"),
                format!("run `atwz pull {name} --reset`, which keeps your unpushed work"),
            ),
            Forgetful::OursAndOutrun => {
                replay::discard(self.store, theirs)?;
                refuse(
                    format!("{label} still has what was forgotten here, and others have pushed to it since"),
                    format!(
                        "take their work in with `atwz pull {name}`, then run `atwz push {name} --force`"
                    ),
                )
            }
            _ => refuse(
                format!("{label} still has what was forgotten here"),
                format!("replace its history with `atwz push {name} --force`"),
            ),
        })
    }

    /// Repeats on this machine's history what others have since added to the old one.
    pub(super) fn catch_up(mut self, theirs: Oid) -> Result<SyncReport> {
        let mut leases = lease::tips(self.store);
        leases.extend(self.store.seen(&self.remote)?);
        leases.retain(|&tip| {
            self.store.has_commit(tip) && self.graph.contains(&[theirs], tip).unwrap_or(false)
        });
        let leased = leases.into_iter().reduce(|one, other| {
            if self.graph.contains(&[one], other).unwrap_or(false) { one } else { other }
        });
        // Without a commit that the rewrite is known to cover, what it took out would pass for new work.
        let Some(leased) = leased else {
            replay::discard(self.store, theirs)?;
            return Err(refuse(
                format!("{} still has what was forgotten here", self.outcome.remote),
                "run `atwz pull --reset` there, from a copy that has the new history",
            ));
        };
        self.admit(theirs)?;
        let replayed = replay::catch_up(self.zone, &mut self.graph, &self.remote, leased, theirs)?;
        (self.outcome.pulled, self.outcome.left) = (replayed.commits, Some(replayed.left));
        self.zone.notice(format!(
            "{} still has the old history; replace it with `atwz push --force`",
            self.outcome.remote
        ));
        self.finish()
    }

    /// Takes the remote's rewritten history, and repeats this machine's unpushed work on it.
    pub(super) fn follow(mut self, theirs: Oid, side: Forgetful) -> Result<SyncReport> {
        self.admit(theirs)?;
        let replayed = match self.store.tip()?.filter(|_| side == Forgetful::Theirs) {
            Some(ours) => {
                if Rewrites::of(self.store, ours)?.is_ahead_of(&Rewrites::of(self.store, theirs)?) {
                    self.zone.notice("the remote's history still has what was forgotten here: run that `atwz forget` again".into());
                }
                let seen = lineage::last_seen(&mut self.graph, &self.remote, ours)?;
                self.outcome.pulled = self.graph.only_in(&[theirs], &[ours])?.len();
                replay::adopt(self.zone, &mut self.graph, &self.remote, seen, theirs)?
            }
            None => replay::resume(self.zone, &self.remote, theirs)?,
        };
        (self.outcome.replayed, self.outcome.left) = (Some(replayed.commits), Some(replayed.left));
        self.finish()
    }
}
