//! The workers that take snapshots and sync, apart from any hook or command.

use std::fs;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::upkeep::pack_if_due;
use super::{Exchange, requests};
use crate::caller::clock;
use crate::code;
use crate::code::transfer::{self, Transfer};
use crate::error::{self, ErrorKind};
use crate::os::{disk, process};
use crate::sealed::{self, Direction, Passphrases};
use crate::state::jobs::{self, Job};
use crate::store::{Attendance, Location, Store};
use crate::sync;
use crate::zone::{Zone, remote};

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
    let store = Store::at(location.clone())?;
    if code::is_on(&store) {
        let lacks = code::take(&store, clock()?);
        let lacks = lacks.unwrap_or_else(|error| vec![format!("no snapshots: {}", error::described(&error))]);
        jobs::note_trouble(location, Job::Snapshots, &lacks.join("; "));
    }
    // The request is gone if `uninstall` has run meanwhile.
    if let Some(remote) = code::remote(&store)?.filter(|_| Job::Snapshots.is_due(location))
        && transfer::is_due(&store, &remote).unwrap_or(false)
    {
        Job::Sending.request(location)?;
    }
    Job::Snapshots.done(location)?;
    jobs::start_workers(location);
    Ok(())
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
    let (last, mark) = (Job::Sending.file(location, "last"), jobs::sending_mark(location));
    let watched = [location.clone(), location.of_record()];
    process::stop_when(move || {
        !Job::Sending.is_due(&watched[0]) || watched.iter().any(Location::is_exchange_wanted)
    });
    while began.elapsed() < LONGEST_STRUGGLE {
        let rest =
            disk::age(&last).map_or(Duration::ZERO, |age| pause(spacing, failures).saturating_sub(age));
        wait_while(rest, || Job::Sending.is_due(location));
        // A turn's snapshot is under way as its entry is written, and should leave in the same round.
        wait_while(Duration::from_secs(2), || Job::Snapshots.is_due(location));
        if !Job::Sending.is_due(location) {
            return Ok(true);
        }
        Job::Sending.take(location)?;
        for file in [&last, &mark] {
            fs::write(file, "").with_context(|| format!("cannot write {}", file.display()))?;
        }
        let sent = send(location);
        disk::remove(&mark)?;
        match sent {
            Ok(held) => {
                let trouble = held.as_ref().map(error::described).unwrap_or_default();
                jobs::note_trouble(location, Job::Sending, &trouble);
                return Job::Sending.done(location).map(|()| true);
            }
            // Another command is at the remote, or the request was withdrawn.
            Err(error) if ErrorKind::of(&error) == ErrorKind::Busy || !Job::Sending.is_due(location) => {}
            Err(error) => jobs::note_failure(location, Job::Sending, &error::described(&error)),
        }
        failures += 1;
    }
    Ok(false)
}

fn wait_while(longest: Duration, holds: impl Fn() -> bool) {
    let began = Instant::now();
    while began.elapsed() < longest && holds() {
        std::thread::sleep(process::GLANCE.min(longest.saturating_sub(began.elapsed())));
    }
}

fn pause(spacing: Duration, failures: u32) -> Duration {
    spacing.saturating_mul(2_u32.saturating_pow(failures).min(LONGEST_BACK_OFF))
}

/// One round. Returns why something was held back.
///
/// The branch goes last, so that no pre-push hook and no quarrel over it holds up the record or the code.
fn send(location: &Location) -> Result<Option<anyhow::Error>> {
    let zone = Zone::open(location.project_root(), clock()?, None)?;
    let (store, passphrases) = (zone.store(), &Passphrases::default());
    if !jobs::is_automatic(store) {
        return send_code(&zone);
    }
    let remote = remote::remote_to_push(store, None, location.project_root())?;
    let carried = sealed::carry(&zone, &remote, UNATTENDED, passphrases, Direction::InAndOut);
    let code = send_code(&zone);
    requests::prepare_branch(&zone)?;
    let synced = Exchange::new(&zone, remote.clone(), UNATTENDED).sync();
    sync::note_if_all_sent(&zone, &remote)?;
    pack_if_due(location);
    let locked = carried?.locked.map(|why| why.refusal(&remote.label()));
    let locked = if sync::only_here(&zone, &remote)?.is_empty() { None } else { locked };
    synced.and(code).map(|code| locked.or(code))
}

fn send_code(zone: &Zone) -> Result<Option<anyhow::Error>> {
    let transfer = Transfer { zone, attendance: UNATTENDED, passphrases: &Passphrases::default() };
    let mut locked = None;
    if let Some(remote) = code::remote(zone.store())?
        && transfer::is_due(zone.store(), &remote)?
    {
        locked = transfer.send(&remote)?.locked.map(|why| why.refusal(&remote.label()));
    }
    // A remote that is no longer in use may be gone for good, and must not slow the others down.
    Ok(locked.or_else(|| transfer.send_removals().err()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pause_doubles_after_each_failure_up_to_about_a_minute() {
        assert_eq!([0, 1, 2, 3, 99].map(|failures| pause(SPACING, failures).as_secs()), [10, 21, 42, 63, 63]);
    }
}
