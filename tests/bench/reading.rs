//! Reading sessions back, among thousands of them.

use std::cell::LazyCell;

use tempfile::TempDir;

use crate::measure::{Bench, Row, duration, output, run, settle};
use crate::sessions::with_transcripts;

const FEW: usize = 50;
const TURNS: usize = 2;
const PAGE_SECONDS: f64 = 1.0;

/// A project with imported sessions, and the name of the latest.
struct Project {
    dir: TempDir,
    session: String,
}

pub fn rows(bench: &Bench) {
    let many = bench.scaled(5_000);
    let (large, small) =
        (LazyCell::new(|| Project::new(bench, many)), LazyCell::new(|| Project::new(bench, FEW)));
    for line in ["show SESSION", "sessions -n 20", "log -n 20", ""] {
        let name = &format!("`{}`, with {many} sessions", format!("atwz {line}").trim_end());
        let command = |project: &Project| {
            let line = line.replace("SESSION", &project.session);
            bench.atwz(project.dir.path(), &Vec::from_iter(line.split_whitespace()))
        };
        bench.compare(Row { name, against: "with 50", at_most: 1.5 }, || command(&large), || command(&small));
    }

    let name = format!("`report` of 14 days, with {many} sessions in 30");
    if bench.wants(&name) {
        let mut times =
            [(); 5].map(|()| run(bench.atwz(large.dir.path(), &["report", "--out", ".git/report.html"])));
        times.sort_by(f64::total_cmp);
        let verdict = if times[2] > PAGE_SECONDS { " **missed**" } else { "" };
        println!(
            "| {name} | {} | | | five runs | {}{verdict} | |",
            duration(times[2]),
            duration(PAGE_SECONDS)
        );
    }
}

impl Project {
    fn new(bench: &Bench, sessions: usize) -> Self {
        let dir = with_transcripts(bench, sessions, TURNS);
        run(bench.atwz(dir.path(), &["import", "--sessions"]));
        run(bench.atwz(dir.path(), &["log", "-n", "1"]));
        settle(bench, dir.path());
        let listed = output(bench.atwz(dir.path(), &["sessions", "-n", "1"]));
        Self { session: listed.split(' ').next().unwrap().to_owned(), dir }
    }
}
