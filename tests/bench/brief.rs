//! The brief of a long line of work, beside that of a short one.

use std::cell::LazyCell;

use tempfile::TempDir;

use crate::measure::{Bench, Row, run, settle};
use crate::sessions::with_transcripts;
use crate::writes::transcript::session_id;

/// In turns. The first does not fill a brief, and the second does.
const SHORT_LINES: [usize; 2] = [10, 50];

pub fn rows(bench: &Bench) {
    let many = bench.scaled(5_000);
    let session = session_id(1);
    let brief = |dir: &TempDir| bench.atwz(dir.path(), &["brief", &session]);
    let long = LazyCell::new(|| imported(bench, many));
    for few in SHORT_LINES {
        let (name, against) = (&format!("`brief` of a line of {many} turns"), &format!("of {few}"));
        if bench.wants(name) {
            let short = imported(bench, few);
            bench.compare(Row { name, against, at_most: 1.3 }, || brief(&long), || brief(&short));
        }
    }
}

fn imported(bench: &Bench, turns: usize) -> TempDir {
    let dir = with_transcripts(bench, 1, turns);
    run(bench.atwz(dir.path(), &["import", "--sessions"]));
    settle(bench, dir.path());
    dir
}
