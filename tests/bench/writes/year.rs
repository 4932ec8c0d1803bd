//! A five-agent team's working days, played through the real commands and hooks.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use chrono::{DateTime, SecondsFormat, TimeDelta};
use tempfile::TempDir;

use super::session::Session;
use super::text::Writer;
use crate::measure::{Bench, Run, git, output, run};
use crate::zone::{self, NOW};

const TEAMMATES: [&str; 4] = ["shop-api", "shop-ui", "shop-db", "shop-test"];
pub const WORKING_DAYS: usize = 250;
const SESSIONS_A_DAY: usize = 3;
const TURNS_A_SESSION: usize = 8;

/// A new repository with the lead `shop` and its four teammates.
pub fn team(bench: &Bench) -> TempDir {
    let dir = zone::installed(bench);
    run(bench.atwz(dir.path(), &["onboard", "shop", "--team", "--role", "Runs the storefront"]));
    for name in TEAMMATES {
        run(bench.atwz(dir.path(), &["team", "add", "shop", name, "--role", "Builds the storefront"]));
    }
    dir
}

/// Each day has three plain sessions of 8 turns, and the team's 24 turns, 9 checkpoints, a decision, and two documents sent, resolved and archived.
pub fn work(bench: &Bench, dir: &Path, days: i64) {
    let mut teammates = TEAMMATES.map(|name| (name, Session::start(bench, dir, name, 0)));
    let mut writers = [1, 2, 3, 4].map(Writer::with_seed);
    let mut lead = Writer::new();
    for day in 0..days {
        let mut now = DateTime::parse_from_rfc3339(NOW).unwrap() + TimeDelta::days(1 + day * 7 / 5);
        let mut tick = || {
            now += TimeDelta::seconds(617);
            now.to_rfc3339_opts(SecondsFormat::Secs, true)
        };
        let atwz = |now: String, arguments: &[&str]| {
            let mut command = bench.atwz(dir, arguments);
            command.env("ATWZ_NOW", now);
            command
        };
        for number in 1..=SESSIONS_A_DAY {
            let mut session = Session::plain(bench, dir, day as usize * SESSIONS_A_DAY + number, &tick());
            for _ in 0..TURNS_A_SESSION {
                session.now = tick();
                session.first_turn();
            }
            session.end();
        }
        for round in 1..=6 {
            for ((name, session), writer) in teammates.iter_mut().zip(&mut writers) {
                session.now = tick();
                session.turn().seconds();
                if round % 3 == 0 {
                    let command = atwz(tick(), &["checkpoint", "--as", name]);
                    Run { command, input: writer.checkpoint().into() }.seconds();
                }
            }
        }
        Run { command: atwz(tick(), &["checkpoint", "--as", "shop"]), input: lead.checkpoint().into() }
            .seconds();
        run(atwz(tick(), &["decide", &lead.words(10), "--why", &lead.words(20), "--as", "shop"]));
        for to in [0, 1].map(|turn| TEAMMATES[(2 * day as usize + turn) % TEAMMATES.len()]) {
            let body = dir.join(".git/body");
            fs::write(&body, lead.words(120)).unwrap();
            let mut send =
                atwz(tick(), &["send", "--json", "--as", "shop", "--to", to, "--subject", &lead.words(5)]);
            let sent = send.stdin(File::open(body).unwrap()).output().unwrap().stdout;
            let sent: serde_json::Value = serde_json::from_slice(&sent).unwrap();
            run(atwz(tick(), &["mark", sent["id"].as_str().unwrap(), "resolved", "--as", to]));
        }
        run(atwz(tick(), &["archive", "--as", "shop"]));
    }
}

/// What the year leaves on disk, with nobody running `git gc` or `atwz pack`.
pub fn sizes(bench: &Bench) {
    if !bench.wants("a year's size") {
        return;
    }
    let dir = team(bench);
    let days = bench.scaled(WORKING_DAYS);
    work(bench, dir.path(), days as i64);
    File::open(dir.path().join(".git/atwz/workers/packing.lock")).unwrap().lock().unwrap();
    let commits: u64 = output(git(dir.path(), &["rev-list", "--count", "atwz"])).trim().parse().unwrap();
    let objects = dir.path().join(".git/objects");
    let (all, packed) = (allocated(&objects), allocated(&objects.join("pack")));
    println!(
        "a year's size: {commits} commits, {} bytes each on disk (at most 1500), {} of them in packs",
        all / commits,
        packed / commits
    );
    run(git(dir.path(), &["clone", "--quiet", "--no-local", ".", ".git/clone"]));
    println!(
        "a fresh clone after {days} working days, with {} plain sessions: {:.1} MB of objects",
        days * SESSIONS_A_DAY,
        allocated(&dir.path().join(".git/clone/.git/objects")) as f64 / 1e6
    );
}

/// The space that a file or a folder takes, as `du` counts it.
fn allocated(path: &Path) -> u64 {
    let entries = fs::read_dir(path).into_iter().flatten();
    fs::metadata(path).unwrap().blocks() * 512
        + entries.map(|entry| allocated(&entry.unwrap().path())).sum::<u64>()
}
