//! The store, through the real binary, with real git as the oracle.

mod doctor;
mod packing;
mod places;
mod races;
mod refs;
mod refusals;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::sandbox::Sandbox;

const CHECKPOINT: &str = "billing/working-context.md";

fn objective(text: &str) -> String {
    format!("## Current Objective\n{text}\n")
}

impl Sandbox {
    /// A zone with the one agent `billing`.
    fn with_agent() -> Self {
        Self::repository().staffed()
    }

    fn staffed(self) -> Self {
        self.ok("init");
        self.ok("onboard billing --role 'Sends the invoices'");
        self
    }

    /// Checkpoints, and has git confirm it.
    #[track_caller]
    fn work(&self, text: &str) {
        self.checkpoint("billing", &objective(text));
        assert!(self.stored(CHECKPOINT).contains(text));
    }

    #[track_caller]
    fn assert_sound(&self) {
        assert_eq!(self.git("fsck --strict --no-dangling"), "");
    }

    fn git_path(&self, path: &str) -> PathBuf {
        self.dir.join(".git").join(path)
    }

    fn loose_object(&self, revision: &str) -> PathBuf {
        let id = self.git(&format!("rev-parse {revision}"));
        self.git_path(&format!("objects/{}/{}", &id[..2], &id[2..]))
    }
}

/// Replaces a file that may be read-only.
fn overwrite(path: &Path, content: &str) {
    fs::remove_file(path).unwrap();
    fs::write(path, content).unwrap();
}

fn backdate(path: &Path, minutes: u64) {
    let then = SystemTime::now() - Duration::from_secs(60 * minutes);
    fs::File::open(path).unwrap().set_modified(then).unwrap();
}
