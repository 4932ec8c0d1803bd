//! After a fault at any step, the action happened whole or not at all, and nothing needs repair.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::sandbox::{Sandbox, ZONE};
use crate::scenario::Scenario;
use crate::strace::{self, Step, Syncs};

const FAULTS: [&str; 3] = ["signal=KILL", "error=ENOSPC", "error=EIO"];

/// How many faults of each scenario the quick tests inject, spread evenly over its steps.
pub const SAMPLE: usize = 8;

/// Files by path.
type Files = BTreeMap<String, Vec<u8>>;

/// The branch, as git sees it.
#[derive(Debug, PartialEq)]
struct Branch {
    commits: String,
    files: Vec<String>,
}

impl Branch {
    fn of(project: &Sandbox) -> Self {
        let listing = project.git("ls-tree -r --format='%(path) %(objectname)' atwz");
        Self {
            commits: project.git("rev-list --count atwz"),
            files: listing.lines().map(|line| steady(line).to_owned()).collect(),
        }
    }
}

/// A new document's name ends in random letters.
fn steady(path: &str) -> &str {
    if path.to_lowercase().contains("invoice") { "_agent_team_work_zone/the new document" } else { path }
}

fn files(project: &Sandbox) -> Files {
    fn collect(root: &Path, dir: &Path, files: &mut Files) {
        for path in fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.strip_prefix(root).unwrap().to_str().unwrap();
            match path.is_dir() {
                true if name == ".git" => {}
                // A checkout's scratch file is never read, and the next checkout reuses it.
                false if name.ends_with(".atwz-swap") => {}
                true => collect(root, &path, files),
                false if steady(name) != name => drop(files.insert(steady(name).into(), Vec::new())),
                false => drop(files.insert(name.into(), fs::read(&path).unwrap())),
            }
        }
    }
    let mut files = Files::new();
    collect(&project.dir, &project.dir, &mut files);
    files
}

/// A project before the action, after it, and after the `save` that follows.
struct Expected {
    before: (Branch, Files),
    after: (Branch, Files),
    saved: (Branch, Files),
}

pub struct SaidOnPanic(pub String);

impl Drop for SaidOnPanic {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.0);
        }
    }
}

/// Each fault at each step, or only about `sample` of those pairs.
pub fn trials(steps: &[Step], sample: Option<usize>) -> Vec<(&Step, &'static str)> {
    // A stride that is no multiple of three takes the faults in turn.
    let stride = sample.map_or(1, |sample| (steps.len() / sample).max(1) * 3 + 1);
    steps.iter().flat_map(|step| FAULTS.map(|fault| (step, fault))).step_by(stride).collect()
}

pub fn put_through_faults(scenario: &Scenario, sample: Option<usize>) {
    let project = scenario.fresh();
    let look = || (Branch::of(&project), files(&project));
    let before = look();
    let steps = strace::steps(&project, scenario.line, scenario.input, scenario.syncs);
    let after = look();
    assert_ne!(before, after, "the action did nothing");
    project.ok("save");
    let expected = Expected { before, after, saved: look() };

    let trials = trials(&steps, sample);
    let mut struck = 0;
    for (step, fault) in &trials {
        let _trial = SaidOnPanic(format!("{}: {fault} at {}", scenario.line, step.line));
        let project = scenario.fresh();
        let output = strace::inject(&project, scenario.line, scenario.input, scenario.syncs, step, fault);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(matches!(output.status.code(), None | Some(0 | 1)), "{}\n{said}", output.status);
        struck += usize::from(!output.status.success());
        check(scenario, &project, &expected, output.status.success());
    }
    assert!(struck > 0, "no fault had any effect");
    println!("{}: {} steps, {} faults injected", scenario.line, steps.len(), trials.len());
}

fn check(scenario: &Scenario, project: &Sandbox, expected: &Expected, acknowledged: bool) {
    let (branch, on_disk) = (Branch::of(project), files(project));
    let Expected { before, after, saved } = expected;
    assert!(branch == before.0 || branch == after.0, "half an action: {branch:#?}");
    for (path, content) in on_disk.iter().filter(|(path, _)| after.1.contains_key(*path)) {
        assert!(before.1.get(path) == Some(content) || after.1[path] == *content, "{path} is torn");
    }
    // The zone's files only follow the branch, but for an installation the files are the action.
    let mut outside_zone = after.1.iter().filter(|(path, _)| !path.starts_with(ZONE));
    let installed = outside_zone.all(|(path, content)| on_disk.get(path) == Some(content));
    let hooks = ".claude/settings.local.json";
    assert!(installed || on_disk.get(hooks) == before.1.get(hooks), "hooks without their skills and rule");
    let mut happened = branch == after.0 && installed;
    assert!(happened || !acknowledged, "an acknowledged action is gone");

    assert_eq!(project.git("fsck --strict --no-dangling"), "");
    if let Some(assert_finished) = scenario.assert_finished {
        if !acknowledged {
            // It refuses if the first run had only its report left to print.
            project.run(scenario.line, scenario.input);
        }
        assert_finished(project);
        happened = true;
    }
    project.git("commit -q --allow-empty -m 'The user carries on'");
    project.git("gc -q");
    project.git("reset -q --soft HEAD^");

    if !happened {
        project.ok_with(scenario.line, scenario.input);
    }
    project.ok("save");
    assert_eq!(Branch::of(project), saved.0);
    let on_disk = files(project);
    let differing =
        on_disk.keys().chain(saved.1.keys()).filter(|path| on_disk.get(*path) != saved.1.get(*path));
    assert_eq!(differing.collect::<Vec<_>>(), [""; 0]);
}

pub fn a_ref_lock_left_by_a_kill_is_broken_at_once() {
    let scenario = Scenario::checkpoint();
    let steps = strace::steps(&scenario.fresh(), scenario.line, scenario.input, Syncs::InTurn);
    let moving = steps.iter().find(|step| step.call.starts_with("rename") && step.line.contains("atwz.lock"));
    let project = scenario.fresh();
    strace::inject(&project, scenario.line, scenario.input, scenario.syncs, moving.unwrap(), FAULTS[0]);
    let lock = project.dir.join(".git/refs/heads/atwz.lock");
    assert!(lock.exists());
    project.git("gc -q");
    project.ok_with(scenario.line, scenario.input);
    assert!(!lock.exists());
}

pub fn a_sync_that_fails_in_another_thread_fails_the_write() {
    let scenario = Scenario::checkpoint();
    let project = scenario.fresh();
    let before = project.tip();
    // The branch's next value is synced after the objects, so never by the first thread.
    let steps = strace::steps(&project, scenario.line, scenario.input, Syncs::InTurn);
    let next =
        steps.iter().find(|step| step.line.contains("next-ref")).unwrap().line.split('"').nth(1).unwrap();
    let project = scenario.fresh();
    let options = ["-o", "/dev/null", "-P", next, "-e", "inject=fsync:error=EIO"];
    let output = strace::run(&project, &options, scenario.line, scenario.input, Syncs::Together);
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("Input/output error"));
    assert_eq!(project.tip(), before);
}
