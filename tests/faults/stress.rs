//! 32 writers and 32 readers, with `git gc`, `git pack-refs` and kills beside them.

use std::collections::HashMap;
use std::fs;
use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use crate::sandbox::{Sandbox, feed, stdout};

const WRITERS: usize = 32;
const READERS: usize = 32;

/// One action in this many is killed while it holds the lock.
const KILL_ONE_IN: u32 = 12;

/// An action, and the words by which its commit is known.
struct Action {
    command: Command,
    mark: String,
}

fn action(project: &Sandbox, writer: usize, step: usize) -> Action {
    let mark = format!("action-{writer}-{step}");
    let line = match step % 4 {
        0 => format!("decide {mark} --why because"),
        1 => format!("send --to agent-{} --subject {mark}", (writer + 1) % WRITERS),
        _ => "checkpoint".into(),
    };
    Action { command: project.atwz(&format!("{line} --as agent-{writer}")), mark }
}

/// Returns whether the action was acknowledged. Only a kill may keep it from that.
fn perform(Action { command, mark }: &mut Action, random: &mut fastrand::Rng) -> bool {
    let text = format!("## Current Objective\n{mark}\n");
    if random.u32(..KILL_ONE_IN) != 0 {
        stdout(mark, feed(command, text));
        return true;
    }
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let _ = child.stdin.take().unwrap().write_all(text.as_bytes());
    while child.try_wait().unwrap().is_none() && !holds_a_lock(&child) {
        thread::sleep(Duration::from_millis(2));
    }
    thread::sleep(Duration::from_micros(random.u64(..15_000)));
    child.kill().unwrap();
    let status = child.wait().unwrap();
    assert!(matches!(status.code(), None | Some(0)), "{mark}: {status}");
    status.success()
}

fn holds_a_lock(child: &Child) -> bool {
    let locks = fs::read_to_string("/proc/locks").unwrap_or_default();
    let holder = format!(" WRITE {} ", child.id());
    locks.lines().any(|line| line.contains(&holder) && !line.contains("->"))
}

fn stress(actions_each: usize) {
    let project = Sandbox::new();
    for writer in 0..WRITERS {
        project.ok(&format!("onboard agent-{writer} --role Writes"));
        project.checkpoint(&format!("agent-{writer}"), "## Current Objective\nStart\n");
    }
    let (done, reads, finished) = (&AtomicUsize::new(0), &AtomicUsize::new(0), &AtomicBool::new(false));
    let (acknowledged, chores) = thread::scope(|scope| {
        let writers = (0..WRITERS).map(|writer| {
            let script: Vec<_> = (0..actions_each).map(|step| action(&project, writer, step)).collect();
            scope.spawn(move || {
                let mut random = fastrand::Rng::with_seed(writer as u64);
                let performed = script.into_iter().filter_map(|mut action| {
                    let acknowledged = perform(&mut action, &mut random);
                    done.fetch_add(1, Relaxed);
                    acknowledged.then_some(action.mark)
                });
                performed.collect::<Vec<_>>()
            })
        });
        let writers: Vec<_> = writers.collect();

        for reader in 0..READERS {
            let agent = format!("agent-{reader}");
            let lines = ["brief", "show", "log -n 3", "inbox --as"].map(|line| format!("{line} {agent}"));
            let mut commands = lines.map(|line| project.atwz(&line));
            // Readers keep pace with the writers, or on a small machine they would starve them.
            scope.spawn(move || {
                let mut read = 0;
                while !finished.load(Relaxed) {
                    if read * READERS > done.load(Relaxed) {
                        thread::sleep(Duration::from_millis(20));
                        continue;
                    }
                    stdout("a reader", commands[(reader + read) % 4].output().unwrap());
                    read += 1;
                    reads.fetch_add(1, Relaxed);
                }
            });
        }

        let chores = [["gc", "--quiet"], ["pack-refs", "--all"]].map(|arguments| {
            let mut git = project.command("git");
            git.args(arguments);
            // The two compete for git's own locks, so either may fail.
            scope.spawn(move || {
                let mut succeeded = 0;
                while !finished.load(Relaxed) {
                    succeeded += usize::from(git.output().unwrap().status.success());
                    thread::sleep(Duration::from_millis(20));
                }
                succeeded
            })
        });

        let written: Vec<_> = writers.into_iter().map(|writer| writer.join()).collect();
        finished.store(true, Relaxed);
        let acknowledged: Vec<String> = written.into_iter().flat_map(Result::unwrap).collect();
        (acknowledged, chores.map(|chore| chore.join().unwrap()))
    });

    project.ok("save");
    let subjects = project.git("log --format=%s atwz");
    let mut commits: HashMap<&str, usize> = HashMap::new();
    for mark in subjects.split_whitespace().filter(|word| word.starts_with("action-")) {
        *commits.entry(mark).or_default() += 1;
    }
    assert!(acknowledged.iter().all(|mark| commits.contains_key(mark.as_str())), "an action was lost");
    assert!(commits.values().all(|&count| count == 1), "an action happened twice");
    assert!(!subjects.contains(": edit"), "a stale working file was taken for an edit");
    assert!(chores.iter().all(|&runs| runs > 0));
    assert_eq!(project.git("fsck --strict --no-dangling"), "");
    let killed = WRITERS * actions_each - acknowledged.len();
    println!(
        "{} acknowledged, {killed} killed ({} of them had committed), {} reads, {} gc, {} pack-refs",
        acknowledged.len(),
        commits.len() - acknowledged.len(),
        reads.load(Relaxed),
        chores[0],
        chores[1]
    );
}

pub fn a_short_stress_loses_nothing_and_fails_no_reader() {
    stress(6);
}

pub fn ten_thousand_actions_lose_nothing_and_fail_no_reader() {
    // With room for those that are killed.
    stress(345);
}
