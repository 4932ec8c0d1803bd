//! The one way to change the branch: lock, edit, commit in memory, publish.

use std::ops::{Deref, DerefMut};

use anyhow::{Context, Result};
use gix::actor::Signature;
use gix::bstr::BString;

use super::keep::BACKUPS;
use super::repository::lock::WriteLock;
use super::{Change, Oid, Snapshot, Store};
use crate::error::ErrorKind;
use crate::format::{self, Action, Actor, Time};

/// A change to the branch, made under the write lock, which it holds until it is dropped.
///
/// It reads and edits like the [`Snapshot`] of its last commit. [`commit`](Self::commit) turns the edits into a
/// commit in memory, and [`publish`](Self::publish) makes all such commits durable and moves the branch, in one
/// step. Whatever was not published when it is dropped never happened.
pub struct Transaction<'s> {
    snapshot: Snapshot<'s>,
    /// The tip as others last saw it, which the branch must still name when it moves.
    published: Option<Oid>,
    /// Whether the head may no longer descend from `published`.
    was_reset: bool,
    lock: WriteLock,
}

impl Store {
    /// Waits for other writers, then starts from the tip.
    pub fn begin(&self) -> Result<Transaction<'_>> {
        self.check_not_checked_out()?;
        let lock = self.lock_writes()?;
        let home = self.location.record_home();
        home.context("cannot record where the working copy is")?;
        if self.location.repository_around().is_some() {
            self.excludes().hide_zone()?;
        }

        let tip = self.realign(&lock)?;
        Ok(Transaction { snapshot: self.snapshot(tip)?, published: tip, was_reset: false, lock })
    }
}

impl Transaction<'_> {
    /// The last commit, published or not.
    pub fn head(&self) -> Option<Oid> {
        self.snapshot.commit
    }

    /// Commits the edits made so far, in memory. `None` if they changed nothing.
    pub fn commit(&mut self, action: &Action, time: Time) -> Result<Option<Oid>> {
        let store = self.store();
        let before = store.snapshot(self.head())?;
        if self.root.id(store)? == before.root.id(store)? {
            return Ok(None);
        }
        self.record(None, action, time).map(Some)
    }

    /// Commits the files as they stand, with `other` as the second parent.
    pub fn commit_merge(&mut self, other: Oid, action: &Action, time: Time) -> Result<Oid> {
        self.record(Some(other), action, time)
    }

    /// Continues from `commit`, dropping edits and unpublished commits.
    pub fn reset_to(&mut self, commit: Oid) -> Result<()> {
        self.snapshot = self.store().snapshot(Some(commit))?;
        self.was_reset = true;
        Ok(())
    }

    /// Gives up the history: the next commit holds the files as they stand, and has no parent.
    pub fn drop_history(&mut self) {
        self.snapshot.commit = None;
        self.was_reset = true;
    }

    /// Makes the commits durable and moves the branch to the last. The transaction stays usable.
    pub fn publish(&mut self) -> Result<()> {
        let store = self.store();
        let mut expected = self.published;
        while let Some(head) = self.head() {
            let Some(other) = store.publish(&self.lock, expected, head, self.was_reset)? else { break };
            let fork =
                self.published.map(|published| store.fork_point(published, other)).transpose()?.flatten();
            // A branch that was moved back meanwhile holds nothing new, and just goes forward again.
            if fork != Some(other) {
                self.absorb(head, other, fork)?;
            }
            expected = Some(other);
        }
        self.published = self.head();
        self.was_reset = false;
        Ok(())
    }

    /// Commits the edits made so far under the name, time and words of `original`, less what `sieve` takes of those.
    /// Returns whether there were any.
    pub fn commit_like(&mut self, original: Oid, sieve: &dyn super::Sieve) -> Result<bool> {
        let store = self.store();
        let tree = self.root.id(store)?;
        let is_changed = tree != store.snapshot(self.head())?.root.id(store)?;
        if is_changed {
            self.snapshot.commit = Some(store.recommit(original, sieve, tree, self.head())?);
        }
        Ok(is_changed)
    }

    /// Publishes the commits so far, and keeps them under a ref of their own, whose name it returns.
    pub fn back_up(&mut self) -> Result<Option<String>> {
        let Some(head) = self.head() else { return Ok(None) };
        self.publish()?;
        let name = format!("{BACKUPS}{}", head.short());
        self.move_side_ref(&name, Some(head))?;
        Ok(Some(name))
    }

    /// Moves or deletes one of the [side refs](Store::side_refs), at once.
    pub fn move_side_ref(&self, name: &str, to: Option<Oid>) -> Result<()> {
        to.map_or_else(
            || self.store().delete_ref(name),
            |to| self.store().set_ref_locked(&self.lock, name, to),
        )
    }

    /// Durably saves `files` as a commit with no parent, under a ref outside the branch.
    pub fn set_aside(&self, name: &str, files: &Snapshot, message: &str, time: Time) -> Result<Oid> {
        let store = self.store();
        let commit = store.add_commit(files.root.id(store)?, &[], message, store.user(time), None)?;
        store.keep_commit(&self.lock, name, commit).map(|()| commit)
    }

    /// Merges in `other`, which plain git put on the branch meanwhile: git knows nothing of our lock.
    fn absorb(&mut self, head: Oid, other: Oid, fork: Option<Oid>) -> Result<()> {
        let store = self.store();
        let overtaken = || {
            ErrorKind::Busy.refuse(
                format!(
                    "something else changed the branch `{}` meanwhile, so nothing was saved",
                    store.branch
                ),
                "run the command again",
            )
        };
        if self.was_reset || fork.is_none() || fork != self.published || !store.is_zone(other)? {
            return Err(overtaken());
        }
        let mut merged = store.snapshot(Some(other))?;
        let mut ours = store.changes(self.published, head)?;
        // Removals come first, as they may make room for what is added.
        ours.sort_by_key(|change| change.new.is_some());
        for Change { path, old, new } in ours {
            let theirs = merged.blob_id(&path)?;
            match new {
                _ if theirs == new => {}
                _ if theirs != old => return Err(overtaken()),
                Some(blob) => merged.link(&path, blob)?,
                None => merged.remove(&path)?,
            }
        }
        self.snapshot.root = merged.root;
        let action = Action::new(Actor::User, format::Kind::Merge, "a commit made with git");
        self.record(Some(other), &action, store.commit(head)?.time)?;
        self.published = Some(other);
        Ok(())
    }

    fn record(&mut self, other: Option<Oid>, action: &Action, time: Time) -> Result<Oid> {
        let store = self.store();
        let author = action.actor.agent().map(|agent| agent.name().as_str());
        let parents = Vec::from_iter(self.head().into_iter().chain(other));
        let id = store.add_commit(
            self.root.id(store)?,
            &parents,
            &store.message(action),
            store.user(time),
            author,
        )?;
        self.snapshot.commit = Some(id);
        Ok(id)
    }
}

impl Store {
    /// The text is redacted before it is rendered: cutting a subject short could hide a secret's shape.
    fn message(&self, action: &Action) -> String {
        let redact = |text: &mut String| {
            let clean = self.redact("commit message", std::mem::take(text).into_bytes());
            *text = String::from_utf8_lossy(&clean).into_owned();
        };
        let mut action = action.clone();
        redact(&mut action.summary);
        redact(&mut action.body);
        action.trigger.iter_mut().for_each(redact);
        action.machine = Some(self.machine.clone());
        action.message()
    }

    /// The user's git identity: `Name <email>`.
    pub fn person(&self) -> String {
        let user = self.user(Time::default());
        format!("{} <{}>", user.name, user.email)
    }

    /// A commit in memory. An agent that is its author has the committer's email.
    pub(super) fn add_commit(
        &self,
        tree: Oid,
        parents: &[Oid],
        message: &str,
        committer: Signature,
        agent: Option<&str>,
    ) -> Result<Oid> {
        self.add_encoded(&gix::objs::Commit {
            tree: tree.0,
            parents: parents.iter().map(|parent| parent.0).collect(),
            author: Signature {
                name: agent.map_or(committer.name.clone(), BString::from),
                ..committer.clone()
            },
            committer,
            encoding: None,
            message: message.into(),
            extra_headers: Vec::new(),
        })
    }

    /// The user as git knows them, with stand-ins for what was never configured.
    pub(super) fn user(&self, time: Time) -> Signature {
        let part = |keys: &[&str], stand_in: &str| -> BString {
            let mut values = keys.iter().filter_map(|key| self.config(key)).map(|value| {
                let value = value.replace(|c: char| c.is_control() || c == '<' || c == '>', "");
                value.trim().to_owned()
            });
            let value = values.find(|value| !value.is_empty());
            value.as_deref().unwrap_or(stand_in).into()
        };
        // gix files GIT_COMMITTER_NAME and GIT_COMMITTER_EMAIL under `committer`, and EMAIL last.
        let names = ["committer.name", "user.name"];
        let emails = ["committer.email", "user.email", "gitoxide.user.emailFallback"];
        Signature {
            name: part(&names, "user"),
            email: part(&emails, "atwz@localhost"),
            // git has no dates before 1970, and no seconds in an offset.
            time: gix::date::Time::new(time.timestamp().max(0), time.offset().local_minus_utc() / 60 * 60),
        }
    }
}

impl<'s> Deref for Transaction<'s> {
    type Target = Snapshot<'s>;

    fn deref(&self) -> &Self::Target {
        &self.snapshot
    }
}

impl DerefMut for Transaction<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.snapshot
    }
}
