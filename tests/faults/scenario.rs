//! The actions that are put through faults, each with the project that it starts from.

use crate::sandbox::{Sandbox, stdout};
use crate::strace::Syncs;

const SECRET: &str = "zanzibar-quokka";

pub struct Scenario {
    project: Sandbox,
    pub line: &'static str,
    pub input: &'static str,
    pub syncs: Syncs,
    /// For an action with steps beyond its commit, which a second run finishes: asserts that all are done.
    pub assert_finished: Option<fn(&Sandbox)>,
}

impl Scenario {
    fn new(line: &'static str, input: &'static str) -> Self {
        let project = Sandbox::with_team();
        project.checkpoint("billing", "## Current Objective\nClose the month\n");
        project.checkpoint("shop-api", "## Current Objective\nList the orders\n");
        project.edit("billing/plan.md", "An edit that is not saved yet\n");
        Self { project, line, input, syncs: Syncs::InTurn, assert_finished: None }
    }

    pub fn checkpoint() -> Self {
        let text = "## Current Objective\nChase late invoices\n## Decisions and Rationale\n- Remind twice: once is missed\n";
        Self::new("checkpoint --as billing", text)
    }

    pub fn send() -> Self {
        Self::new("send --as billing --to shop --subject 'Invoice numbers'", "Who assigns them?\n")
    }

    pub fn archive() -> Self {
        let scenario = Self::new("archive --as billing", "");
        let sent = scenario.project.json_with("send --as billing --to shop --subject Numbers", "Whose?\n");
        scenario.project.ok(&format!("mark {} resolved --as shop", sent["id"].as_str().unwrap()));
        scenario
    }

    pub fn promote() -> Self {
        Self::new("promote billing", "")
    }

    /// Both clones have written, so the pull merges.
    pub fn pull() -> Self {
        let scenario = Self::new("pull origin", "");
        let (project, other) = (&scenario.project, scenario.project.beside("other"));
        other.git("clone -q ../project .");
        other.ok("init");
        other.checkpoint("shop-ui", "## Current Objective\nDraw the basket\n");
        other.ok("onboard support --role 'Answers the mail'");
        project.git(&format!("remote add origin {}", other.dir.display()));
        project.checkpoint("shop-api", "## Current Objective\nRefund the orders\n");
        scenario
    }

    pub fn install() -> Self {
        let scenario = Self::new("install", "");
        scenario.project.write("CLAUDE.md", "# Our rules\n\nTest first.\n");
        scenario.project.write(".claude/settings.json", "{\n  \"model\": \"sonnet\"\n}\n");
        scenario
    }

    pub fn undo() -> Self {
        let scenario = Self::new("undo --as shop-api", "");
        scenario.project.checkpoint(
            "shop-api",
            "## Current Objective\nDrop the orders\n## Decisions\n- Drop them: none is read\n",
        );
        scenario.project.ok("save");
        scenario
    }

    /// The text is in a pack, in loose objects, in working files and in the index.
    pub fn forget() -> Self {
        let scenario = Self::new("forget --text --yes", SECRET);
        for line in [
            &format!("note {SECRET} --as billing"),
            "pack",
            &format!("task add {SECRET} --as shop"),
            "save",
            "search quokka",
        ] {
            scenario.project.ok(line);
        }
        let assert_gone = |project: &Sandbox| {
            let objects =
                project.command("git").args(["cat-file", "--batch-all-objects", "--batch"]).output().unwrap();
            assert!(!stdout("cat-file", objects).contains(SECRET), "an object has the text");
            project.wait_for_upkeep();
            let files = project.command("grep").args(["-rlF", SECRET, "."]).output().unwrap();
            assert_eq!(String::from_utf8_lossy(&files.stdout), "");
        };
        Self { syncs: Syncs::Unseen, assert_finished: Some(assert_gone), ..scenario }
    }

    /// The snapshot has a commit, and a staged, an untracked and a removed file.
    pub fn code_restore() -> Self {
        let scenario = Self::new("code restore", "");
        let project = &scenario.project;
        project.write("old.txt", "Old\n");
        project.git("add old.txt");
        project.git("commit -qm Old");
        project.write("src/refund.rs", "fn refund() {}\n");
        project.git("add src");
        project.git("commit -qm Refund");
        project.write("src/main.rs", "fn main() { refund() }\n");
        project.git("add src");
        project.write("notes/plan.md", "A plan\n");
        std::fs::remove_file(project.dir.join("old.txt")).unwrap();
        project.ok("code on");
        project.git("reset -q --hard HEAD^");
        project.git("clean -qfd");
        let assert_restored = |project: &Sandbox| {
            assert_eq!(project.git("log -1 --format=%s"), "Refund");
            assert_eq!(project.git("status --porcelain"), " D old.txt\nM  src/main.rs\n?? notes/");
        };
        Self { syncs: Syncs::Unseen, assert_finished: Some(assert_restored), ..scenario }
    }

    pub fn fresh(&self) -> Sandbox {
        fresh_copy(&self.project)
    }
}

/// A copy of a project, as it is before the action. It replaces the previous copy.
pub fn fresh_copy(project: &Sandbox) -> Sandbox {
    let copy = project.beside("copy");
    project.wait_for_upkeep();
    std::fs::remove_dir_all(&copy.dir).unwrap();
    stdout("cp", project.command("cp").args(["-a", ".", "../copy"]).output().unwrap());
    copy
}
