//! Generated zones of any size: fifty agents, a year of dates, and a document for every five commits.

mod prose;
mod stream;
mod year;

use std::fs;
use std::io::BufWriter;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::measure::{Bench, git, run};

/// Shortly after a zone's last commit.
pub const NOW: &str = "2026-12-31T12:00:00Z";
/// One of the five agents of `shop_team`. All agents but one are this busy.
pub const BUSY_AGENT: &str = "shop-api";
/// A solo agent that checkpoints ten times in the year.
pub const QUIET_AGENT: &str = "archivist";
/// Stood in one checkpoint, long overwritten.
pub const RARE_WORD: &str = "zeolite";

/// Raise this when the generator changes, so that cached zones are not reused.
const EDITION: u32 = 1;

/// A repository whose zone has this many commits, packed and with a changed-paths commit-graph.
/// It is shared between runs: to write to it, take a [`copy`].
pub fn shared(bench: &Bench, commits: usize) -> PathBuf {
    let dir = packed(bench, commits);
    check_out(bench, &dir);
    dir
}

/// A repository like [`shared`], to be changed and thrown away.
pub fn copy(bench: &Bench, commits: usize) -> tempfile::TempDir {
    let original = packed(bench, commits);
    let dir = tempfile::tempdir_in(&bench.cache).unwrap();
    run(git(dir.path(), &["clone", "--quiet", original.to_str().unwrap(), "."]));
    run(git(dir.path(), &["branch", "--quiet", "--no-track", "atwz", "origin/atwz"]));
    run(git(dir.path(), &["remote", "remove", "origin"]));
    identify(dir.path());
    check_out(bench, dir.path());
    // Otherwise the first sync of a measured write would pay for the whole checkout.
    run(Command::new("sync"));
    dir
}

fn packed(bench: &Bench, commits: usize) -> PathBuf {
    let dir = bench.cache.join(format!("zone-{EDITION}-{commits}"));
    if !dir.exists() {
        eprintln!("generating a zone of {commits} commits in {}", dir.display());
        let draft = tempfile::tempdir_in(&bench.cache).unwrap();
        generate(draft.path(), commits);
        fs::rename(draft.keep(), &dir).unwrap();
    }
    dir
}

fn generate(dir: &Path, commits: usize) {
    run(git(dir, &["init", "--quiet", "--initial-branch=main"]));
    identify(dir);
    run(git(dir, &["commit", "--quiet", "--allow-empty", "--message=Start"]));
    let mut import = git(dir, &["-c", "core.compression=1", "fast-import", "--quiet"]);
    let mut import = import.stdin(Stdio::piped()).spawn().unwrap();
    year::write(BufWriter::new(import.stdin.take().unwrap()), commits);
    assert!(import.wait().unwrap().success());
    run(git(dir, &["repack", "-adFq"]));
    run(git(dir, &["commit-graph", "write", "--reachable", "--changed-paths", "--no-progress"]));
}

fn identify(dir: &Path) {
    run(git(dir, &["config", "user.name", "bench"]));
    run(git(dir, &["config", "user.email", "bench@example.com"]));
}

fn check_out(bench: &Bench, dir: &Path) {
    if !dir.join("_agent_team_work_zone").exists() {
        run(bench.atwz(dir, &["init"]));
    }
}
