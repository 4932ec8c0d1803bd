//! Two people work in three worktrees, while everything that can happen to a session does.
//! Whatever the order, a line's brief has its own first request and each of its steps once, and nobody else's.

use std::fs;

use serde_json::json;

use crate::sandbox::claude::{Client, Mode};
use crate::sandbox::{PASSPHRASE, Sandbox, assert_says};

const BRANCHES: [&str; 3] = ["refunds", "search", "footer"];
const EVENTS: usize = 30;

/// What the test knows of one line of work.
struct Line<'a> {
    person: usize,
    worktree: usize,
    machine: usize,
    first_session: String,
    requests: Vec<String>,
    /// The session that is at work on it.
    session: Option<Client<'a>>,
}

/// Each person's two machines, each with a worktree for every branch.
fn machines() -> Vec<[[Sandbox; 3]; 2]> {
    let mut start = Sandbox::new();
    start.passphrase = Some(PASSPHRASE);
    start.git("clone -q --bare . ../hub.git");
    let machine = |person: &str, number: usize| {
        let mut clone = start.beside(&format!("{person}-{number}"));
        clone.passphrase = Some(if person == "ada" { PASSPHRASE } else { "the words that only Bob knows" });
        clone.git("clone -q ../hub.git .");
        clone.git(&format!("config user.name {person}"));
        clone.git(&format!("config user.email {person}@example.com"));
        clone.ok("install --local");
        clone.ok("share --always on");
        clone.ok("sync origin");
        BRANCHES.map(|branch| {
            let worktree = clone.beside(&format!("{person}-{number}-{branch}"));
            clone.git(&format!("worktree add -qb {branch} {}", worktree.dir.display()));
            worktree
        })
    };
    Vec::from(["ada", "bob"].map(|person| [0, 1].map(|number| machine(person, number))))
}

struct Play<'a> {
    machines: &'a [[[Sandbox; 3]; 2]],
    rng: fastrand::Rng,
    lines: Vec<Line<'a>>,
    requests: usize,
}

impl<'a> Play<'a> {
    fn place(&self, line: usize) -> &'a Sandbox {
        let Line { person, machine, worktree, .. } = self.lines[line];
        &self.machines[person][machine][worktree]
    }

    fn request(&mut self, line: usize) -> String {
        self.requests += 1;
        self.lines[line].requests.push_mut(format!("Request <{}> of line {line}", self.requests)).clone()
    }

    fn begin(&mut self, person: usize, machine: usize, worktree: usize, session: Client<'a>) {
        let first_session = session.session.clone();
        self.lines.push(Line {
            person,
            worktree,
            machine,
            first_session,
            requests: Vec::new(),
            session: Some(session),
        });
        self.turn(self.lines.len() - 1);
    }

    fn turn(&mut self, line: usize) {
        let (request, session) = (self.request(line), self.lines[line].session.clone().unwrap());
        session.user(&request);
        session.end_turn("Done");
    }

    /// The last request is only in the transcript.
    fn kill(&mut self, line: usize) {
        if let Some(session) = self.lines[line].session.take() {
            session.user(&self.request(line));
            session.kill();
        }
    }

    fn relaunch(&mut self, line: usize) {
        self.kill(line);
        if self.rng.bool() {
            self.place(line).ok("sync");
            self.lines[line].machine ^= 1;
            self.place(line).ok("sync");
        }
        let session = Client::start(self.place(line));
        session.ok(&format!("atwz reactivate {}", self.lines[line].first_session));
        self.lines[line].session = Some(session);
        self.turn(line);
    }

    /// One turn in Gemini CLI, which is launched on the line and then quits.
    fn visit_in_another_client(&mut self, line: usize) {
        self.kill(line);
        let (place, request) = (self.place(line), self.request(line));
        let bin = place.beside("bin");
        bin.write_program("gemini", "#!/bin/sh\nfor last; do :; done; printf %s \"$last\"\n");
        let launch = format!(
            "PATH={}:$PATH atwz reactivate {} --launch --fresh --client gemini",
            bin.dir.display(),
            self.lines[line].first_session
        );
        let prompt =
            crate::sandbox::stdout(&launch, place.command("sh").args(["-c", &launch]).output().unwrap());
        let id = format!("{:08x}-0000-4000-8000-00000000000e", self.rng.u32(..));
        let transcript = place.home().join(format!("{id}.jsonl"));
        let fire = |event: &str, key: &str, value: &str| {
            let payload = json!({ "hook_event_name": event, "session_id": id, "transcript_path": transcript, "cwd": place.dir, key: value });
            place.ok_with("hook --client gemini", payload.to_string())
        };
        fire("SessionStart", "source", "startup");
        assert_says(&fire("BeforeAgent", "prompt", &prompt), &[&self.lines[line].requests[0]]);
        let message = json!({ "id": id, "type": "user", "content": [{ "text": request }] });
        fs::write(&transcript, format!("{}\n{message}\n", json!({ "sessionId": id }))).unwrap();
        fire("SessionEnd", "reason", "exit");
    }

    fn event(&mut self) {
        let (line, event) = (self.rng.usize(..self.lines.len().max(1)), self.rng.usize(..9));
        let running = self.lines.get(line).and_then(|line| line.session.clone());
        match (event, running) {
            _ if event == 0 || self.lines.is_empty() => {
                let (person, worktree) = (self.rng.usize(..2), self.rng.usize(..3));
                self.begin(person, 0, worktree, Client::start(&self.machines[person][0][worktree]));
            }
            (1, _) => self.visit_in_another_client(line),
            (2, _) | (_, None) => self.relaunch(line),
            (3, _) => self.kill(line),
            (4, Some(session)) => assert_says(&session.compact(), &[&self.lines[line].requests[0]]),
            (5, Some(session)) => self.clear(line, &session),
            (6, Some(session)) => self.spawn(line, &session),
            _ => self.turn(line),
        }
    }

    fn clear(&mut self, line: usize, session: &Client<'a>) {
        let is_agent = !session.ok("atwz use").contains("no agent is bound");
        session.hook("SessionEnd.clear.lead", json!({}));
        let cleared = session.moved_to(&format!("{:08x}-0000-4000-8000-00000000000c", self.rng.u32(..)));
        cleared.hook("SessionStart.clear.lead", json!({}));
        if is_agent {
            self.lines[line].session = Some(cleared);
        } else {
            let Line { person, machine, worktree, .. } = self.lines[line];
            self.lines[line].session = None;
            self.begin(person, machine, worktree, cleared);
        }
    }

    fn spawn(&mut self, line: usize, session: &Client<'a>) {
        session.spawn(Mode::InProcess, &format!("helper{}", self.requests)).end_turn("Reviewed");
        self.turn(line);
    }

    fn check(&self) {
        for (number, line) in self.lines.iter().enumerate() {
            let place = self.place(number);
            place.ok("sessions");
            let brief = place.ok(&format!("brief {} --budget 100000", line.first_session));
            let asked = brief.split("\n## ").find(|part| part.starts_with("What happened")).unwrap();
            let listed: Vec<&str> =
                asked.lines().filter_map(|it| it.find("Request <").map(|at| &it[at..])).collect();
            assert_eq!(listed, line.requests, "{brief}");
            assert_eq!(
                brief.matches(" of line ").count(),
                brief.matches(&format!(" of line {number}\n")).count(),
                "{brief}"
            );
            let log = place.ok(&format!("log {} --kind journal -p", line.first_session));
            assert!(
                line.requests.iter().all(|request| log.matches(&format!("+- User: {request}")).count() == 1),
                "{log}"
            );
        }
    }
}

#[test]
fn every_line_keeps_its_own_steps_once_whatever_happens_to_its_sessions() {
    let seeds = std::env::var("ATWZ_SEEDS").map_or(2, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        println!("seed {seed}");
        let machines = machines();
        let mut play =
            Play { machines: &machines, rng: fastrand::Rng::with_seed(seed), lines: Vec::new(), requests: 0 };
        for minute in 0..EVENTS {
            for worktree in machines.iter().flatten().flatten() {
                worktree.at(&format!("2027-02-03T10:{minute:02}:00Z"));
            }
            play.event();
            play.check();
        }
    }
}
