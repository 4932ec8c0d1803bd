//! One agent's long past: a checkpoint that was changed many times, and many decisions.

use std::cell::LazyCell;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use chrono::{DateTime, SecondsFormat, TimeDelta};
use tempfile::TempDir;

use crate::measure::{Bench, Row, Run, git, run, settle, shell};
use crate::reads::CHECKPOINT;
use crate::writes::text::Writer;
use crate::writes::{SMALL_ZONE, checkpoint};
use crate::zone::{self, BUSY_AGENT, NOW};

const LINES: usize = 100;

/// These are never changed, so that both sides have to go back to the first version.
const LASTING_LINES: usize = 10;

pub fn rows(bench: &Bench) {
    blame(bench);
    decisions(bench);
}

fn blame(bench: &Bench) {
    let commits = bench.scaled(20_000);
    let name = &format!("`blame` of a checkpoint that each of {commits} commits changed");
    if !bench.wants(name) {
        return;
    }
    let (dir, mut writer, mut rng) =
        (zone::copy(bench, SMALL_ZONE), Writer::new(), fastrand::Rng::with_seed(0));
    let mut lines: Vec<String> = (0..LINES).map(|_| format!("- {}\n", writer.words(10))).collect();
    lines[0] = "## In-Flight Work\n".into();
    let versions = (0..commits).map(|_| {
        lines[rng.usize(LASTING_LINES..LINES)] = format!("- {}\n", writer.words(10));
        lines.concat()
    });
    commit_each(dir.path(), CHECKPOINT, "checkpoint", versions);
    run(git(dir.path(), &["commit-graph", "write", "--reachable", "--changed-paths", "--no-progress"]));
    run(bench.atwz(dir.path(), &["log", "-n", "1"]));
    bench.compare(
        Row { name, against: "`git blame` with Bloom filters", at_most: 1.0 },
        || bench.atwz(dir.path(), &["blame", BUSY_AGENT]),
        || git(dir.path(), &["blame", "atwz", "--", CHECKPOINT]),
    );
}

fn decisions(bench: &Bench) {
    type Work = fn(&Bench, &Path, &mut Writer) -> Run;
    let rows: [(&str, Work); 2] = [
        ("`checkpoint` that brings a decision", deciding),
        ("`brief`", |bench, dir, _| bench.atwz(dir, &["brief", BUSY_AGENT]).into()),
    ];
    let few = bench.scaled(5_000);
    let mut sides =
        LazyCell::new(|| [10 * few, few].map(|count| (decided(bench, count), Writer::with_seed(1))));
    for (name, work) in rows {
        let (name, against) = (&format!("{name}, with {} decisions", 10 * few), &format!("with {few}"));
        if bench.wants(name) {
            let [(large, ours), (small, theirs)] = &mut *sides;
            bench.compare(
                Row { name, against, at_most: 3.0 },
                || work(bench, large.path(), ours),
                || work(bench, small.path(), theirs),
            );
        }
    }
}

fn deciding(bench: &Bench, dir: &Path, writer: &mut Writer) -> Run {
    let mut run = checkpoint(bench, dir, writer);
    run.input
        .extend(format!("## Recent Decisions\n- {}, because {}\n", writer.words(8), writer.words(8)).bytes());
    run
}

/// The decisions come in one file, as 0.1.1 kept them. The first new one, which spreads them out, is not timed.
fn decided(bench: &Bench, count: usize) -> TempDir {
    let (dir, mut writer) = (zone::copy(bench, SMALL_ZONE), Writer::with_seed(2));
    let (now, mut file) = (DateTime::parse_from_rfc3339(NOW).unwrap(), String::new());
    for number in 0..count {
        let at =
            (now - TimeDelta::minutes((count - number) as i64)).to_rfc3339_opts(SecondsFormat::Secs, true);
        let (id, text, reason) = (fastrand::u64(..1 << 48), writer.words(8), writer.words(8));
        writeln!(file, "### {at} — {id:012x}\n- Decision: {text}\n- Reason: {reason}\n").unwrap();
    }
    commit_each(
        dir.path(),
        &CHECKPOINT.replace("working-context", "decisions"),
        "decision",
        [file].into_iter(),
    );
    deciding(bench, dir.path(), &mut writer).seconds();
    settle(bench, dir.path());
    dir
}

/// Adds a commit of the busy agent for each version of a file, a second apart and ending before [`NOW`].
fn commit_each(dir: &Path, path: &str, kind: &str, versions: impl ExactSizeIterator<Item = String>) {
    let start = DateTime::parse_from_rfc3339(NOW).unwrap().timestamp() - versions.len() as i64;
    let message = format!(
        "{BUSY_AGENT}: {kind}: more\n\nAtwz-Agent: {BUSY_AGENT}\nAtwz-Team: shop_team\nAtwz-Kind: {kind}\n"
    );
    let mut stream = String::new();
    for (time, version) in (start..).zip(versions) {
        let from = if time == start { "from refs/heads/atwz^0\n" } else { "" };
        writeln!(stream, "commit refs/heads/atwz\ncommitter bench <bench@example.com> {time} +0000").unwrap();
        writeln!(
            stream,
            "data {}\n{message}{from}M 100644 inline {path}\ndata {}\n{version}",
            message.len(),
            version.len()
        )
        .unwrap();
    }
    fs::write(dir.join(".git/stream"), stream).unwrap();
    run(shell(dir, "git fast-import --quiet <.git/stream && rm .git/stream"));
    // Each write of atwz moves both refs.
    run(git(dir, &["update-ref", "refs/atwz/keep", "atwz"]));
}
