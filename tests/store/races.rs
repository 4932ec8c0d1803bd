//! Writers beside one another, and beside plain git.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use super::{CHECKPOINT, objective};
use crate::sandbox::{Sandbox, assert_says, feed, stdout};

#[test]
fn sixteen_writers_lose_no_checkpoint_while_git_gc_loops() {
    let project = Sandbox::new();
    let mark = |writer: usize, step: usize| format!("writer {writer} step {step}.");
    let scripts: Vec<Vec<(Command, String)>> = (0..16)
        .map(|writer| {
            project.ok(&format!("onboard agent-{writer} --role Writes"));
            let line = format!("checkpoint --as agent-{writer}");
            (0..25).map(|step| (project.atwz(&line), objective(&mark(writer, step)))).collect()
        })
        .collect();
    let writers: Vec<_> = (scripts.into_iter())
        .map(|script| {
            thread::spawn(|| {
                for (mut command, text) in script {
                    stdout(&text, feed(&mut command, &text));
                }
            })
        })
        .collect();
    while !writers.iter().all(|writer| writer.is_finished()) {
        project.git("gc -q");
    }
    writers.into_iter().for_each(|writer| writer.join().unwrap());

    let log = project.git("log --format=%s atwz");
    for (writer, step) in (0..16).flat_map(|writer| (0..25).map(move |step| (writer, step))) {
        assert_eq!(log.matches(&mark(writer, step)).count(), 1, "{}", mark(writer, step));
    }
    project.assert_sound();
}

/// A checkpoint that has read the tip when plain git changes `path` on the branch.
fn overtaken_checkpoint(project: &Sandbox, path: &str) -> (Child, String) {
    let before = project.tip();
    project.commit_with_git(path, objective("By hand"));
    let theirs = project.tip();
    project.git(&format!("update-ref refs/heads/atwz {before}"));

    // git is halfway through its own update: it holds the lock, which has the new value.
    let lock = project.git_path("refs/heads/atwz.lock");
    fs::write(&lock, format!("{theirs}\n")).unwrap();
    project.write("text.md", objective("By atwz"));
    let mut command = project.atwz("checkpoint --as billing --file text.md");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let is_ready = || {
        let mut state = fs::read_dir(project.git_path("atwz")).unwrap().flatten();
        state.any(|file| file.file_name().to_string_lossy().starts_with("next-ref"))
    };
    while !is_ready() {
        assert!(child.try_wait().unwrap().is_none(), "the checkpoint did not wait for git");
        thread::sleep(Duration::from_millis(2));
    }
    fs::rename(lock, project.git_path("refs/heads/atwz")).unwrap();
    (child, theirs)
}

#[test]
fn a_git_commit_that_lands_mid_write_is_merged_in() {
    let project = Sandbox::with_agent();
    let (checkpoint, theirs) = overtaken_checkpoint(&project, "billing/plan.md");
    stdout("checkpoint", checkpoint.wait_with_output().unwrap());
    project.git(&format!("merge-base --is-ancestor {theirs} atwz"));
    assert!(project.stored(CHECKPOINT).contains("By atwz"));
    assert!(project.working("billing/plan.md").contains("By hand"));
    project.assert_sound();
}

#[test]
fn a_git_commit_to_the_same_file_stays_and_the_write_is_refused() {
    let project = Sandbox::with_agent();
    let (checkpoint, theirs) = overtaken_checkpoint(&project, CHECKPOINT);
    let output = checkpoint.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_says(&String::from_utf8_lossy(&output.stderr), &["nothing was saved", "run the command again"]);
    assert_eq!(project.tip(), theirs);
    project.work("By atwz");
}

/// A checkpoint whose objects are on disk, and which waits for the branch's lock.
fn held_checkpoint(project: &Sandbox) -> Child {
    let count = || project.git("count-objects -v").lines().take(3).collect::<String>();
    let before = count();
    fs::write(project.git_path("refs/heads/atwz.lock"), "").unwrap();
    project.write("text.md", objective("By atwz"));
    let mut command = project.atwz("checkpoint --as billing --file text.md");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    assert_says(&first_note(&mut child), &["waiting for", "atwz.lock"]);
    assert_ne!(count(), before);
    child
}

fn first_note(child: &mut Child) -> String {
    let mut note = String::new();
    BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut note).unwrap();
    note
}

#[track_caller]
fn assert_kept(project: &Sandbox, checkpoint: Child) {
    stdout("checkpoint", checkpoint.wait_with_output().unwrap());
    assert!(project.stored(CHECKPOINT).contains("By atwz"));
    project.assert_sound();
}

#[test]
fn a_write_whose_objects_are_pruned_before_the_branch_moves_is_kept() {
    let project = Sandbox::with_agent();
    let checkpoint = held_checkpoint(&project);
    project.git("prune --expire=now");
    fs::remove_file(project.git_path("refs/heads/atwz.lock")).unwrap();
    assert_kept(&project, checkpoint);
}

#[test]
fn a_write_outlives_a_gc_that_looked_before_the_branch_moved_and_deletes_afterwards() {
    for gc_is_first in [true, false] {
        let project = Sandbox::with_agent();
        project.git("gc -q");
        let start_gc = || project.write(".git/gc.pid", "1 elsewhere");
        gc_is_first.then(start_gc);
        let checkpoint = held_checkpoint(&project);
        start_gc();
        project.git("repack -adq");
        fs::remove_file(project.git_path("refs/heads/atwz.lock")).unwrap();
        stdout("checkpoint", checkpoint.wait_with_output().unwrap());
        // Every loose object was garbage when gc looked.
        let folders = fs::read_dir(project.git_path("objects")).unwrap().flatten();
        folders
            .filter(|dir| dir.file_name().len() == 2)
            .for_each(|dir| fs::remove_dir_all(dir.path()).unwrap());
        assert!(project.stored(CHECKPOINT).contains("By atwz"));
        project.assert_sound();
    }
}

#[test]
fn a_branch_that_is_moved_back_mid_write_loses_nothing() {
    let project = Sandbox::with_agent();
    project.ok("note Earlier --as billing");
    let before = project.tip();
    let checkpoint = held_checkpoint(&project);
    let lock = project.git_path("refs/heads/atwz.lock");
    fs::write(&lock, project.git("rev-parse atwz^") + "\n").unwrap();
    fs::rename(lock, project.git_path("refs/heads/atwz")).unwrap();
    assert_kept(&project, checkpoint);
    assert_eq!(project.git("rev-parse atwz^@"), before);
}

#[test]
fn a_command_that_waits_says_for_whom() {
    let project = Sandbox::with_agent();
    let checkpoint = held_checkpoint(&project);
    let mut note =
        project.atwz("note Next --as billing").stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let process = format!("process {}", checkpoint.id());
    assert_says(&first_note(&mut note), &["waiting for `atwz checkpoint` of billing", &process]);
    fs::remove_file(project.git_path("refs/heads/atwz.lock")).unwrap();
    assert_kept(&project, checkpoint);
    assert!(note.wait().unwrap().success());
}

#[test]
fn a_reader_waits_for_a_process_that_is_slow_to_update_the_catalog() {
    let project = Sandbox::with_team();
    project.ok("brief billing");
    project.checkpoint("billing", "## Current Objective\nSend the invoices\n");
    let catalog = rusqlite::Connection::open(project.git_path("atwz/private/catalog-1.sqlite")).unwrap();
    catalog.execute_batch("BEGIN IMMEDIATE").unwrap();
    let slow = std::thread::spawn(move || {
        std::thread::sleep(std::time::Duration::from_secs(2));
        drop(catalog);
    });
    assert!(project.ok("brief billing").contains("Send the invoices"));
    slow.join().unwrap();
}

#[test]
fn a_reader_beside_forget_answers_or_says_to_run_it_again() {
    let project = Sandbox::with_agent();
    (0..8).for_each(|number| project.work(&format!("Round the invoices, marmalade{number}x")));
    let mut readers = ["recall invoices", "search invoices", "log -p"].map(|line| project.atwz(line));
    for number in 0..8 {
        let mut forget = project.atwz("forget --text --yes");
        let forgetting =
            thread::spawn(move || stdout("forget", feed(&mut forget, format!("marmalade{number}x"))));
        while !forgetting.is_finished() {
            for reader in &mut readers {
                let output = reader.output().unwrap();
                let (answer, said) = if output.status.success() {
                    ("invoices", output.stdout)
                } else {
                    ("rewritten while it was being read", output.stderr)
                };
                assert_says(&String::from_utf8_lossy(&said), &[answer]);
            }
        }
        forgetting.join().unwrap();
    }
}
