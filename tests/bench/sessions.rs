//! Plain sessions: recording beside many others or late in a long one, and importing past ones.

use std::cell::{LazyCell, RefCell};
use std::path::Path;

use chrono::{DateTime, TimeDelta};
use serde_json::json;
use tempfile::TempDir;

use crate::measure::{Bench, Row, Run, git, output, run, settle, shell};
use crate::writes::session::Session;
use crate::writes::transcript::{self, Transcript};
use crate::zone::{self, NOW};

/// What the small zone has of sessions, and its session of turns.
const FEW: usize = 10;
const IMPORTED_TURNS: usize = 200;

type Work = fn(&mut Session) -> Run;

const ROWS: [(&str, Work); 3] = [
    ("a plain session's start", |session| session.hook("SessionStart", json!({ "source": "startup" }))),
    ("its start after a compaction", |session| session.after_compaction()),
    ("recording its turn", Session::turn),
];

pub fn rows(bench: &Bench) {
    let many = bench.scaled(5_000);
    for (what, sessions, turns) in [("sessions in the record", many, FEW), ("turns in this one", FEW, many)] {
        let mut sides = LazyCell::new(|| [at_work(bench, sessions, turns), at_work(bench, FEW, FEW)]);
        for (name, work) in ROWS {
            let name = &format!("{name}, with {many} {what}");
            if bench.wants(name) {
                let [(_, large), (_, small)] = &mut *sides;
                bench.compare(Row { name, against: "with 10", at_most: 1.3 }, || work(large), || work(small));
            }
        }
    }
    importing(bench);
}

/// The past sessions are imported, and the turns of the present one are recorded by one hook, to save time.
fn at_work(bench: &Bench, sessions: usize, turns: usize) -> (TempDir, Session) {
    let dir = with_transcripts(bench, sessions, 1);
    run(bench.atwz(dir.path(), &["import", "--sessions"]));
    let mut session = Session::plain(bench, dir.path(), sessions + 1, NOW);
    for _ in 1..turns {
        session.transcript.add_turn(NOW);
    }
    session.first_turn();
    assert_eq!(requests(dir.path()), sessions + turns);
    settle(bench, dir.path());
    (dir, session)
}

pub fn with_transcripts(bench: &Bench, sessions: usize, turns: usize) -> TempDir {
    with_turns(bench, sessions, turns, Transcript::add_turn)
}

/// The sessions are spread over the last 30 days, which is how long the client keeps them.
pub fn with_turns(
    bench: &Bench,
    sessions: usize,
    turns: usize,
    add: fn(&mut Transcript, &str) -> usize,
) -> TempDir {
    let dir = zone::installed(bench);
    let now = DateTime::parse_from_rfc3339(NOW).unwrap();
    for number in 1..=sessions {
        let mut transcript = Transcript::of_session(dir.path(), number);
        let start = now - TimeDelta::days(1) - TimeDelta::days(29) / sessions as i32 * number as i32;
        for turn in 0..turns {
            add(&mut transcript, &(start + TimeDelta::minutes(turn as i64)).to_rfc3339());
        }
    }
    dir
}

pub fn requests(dir: &Path) -> usize {
    output(git(&dir.join(".git/atwz/record.git"), &["grep", "-h", "^- User: ", "HEAD", "--", "sessions"]))
        .lines()
        .count()
}

fn importing(bench: &Bench) {
    let sessions = bench.scaled(50);
    let name = &format!("`import --sessions` of {sessions} transcripts of 1 MB");
    if !bench.wants(name) {
        return;
    }
    let theirs = with_transcripts(bench, sessions, IMPORTED_TURNS);
    if run_fails(theirs.path(), "command -v jq") {
        return println!("| {name} | not compared: jq is not on PATH | | | | | |");
    }
    let ours = RefCell::new(None);
    let import = || {
        let dir = with_transcripts(bench, sessions, IMPORTED_TURNS);
        bench.atwz(ours.borrow_mut().insert(dir).path(), &["import", "--sessions"])
    };
    let jq = || shell(&transcript::folder(theirs.path()), "exec jq -c .type ./*.jsonl");
    bench.compare(Row { name, against: "`jq -c .type`", at_most: 1.0 }, import, jq);
    assert_eq!(requests(ours.take().unwrap().path()), sessions * IMPORTED_TURNS);
}

fn run_fails(dir: &Path, line: &str) -> bool {
    !shell(dir, line).output().unwrap().status.success()
}
