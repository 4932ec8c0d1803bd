//! Which snapshots stay, for how long, and in how many bytes.

use std::fs;

use super::code::work;
use super::workers::{code_of, copy, latest, new_clone, noise, objects, project, restorable, snapshots};
use crate::sandbox::{Sandbox, assert_says};

const STORE: &str = ".git/atwz/code.git";

fn megabytes(machine: &Sandbox, dir: &str) -> u64 {
    let used = crate::sandbox::stdout("du", machine.command("du").args(["-sk", dir]).output().unwrap());
    used.split('\t').next().unwrap().parse::<u64>().unwrap() / 1_000
}

#[test]
fn work_that_has_gone_stays_for_14_days_here_and_on_the_remote() {
    const LOST: [&str; 6] = ["CLEANED", "OVERWRITTEN", "RESET", "UNSTASHED", "UNBRANCHED", "REMOVED"];
    let (laptop, _, _) = project();
    laptop.git("worktree add -q ../try");
    laptop.beside("try").write("try.txt", "REMOVED\n");
    for (text, verb) in
        [("UNSTASHED", "stash -q"), ("UNBRANCHED", "commit -qam Side"), ("RESET", "commit -qam Own")]
    {
        laptop.git(if text == "UNBRANCHED" { "switch -qc side" } else { "switch -q main" });
        laptop.write("README.md", text);
        laptop.git(verb);
    }
    laptop.write("plan.txt", "OVERWRITTEN\n");
    laptop.write("cleaned.txt", "CLEANED\n");
    laptop.ok("code on origin");
    laptop.write("plan.txt", "Something else\n");
    let losses = ["clean -qf cleaned.txt", "reset -q --hard origin/main", "stash drop -q", "branch -qD side"];
    for loss in losses.into_iter().chain(["worktree remove --force ../try"]) {
        laptop.git(loss);
        laptop.ok("code on");
    }
    for step in 1..=55 {
        laptop.write("steps.txt", "A step\n".repeat(step));
        laptop.ok("code on");
    }
    laptop.git("reflog expire --expire=now --all");
    laptop.git("gc -q --prune=now");
    laptop.at("2027-02-17T08:00:00Z").ok("code on origin");

    let clone = new_clone(&laptop, "new");
    let (lost, steps): (Vec<_>, Vec<_>) =
        snapshots(&clone).into_iter().partition(|it| it["gone_since"].is_string());
    assert_eq!(steps.len(), 51, "the latest, and fifty before it");
    let kept: String = lost.iter().map(|it| clone.ok(&format!("code diff {}", it["id"]))).collect();
    assert!(LOST.iter().all(|text| kept.contains(text)), "{kept}");

    laptop.at("2027-02-18T09:00:00Z").ok("code on origin");
    for machine in [&laptop, &clone, &new_clone(&laptop, "newer")] {
        assert_eq!(snapshots(machine).len(), 1);
    }
    assert!(!LOST.iter().any(|text| objects(&laptop, STORE).contains(text)));
}

#[test]
fn no_snapshot_needs_an_object_that_git_gc_may_prune() {
    let (laptop, _, _) = project();
    laptop.git("switch -qc base");
    laptop.write("pushed.txt", "Pushed once\n");
    laptop.git("add .");
    laptop.git("commit -qm Pushed");
    laptop.git("push -q origin base");
    work(&laptop);
    laptop.ok("code on");
    let (code, id) = (code_of(&laptop), latest(&laptop, "/main")["id"].clone());
    for step in
        ["reset -q --hard", "clean -qfd", "switch -q main", "branch -qD base refunds", "push -q origin :base"]
    {
        laptop.git(step);
    }
    for now in ["2027-02-03T09:01:00Z", "2027-02-10T09:00:00Z"] {
        laptop.at(now).ok("code on");
        laptop.git("reflog expire --expire=now --all");
        laptop.git("gc -q --prune=now");
    }
    assert_eq!(laptop.git(&format!("--git-dir {STORE} fsck --no-dangling")), "");
    assert!(!laptop.git("log --all -p").contains("refund"), "the project itself has none of the work");
    laptop.ok(&format!("code restore {id}"));
    assert_eq!(code_of(&laptop), code);
}

#[test]
fn a_backup_that_is_put_back_replaces_nothing() {
    for carries_on_first in [false, true] {
        let (laptop, _, _) = project();
        laptop.write("work.txt", "Morning\n");
        laptop.ok("code on origin");
        copy(&laptop, "backup");
        laptop.write("work.txt", "Morning\nAFTERNOON\n");
        laptop.at("2027-02-03T15:00:00Z").ok("code on origin");
        laptop.wait_for_upkeep();
        fs::remove_dir_all(&laptop.dir).unwrap();
        fs::rename(laptop.dir.with_file_name("backup"), &laptop.dir).unwrap();
        laptop.at("2027-02-03T18:00:00Z");
        if carries_on_first {
            laptop.write("evening.txt", "EVENING\n");
            laptop.ok("code on origin");
            assert_says(&restorable(&new_clone(&laptop, "new")), &["EVENING", "AFTERNOON"]);
        }
        laptop.ok("code restore");
        assert_eq!(fs::read_to_string(laptop.dir.join("work.txt")).unwrap(), "Morning\nAFTERNOON\n");
        assert_eq!(laptop.dir.join("evening.txt").exists(), carries_on_first);
    }
}

#[test]
fn a_file_that_changes_at_every_turn_fills_neither_the_disk_nor_the_remote() {
    let (laptop, _, remote) = project();
    laptop.write("precious.txt", "PRECIOUS\n");
    laptop.ok("code on origin");
    fs::remove_file(laptop.dir.join("precious.txt")).unwrap();
    for turn in 0..32 {
        laptop.write("model.bin", noise(turn, 6_000_000));
        laptop.ok(if turn % 4 == 3 { "code on origin" } else { "code on" });
        // The latest, the first and the last that went, the room for the and the slack.
        assert!(megabytes(&laptop, STORE) <= 3 * 6 + 50 + 25, "turn {turn}");
    }
    remote.git("gc -q --prune=now");
    assert!(megabytes(&remote, ".") <= 150);
    assert!(restorable(&new_clone(&laptop, "new")).contains("PRECIOUS"));
}

#[test]
fn doctor_finds_a_damaged_snapshot_and_gets_it_back_from_the_remote() {
    let (laptop, _, _) = project();
    laptop.ok("code on origin");
    laptop.write("gone.txt", "ONLY IN A SNAPSHOT\n");
    let blob = laptop.git("hash-object gone.txt");
    laptop.ok("code on origin");
    fs::remove_file(laptop.dir.join("gone.txt")).unwrap();
    laptop.ok("code on origin");
    fs::remove_file(laptop.dir.join(format!("{STORE}/objects/{}/{}", &blob[..2], &blob[2..]))).unwrap();
    laptop.command("chmod").args(["755", STORE]).status().unwrap();
    let report = laptop.run("doctor", "");
    assert_eq!(report.status.code(), Some(1));
    assert_says(&String::from_utf8_lossy(&report.stdout), &["is damaged", "could read"]);
    laptop.ok("doctor --fix");
    assert!(restorable(&laptop).contains("ONLY IN A SNAPSHOT"));

    laptop.write(&format!("{STORE}/refs/heads/main"), "");
    assert_says(&laptop.fails("code list"), &["damaged", "doctor --fix"]);
    laptop.ok("doctor --fix");
    assert!(restorable(&laptop).contains("ONLY IN A SNAPSHOT"));
    assert_says(&laptop.ok("doctor"), &["snapshots of code are whole"]);
}
