//! Snapshots: what they add to a hook, what they cost behind it, and how that grows with the worktrees.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use tempfile::TempDir;

use crate::measure::{Bench, Row, git, output, run, settle};
use crate::writes::session::Session;
use crate::zone::{self, NOW};

const FILES_A_FOLDER: usize = 100;
const SNAPSHOTS: usize = 50;

pub fn rows(bench: &Bench) {
    of_a_large_worktree(bench);
    of_many_worktrees(bench);
}

fn of_many_worktrees(bench: &Bench) {
    let (list, round) = ("`code list`, ten worktrees of 50 snapshots", "a round of snapshots, ten worktrees");
    if !bench.wants(list) && !bench.wants(round) {
        return;
    }
    let [many, one] = [10, 1].map(|count| Worktrees::new(bench, count));
    let row = |name| Row { name, against: "one worktree", at_most: 10.0 };
    let listing = |of: &Worktrees| bench.atwz(&of.tops[0], &["code", "list"]);
    bench.compare(row(list), || listing(&many), || listing(&one));
    bench.compare(row(round), || many.next_round(bench), || one.next_round(bench));
    let listed = output(listing(&many));
    assert!(listed.lines().filter(|line| line.contains(" ago ")).count() >= 10 * SNAPSHOTS, "{listed}");
}

/// A project whose worktrees each have a branch, an unpushed commit, and a full set of snapshots.
struct Worktrees {
    tops: Vec<PathBuf>,
    _dirs: [TempDir; 2],
}

impl Worktrees {
    fn new(bench: &Bench, count: usize) -> Self {
        let (main, linked) = (project(bench, 1_000).0, TempDir::new_in(&bench.cache).unwrap());
        let mut tops = vec![main.path().to_owned()];
        tops.extend((1..count).map(|number| linked.path().join(format!("topic-{number}"))));
        for top in &tops[1..] {
            run(git(main.path(), &["worktree", "add", "--quiet", top.to_str().unwrap()]));
        }
        for top in &tops {
            run(git(top, &["commit", "--quiet", "--allow-empty", "--message=Begin"]));
        }
        let worktrees = Self { tops, _dirs: [main, linked] };
        for _ in 0..SNAPSHOTS {
            run(worktrees.next_round(bench));
        }
        worktrees
    }

    /// Adds a line in each worktree, and returns the command that takes their snapshots.
    fn next_round(&self, bench: &Bench) -> Command {
        for top in &self.tops {
            let mut file = File::options().append(true).open(top.join("src/0/0/0.rs")).unwrap();
            writeln!(file, "// {}", fastrand::u32(..)).unwrap();
        }
        bench.atwz(&self.tops[0], &["code", "on"])
    }
}

fn of_a_large_worktree(bench: &Bench) {
    let files = bench.scaled(100_000);
    let (hook, behind) =
        (format!("a turn with `code on`, {files} files"), format!("its snapshot, {files} files"));
    if !bench.wants(&hook) && !bench.wants(&behind) {
        return;
    }
    let [(on, mut with), (off, mut without)] = [(); 2].map(|()| project(bench, files));
    let dir = on.path();
    run(bench.atwz(dir, &["code", "on"]));

    // Both sides wait for the worker and edit a file, so that both meet a machine in the same state.
    let turn = |edited: &Path, session: &mut Session| {
        drop(idle_worker(dir));
        edit(edited);
        session.turn()
    };
    let row = Row { name: &hook, against: "with `code off`", at_most: 1.2 };
    bench.compare(row, || turn(dir, &mut with), || turn(off.path(), &mut without));

    let listed = || output(bench.atwz(dir, &["code", "list", "--json"]));
    let before = listed();
    let snapshot = || {
        // While the lock is held the hook starts no worker, and leaves its request to the one that is timed.
        let _lock = idle_worker(dir);
        edit(dir);
        with.turn().seconds();
        bench.atwz(dir, &["background", "snapshots"])
    };
    bench.compare(Row { name: &behind, against: "`git status`", at_most: 2.0 }, snapshot, || {
        git(dir, &["status"])
    });
    assert!(!bench.wants(&behind) || listed() != before, "no snapshot was taken");
}

fn project(bench: &Bench, files: usize) -> (TempDir, Session) {
    let dir = zone::installed(bench);
    for number in 0..files {
        let folder =
            dir.path().join(format!("src/{}/{}", number / FILES_A_FOLDER % 30, number / FILES_A_FOLDER));
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(format!("{number}.rs")), format!("// {}\n", number % FILES_A_FOLDER)).unwrap();
    }
    // git reads again each file that is as new as its index.
    sleep(Duration::from_secs(1));
    run(git(dir.path(), &["add", "--all"]));
    run(git(dir.path(), &["-c", "gc.auto=0", "commit", "--quiet", "--message=Add the code"]));
    run(git(dir.path(), &["update-ref", "refs/remotes/origin/main", "HEAD"]));
    let mut session = Session::plain(bench, dir.path(), 1, NOW);
    session.first_turn();
    settle(bench, dir.path());
    (dir, session)
}

fn edit(dir: &Path) {
    fs::write(dir.join("src/0/0/0.rs"), format!("// {}\n", fastrand::u32(..))).unwrap();
}

/// Waits until no snapshot is due or being taken, and returns the worker's lock.
fn idle_worker(dir: &Path) -> File {
    let state = dir.join(".git/atwz");
    while ["due/snapshots", "due/snapshots.taken"].iter().any(|request| state.join(request).exists()) {
        let failure = fs::read_to_string(state.join("failures/snapshots")).unwrap_or_default();
        assert!(failure.is_empty(), "{failure}");
        sleep(Duration::from_millis(5));
    }
    fs::create_dir_all(state.join("workers")).unwrap();
    let lock = File::create(state.join("workers/snapshots.lock")).unwrap();
    lock.lock().unwrap();
    lock
}
