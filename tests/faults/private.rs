//! Actions that change the private record, alone or together with the branch and a remote.
//!
//! They take several steps, so a fault may leave one half done. Nothing may be lost meanwhile, and
//! running the command again must finish it.

use std::fs;

use serde_json::json;

use crate::injection::{SaidOnPanic, trials};
use crate::sandbox::{PASSPHRASE, Sandbox, assert_says, feed, stdout};
use crate::scenario::fresh_copy;
use crate::strace::{self, Syncs};

/// A remote that is copied along with the project.
const HUB: &str = ".git/hub.git";
const EARLIER: &str = "EARLIER-REQUEST";
const LATER: &str = "LATER-REQUEST";

pub struct PrivateAction {
    project: Sandbox,
    line: &'static str,
    input: String,
    /// What was recorded before, and must be found at every moment.
    kept: &'static str,
    assert_finished: fn(&Sandbox),
}

impl PrivateAction {
    pub fn recording_a_turn() -> Self {
        let project = recording();
        let input = turn_ends(&project, "later", LATER);
        Self { project, line: "hook", input, kept: EARLIER, assert_finished: assert_both_recorded_once }
    }

    pub fn sealed_push() -> Self {
        let project = pushed();
        project.ok_with("hook", turn_ends(&project, "later", LATER));
        let assert_finished = |project: &Sandbox| {
            let other = project.beside("other");
            project.wait_for_upkeep();
            fs::remove_dir_all(&other.dir).unwrap();
            stdout("cp", project.command("cp").args(["-a", "../keyholder", "../other"]).output().unwrap());
            other.ok(&format!("pull ../copy/{HUB}"));
            assert_both_recorded_once(&other);
            assert!(!objects(project, HUB).contains("-REQUEST"));
        };
        Self { project, line: "push", input: String::new(), kept: LATER, assert_finished }
    }

    pub fn sealed_pull() -> Self {
        let project = pushed();
        let other = project.beside("keyholder");
        other.ok_with("hook", turn_ends(&other, "later", LATER));
        other.ok(&format!("push ../project/{HUB}"));
        Self {
            project,
            line: "pull",
            input: String::new(),
            kept: EARLIER,
            assert_finished: assert_both_recorded_once,
        }
    }

    pub fn revoking() -> Self {
        let project = recording();
        project.ok("share earlier --yes");
        assert_says(&objects(&project, ".git"), &[EARLIER]);
        let assert_finished = |project: &Sandbox| {
            assert!(!objects(project, ".git").contains(EARLIER));
            assert_eq!(project.recorded().matches(EARLIER).count(), 1);
        };
        Self { project, line: "share --revoke --all", input: String::new(), kept: EARLIER, assert_finished }
    }

    /// The first write to a zone of format 2 moves its sessions from the branch to the record.
    pub fn upgrade() -> Self {
        const REQUEST: &str = "never touch its table";
        let project = Sandbox::repository();
        project.git("config user.email demo@localhost");
        project.at("2027-02-05T09:00:00Z");
        let export = include_bytes!("../../fixtures/formats/2.txt");
        stdout("fast-import", feed(project.command("git").args(["fast-import", "--quiet"]), export));
        let assert_finished = |project: &Sandbox| {
            assert!(!project.git("log -p --all").contains(REQUEST));
            assert_eq!(project.recorded().matches(REQUEST).count(), 1);
            assert_says(&project.stored("shop_team/teammates/shop-api/notes.md"), &["Upgraded"]);
        };
        Self {
            project,
            line: "note Upgraded --as shop-api",
            input: String::new(),
            kept: REQUEST,
            assert_finished,
        }
    }

    /// Injects each fault at each step, or only `sample` of those pairs.
    pub fn put_through_faults(&self, sample: Option<usize>) {
        let project = fresh_copy(&self.project);
        let steps = strace::steps(&project, self.line, &self.input, Syncs::Unseen);
        (self.assert_finished)(&project);
        let trials = trials(&steps, sample);
        for (step, fault) in &trials {
            let _trial = SaidOnPanic(format!("{}: {fault} at {}", self.line, step.line));
            let project = fresh_copy(&self.project);
            let output = strace::inject(&project, self.line, &self.input, Syncs::Unseen, step, fault);
            assert!(matches!(output.status.code(), None | Some(0 | 1)), "{output:?}");
            assert_says(&project.ok(&format!("search {}", self.kept)), &[self.kept]);
            // A hook never fails, and a write says in a note what it has left undone.
            if !output.status.success() || !output.stderr.is_empty() || self.line == "hook" {
                project.run(self.line, &self.input);
            }
            (self.assert_finished)(&project);
            project.wait_for_upkeep();
            assert_eq!(project.git("fsck --strict --no-dangling"), "");
            assert_eq!(project.record_git("fsck --strict --no-dangling"), "");
        }
        println!("{}: {} steps, {} faults injected", self.line, steps.len(), trials.len());
    }
}

fn recording() -> Sandbox {
    let mut project = Sandbox::repository();
    project.passphrase = Some(PASSPHRASE);
    project.ok("install --solo");
    project.ok_with("hook", turn_ends(&project, "earlier", EARLIER));
    project
}

/// Beside it is `keyholder`, a second clone that has the key already, since deriving one is slow.
fn pushed() -> Sandbox {
    let project = recording();
    project.git(&format!("clone -q --bare . {HUB}"));
    project.git(&format!("remote add origin {HUB}"));
    project.ok("push origin");
    let other = project.beside("keyholder");
    other.git(&format!("clone -q ../project/{HUB} ."));
    other.ok("pull origin");
    other.ok("install --solo");
    project
}

/// Writes a session's transcript, and returns what the hook is sent at the end of its turn.
fn turn_ends(project: &Sandbox, session: &str, request: &str) -> String {
    let transcript = project.home().join(format!("{session}.jsonl"));
    let said = json!({ "type": "user", "uuid": session, "message": { "role": "user", "content": request } });
    fs::write(&transcript, format!("{said}\n")).unwrap();
    json!({ "hook_event_name": "Stop", "session_id": session, "transcript_path": transcript }).to_string()
}

fn assert_both_recorded_once(project: &Sandbox) {
    let recorded = project.recorded();
    assert_eq!([EARLIER, LATER].map(|request| recorded.matches(request).count()), [1, 1], "{recorded}");
}

/// Every object of a repository, reachable or not.
fn objects(project: &Sandbox, git_dir: &str) -> String {
    let mut git = project.command("git");
    let output =
        git.args(["--git-dir", git_dir, "cat-file", "--batch-all-objects", "--batch"]).output().unwrap();
    String::from_utf8_lossy(&output.stdout).into_owned()
}
