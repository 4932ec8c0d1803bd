//! Work that is done apart from whoever asked for it, with no daemon.
//!
//! A request is a file in the job's folder. Whoever leaves one starts a worker, unless one holds the
//! job's lock. A worker looks once more after it has let go of the lock, so no request is left behind.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::format::text;
use crate::os::process::spawn_detached;
use crate::os::{self, disk, machine};
use crate::store::{Location, Store};
use crate::zone::remote;

const AUTOMATIC: &str = "atwz.autoSync";

const ASKED: &str = "asked";
/// A request that a worker is dealing with. It stands until that has worked.
const TAKEN: &str = "taken";

/// No command waits longer for a worker, and a push that takes longer is shown.
const LONGEST_WAIT: Duration = Duration::from_secs(3);

/// Each has its own worker, so that a silent remote holds up no snapshot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Job {
    Snapshots,
    Sending,
}

impl Job {
    pub const ALL: [Self; 2] = [Self::Snapshots, Self::Sending];

    pub fn name(self) -> &'static str {
        match self {
            Self::Snapshots => "snapshots",
            Self::Sending => "sending",
        }
    }

    pub fn file(self, location: &Location, kind: &str) -> PathBuf {
        location.state_dir().join(format!("{}.{kind}", self.name()))
    }

    /// Asks for the job to be done.
    pub fn request(self, location: &Location) -> Result<()> {
        let folder = self.file(location, "due");
        let written = fs::create_dir_all(&folder).and_then(|()| fs::write(folder.join(ASKED), ""));
        written.with_context(|| format!("cannot write in {}", folder.display()))
    }

    pub fn is_due(self, location: &Location) -> bool {
        fs::read_dir(self.file(location, "due")).is_ok_and(|mut requests| requests.next().is_some())
    }

    /// The job stays due until [`Job::done`], and can be asked for anew meanwhile.
    pub fn take(self, location: &Location) -> Result<()> {
        let folder = self.file(location, "due");
        if folder.join(ASKED).exists() {
            disk::rename(folder.join(ASKED), folder.join(TAKEN))?;
        }
        Ok(())
    }

    pub fn done(self, location: &Location) -> Result<()> {
        Ok(disk::remove(&self.file(location, "due").join(TAKEN))?)
    }

    /// Withdraws every request, and waits a moment for a worker to notice that and end.
    pub fn cancel(self, location: &Location) -> Result<()> {
        let folder = self.file(location, "due");
        [ASKED, TAKEN].iter().try_for_each(|request| disk::remove(&folder.join(request)))?;
        if let Ok(lock) = File::options().write(true).open(self.file(location, "lock")) {
            os::lock::wait_for(lock, LONGEST_WAIT)?;
        }
        Ok(())
    }

    /// The job's lock, unless a worker has it.
    pub fn claim(self, location: &Location) -> Option<File> {
        File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(self.file(location, "lock"))
            .ok()
            .filter(|lock| lock.try_lock().is_ok())
    }
}

/// Starts a worker for each job that is due and has none. Only the `atwz` program may, since it starts itself.
pub fn start_workers(location: &Location) {
    // In a client's sandbox a worker would have no network, and die with the command. The next hook starts it.
    let needs_worker =
        |job: &Job| job.is_due(location) && !machine::is_sandboxed() && job.claim(location).is_some();
    for job in Job::ALL.into_iter().filter(needs_worker) {
        // If it cannot start, the job stays due.
        let _ = std::env::current_exe().and_then(|program| {
            let mut worker = Command::new(program);
            spawn_detached(worker.args(["background", job.name()]).current_dir(location.project_root()))
        });
    }
}

pub fn set_automatic(store: &Store, on: bool) -> Result<()> {
    clear_failure(store.location(), Job::Sending);
    store.set_config(AUTOMATIC, &on.to_string())
}

pub fn is_automatic(store: &Store) -> bool {
    store.flag(AUTOMATIC) == Some(true) && remote::remembered(store).is_ok_and(|remote| remote.is_some())
}

/// Asks for a sync, on a machine whose user wants those.
pub fn request_sync(store: &Store) -> Result<()> {
    if is_automatic(store) { Job::Sending.request(store.location()) } else { Ok(()) }
}

/// Exists while a worker is talking to a remote.
pub fn sending_mark(location: &Location) -> PathBuf {
    Job::Sending.file(location, "began")
}

/// What to say of an automatic push that has been under way for unusually long, and for at least this long.
pub fn slow_push(location: &Location, least: Duration) -> Option<String> {
    let age = disk::age(&sending_mark(location)).filter(|age| *age >= least.max(LONGEST_WAIT))?;
    Job::Sending.claim(location).is_none().then(|| {
        format!(
            "an automatic push has been waiting for the remote, or your pre-push hook, for {} seconds",
            age.as_secs()
        )
    })
}

/// Why the job last failed, unless it has worked since.
pub fn failure(location: &Location, job: Job) -> Option<String> {
    fs::read_to_string(job.file(location, "log")).ok().filter(|failure| !failure.is_empty())
}

pub fn note_failure(location: &Location, job: Job, failure: &str) {
    // There is nowhere left to report a failure to.
    let _ = disk::replace(&job.file(location, "log"), text::one_line(failure).as_bytes());
}

/// Notes what work that was otherwise done had to leave undone. The user is told when that changes.
pub fn note_trouble(location: &Location, job: Job, trouble: &str) {
    if failure(location, job).unwrap_or_default() != text::one_line(trouble) {
        clear_failure(location, job);
        if !trouble.is_empty() {
            note_failure(location, job, trouble);
        }
    }
}

pub fn clear_failure(location: &Location, job: Job) {
    for kind in ["log", "told"] {
        let _ = disk::remove(&job.file(location, kind));
    }
}

/// The [`failure`], for the one caller who is to tell the user.
pub fn untold_failure(location: &Location, job: Job) -> Option<String> {
    let is_first = |told: &Path| File::create_new(told).is_ok();
    failure(location, job).filter(|_| is_first(&job.file(location, "told")))
}
