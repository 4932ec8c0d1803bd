//! Questions about a year of history, beside git's answers and beside a small zone's.

use std::fs;
use std::path::Path;

use crate::measure::{Bench, Row, Run, duration, git, run};
use crate::zone::{self, BUSY_AGENT, QUIET_AGENT, RARE_WORD};

const SMALL: usize = 1_000;
const INDEX_MEGABYTES: u64 = 250;
pub const CHECKPOINT: &str = "shop_team/teammates/shop-api/working-context.md";

pub fn rows(bench: &Bench) {
    let large = || zone::shared(bench, bench.commits);
    let pickaxe = ["log", "-S", RARE_WORD, "atwz"];

    let beside_git = |name, ours: &[&str], against, theirs: &[&str], at_most| {
        bench.compare(
            Row { name, against, at_most },
            || bench.atwz(&large(), ours),
            || git(&large(), theirs),
        );
    };
    let beside_small = |name, ours: &[&str]| {
        let row = Row { name, against: "the same at 1,000 commits", at_most: 2.0 };
        bench.compare(row, || bench.atwz(&large(), ours), || bench.atwz(&zone::shared(bench, SMALL), ours));
    };

    let name = "building the index";
    let first_query = || {
        forget_index(&large());
        bench.atwz(&large(), &["log", "-n", "1"])
    };
    bench.compare(Row { name, against: "`git log -S`", at_most: 1.0 }, first_query, || {
        git(&large(), &pickaxe)
    });

    beside_git("`log -n 20`", &["log", "-n", "20"], "`git log -20`", &["log", "-20", "atwz"], 2.0);
    let path_log = ["log", "atwz", "--", QUIET_AGENT];
    beside_git("`log` of a rarely active agent", &["log", QUIET_AGENT], "`git log -- path`", &path_log, 0.1);
    let blame = ["blame", "atwz", "--", CHECKPOINT];
    beside_git("`blame` of a checkpoint", &["blame", BUSY_AGENT], "`git blame`", &blame, 1.0);
    beside_git("`search` for a rare word", &["search", RARE_WORD], "`git log -S`", &pickaxe, 0.002);

    let month = ["--from", "2026-09-01", "--to", "2026-10-01"];
    beside_small("`diff AGENT` across a month", &[&["diff", BUSY_AGENT][..], &month].concat());
    beside_small("`diff` of everyone across a month", &[&["diff"][..], &month].concat());
    beside_small("`inbox`", &["inbox", "--as", BUSY_AGENT]);
    beside_small("`status`", &["status"]);
}

/// Needs the index of the largest zone, which takes minutes to build, so that is done once and watched.
pub fn at_the_largest(bench: &Bench) {
    let (name, against) =
        (format!("`report` of 14 days at {} commits", bench.most_commits), format!("at {}", bench.commits));
    if !bench.wants(&name) {
        return;
    }
    let [largest, large] = [bench.most_commits, bench.commits].map(|commits| zone::shared(bench, commits));
    forget_index(&largest);
    let (seconds, heap) = Run::from(bench.atwz(&largest, &["log", "-n", "1"])).watch();
    let megabytes = heap.unwrap_or_default().div_ceil(1_000_000);
    let verdict = if megabytes > INDEX_MEGABYTES { " **missed**" } else { "" };
    println!(
        "| building the index at {} commits | {} | | | one run | {INDEX_MEGABYTES} MB{verdict} | {megabytes} MB |",
        bench.most_commits,
        duration(seconds)
    );
    run(bench.atwz(&large, &["log", "-n", "1"]));
    let report = |dir| bench.atwz(dir, &["report", "--out", ".git/report.html"]);
    bench.compare(
        Row { name: &name, against: &against, at_most: 1.5 },
        || report(&largest),
        || report(&large),
    );
}

/// The queries that touch the most of the index.
pub fn heaps(bench: &Bench) {
    for query in
        ["log --all", "log --decisions", "search the", "why src/ba/retry.rs", "diff --since 2026-01-01"]
    {
        if bench.wants(&format!("heap of `{query}`")) {
            let arguments: Vec<&str> = query.split(' ').collect();
            let run = || Run::from(bench.atwz(&zone::shared(bench, bench.commits), &arguments));
            run().seconds();
            let (seconds, heap) = (run().seconds(), run().peak_heap().unwrap_or_default());
            println!("`{query}`: {seconds:.2} s, {} MB of heap", heap.div_ceil(1_000_000));
        }
    }
}

fn forget_index(repository: &Path) {
    for entry in fs::read_dir(repository.join(".git/atwz/private")).into_iter().flatten() {
        let entry = entry.unwrap();
        if entry.file_name().to_string_lossy().starts_with("index-") {
            fs::remove_file(entry.path()).unwrap();
        }
    }
}
