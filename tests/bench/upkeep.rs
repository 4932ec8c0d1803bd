//! What goes through many objects: packing, and forgetting.

use std::path::Path;

use crate::measure::{Bench, Row, Run, git, run, sealed};
use crate::zone::{self, BUSY_AGENT, RARE_WORD};

pub fn rows(bench: &Bench) {
    packing(bench);
    forgetting(bench);
}

fn packing(bench: &Bench) {
    let row = Row { name: "`pack` after 20 notes, large zone", against: "at 100 commits", at_most: 1.5 };
    if !bench.wants(row.name) {
        return;
    }
    let [large, small] = [bench.commits, 100].map(|commits| zone::copy(bench, commits));
    let pack = |dir: &Path| {
        for _ in 0..20 {
            run(bench.atwz(dir, &["note", &fastrand::u64(..).to_string(), "--as", BUSY_AGENT]));
        }
        bench.atwz(dir, &["pack"])
    };
    bench.compare(row, || pack(large.path()), || pack(small.path()));
}

/// Each run rewrites the copy that it is given, so it is timed once, and has a copy of its own.
fn forgetting(bench: &Bench) {
    let (name, scaling) = ("`forget --text`, large zone", "`forget --text`, ten times the commits");
    if !bench.wants(name) && !bench.wants(scaling) {
        return;
    }
    let forget = |commits| {
        let dir = zone::copy(bench, commits);
        let command = bench.atwz(dir.path(), &["forget", "--text", "--yes"]);
        let seconds = Run { command, input: RARE_WORD.into() }.seconds();
        assert_forgotten(dir.path());
        seconds
    };
    let ours = forget(bench.commits);
    bench.print_once(
        Row { name: scaling, against: "a tenth", at_most: 12.0 },
        ours,
        forget(bench.commits / 10),
    );
    let dir = zone::copy(bench, bench.commits);
    if !git(dir.path(), &["filter-repo", "--version"]).output().unwrap().status.success() {
        return println!("| {name} | not compared: git-filter-repo is not on PATH | | | | | |");
    }
    std::fs::write(dir.path().join(".git/words"), RARE_WORD).unwrap();
    let line = "git filter-repo --quiet --force --replace-text .git/words";
    let theirs = run(sealed(Path::new("sh"), dir.path(), &["-c", line]));
    bench.print_once(Row { name, against: "`git filter-repo --replace-text`", at_most: 1.0 }, ours, theirs);
}

fn assert_forgotten(dir: &Path) {
    let last = git(dir, &["show", "atwz:rewrites.txt"]).output().unwrap();
    assert!(last.status.success(), "nothing was rewritten");
}
