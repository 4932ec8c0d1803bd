//! A year in the life of fifty agents, squeezed or stretched into a given number of commits.

use std::collections::VecDeque;

use chrono::{DateTime, TimeDelta};
use gix::ObjectId;

use super::pack::Pack;
use super::prose::Prose;
use super::stream::{Author, Stream};
use super::{QUIET_AGENT, RARE_WORD};

const START: &str = "2026-01-01T00:00:00Z";
const SECONDS: usize = 364 * 86_400;
/// Each team's slug and its number of teammates. With the leads and the quiet agent they make fifty.
const TEAMS: [(&str, usize); 8] =
    [("shop", 4), ("pay", 6), ("find", 6), ("ship", 5), ("data", 5), ("infra", 5), ("app", 5), ("help", 5)];
const ROLES: [&str; 6] = ["api", "ui", "tester", "reviewer", "docs", "ops"];
const HEADINGS: [&str; 9] = [
    "1. Current Objective",
    "2. Active Task",
    "3. Completed Since Last Checkpoint",
    "4. In-Flight Work",
    "5. Decisions and Rationale",
    "6. Open Questions and Blockers",
    "7. Commitments to Others",
    "8. Critical File References",
    "9. Cross-Session Notes",
];
const OPEN_DOCUMENTS: usize = 40;
const COMMITS_BETWEEN_MERGES: usize = 250;

struct Agent {
    author: Author,
    dir: String,
    address: String,
    sections: [String; 9],
    last_decision: Option<String>,
}

struct Year {
    stream: Stream,
    prose: Prose,
    /// The quiet agent is the last.
    agents: Vec<Agent>,
    open: VecDeque<String>,
    sent: usize,
}

/// Returns the last commit.
pub fn write(pack: Pack, commits: usize) -> ObjectId {
    let start = DateTime::parse_from_rfc3339(START).unwrap().to_utc();
    let stream = Stream::new(pack, start);
    let mut year = Year { stream, prose: Prose::new(), agents: Vec::new(), open: VecDeque::new(), sent: 0 };
    year.found();
    let quiet = year.agents.len() - 1;
    let mut quiet_turns = 0;
    while year.stream.commits < commits {
        let done = year.stream.commits;
        year.stream.now = start + TimeDelta::seconds((done * SECONDS / commits) as i64);
        let agent = year.prose.rng.usize(..quiet);
        if done > quiet_turns * commits / 10 {
            quiet_turns += 1;
            let objective = if quiet_turns == 3 {
                format!("File the {RARE_WORD} papers")
            } else {
                year.prose.sentence(9)
            };
            year.agents[quiet].sections[0] = objective;
            year.checkpoint(quiet);
        } else if year.sent < done / 5 {
            year.send(agent);
        } else if year.open.len() > OPEN_DOCUMENTS {
            year.archive(agent);
        } else if done % COMMITS_BETWEEN_MERGES == 2 && done + 3 <= commits {
            year.work_on_two_machines(agent, (agent + 1) % quiet);
        } else {
            match year.prose.rng.u8(..100) {
                0..50 => year.record(agent),
                50..84 => year.checkpoint(agent),
                84..89 => year.decide(agent),
                89..97 => year.task(agent),
                _ => year.promise(agent),
            }
        }
    }
    year.stream.finish()
}

impl Year {
    fn found(&mut self) {
        let now = self.stream.stamp();
        let mut table = String::from(
            "# Work zone\n\n## Project Team Members\n\n\
             | Role Name | English Name | Workstation Directory | Mode | Brief Responsibilities |\n|---|---|---|---|---|\n",
        );
        for (slug, size) in TEAMS {
            let team = format!("{slug}_team");
            self.hire(slug, Some(&team), team.clone(), format!("{team}/lead"));
            let mut members = Vec::new();
            for role in &ROLES[..size] {
                let name = format!("{slug}-{role}");
                self.hire(&name, Some(&team), format!("{team}/teammates/{name}"), format!("{team}/{name}"));
                members.push(serde_json::json!({
                    "name": name, "role_source": { "type": "inline", "inline_description": self.prose.sentence(12) },
                    "model": "sonnet", "plan_mode_gating": false, "scope": "", "spawned_at": now,
                    "revived_count": 0, "status": "active",
                }));
            }
            let roster = serde_json::json!({
                "schema_version": 2, "team_name": team, "lead_name": slug, "updated_at": now,
                "active_teammates": members, "offboarded_teammates": [],
            });
            self.stream.write(&format!("{team}/TEAMMATE_INFO.json"), format!("{roster:#}\n"));
            self.stream.write(&format!("{team}/roundtable/.gitkeep"), String::new());
            table += &format!("| | {slug} | `{team}/` | team | {} |\n", self.prose.sentence(5));
        }
        self.hire(QUIET_AGENT, None, QUIET_AGENT.to_owned(), QUIET_AGENT.to_owned());
        table += &format!("| | {QUIET_AGENT} | `{QUIET_AGENT}/` | flat | Keeps the records |\n");
        self.stream.write("README.md", table);
        self.stream.write("atwz.yaml", "format: 1\n".to_owned());
        self.stream.commit(&Author { name: "user".to_owned(), team: None }, "init", "start the zone", "");
    }

    fn hire(&mut self, name: &str, team: Option<&str>, dir: String, address: String) {
        let readme = format!("# {name}\n\n## Identity\n\n{}\n", self.prose.sentence(30));
        self.stream.write(&format!("{dir}/README.md"), readme);
        self.agents.push(Agent {
            author: Author { name: name.to_owned(), team: team.map(String::from) },
            dir,
            address,
            sections: std::array::from_fn(|index| match index {
                4 | 6 => "None".to_owned(),
                _ => self.prose.bullets(3),
            }),
            last_decision: None,
        });
    }

    fn file(&self, agent: usize, name: &str) -> String {
        format!("{}/{name}", self.agents[agent].dir)
    }

    fn commit(&mut self, agent: usize, kind: &str, summary: &str, trailers: &str) {
        let trailers = format!("{trailers}Atwz-Code: {}\n", self.prose.hex(40));
        self.stream.commit(&self.agents[agent].author, kind, summary, &trailers);
    }

    fn checkpoint(&mut self, agent: usize) {
        let Agent { author, sections, .. } = &mut self.agents[agent];
        for (index, percent) in [(0, 10), (1, 50), (2, 100), (3, 100), (5, 20), (7, 30), (8, 10)] {
            match index {
                _ if self.prose.rng.u8(..100) >= percent => {}
                0 if author.name == QUIET_AGENT => {}
                0 | 1 => sections[index] = self.prose.sentence(14),
                5 if self.prose.rng.bool() => sections[index] = "None".to_owned(),
                7 => sections[index] = format!("- {}\n- {}", self.prose.code_file(), self.prose.code_file()),
                _ => sections[index] = self.prose.bullets(3),
            }
        }
        let (now, summary) = (self.stream.stamp(), sections[0].clone());
        let mut file = format!(
            "# Working Context — {}\n_Last updated: {now}_\n\n## Part A — Current-State Snapshot\n_Checkpoint trigger: idle_\n",
            author.name
        );
        file.extend(
            HEADINGS.iter().zip(sections).map(|(heading, body)| format!("\n### {heading}\n{body}\n")),
        );
        self.stream.write(&self.file(agent, "working-context.md"), file);
        self.stream.write(&self.file(agent, "stamp.yaml"), format!("at: {now}\ntrigger: idle\n"));
        self.commit(agent, "checkpoint", &summary, "Atwz-Trigger: idle\n");
    }

    fn journal(&self, agent: usize) -> String {
        self.file(agent, &self.stream.now.format("journal/%Y-%m/%d.md").to_string())
    }

    fn record(&mut self, agent: usize) {
        let path = self.journal(agent);
        let subject = self.prose.sentence(6);
        let (edited, steps) = (self.prose.code_file(), self.prose.bullets(4));
        let entry = format!("### {} — {subject}\n- Edited: {edited}\n{steps}\n\n", self.stream.stamp());
        self.stream.append(&path, &entry);
        self.commit(agent, "journal", &subject, "");
    }

    fn decide(&mut self, agent: usize) {
        let (id, text) =
            (self.prose.hex(12), format!("{} in {}", self.prose.sentence(9), self.prose.code_file()));
        let earlier =
            self.agents[agent].last_decision.replace(id.clone()).filter(|_| self.prose.rng.u8(..8) == 0);
        let entry = format!(
            "### {} — {id}\n- Decision: {text}\n- Reason: {}\n- Alternative: {}\n{}\n",
            self.stream.stamp(),
            self.prose.sentence(15),
            self.prose.sentence(6),
            earlier.map(|id| format!("- Supersedes: {id}\n")).unwrap_or_default(),
        );
        self.stream.append(&self.file(agent, "decisions.md"), &entry);
        self.commit(agent, "decision", &text, &format!("Atwz-Decision: {id}\n"));
    }

    /// Finishes the agent's open task, or gives it one.
    fn task(&mut self, agent: usize) {
        let path = self.file(agent, "TODO.md");
        let list = self.stream.read(&path).to_owned();
        let task = if let Some((_, task)) = list.split_once("- [ ] ") {
            let log = if self.agents[agent].dir.contains('/') { "completed.md" } else { "COMPLETED_JOBS.md" };
            self.stream
                .append(&self.file(agent, log), &format!("- {} | {task}", self.stream.now.date_naive()));
            self.stream.write(&path, list.replace("- [ ] ", "- [x] "));
            task.trim().to_owned()
        } else {
            let task = self.prose.sentence(9);
            self.stream.append(&path, &format!("- [ ] {task}\n"));
            task
        };
        self.commit(agent, "task", &task, "");
    }

    /// Keeps the agent's open promise, and makes another.
    fn promise(&mut self, agent: usize) {
        let (path, day) = (self.file(agent, "commitments.md"), self.stream.now.date_naive());
        let promise = self.prose.sentence(8);
        let kept = self.stream.read(&path).replace("[open]", &format!("[done {day}]"));
        self.stream.write(&path, format!("{kept}- [open] {day} → lead: {promise}\n"));
        self.commit(agent, "promise", &promise, "");
    }

    fn send(&mut self, agent: usize) {
        let to = &self.agents[(agent + self.prose.rng.usize(1..4)) % (self.agents.len() - 1)];
        let from = &self.agents[agent];
        let room = match &from.author.team {
            Some(team) if from.author.team == to.author.team => format!("{team}/roundtable"),
            _ => "meeting_room".to_owned(),
        };
        let subject = self.prose.sentence(6);
        let name = format!(
            "{}_TASK_{}_{:.40}_{}.md",
            from.author.name,
            self.stream.now.format("%Y%m%d_%H%M"),
            subject.replace(' ', "-"),
            self.prose.hex(6),
        );
        let document = format!(
            "---\nkind: TASK\nstatus: OPEN\nfrom: {}\nto: [{}]\ndate: {}\npriority: MEDIUM\nsubject: {subject}\n---\n\n{}\n\n{}\n",
            from.address,
            to.address,
            self.stream.stamp().replace('T', " "),
            self.prose.sentence(45),
            self.prose.bullets(4),
        );
        let path = format!("{room}/{name}");
        self.stream.write(&path, document);
        self.open.push_back(path);
        self.sent += 1;
        self.commit(agent, "send", &subject, "");
    }

    fn archive(&mut self, agent: usize) {
        let mut trailers = String::new();
        for path in self.open.drain(..5) {
            let (room, name) = path.rsplit_once('/').unwrap();
            let archive = room.replace("roundtable", "archive").replace("meeting_room", "archive");
            let archived = format!("{archive}/{}/{name}", self.stream.now.format("%Y-%m"));
            self.stream.rename(&path, &archived, |open| open.replace("status: OPEN", "status: RESOLVED"));
            trailers += &format!("Atwz-Moved: {path} // {archived}\n");
        }
        self.commit(agent, "archive", "5 documents", &trailers);
    }

    fn work_on_two_machines(&mut self, here: usize, there: usize) {
        let (fork, journal) = (self.stream.parents.clone(), self.journal(there));
        let before = self.stream.read(&journal).to_owned();
        self.record(there);
        let (theirs, after) =
            (std::mem::replace(&mut self.stream.parents, fork), self.stream.read(&journal).to_owned());
        match before.is_empty() {
            true => self.stream.remove(&journal),
            false => self.stream.write(&journal, before),
        }
        self.checkpoint(here);
        self.stream.parents.extend(theirs);
        self.stream.write(&journal, after);
        self.commit(here, "merge", "take in another machine's work", "");
    }
}
