//! The paths that run on every turn of an agent: writes, hooks and coming back.

pub mod session;
pub mod text;
pub mod transcript;
pub mod year;

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use self::session::Session;
use self::text::Writer;
use crate::measure::{Bench, Row, Run, git, run, settle, shell};
use crate::zone::{self, BUSY_AGENT, NOW};

const ZONE: &str = "_agent_team_work_zone";
pub const SMALL_ZONE: usize = 100;
const HEAP_MEGABYTES: f64 = 10.0;
const UNSYNCED_GIT: &str = "`git add && git commit`";
const NOTHING: &str = "exec /bin/true";

pub fn rows(bench: &Bench) {
    beside_git(bench);
    idle_hooks(bench);
    transcripts(bench);
    reactivation(bench);
}

pub fn checkpoint(bench: &Bench, dir: &Path, writer: &mut Writer) -> Run {
    let command = bench.atwz(dir, &["checkpoint", "--as", BUSY_AGENT]);
    Run { command, input: writer.checkpoint().into() }
}

pub fn send(bench: &Bench, dir: &Path, writer: &mut Writer) -> Run {
    let command =
        bench.atwz(dir, &["send", "--as", BUSY_AGENT, "--to", "shop", "--subject", &writer.words(5)]);
    Run { command, input: writer.words(120).into() }
}

/// The baseline commits a checkpoint at the same path, in a repository that holds nothing else.
fn beside_git(bench: &Bench) {
    for (name, against, fsync, at_most) in [
        ("`checkpoint` of 6 KB", UNSYNCED_GIT, "none", 0.9),
        ("the same `checkpoint` of 6 KB", "the same, with `core.fsync`", "committed,reference", 0.7),
    ] {
        if bench.wants(name) {
            let (dir, mut writer) = (zone::copy(bench, SMALL_ZONE), Writer::new());
            let ours = || checkpoint(bench, dir.path(), &mut writer);
            bench.compare(Row { name, against, at_most }, ours, commits_by_git(bench, fsync));
        }
    }

    let row = Row { name: "recording a plain session's turn", against: UNSYNCED_GIT, at_most: 1.0 };
    if bench.wants(row.name) {
        let dir = zone::installed(bench);
        let mut session = Session::plain(bench, dir.path(), 1, NOW);
        session.first_turn();
        bench.compare(row, || session.turn(), commits_by_git(bench, "none"));
    }
}

/// Each call changes the file, and returns the command that commits it.
fn commits_by_git(bench: &Bench, fsync: &str) -> impl FnMut() -> Command {
    let (dir, mut writer) = (TempDir::new_in(&bench.cache).unwrap(), Writer::new());
    let file = format!("shop_team/teammates/{BUSY_AGENT}/working-context.md");
    fs::create_dir_all(dir.path().join(&file).parent().unwrap()).unwrap();
    run(git(dir.path(), &["init", "--quiet"]));
    for (key, value) in [("user.name", "bench"), ("user.email", "bench@example.com"), ("core.fsync", fsync)] {
        run(git(dir.path(), &["config", key, value]));
    }
    move || {
        fs::write(dir.path().join(&file), writer.checkpoint()).unwrap();
        shell(dir.path(), &format!("git add {file} && exec git commit -qm checkpoint"))
    }
}

fn idle_hooks(bench: &Bench) {
    type Event = fn(&Session) -> Run;
    let rows: [(&str, f64, Event); 3] = [
        ("an idle hook, before a tool", 1.6, |session| session.before_tool()),
        ("an idle hook, after a tool", 1.6, |session| session.after_tool()),
        ("the idle gate's answer", 3.0, |session| session.idle()),
    ];
    if !rows.iter().any(|(name, ..)| bench.wants(name)) {
        return;
    }
    let dir = zone::copy(bench, SMALL_ZONE);
    let session = Session::start(bench, dir.path(), BUSY_AGENT, 0);
    for (name, at_most, hook) in rows {
        let row = Row { name, against: "`sh -c 'exec /bin/true'`", at_most };
        bench.compare(row, || hook(&session), || shell(dir.path(), NOTHING));
    }
}

fn transcripts(bench: &Bench) {
    let name = &format!("recording a turn, {} MB transcript", bench.scaled(200));
    let row = Row { name, against: "200 KB transcript", at_most: 1.2 };
    if !bench.wants(row.name) {
        return;
    }
    let dirs = [(); 2].map(|()| zone::copy(bench, SMALL_ZONE));
    let mut long = Session::start(bench, dirs[0].path(), BUSY_AGENT, bench.scaled(200_000_000));
    let mut short = Session::start(bench, dirs[1].path(), BUSY_AGENT, 200_000);
    dirs.iter().for_each(|dir| settle(bench, dir.path()));
    bench.compare(row, || long.turn(), || short.turn());
}

fn reactivation(bench: &Bench) {
    let row = Row { name: "`reactivate` of five agents", against: "`git archive \\| tar -x`", at_most: 2.0 };
    if !bench.wants(row.name) {
        return;
    }
    let (dir, target) = (year::team(bench), TempDir::new_in(&bench.cache).unwrap());
    year::work(bench, dir.path(), 5);
    settle(bench, dir.path());
    let target = target.path().join("out");
    // Without -m, tar would spend its time warning of dates in the future.
    let extract = format!("git archive atwz shop_team | tar -xm -C '{}'", target.display());
    bench.compare(
        row,
        || {
            fs::remove_dir_all(dir.path().join(ZONE)).unwrap();
            bench.atwz(dir.path(), &["reactivate", "shop", "--take-over"])
        },
        || {
            let _ = fs::remove_dir_all(&target);
            fs::create_dir(&target).unwrap();
            shell(dir.path(), &extract)
        },
    );
}

/// Mapped packs are left out: their pages are the kernel's cache, which it takes back at will.
pub fn sizes(bench: &Bench) {
    if !bench.wants("heap of a write") {
        return;
    }
    let dir = zone::copy(bench, bench.commits);
    let (dir, mut writer) = (dir.path(), Writer::new());
    let mut session = Session::start(bench, dir, BUSY_AGENT, bench.scaled(200_000_000));
    for (name, run) in [
        ("`checkpoint`", checkpoint(bench, dir, &mut writer)),
        ("`send`", send(bench, dir, &mut writer)),
        ("`save`, which looks at every file", bench.atwz(dir, &["save"]).into()),
        ("recording a turn", session.turn()),
        ("a session's start", session.after_compaction()),
        ("a hook after a tool", session.after_tool()),
    ] {
        let megabytes = run.peak_heap().unwrap_or_default() as f64 / 1e6;
        let verdict = if megabytes > HEAP_MEGABYTES { " **missed**" } else { "" };
        println!(
            "heap of a write, large zone, {name}: {megabytes:.1} MB (at most {HEAP_MEGABYTES}){verdict}"
        );
    }
}
