//! The workers that take snapshots and sync, apart from any hook or command.

use std::fs;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::caller::clock;
use super::travel;
use super::upkeep::pack_if_due;
use crate::error;
use crate::model::text;
use crate::os::disk;
use crate::store::{Attendance, Location, Store};
use crate::sync::background::{self, Job};
use crate::sync::code::transfer::Outbox;
use crate::sync::sealed::{self, Direction, Passphrases};
use crate::sync::{self, Exchange, code};
use crate::zone::Zone;

/// The least time between two pushes, unless `atwz.syncSeconds` says otherwise. It allows six a minute.
const SPACING: Duration = Duration::from_millis(10_500);

/// With less, a remote that fails would keep a core busy.
const SHORTEST_SPACING: Duration = Duration::from_millis(50);
/// After each failure the pause doubles, up to this many spacings.
const LONGEST_BACK_OFF: u32 = 6;

/// A worker gives up after this long without success. The next hook or write starts another.
const LONGEST_STRUGGLE: Duration = Duration::from_secs(3_600);

const UNATTENDED: Attendance = Attendance {
    answers_prompts: false,
    sees_progress: false,
    patience: Some((Duration::from_secs(20), Duration::from_secs(600))),
};

/// Does the job for as long as it is due, unless another worker is at it.
pub fn work(location: &Location, job: Job) -> Result<()> {
    while let Some(lock) = job.is_due(location).then(|| job.claim(location)).flatten() {
        match job {
            Job::Snapshots => take_snapshots(location)?,
            Job::Sending if !send_until_done(location)? => return Ok(()),
            Job::Sending => {}
        }
        drop(lock);
    }
    Ok(())
}

fn take_snapshots(location: &Location) -> Result<()> {
    Job::Snapshots.take(location)?;
    background::note_trouble(location, Job::Snapshots, &snapshot_all(location).join("; "));
    Job::Snapshots.done(location)?;
    background::start_workers(location);
    Ok(())
}

/// Takes a snapshot of each worktree, since an agent can edit in any, and returns what they lack.
pub(super) fn snapshot_all(location: &Location) -> Vec<String> {
    let lack = |store: Store| {
        let top = store.location().worktree().display();
        snapshot(&store).unwrap_or_else(|error| Some(format!("no snapshot of {top}: {error:#}")))
    };
    code::worktrees(location)
        .into_iter()
        .filter(|store| code::setting(store).is_some())
        .filter_map(lack)
        .collect()
}

/// Takes a snapshot of the store's worktree, and asks for it to be sent. Returns what it lacks.
fn snapshot(store: &Store) -> Result<Option<String>> {
    if store.is_rebasing() {
        return Ok(Some(format!(
            "no snapshot of {} while a rebase is in progress",
            store.location().worktree().display()
        )));
    }
    let taken = code::take(store, &store.code_status()?, clock()?)?;
    if taken.is_some() && code::remote(store)?.is_some() {
        Job::Sending.request(store.location())?;
    }
    let place = store.place();
    let latest = code::all(store)?.into_iter().find(|it| it.latest && it.label.place == place);
    let left_out: Vec<String> = latest
        .into_iter()
        .flat_map(|it| it.label.left_out)
        .map(|it| format!("{} ({})", it.path, it.why))
        .collect();
    Ok((!left_out.is_empty()).then(|| format!("snapshots leave out {}", text::some_of(&left_out, 5))))
}

/// Returns false if it gave up.
fn send_until_done(location: &Location) -> Result<bool> {
    let (began, mut failures) = (Instant::now(), 0);
    let seconds =
        Store::at(location.clone())?.config("atwz.syncSeconds").and_then(|seconds| seconds.parse().ok());
    let spacing = seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .unwrap_or(SPACING)
        .max(SHORTEST_SPACING);
    let last = Job::Sending.file(location, "last");
    while began.elapsed() < LONGEST_STRUGGLE {
        let pause = pause(spacing, failures);
        std::thread::sleep(disk::age(&last).map_or(Duration::ZERO, |age| pause.saturating_sub(age)));
        // A turn's snapshot is under way as its entry is written, and should share its push.
        for _ in (0..40).take_while(|_| Job::Snapshots.is_due(location)) {
            std::thread::sleep(Duration::from_millis(50));
        }
        Job::Sending.take(location)?;
        fs::write(&last, "").with_context(|| format!("cannot write {}", last.display()))?;
        match send(location) {
            Ok(held) => {
                background::note_trouble(
                    location,
                    Job::Sending,
                    &held.as_ref().map(described).unwrap_or_default(),
                );
                return Job::Sending.done(location).map(|()| true);
            }
            Err(error) => background::note_failure(location, Job::Sending, &described(&error)),
        }
        failures += 1;
    }
    Ok(false)
}

fn pause(spacing: Duration, failures: u32) -> Duration {
    spacing.saturating_mul(2_u32.saturating_pow(failures).min(LONGEST_BACK_OFF))
}

/// One round, with one push if the zone and the code share a remote. Returns why something was held back.
fn send(location: &Location) -> Result<Option<anyhow::Error>> {
    let zone = Zone::open(location.project_root(), clock()?, None)?;
    let store = zone.store();
    let outbox =
        code::remote(store)?.map(|remote| Outbox::open(store, store.push_target(remote)?)).transpose()?;
    let (mut synced, mut locked) = (Ok(false), None);
    if background::is_automatic(store) {
        let remote = sync::remote_to_push(store, None, location.project_root())?;
        // The record goes first: no hook of the user's holds it up, and no quarrel over the branch.
        let carried = sealed::carry(&zone, &remote, UNATTENDED, &Passphrases::default(), Direction::InAndOut);
        travel::prepare_branch(&zone)?;
        // No hook of the user's runs for a snapshot, and theirs before a push still runs for the zone.
        let along =
            outbox.as_ref().filter(|outbox| outbox.remote.is_same(&remote) && !store.has_pre_push_hook());
        let exchange = Exchange::new(&zone, remote.clone(), UNATTENDED)
            .carrying(along.map(Outbox::refs).unwrap_or_default());
        synced = exchange.sync().map(|outcome| outcome.took_snapshots);
        sync::note_if_all_sent(&zone, &remote)?;
        let carried = carried?;
        if !sync::only_here(&zone, &remote)?.is_empty() {
            locked = carried.locked.map(|why| why.refusal(&remote.label()));
        }
        pack_if_due(location);
    }
    let sent = outbox.map(|outbox| outbox.send(matches!(synced, Ok(true)), UNATTENDED)).transpose();
    synced.and(sent).map(|held| held.flatten().or(locked))
}

fn described(error: &anyhow::Error) -> String {
    let hint = error::hint(error).map(|hint| format!("; {hint}")).unwrap_or_default();
    format!("{error:#}{hint}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pause_doubles_after_each_failure_up_to_about_a_minute() {
        assert_eq!([0, 1, 2, 3, 99].map(|failures| pause(SPACING, failures).as_secs()), [10, 21, 42, 63, 63]);
    }
}
