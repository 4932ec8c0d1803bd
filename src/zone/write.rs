//! The shape of every write: lock, save pending edits, act, publish, update the working files.

use std::fs;

use anyhow::{Context, Result};
use serde::Serialize;

use super::workdir::{Scope, Workdir};
use super::{Zone, upgrade};
use crate::format::{Action, Actor, Kind, Settings, ZONE_DIR};
use crate::os::disk;
use crate::record;
use crate::state::{LocalFile, projects};
use crate::store::{Location, Oid, Snapshot, Transaction};

/// A file that keeps changing under a checkout is left for the next command.
const CHECKOUT_ROUNDS: usize = 3;

/// What an action made, and its commit. There is none if the action changed nothing.
#[derive(Debug, Serialize)]
pub struct Saved<T> {
    #[serde(flatten)]
    pub value: T,
    pub commit: Option<Oid>,
}

impl Zone {
    /// Does one action as one commit, after committing the pending edits in `scope`.
    /// If the action fails, nothing at all is committed.
    pub fn write<T>(
        &self,
        scope: &Scope,
        act: impl FnOnce(&mut Snapshot) -> Result<(Action, T)>,
    ) -> Result<Saved<T>> {
        self.transact(scope, |tx| {
            let (action, value) = act(tx)?;
            Ok(Saved { value, commit: self.commit(tx, action)? })
        })
    }

    /// [`Zone::write`], for a job that makes its own commits.
    pub fn transact<T>(&self, scope: &Scope, job: impl FnOnce(&mut Transaction) -> Result<T>) -> Result<T> {
        self.in_transaction(|tx, workdir| {
            if let Some(workdir) = workdir
                && tx.head().is_some()
            {
                self.commit_edits(tx, workdir, scope)?.report(self);
            }
            job(tx)
        })
    }

    /// Runs a job under the lock. It gets no working copy while a code branch owns the files.
    pub(super) fn in_transaction<'z, T>(
        &'z self,
        job: impl FnOnce(&mut Transaction<'z>, Option<&mut Workdir<'z>>) -> Result<T>,
    ) -> Result<T> {
        self.store.own_rules()?;
        let mut tx = self.store.begin()?;
        // The format is judged under the lock: a later release may have raised it while we waited.
        if upgrade::to_current(&mut tx)? {
            upgrade::note_owed(&self.store)?;
            self.commit(
                &mut tx,
                Action::new(Actor::User, Kind::Init, format!("upgrade to format {}", Settings::FORMAT)),
            )?;
        }
        let mut workdir = self.workdir();
        let value = job(&mut tx, workdir.as_mut())?;
        tx.publish()?;
        match &mut workdir {
            // The commit is durable, so the command has succeeded whatever becomes of the files.
            Some(workdir) => {
                if let Err(fault) = self.check_out(&mut tx, workdir) {
                    self.notice_fault("saved, but the working files are behind", &fault);
                }
            }
            None => self.notice(format!(
                "your code branch tracks {ZONE_DIR}/, so atwz leaves those files alone; untrack them with `{}`",
                Self::untrack_command()
            )),
        }
        for (place, rules) in self.store.take_redactions() {
            self.notice(format!("redacted a secret in {place} ({})", rules.join(", ")));
        }
        Ok(value)
    }

    /// Commits the edits made to `tx` as an action of this moment.
    pub fn commit(&self, tx: &mut Transaction, mut action: Action) -> Result<Option<Oid>> {
        action.code = action.code.or_else(|| self.code());
        let commit = tx.commit(&action, self.now)?;
        if commit.is_some() {
            self.note_written();
        }
        Ok(commit)
    }

    /// Commits the edits made to a transaction of the record. `what` must quote nothing.
    pub fn commit_to_record(&self, tx: &mut Transaction, what: &str) -> Result<()> {
        if record::commit(tx, what, self.now)? {
            self.note_written();
        }
        Ok(())
    }

    /// Does one change to the record as one commit.
    pub fn write_record<T>(&self, what: &str, change: impl FnOnce(&mut Snapshot) -> Result<T>) -> Result<T> {
        self.upgrade()?;
        record::transact(&self.store, |tx| {
            let value = change(tx)?;
            self.commit_to_record(tx, what).map(|()| value)
        })
    }

    /// Brings the branch up to today's format, as any write to it does.
    pub fn upgrade(&self) -> Result<()> {
        if self.settings.format < Settings::FORMAT {
            self.transact(&Scope::Paths(Vec::new()), |_| Ok(()))
        } else {
            Ok(())
        }
    }

    fn note_written(&self) {
        if !self.has_written.replace(true) {
            self.store.note_unsent(self.now);
        }
    }

    /// Whether this caller has committed anything.
    pub fn has_written(&self) -> bool {
        self.has_written.get()
    }

    /// Makes hooks do nothing in this clone, wherever they are still registered.
    pub fn disable(location: &Location) -> Result<()> {
        projects::remove(location).context("cannot take the project off your list")?;
        let marks = [LocalFile::Enabled, LocalFile::EverySession].map(|mark| location.file(mark));
        marks.iter().try_for_each(|mark| {
            disk::remove(mark).with_context(|| format!("cannot remove {}", mark.display()))
        })
    }

    /// The code commit that the caller is on.
    pub(super) fn code(&self) -> Option<String> {
        self.store.code_head().map(|commit| commit.to_string())
    }

    pub(super) fn workdir(&self) -> Option<Workdir<'_>> {
        (!self.store.code_tracks_zone()).then(|| Workdir::new(&self.store, self.settings.max_file_size))
    }

    /// Takes the zone off the code branch, from any folder, and leaves its files on disk.
    pub fn untrack_command() -> String {
        format!(
            "git rm -r -q --cached ':(top){ZONE_DIR}' && git commit -m 'Move the work zone to its own branch'"
        )
    }

    fn check_out(&self, tx: &mut Transaction, workdir: &mut Workdir) -> Result<()> {
        for _ in 0..CHECKOUT_ROUNDS {
            let checkout = workdir.check_out(tx)?;
            for fault in &checkout.failed {
                self.notice_fault("not checked out", fault);
            }
            for path in &checkout.held {
                self.notice(format!(
                    "a program is writing to {path}, so that file catches up with the branch later"
                ));
            }
            if checkout.edited.is_empty() {
                break;
            }
            self.commit_edits(tx, workdir, &Scope::Trees(checkout.edited))?.report(self);
            tx.publish()?;
        }
        Ok(())
    }

    /// Whether the user of this clone has run `init`, `install` or `reactivate`.
    pub fn is_enabled(location: &Location) -> bool {
        location.file(LocalFile::Enabled).exists()
    }

    /// Whether the user of this clone has been told, by `install`, that every session is recorded.
    pub fn records_every_session(location: &Location) -> bool {
        location.file(LocalFile::EverySession).exists()
    }

    pub fn record_every_session(&self) -> Result<()> {
        projects::add(self.store.location());
        let mark = self.store.location().file(LocalFile::EverySession);
        fs::write(&mark, "").with_context(|| format!("cannot write {}", mark.display()))
    }

    /// Lets hooks act in this clone.
    pub fn enable(&self) -> Result<()> {
        if Self::is_enabled(self.store.location()) {
            return Ok(());
        }
        let mark = self.store.location().file(LocalFile::Enabled);
        disk::touch(&mark).with_context(|| format!("cannot write {}", mark.display()))
    }
}
