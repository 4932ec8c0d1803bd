//! Forgetting: the branch is rewritten without something, and every other copy that atwz made goes.
//!
//! A *sieve* says what goes. `entries`, `files`, `period` and `sieve` each have one, and the store's
//! [`Rewrite`] applies it to every commit.
//!
//! The steps are ordered for a crash. The new history is made durable, a purge is noted as owed, the
//! side refs move, and then the branch does, in one rename. What follows needs no knowledge of what
//! was forgotten, so running the command again finishes it.

mod entries;
mod files;
mod in_record;
mod inferred;
pub mod lease;
mod period;
pub mod replay;
pub mod request;
pub mod rewrites;
mod sieve;
pub mod text;

mod traces;

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;

use self::entries::JournalSieve;
use self::files::PathSieve;
use self::period::PeriodSieve;
use self::rewrites::{Reach, Rewrites};
use self::sieve::TextSieve;
pub use self::traces::{Left, finish};
use crate::error::refuse;
use crate::format::journal::Forgotten;
use crate::format::needle::Needle;
use crate::format::{Action, Actor, Kind, Time, ZonePath, time};
use crate::record;
use crate::state::{LocalFile, cleaning};
use crate::store::{Oid, Purge, Rewrite, Rewritten, SideRef, Sieve, Store, Transaction};
use crate::zone::Zone;
use crate::zone::workdir::Scope;

/// What is to be forgotten.
pub enum ForgetTarget {
    Text(Box<Needle>),
    /// A file or a folder, under its last name.
    Path(ZonePath),
    /// A session, by its whole id.
    Session(String),
    /// What was over by then. `journals` takes what they recorded until then, too.
    Before {
        time: Time,
        journals: bool,
    },
    /// The branch's copies of these sessions, which the record keeps. `worktrees` takes format 2's `.code/` too.
    Shared {
        sessions: BTreeSet<String>,
        worktrees: bool,
    },
}

/// What goes, or went.
#[derive(Default, Serialize)]
pub struct Loss {
    pub files: Vec<AffectedFile>,
    /// Commits that lose something of their own.
    pub commits: usize,
    /// Those that are left out altogether.
    pub dropped: usize,
    /// Whether a remote has seen some of it.
    pub published: bool,
    /// The files of the record that lose something.
    pub record: BTreeSet<ZonePath>,
    /// Whether a remote has a sealed copy of the record from before.
    pub sealed: bool,
}

#[derive(Serialize)]
pub struct AffectedFile {
    pub path: String,
    pub versions: usize,
}

/// Told how many commits have been rewritten, and of how many.
pub type Progress<'a> = &'a dyn Fn(usize, usize);

impl ForgetTarget {
    fn needles(&self) -> &[Needle] {
        match self {
            Self::Text(needle) => std::slice::from_ref(needle),
            _ => &[],
        }
    }
}

/// What [`forget`] would do. It changes nothing.
pub fn preview(zone: &Zone, target: &ForgetTarget, progress: Progress) -> Result<(Loss, Left)> {
    let tip = zone.store().tip()?.ok_or_else(|| Zone::absent(zone.store().location().worktree()))?;
    let (mut loss, _) = rewrite(zone.store(), tip, target, false, progress)?;
    let note = in_record::note_for(zone, target)?;
    loss.record = record::sieve::apply(&mut record::snapshot(zone.store())?, &note, target.needles())?;
    let files = cleaning::working_files_with(zone.store().location(), target.needles());
    Ok((loss, Left { files, ..Left::default() }))
}

pub fn forget(zone: &Zone, target: &ForgetTarget, progress: Progress) -> Result<(Loss, Left)> {
    let store = zone.store();
    let (_lock, purge) = (store.lock_exchange()?, Purge::prepare(store)?);
    let of_record = in_record::forget(zone, &in_record::note_for(zone, target)?, target.needles())?;
    store.replace_file(&store.location().file(LocalFile::HasForgotten), b"")?;
    let loss = zone.transact(&Scope::All, |tx| {
        tx.publish()?;
        let old = tx.head().ok_or_else(|| Zone::absent(store.location().worktree()))?;
        let (loss, rewritten) = rewrite(store, old, target, true, progress)?;
        let new = rewritten.counterpart(old).unwrap_or(old);
        let is_shared = move_side_refs(tx, old, &rewritten)?;
        tx.reset_to(new)?;
        // The branch says nothing of what only the record held.
        if new == old {
            return Ok(loss);
        }
        if let ForgetTarget::Session(id) = target {
            let mut forgotten = record::forgotten(tx)?;
            forgotten.add_session(id);
            tx.put(&Forgotten::path(), forgotten.render())?;
        }
        if is_shared {
            let reach = match target {
                ForgetTarget::Text(_) => Reach::Text,
                ForgetTarget::Before { journals: false, .. } => Reach::Past,
                _ => Reach::Files,
            };
            Rewrites::add(tx, reach, zone.now())?;
        }
        let what = match target {
            ForgetTarget::Text(_) => "a text".to_owned(),
            ForgetTarget::Path(_) => "a path".to_owned(),
            ForgetTarget::Session(_) => "a session".to_owned(),
            ForgetTarget::Shared { .. } => "sessions that were shared".to_owned(),
            ForgetTarget::Before { time, .. } => format!("all before {}", time::stamp(*time)),
        };
        zone.commit(tx, Action::new(zone.actor()?, Kind::Forget, what))?;
        tx.publish()?;
        Ok(loss)
    })?;
    traces::refuse_if_behind(store)?;
    let loss = Loss { record: of_record.files, sealed: of_record.is_on_a_remote, ..loss };
    Ok((loss, traces::remove(&purge, target.needles())?))
}

/// Whether anything has ever been forgotten in this clone.
pub fn was_run(store: &Store) -> bool {
    store.location().file(LocalFile::HasForgotten).exists()
}

fn rewrite(
    store: &Store,
    tip: Oid,
    target: &ForgetTarget,
    is_writing: bool,
    progress: Progress,
) -> Result<(Loss, Rewritten)> {
    if !store.has_all_of(tip)? {
        return Err(refuse(
            "this clone lacks the start of the zone's history",
            "fetch it with `atwz pull`, then run the command again",
        ));
    }
    let store = &store.for_long_walk()?;
    let side_refs = store.side_refs()?;
    let tips: Vec<Oid> = [tip].into_iter().chain(side_refs.iter().map(|side| side.tip)).collect();
    let history = store.ancestry(&tips, |_| true)?;
    let period = match target {
        ForgetTarget::Before { time, journals } => {
            Some(PeriodSieve::new(store, &history, tip, *time, *journals)?)
        }
        _ => None,
    };
    let sieve: &dyn Sieve = match (target, &period) {
        (ForgetTarget::Text(_), _) => &TextSieve { store, needles: target.needles() },
        (ForgetTarget::Path(path), _) => &PathSieve::new(store, &history, path)?,
        (ForgetTarget::Session(id), _) => &JournalSieve::of_sessions(store, [id], false),
        (ForgetTarget::Shared { sessions, worktrees }, _) => {
            &JournalSieve::of_sessions(store, sessions, *worktrees)
        }
        (_, period) => period.as_ref().expect("a period was made for this target"),
    };
    let (mut rewrite, mut skipped) = (Rewrite::new(store, sieve, is_writing), 0);
    for (done, commit) in history.iter().enumerate() {
        match period.as_ref().filter(|period| period.covers(commit.id)) {
            None => rewrite.add(commit.id, None)?,
            Some(period) if period.ends_with(commit.id) => {
                let start = Action::new(Actor::User, Kind::Forget, "the zone as it stood, without its past");
                rewrite.add(commit.id, (!commit.parents.is_empty()).then_some(&start))?;
            }
            Some(_) => skipped += 1,
        }
        progress(done + 1, history.len());
    }
    let rewritten = rewrite.finish()?;
    let shown = |path: &str| {
        String::from_utf8_lossy(&sieve.name(path.as_bytes()).unwrap_or_else(|| path.into())).into_owned()
    };
    let loss = Loss {
        files: rewritten
            .affected
            .iter()
            .map(|(path, versions)| AffectedFile { path: shown(path), versions: (*versions).max(1) })
            .collect(),
        commits: rewritten.altered + skipped,
        dropped: rewritten.dropped + skipped,
        published: side_refs.iter().any(|side| side.is_of_a_remote() && rewritten.has_changed(side.tip)),
        ..Loss::default()
    };
    Ok((loss, rewritten))
}

/// Moves the side refs over to the new history, and notes which old tips a push may replace.
/// Returns false only if this clone has remotes, and none has seen what goes.
fn move_side_refs(tx: &Transaction, old: Oid, rewritten: &Rewritten) -> Result<bool> {
    let store = tx.store();
    let mut moving = store.side_refs()?;
    let has_remote = moving.iter().any(SideRef::is_of_a_remote);
    moving.retain(|side| rewritten.has_changed(side.tip));
    store.owe_purge(moving.iter().map(|side| side.tip).chain([old]))?;
    let mut leases: Vec<_> = moving.iter().filter(|side| side.is_of_a_remote()).cloned().collect();
    let is_shared = !has_remote || !leases.is_empty() || lease::is_held_on_a_remote(store)?;
    if rewritten.has_changed(old) {
        leases.push(SideRef { name: lease::ANY_REMOTE.to_owned(), tip: old });
    }
    lease::add(store, leases)?;
    for side in moving {
        tx.move_side_ref(&side.name, rewritten.counterpart(side.tip))?;
    }
    Ok(is_shared)
}
