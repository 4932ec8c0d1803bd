//! The trace itself shows that a power cut at any moment would leave the branch whole.

use std::path::Path;

use crate::sandbox::Sandbox;
use crate::scenario::Scenario;
use crate::strace::{self, Step, Syncs};

/// The quoted paths of a call.
fn paths(step: &Step) -> Vec<&str> {
    step.line.split('"').skip(1).step_by(2).collect()
}

fn is_synced(steps: &[Step], path: &Path) -> bool {
    let descriptor = format!("<{}>", path.display());
    steps.iter().any(|step| matches!(&*step.call, "fsync" | "fdatasync") && step.line.contains(&descriptor))
}

#[track_caller]
fn assert_durable_order(project: &Sandbox, line: &str, input: &str) {
    let steps = strace::steps(project, line, input, Syncs::Together);
    assert!(!steps.iter().any(|step| step.call == "syncfs" || step.line.contains("packed-refs")));
    let find = |call: &str, last_path: &str| {
        let is_it =
            |step: &Step| step.call.starts_with(call) && paths(step).last().unwrap().ends_with(last_path);
        steps.iter().position(is_it).unwrap()
    };
    let moved = find("rename", "refs/heads/atwz");

    let mut objects = 0;
    for (at, step) in steps.iter().enumerate() {
        let paths = paths(step);
        let names_a_file = step.call.starts_with("rename") || step.call.starts_with("mkdir");
        let Some(target) = paths.last().filter(|path| names_a_file && path.contains("/objects/")) else {
            continue;
        };
        assert!(at < moved, "{target} came after the ref");
        assert!(
            is_synced(&steps[at..moved], Path::new(target).parent().unwrap()),
            "the name {target} is not synced"
        );
        if let [draft, _] = paths[..] {
            assert!(is_synced(&steps[..at], Path::new(draft)), "{target} was named before it was synced");
            objects += 1;
        }
    }
    assert!(objects >= 2);

    let locked = find("link", "refs/heads/atwz.lock");
    assert!(
        is_synced(&steps[..locked], Path::new(paths(&steps[locked])[0])),
        "the ref's value is not synced"
    );
    let answered = steps.iter().position(|step| step.line.starts_with("write(1<")).unwrap();
    assert!(
        is_synced(&steps[moved..answered], &project.dir.join(".git/refs/heads")),
        "success came too early"
    );
}

pub fn objects_are_synced_before_the_ref_moves_and_the_ref_before_success() {
    for scenario in
        [Scenario::checkpoint, Scenario::send, Scenario::archive, Scenario::promote, Scenario::pull]
    {
        let scenario = scenario();
        assert_durable_order(&scenario.fresh(), scenario.line, scenario.input);
    }
}

pub fn so_is_a_write_that_goes_in_as_a_pack() {
    let project = Sandbox::with_team();
    (0..200).for_each(|n| project.edit(&format!("billing/many/{n}.md"), n.to_string()));
    assert_durable_order(&project, "save", "");
}

pub fn git_syncs_what_it_fetches_before_the_ref_moves() {
    let scenario = Scenario::pull();
    let project = scenario.fresh();
    let log = project.dir.with_extension("trace");
    let mut strace = project.command("strace");
    strace.args(["-fyz", "-e", "trace=fsync,?link,linkat,?rename,renameat,renameat2", "-o"]).arg(&log);
    crate::sandbox::stdout("pull", strace.args(["atwz", "pull", "origin"]).output().unwrap());
    let trace = std::fs::read_to_string(log).unwrap();
    let (before_the_ref, _) = trace.split_once("refs/heads/atwz\")").unwrap();
    let by_git = |call: &str| {
        let lines = before_the_ref.lines().filter(|line| line.contains("/tmp_") && !line.contains("atwz_"));
        lines.filter(|line| line.contains(call)).count()
    };
    assert!(by_git("link") > 0 && by_git("fsync") >= by_git("link"), "{trace}");
}
