//! The actions that are put through faults, each with the project that it starts from.

use crate::sandbox::{Sandbox, stdout};

pub struct Scenario {
    project: Sandbox,
    pub line: &'static str,
    pub input: &'static str,
}

impl Scenario {
    fn new(line: &'static str, input: &'static str) -> Self {
        let project = Sandbox::with_team();
        project.checkpoint("billing", "## Current Objective\nClose the month\n");
        project.checkpoint("shop-api", "## Current Objective\nList the orders\n");
        project.edit("billing/plan.md", "An edit that is not saved yet\n");
        Self { project, line, input }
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

    /// A copy of the project, as it is before the action. It replaces the previous copy.
    pub fn fresh(&self) -> Sandbox {
        let copy = self.project.beside("copy");
        std::fs::remove_dir_all(&copy.dir).unwrap();
        stdout("cp", self.project.command("cp").args(["-a", ".", "../copy"]).output().unwrap());
        copy
    }
}
