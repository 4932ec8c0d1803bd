//! What a session does all day, in a record of a million turns.

use std::cell::LazyCell;

use serde_json::json;
use tempfile::TempDir;

use crate::measure::{Bench, Row, Run, run, settle};
use crate::sessions::{requests, with_turns};
use crate::writes::session::Session;
use crate::writes::transcript::{Transcript, session_id};
use crate::zone::NOW;

const TURNS_A_SESSION: usize = 100;
/// The number of the session at work.
const PRESENT: usize = 0;

struct Project {
    dir: TempDir,
    session: Session,
}

type Work = fn(&Bench, &mut Project) -> Run;

const ROWS: [(&str, Work); 4] = [
    ("a session's start", |_, it| it.session.hook("SessionStart", json!({ "source": "startup" }))),
    ("`brief`", |bench, it| bench.atwz(it.dir.path(), &["brief", &session_id(1)]).into()),
    ("`status`", |bench, it| bench.atwz(it.dir.path(), &["status"]).into()),
    ("recording a turn", |_, it| it.session.turn()),
];

pub fn rows(bench: &Bench) {
    let many = bench.scaled(1_000_000);
    let mut sides = LazyCell::new(|| [many, TURNS_A_SESSION].map(|turns| Project::new(bench, turns)));
    for (name, work) in ROWS {
        let name = &format!("{name} at {many} turns");
        if bench.wants(name) {
            let [large, small] = &mut *sides;
            let row = Row { name, against: "at 100", at_most: 1.3 };
            bench.compare(row, || work(bench, large), || work(bench, small));
        }
    }
}

impl Project {
    fn new(bench: &Bench, turns: usize) -> Self {
        let sessions = turns.div_ceil(TURNS_A_SESSION);
        let dir = with_turns(bench, sessions, TURNS_A_SESSION, Transcript::add_short_turn);
        run(bench.atwz(dir.path(), &["import", "--sessions"]));
        assert_eq!(requests(dir.path()), sessions * TURNS_A_SESSION);
        let mut session = Session::plain(bench, dir.path(), PRESENT, NOW);
        session.first_turn();
        settle(bench, dir.path());
        Self { dir, session }
    }
}
