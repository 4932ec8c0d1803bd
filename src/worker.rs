//! The background worker: what each [`Job`] does, and asking for those that a hook or a command has made due.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use crate::caller::{Caller, clock};
use crate::code::transfer::{self, Transfer};
use crate::error::{self, ErrorKind};
use crate::os::{disk, process};
use crate::sealed::{self, Direction, Passphrases};
use crate::state::{Job, LocalFile, Location};
use crate::store::{Repository, Store, TransferOptions, packing};
use crate::sync::{Exchange, requests};
use crate::zone::{Zone, remote, upgrade};
use crate::{audit, code, recall, share, sync};

/// The least time between two pushes, unless `atwz.syncSeconds` says otherwise. It allows six a minute.
const SPACING: Duration = Duration::from_millis(10_500);

/// With less, a remote that fails would keep a core busy.
const SHORTEST_SPACING: Duration = Duration::from_millis(50);

/// After each failure the pause doubles, up to this many spacings.
const LONGEST_BACK_OFF: u32 = 6;

/// A worker gives up after this long without success. The next hook or write starts another.
const GIVE_UP_AFTER: Duration = Duration::from_secs(3_600);

const UNATTENDED: TransferOptions = TransferOptions {
    may_prompt: false,
    shows_progress: false,
    patience: Some((Duration::from_secs(20), Duration::from_secs(600))),
};

/// Begins a command or a call of a tool. The rest of an upgrade deletes objects, so it must not run beside a reader.
pub fn begin_request(caller: &Caller) {
    if let Some(location) = Location::find(caller.dir()).filter(upgrade::is_owed) {
        // It is tried again at the request's end, which tells of a failure.
        let _ = Zone::open(location.worktree(), caller.now(), None)
            .and_then(|zone| share::upgrade::finish(&zone));
    }
}

/// Ends a command or a call of a tool: starts what is due, and gives what the zone noticed on the way.
pub fn finish_request(caller: &Caller) -> Vec<String> {
    if let Some(zone) = caller.opened_zone() {
        if let Err(error) = share::upgrade::finish(&zone) {
            zone.notice(format!(
                "your sessions are still on the branch, as an earlier release left them: {error:#}"
            ));
        }
        if let Some(advice) = share::upgrade::untold_advice(zone.store().location()) {
            zone.notice(advice);
        }
        start_due_jobs(&zone);
    }
    caller.take_notices()
}

/// Only the `atwz` program may call this, since it starts itself.
pub fn start_due_jobs(zone: &Zone) {
    let location = zone.store().location();
    if zone.has_written()
        && let Err(error) = remote::request_sync(zone.store())
    {
        zone.notice(format!("this is not synced by itself: {error:#}"));
    }
    start_with_packing(location);
}

/// Starts the workers, and first asks for a packing if enough has been written since the last.
fn start_with_packing(location: &Location) {
    if [location, &location.of_record()].into_iter().any(packing::is_due) || upgrade::is_owed(location) {
        // If it cannot be asked for, the objects stay loose and the next command asks again.
        let _ = Job::Packing.request(location);
    }
    Job::start_workers(location);
}

/// Has the indexes caught up in the background: that of `recall` wherever hooks read it, and the other in a
/// clone that has one.
pub fn request_index_update(location: &Location) -> Result<()> {
    if Zone::is_enabled(location) {
        Job::Recall.request(location)?;
    }
    if location.file(LocalFile::Index).exists() { Job::Index.request(location) } else { Ok(()) }
}

/// Does the job for as long as it is due, unless another worker is at it.
pub fn run(location: &Location, job: Job) -> Result<()> {
    let open = || Zone::open(location.project_root(), clock()?, None);
    // A job that would only fail again is noted, and waits for the next request.
    let once = |work: &dyn Fn() -> Result<Vec<String>>| {
        job.take_request(location)?;
        job.note_success(location, &work().unwrap_or_else(|error| vec![error::described(&error)]));
        Ok(())
    };
    job.work(location, || match job {
        Job::Snapshots => once(&|| take_snapshots(location)),
        Job::Sending => send_until_done(location),
        Job::Packing => once(&|| pack(&open()?, packing::is_due).map(|()| Vec::new())),
        Job::Index => once(&|| audit::update_index(open()?.store()).map(|()| Vec::new())),
        Job::Recall => once(&|| index_passages(open()?.store()).map(|()| Vec::new())),
    })
}

fn index_passages(store: &Store) -> Result<()> {
    // The request is gone if `uninstall` has run meanwhile.
    while Job::Recall.is_due(store.location()) && !recall::is_indexed(store) {
        recall::update_some(store)?;
    }
    Ok(())
}

/// Packs the record and the zone, each if it is `wanted`, giving way to any other work on the machine.
pub fn pack(zone: &Zone, wanted: fn(&Location) -> bool) -> Result<()> {
    process::give_way();
    share::upgrade::finish(zone)?;
    let stores = zone.store().record()?.into_iter().chain([zone.store()]);
    stores.filter(|store| wanted(store.location())).try_for_each(packing::run)
}

/// Returns what the snapshots lack.
fn take_snapshots(location: &Location) -> Result<Vec<String>> {
    let store = Store::at(location.clone())?;
    let lacks = if code::is_on(&store) { code::take(&store, clock()?) } else { Ok(Vec::new()) };
    // The request is gone if `uninstall` has run meanwhile.
    if let Some(remote) = code::remote(&store)?
        && Job::Snapshots.is_due(location)
        && transfer::is_due(&store, &remote).unwrap_or(false)
    {
        Job::Sending.request(location)?;
        Job::start_workers(location);
    }
    lacks.context("no snapshots")
}

fn send_until_done(location: &Location) -> Result<()> {
    let (job, began, mut failures) = (Job::Sending, Instant::now(), 0);
    let seconds = Store::at(location.clone())?.config("atwz.syncSeconds").and_then(|it| it.parse().ok());
    let spacing = seconds.and_then(|it| Duration::try_from_secs_f64(it).ok()).unwrap_or(SPACING);
    let watched = [location.clone(), location.of_record()];
    process::stop_when(move || {
        !job.is_due(&watched[0]) || watched.iter().any(Repository::is_exchange_wanted)
    });
    while began.elapsed() < GIVE_UP_AFTER {
        let since_last = disk::age(&job.last_round_mark(location)).unwrap_or(Duration::MAX);
        wait_while(job, location, pause(spacing, failures).saturating_sub(since_last));
        // A turn's snapshot is under way as its entry is written, and should leave in the same round.
        wait_while(Job::Snapshots, location, Duration::from_secs(2));
        if !job.is_due(location) {
            return Ok(());
        }
        job.take_request(location)?;
        disk::touch(&job.last_round_mark(location))?;
        disk::touch(&job.round_mark(location))?;
        let sent = send(location);
        disk::remove(&job.round_mark(location))?;
        match sent {
            Ok(held_back) => {
                job.note_success(location, held_back.as_ref().map(error::described).as_slice());
                return Ok(());
            }
            // Another command is at the remote, or the request was withdrawn.
            Err(error) if ErrorKind::of(&error) == ErrorKind::Busy || !job.is_due(location) => {}
            Err(error) => job.note_failure(location, &error::described(&error)),
        }
        failures += 1;
    }
    bail!("nothing could be sent for an hour")
}

/// Waits for as long as `job` is due, but no longer than this.
fn wait_while(job: Job, location: &Location, longest: Duration) {
    let began = Instant::now();
    while began.elapsed() < longest && job.is_due(location) {
        std::thread::sleep(process::POLL_INTERVAL.min(longest.saturating_sub(began.elapsed())));
    }
}

fn pause(spacing: Duration, failures: u32) -> Duration {
    spacing.max(SHORTEST_SPACING).saturating_mul(2_u32.saturating_pow(failures).min(LONGEST_BACK_OFF))
}

/// One round. Returns why something was held back.
///
/// The branch goes last, so that no pre-push hook and no quarrel over it holds up the record or the code.
fn send(location: &Location) -> Result<Option<anyhow::Error>> {
    let zone = Zone::open(location.project_root(), clock()?, None)?;
    let (store, passphrases) = (zone.store(), &Passphrases::default());
    if !remote::is_sync_automatic(store) {
        return send_code(&zone);
    }
    let remote = remote::remote_to_push(store, None, location.project_root())?;
    let carried = sealed::exchange_record(&zone, &remote, UNATTENDED, passphrases, Direction::InAndOut);
    let code = send_code(&zone);
    requests::prepare_branch(&zone)?;
    let synced = Exchange::new(&zone, remote.clone(), UNATTENDED).sync();
    sync::note_if_all_sent(&zone, &remote)?;
    request_index_update(location)?;
    start_with_packing(location);
    let locked = carried?.locked.map(|why| why.refusal(&remote.label()));
    let locked = if sync::only_here(&zone, &remote)?.is_empty() { None } else { locked };
    synced.and(code).map(|code| locked.or(code))
}

fn send_code(zone: &Zone) -> Result<Option<anyhow::Error>> {
    let transfer = Transfer { zone, options: UNATTENDED, passphrases: &Passphrases::default() };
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
#[test]
fn the_pause_doubles_after_each_failure_up_to_about_a_minute() {
    assert_eq!([0, 1, 2, 3, 99].map(|failures| pause(SPACING, failures).as_secs()), [10, 21, 42, 63, 63]);
}
