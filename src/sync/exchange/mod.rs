//! One conversation with one remote: fetch, merge, push, and again if someone else pushed first.

mod after_forget;
mod split;

use std::thread;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use self::split::Split;
use super::outgoing::{self, Preview};
use crate::error::ErrorKind;
use crate::forget::Left;
use crate::format::{Action, Actor, Kind, text};
use crate::merge;
use crate::merge::conflicts::{self, Unsettled};
use crate::sealed;
use crate::state::{HeldLock, LocalFile};
use crate::store::{Connection, Graph, Oid, Remote, Store, Transaction, TransferOptions};
use crate::work::Work;
use crate::zone::workdir::Scope;
use crate::zone::{Zone, adopt, remote};

/// Every lost race means that another machine got through, so this is ample for any real team.
const PUSH_ATTEMPTS: u64 = 20;

/// What an exchange did.
#[derive(Default, Serialize)]
pub struct SyncReport {
    pub remote: String,
    /// Commits received.
    pub pulled: usize,
    /// Commits sent.
    pub pushed: usize,
    /// Whether both sides had new work, which a merge commit joined.
    pub merged: bool,
    /// Every unsettled conflict, old or new.
    pub conflicts: Vec<Unsettled>,
    /// The ref that keeps the history which a reset gave up.
    pub backup: Option<String>,
    /// After `forget` elsewhere: how many unpushed commits were repeated on the new history.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replayed: Option<usize>,
    /// Where what was forgotten is still to be found on this machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left: Option<Left>,
    /// What became of the record, which travels apart from the branch.
    pub record: sealed::RecordTransfer,
}

/// One pull, push or sync of the zone's branch.
///
/// It asks the remote for its tip, and only then takes the lock on exchanges. The write lock is held just
/// for a merge, so agents go on working while the network is slow.
pub struct Exchange<'z> {
    zone: &'z Zone,
    store: &'z Store,
    graph: Graph<'z>,
    connection: Connection<'z>,
    /// Whether git runs the pre-push hook.
    pub(super) verify: bool,
    /// Whether to send history again that the remote has lost.
    pub(super) republish: bool,
    /// Where unsaved edits are looked for.
    scope: Scope,
    report: SyncReport,
    lock: Option<HeldLock>,
}

impl<'z> Exchange<'z> {
    pub fn new(zone: &'z Zone, remote: Remote, options: TransferOptions) -> Self {
        let store = zone.store();
        Self {
            zone,
            store,
            graph: Graph::new(store),
            report: SyncReport { remote: remote.label(), ..SyncReport::default() },
            connection: Connection::new(store, remote, options),
            verify: true,
            republish: false,
            scope: Scope::All,
            lock: None,
        }
    }

    pub fn pull(mut self) -> Result<SyncReport> {
        match self.look()? {
            (_, Some(Split::ForgottenHereAndExtended(theirs))) => self.catch_up(theirs),
            (_, Some(split)) => Err(self.refusal(split)?),
            (None, None) => Err(self.nothing_there()),
            (Some(theirs), None) => self.take(theirs).and_then(|()| self.finish_pull()),
        }
    }

    /// Replaces this machine's history with the remote's, and keeps a backup of it.
    pub fn reset(mut self) -> Result<SyncReport> {
        let theirs = match self.look()? {
            (None, _) => return Err(self.nothing_there()),
            (Some(theirs), Some(Split::ForgottenThere)) => return self.follow(theirs),
            (_, Some(split)) if split.is_by_forget() => return Err(self.refusal(split)?),
            (Some(theirs), _) => theirs,
        };
        if self.store.owes_purge() && self.has(self.store.tip()?, theirs) {
            return self.resume_following(theirs);
        }
        self.admit(theirs)?;
        self.accept_rewrite(theirs)?;
        self.zone.transact(&Scope::All, |tx| {
            let ours = tx.head();
            self.report.pulled = self.graph.only_in(&[theirs], ours.as_slice())?.len();
            if !self.graph.only_in(ours.as_slice(), &[theirs])?.is_empty() {
                self.report.backup = tx.back_up()?;
            }
            tx.reset_to(theirs)
        })?;
        self.set_seen(theirs)?;
        self.finish_pull()
    }

    /// Sends what is new here. The remote's work comes in only where that takes a merge.
    pub fn push(self) -> Result<SyncReport> {
        self.send(false)
    }

    /// Leaves both sides on the same commit.
    /// It runs after every turn, so it looks for unsaved edits only where they cost the same for ever.
    pub fn sync(self) -> Result<SyncReport> {
        Self { scope: Scope::Live, ..self }.send(true)
    }

    /// What a push would send. Commits nothing, and sends nothing.
    pub fn preview(mut self) -> Result<Preview> {
        let theirs = self.fetch()?;
        let ours = self.our_tip()?;
        let (commits, files) = outgoing::inspect(&mut self.graph, ours, theirs)?;
        let unsaved = self.zone.unsaved(&Scope::All)?.into_iter().collect();
        Ok(Preview { remote: self.report.remote, commits, files, unsaved, ..Preview::default() })
    }

    fn send(mut self, always_take: bool) -> Result<SyncReport> {
        if self.store.tip()?.is_some() {
            self.zone.transact(&self.scope, |_| Ok(()))?;
        }
        let mut theirs = self.fetch()?;
        for attempt in 1.. {
            if let Some(theirs) = theirs {
                let ours = self.store.tip()?;
                if !always_take && self.graph.only_in(ours.as_slice(), &[theirs])?.is_empty() {
                    break;
                }
                self.take(theirs)?;
            }
            let ours = self.our_tip()?;
            if theirs == Some(ours) {
                break;
            }
            let (commits, _files) = outgoing::inspect(&mut self.graph, ours, theirs)?;
            self.warn_if_first(theirs)?;
            let Err(failure) = self.connection.push_branch(ours, None, self.verify)? else {
                self.report.pushed = commits.len();
                self.set_seen(ours)?;
                break;
            };
            // Whatever git said, a branch that has moved since we looked means a lost race or a lost answer.
            match self.connection.tip() {
                Ok(now) if now == Some(ours) => self.report.pushed = commits.len(),
                Ok(now)
                    if (now != theirs || (failure.is_declined && attempt < 4)) && attempt < PUSH_ATTEMPTS =>
                {
                    thread::sleep(Duration::from_millis(fastrand::u64(..50 * attempt)));
                }
                _ => return Err(failure.error),
            }
            theirs = self.fetch()?;
        }
        if self.republish {
            self.store.write_ids(LocalFile::DroppedCommits, [])?;
        }
        self.finish_push()
    }

    fn finish_push(self) -> Result<SyncReport> {
        if let Some(notice) = remote::remember_push(self.store, &self.connection.remote)? {
            self.zone.notice(notice);
        }

        self.finish()
    }

    /// A code host makes the first branch that it gets the default one.
    fn warn_if_first(&self, theirs: Option<Oid>) -> Result<()> {
        let is_for_code =
            self.store.named_remotes()?.first().is_some_and(|first| first.is_same(&self.connection.remote));
        if theirs.is_none() && is_for_code && self.connection.refs(&["refs/heads/*"])?.is_empty() {
            self.zone.notice(format!(
                "{} had no branch yet, so its host may make `{}` the default branch; if it is for your code too, push that and make it the default",
                self.report.remote, self.store.branch()
            ));
        }
        Ok(())
    }

    /// Asks the remote, and only then waits for other exchanges, so that a silent one holds up no other.
    fn remote_tip(&mut self) -> Result<Option<Oid>> {
        let seen = self.connection.remote.seen(self.store)?;
        let tip = self.connection.tip()?;
        if self.lock.is_none() {
            self.lock = Some(self.store.lock_exchange()?);
        }
        if self.connection.remote.seen(self.store)? == seen { Ok(tip) } else { self.remote_tip() }
    }

    /// The remote's tip, fetched, unless one of the two histories was rewritten.
    fn fetch(&mut self) -> Result<Option<Oid>> {
        match self.look()? {
            (_, Some(split)) => Err(self.refusal(split)?),
            (theirs, None) => Ok(theirs),
        }
    }

    fn our_tip(&self) -> Result<Oid> {
        self.store.tip()?.ok_or_else(|| self.nothing_there())
    }

    fn set_seen(&self, tip: Oid) -> Result<()> {
        self.connection.remote.set_seen(self.store, tip)
    }

    /// Checks what was fetched, before any of it reaches the branch.
    fn admit(&self, theirs: Oid) -> Result<()> {
        adopt::vet(self.store, &self.connection.remote, theirs, self.store.tip()?)?;
        self.store.excludes().hide_zone()
    }

    /// Makes `theirs` part of this machine's history, after committing any unsaved edits.
    fn take(&mut self, theirs: Oid) -> Result<()> {
        if !self.graph.contains(self.store.tip()?.as_slice(), theirs)? {
            self.admit(theirs)?;
        }
        self.zone.transact(&self.scope.clone(), |tx| self.join(tx, theirs))?;
        self.set_seen(theirs)
    }

    fn join(&mut self, tx: &mut Transaction, theirs: Oid) -> Result<()> {
        let incoming = self.graph.only_in(&[theirs], tx.head().as_slice())?;
        self.report.pulled += incoming.len();
        match tx.head() {
            _ if incoming.is_empty() => Ok(()),
            Some(ours) if !self.graph.contains(&[theirs], ours)? => {
                // The merge is the same on every machine only if the limit is.
                self.store.set_size_limit(adopt::size_limit(self.store, [ours, theirs])?);
                merge::commits(&mut self.graph, tx, ours, theirs)?;
                tx.commit_merge(theirs, &self.merge_action(theirs, incoming.len())?, self.zone.now())?;
                self.report.merged = true;
                Ok(())
            }
            _ => tx.reset_to(theirs),
        }
    }

    /// The message names the other machine and not the remote, whose URL may be private.
    fn merge_action(&self, theirs: Oid, commits: usize) -> Result<Action> {
        let machine = Action::parse(&self.store.commit(theirs)?.message).machine;
        let summary =
            format!("{} from {}", text::count(commits, "commit"), machine.as_deref().unwrap_or("elsewhere"));
        Ok(Action::new(Actor::User, Kind::Merge, summary))
    }

    fn finish_pull(self) -> Result<SyncReport> {
        remote::remember_source(self.store, &self.connection.remote)?;
        self.finish()
    }

    fn finish(self) -> Result<SyncReport> {
        let tree = self.zone.snapshot()?;
        if self.report.pulled > 0 {
            Work::open(&tree)?.note_authors()?;
        }
        Ok(SyncReport { conflicts: conflicts::unsettled(&tree)?, ..self.report })
    }

    fn nothing_there(&self) -> anyhow::Error {
        ErrorKind::NotFound.refuse(
            format!("{} has no branch `{}`", self.report.remote, self.store.branch()),
            "run `atwz push` with that remote on the machine that has the zone, or start one with `atwz init`",
        )
    }
}
