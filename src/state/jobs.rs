//! Work that is done apart from whoever asked for it, with no daemon.
//!
//! Every job follows one protocol:
//!
//! 1. Whoever wants it done leaves a [request](Job::request), which is an empty file.
//! 2. Each hook and command ends by [starting a worker](Job::start_workers) for every job that is due
//!    and has none. The worker is `atwz background JOB`, and nobody waits for it.
//! 3. The worker [holds the job's lock](Job::work), and marks the request as taken. That mark stands
//!    until the work is done, so a job whose worker was killed is still due.
//! 4. It looks once more after it has let go of the lock, so no request is left behind.
//!
//! Two jobs never share a process, so that a silent remote or a long packing holds up no snapshot.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};

use super::{LocalFile, Location};
use crate::format::text;
use crate::os::{disk, lock, machine, process};

/// No command waits longer for a worker, and a push that takes longer is shown.
const LONGEST_WAIT: Duration = Duration::from_secs(3);

/// Something that the background worker does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Job {
    /// Taking snapshots of the code.
    Snapshots,
    /// Syncing the record, the snapshots and the zone with their remotes.
    Sending,
    /// Packing the zone and the record, and finishing an upgrade, which takes too long for a hook.
    Packing,
    /// Building the index or catching it up, which no hook may do or wait for.
    Index,
    /// The same for the index of `recall`, which hooks read.
    Recall,
}

impl Job {
    pub const ALL: [Self; 5] = [Self::Snapshots, Self::Sending, Self::Packing, Self::Index, Self::Recall];

    pub fn name(self) -> &'static str {
        match self {
            Self::Snapshots => "snapshots",
            Self::Sending => "sending",
            Self::Packing => "packing",
            Self::Index => "index",
            Self::Recall => "recall",
        }
    }

    /// Asks for the job to be done, even if a worker is in the middle of it.
    pub fn request(self, location: &Location) -> Result<()> {
        let [asked, _] = self.request_files(location);
        disk::touch(&asked).with_context(|| format!("cannot write {}", asked.display()))
    }

    pub fn is_due(self, location: &Location) -> bool {
        // A request only moves from the first name to the second, so this order never misses one.
        self.request_files(location).iter().any(|file| file.exists())
    }

    /// Withdraws every request, and waits a moment for a worker to notice that and end.
    pub fn cancel(self, location: &Location) -> Result<()> {
        self.request_files(location).iter().try_for_each(|file| disk::remove(file))?;
        if let Ok(file) = File::options().write(true).open(self.worker_file(location, "lock")) {
            lock::wait_for(file, LONGEST_WAIT)?;
        }
        Ok(())
    }

    /// Starts a worker for each job that is due and has none. Only the `atwz` program may, since it starts itself.
    pub fn start_workers(location: &Location) {
        let requests = disk::names(&location.file(LocalFile::DueJobs)).unwrap_or_default();
        for job in Self::ALL.into_iter().filter(|job| requests.iter().any(|it| it.starts_with(job.name()))) {
            // In a client's sandbox a worker has no network, and may die with the command, so the next
            // hook starts it. A packing gets one try, for those who never leave the sandbox.
            let is_new_packing = job == Self::Packing && requests.iter().any(|it| it == job.name());
            if (is_new_packing || !machine::is_sandboxed()) && !job.has_worker(location) {
                // If it cannot start, the job stays due.
                let _ = std::env::current_exe().and_then(|program| {
                    let mut worker = Command::new(program);
                    worker.args(["background", job.name()]).current_dir(location.project_root());
                    process::spawn_detached(&mut worker)
                });
            }
        }
    }

    pub fn has_worker(self, location: &Location) -> bool {
        self.try_lock(location).is_none()
    }

    /// Calls `round` for as long as the job is due, unless another worker is at it. A round begins
    /// with [`Job::take_request`]. After an error the job stays due, for the next worker.
    pub fn work(self, location: &Location, round: impl Fn() -> Result<()>) -> Result<()> {
        while self.is_due(location)
            && let Some(_lock) = self.try_lock(location)
        {
            round()?;
            let [_, taken] = self.request_files(location);
            disk::remove(&taken)?;
        }
        Ok(())
    }

    /// Marks what has been asked so far as taken care of by this round.
    pub fn take_request(self, location: &Location) -> Result<()> {
        let [asked, taken] = self.request_files(location);
        if asked.exists() {
            disk::rename(asked, taken)?;
        }
        Ok(())
    }

    /// Why the job last failed, or what it had to leave undone, unless it has worked since.
    pub fn failure(self, location: &Location) -> Option<String> {
        fs::read_to_string(self.failure_file(location)).ok().filter(|failure| !failure.is_empty())
    }

    /// The [failure](Job::failure), for the one caller who is to tell the user.
    pub fn untold_failure(self, location: &Location) -> Option<String> {
        let failure = self.failure(location)?;
        File::create_new(self.failure_file(location).with_extension("told")).ok().map(|_| failure)
    }

    /// Notes a failure. The user is told of the first of a series.
    pub fn note_failure(self, location: &Location, failure: &str) {
        // There is nowhere left to report a failure to.
        let _ = fs::create_dir_all(location.file(LocalFile::JobFailures))
            .and_then(|()| disk::replace(&self.failure_file(location), text::one_line(failure).as_bytes()));
    }

    /// Notes that the job has worked, but for `troubles`. The user is told whenever those change.
    pub fn note_success(self, location: &Location, troubles: &[String]) {
        let troubles = text::one_line(&troubles.join("; "));
        if self.failure(location).unwrap_or_default() != troubles {
            let file = self.failure_file(location);
            let _ = disk::remove(&file.with_extension("told")).and_then(|()| disk::remove(&file));
            if !troubles.is_empty() {
                self.note_failure(location, &troubles);
            }
        }
    }

    /// A file as old as the job's last round.
    pub fn last_round_mark(self, location: &Location) -> PathBuf {
        self.worker_file(location, "last")
    }

    /// A file that exists while a round is under way.
    pub fn round_mark(self, location: &Location) -> PathBuf {
        self.worker_file(location, "began")
    }

    /// What to say of an automatic push that has been under way for unusually long, and for at least this long.
    pub fn slow_push(location: &Location, least: Duration) -> Option<String> {
        let age = disk::age(&Self::Sending.round_mark(location))?;
        let seconds = age.as_secs();
        (age >= least.max(LONGEST_WAIT) && Self::Sending.has_worker(location)).then(|| {
            format!("an automatic push has been waiting for the remote, or your pre-push hook, for {seconds} seconds")
        })
    }

    fn try_lock(self, location: &Location) -> Option<File> {
        fs::create_dir(location.file(LocalFile::Workers)).ok();
        let lock =
            File::options().append(true).read(true).create(true).open(self.worker_file(location, "lock"));
        lock.ok().filter(|lock| lock.try_lock().is_ok())
    }

    /// That of a new request, and that of one which a worker has taken.
    fn request_files(self, location: &Location) -> [PathBuf; 2] {
        let asked = location.file(LocalFile::DueJobs).join(self.name());
        [asked.clone(), asked.with_extension("taken")]
    }

    fn worker_file(self, location: &Location, extension: &str) -> PathBuf {
        location.file(LocalFile::Workers).join(self.name()).with_extension(extension)
    }

    fn failure_file(self, location: &Location) -> PathBuf {
        location.file(LocalFile::JobFailures).join(self.name())
    }
}
