//! Generated zones of any size: fifty agents, a year of dates, and a document for every five commits.

mod pack;
pub mod prose;
mod stream;
mod year;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use self::pack::Pack;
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
const EDITION: u32 = 2;

/// Generates the zones that take long, and says how large they are.
pub fn sizes(bench: &Bench) {
    for commits in [bench.commits, bench.most_commits].into_iter().filter(|_| bench.wants("size of the pack"))
    {
        let files = fs::read_dir(shared(bench, commits).join(".git/objects/pack")).unwrap();
        let bytes: u64 = files.map(|file| file.unwrap().metadata().unwrap().len()).sum();
        println!("size of the pack of {commits} generated commits: {} MB", bytes / 1_000_000);
    }
}

/// A repository whose zone has this many commits, in one pack as after a clone. All but the largest
/// have a commit-graph with changed paths.
/// It is shared between runs: to write to it, take a [`copy`].
pub fn shared(bench: &Bench, commits: usize) -> PathBuf {
    let dir = packed(bench, commits);
    if !dir.join("_agent_team_work_zone").exists() {
        if commits < bench.most_commits {
            run(git(&dir, &["commit-graph", "write", "--reachable", "--changed-paths", "--no-progress"]));
        }
        run(bench.atwz(&dir, &["init"]));
    }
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
    run(bench.atwz(dir.path(), &["init"]));
    // Otherwise the first sync of a measured write would pay for the whole checkout.
    run(Command::new("sync"));
    dir
}

/// A new project in which `install` has run.
pub fn installed(bench: &Bench) -> tempfile::TempDir {
    let dir = tempfile::tempdir_in(&bench.cache).unwrap();
    begin(dir.path());
    run(bench.atwz(dir.path(), &["install"]));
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

fn begin(dir: &Path) {
    run(git(dir, &["init", "--quiet", "--initial-branch=main"]));
    identify(dir);
    run(git(dir, &["commit", "--quiet", "--allow-empty", "--message=Start"]));
}

fn generate(dir: &Path, commits: usize) {
    begin(dir);
    let tip = year::write(Pack::new(&dir.join(".git/objects/pack")), commits);
    run(git(dir, &["branch", "atwz", &tip.to_string()]));
}

fn identify(dir: &Path) {
    run(git(dir, &["config", "user.name", "bench"]));
    run(git(dir, &["config", "user.email", "bench@example.com"]));
}
