//! Locks on files, which the operating system frees when their process dies, and how long this
//! process waits for them.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

/// A shorter wait is an ordinary queue, and not worth a word.
const TELL_AFTER: Duration = Duration::from_secs(1);

/// A signature has a fixed length, so that one overwrites another: truncating makes ext4 flush.
const SIGNATURE_BYTES: usize = 160;

const STRANGER: &str = "another atwz";

/// How much longer this process may wait, over all locks.
static ALLOWANCE: Mutex<Duration> = Mutex::new(Duration::MAX);

static VOICE: OnceLock<Voice> = OnceLock::new();

struct Voice {
    name: String,
    tell: fn(&str),
}

/// Bounds the sum of all the waits that this process has yet to make.
pub fn limit_waiting(total: Duration) {
    *allowance() = total;
}

/// Sets what those who wait for this process call it, and how it says that it waits itself.
pub fn introduce(name: String, tell: fn(&str)) {
    let _ = VOICE.set(Voice { name, tell });
}

fn allowance() -> MutexGuard<'static, Duration> {
    ALLOWANCE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A wait under way. Its length comes off the allowance when it is dropped.
pub struct Wait {
    started: Instant,
    patience: Duration,
    told: bool,
}

impl Wait {
    pub fn new(patience: Duration) -> Self {
        Self { started: Instant::now(), patience: patience.min(*allowance()), told: false }
    }

    pub fn left(&self) -> Duration {
        self.patience.saturating_sub(self.started.elapsed())
    }

    /// Whether to wait some more. Says once for whom, when it has taken a while.
    pub fn goes_on(&mut self, holder: impl FnOnce() -> String) -> bool {
        if self.left().is_zero() {
            return false;
        }
        if let Some(voice) = VOICE.get().filter(|_| !self.told && self.started.elapsed() >= TELL_AFTER) {
            self.told = true;
            (voice.tell)(&format!("waiting for {}", holder()));
        }
        true
    }
}

impl Drop for Wait {
    fn drop(&mut self) {
        let mut allowance = allowance();
        *allowance = allowance.saturating_sub(self.started.elapsed());
    }
}

/// Locks a file until it is dropped. `None` if another process held it for all of `patience`.
pub fn wait_for(file: File, patience: Duration) -> io::Result<Option<File>> {
    wait(file, patience, || STRANGER.into())
}

/// [`wait_for`], for a file at `path` that holds nothing else, and so can say who has it.
pub fn wait_and_sign(file: File, path: &Path, patience: Duration) -> io::Result<Option<File>> {
    let locked = wait(file, patience, || holder(path))?;
    if let Some(mut file) = locked.as_ref() {
        let name = VOICE.get().map_or(STRANGER, |voice| &voice.name);
        let mut signature = format!("{name} (process {})", std::process::id()).into_bytes();
        signature.resize(SIGNATURE_BYTES, b' ');
        // It is only ever shown: the lock alone says whether its holder lives.
        let _ = file.write_all(&signature);
    }
    Ok(locked)
}

/// Who signed a lock last.
pub fn holder(path: &Path) -> String {
    let signature = fs::read_to_string(path).unwrap_or_default().replace(char::is_control, "");
    Some(signature.trim()).filter(|name| !name.is_empty()).unwrap_or(STRANGER).to_owned()
}

fn wait(file: File, patience: Duration, holder: impl Fn() -> String) -> io::Result<Option<File>> {
    match file.try_lock() {
        Ok(()) => return Ok(Some(file)),
        Err(TryLockError::Error(error)) => return Err(error),
        Err(TryLockError::WouldBlock) => {}
    }
    let mut wait = Wait::new(patience);
    if wait.left().is_zero() {
        return Ok(None);
    }
    // The kernel hands the lock over at once, as polling would not, but takes no deadline.
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || sender.send(file.lock().map(|()| file)))?;
    while wait.goes_on(&holder) {
        if let Ok(locked) = receiver.recv_timeout(wait.left().min(TELL_AFTER)) {
            return locked.map(Some);
        }
    }
    Ok(None)
}
