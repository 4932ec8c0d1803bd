//! The private record: sending it sealed, opening it in a new clone, and choosing among its lines of work.

use std::cell::RefCell;
use std::path::Path;

use tempfile::TempDir;

use crate::measure::{Bench, Row, git, run, settle};
use crate::sessions::with_transcripts;
use crate::writes::session::Session;
use crate::writes::year;
use crate::zone::NOW;

const TURNS_A_SESSION: usize = 50;

pub fn rows(bench: &Bench) {
    pushing(bench);
    choosing(bench);
    cloning(bench);
}

fn imported(bench: &Bench, sessions: usize, turns: usize) -> TempDir {
    let dir = with_transcripts(bench, sessions, turns);
    run(bench.atwz(dir.path(), &["import", "--sessions"]));
    settle(bench, dir.path());
    dir
}

/// Pushes the code, the branch and the record to a new remote, and returns its URL.
fn publish(bench: &Bench, dir: &Path) -> String {
    run(git(dir, &["init", "--quiet", "--bare", "--initial-branch=main", ".git/remote.git"]));
    let url = format!("file://{}/.git/remote.git", dir.display());
    run(git(dir, &["push", "--quiet", &url, "main"]));
    run(bench.atwz(dir, &["push", &url]));
    url
}

fn pushing(bench: &Bench) {
    let turns = bench.scaled(100_000);
    let name = &format!("`push` of a turn, with {turns} turns in the record");
    if !bench.wants(name) {
        return;
    }
    let [large, small] = [turns, 100].map(|turns| {
        let dir = imported(bench, turns.div_ceil(TURNS_A_SESSION), TURNS_A_SESSION);
        publish(bench, dir.path());
        let session = RefCell::new(Session::plain(bench, dir.path(), turns, NOW));
        move || {
            session.borrow_mut().first_turn();
            bench.atwz(dir.path(), &["push"])
        }
    });
    bench.compare(Row { name, against: "with 100", at_most: 1.5 }, large, small);
}

fn choosing(bench: &Bench) {
    let sessions = bench.scaled(5_000);
    let name = &format!("`reactivate`, choosing among {sessions} sessions");
    if bench.wants(name) {
        let [large, small] = [sessions, 50].map(|sessions| {
            let dir = imported(bench, sessions, 1);
            move || bench.atwz(dir.path(), &["reactivate"])
        });
        bench.compare(Row { name, against: "among 50", at_most: 1.5 }, large, small);
    }
}

fn cloning(bench: &Bench) {
    let name = "`git clone` and `reactivate`, after a year";
    if !bench.wants(name) {
        return;
    }
    let dir = year::team(bench);
    year::work(bench, dir.path(), bench.scaled(year::WORKING_DAYS) as i64);
    let url = publish(bench, dir.path());
    run(git(&dir.path().join(".git/remote.git"), &["gc", "--quiet"]));
    let in_new_folder = |line: String| {
        let folder = tempfile::tempdir_in(dir.path().join(".git")).unwrap().keep();
        bench.beside_atwz(Path::new("/bin/sh"), &folder, &["-c", &line])
    };
    let clone = format!("git clone --quiet --config user.email=bench@example.com {url} .");
    let ready = || in_new_folder(format!("{clone} && atwz reactivate shop 2>&1"));
    bench.compare(Row { name, against: "`git clone`", at_most: 3.0 }, ready, || in_new_folder(clone.clone()));
}
