//! Three clones with wrong clocks, acting and syncing at random, must agree and lose nothing.
//!
//! `ATWZ_SYNC_SEEDS=0..1000` runs other seeds than the quick set.

use std::collections::BTreeSet;
use std::fs;

use chrono::{DateTime, Duration, Utc};
use fastrand::Rng;

use super::machines::{bare, machine};
use crate::sandbox::Sandbox;

const STEPS: usize = 36;
/// Few, so that machines often pick the same one; two differ only in case.
const NAMES: [&str; 5] = ["ada", "bo", "Bo", "cy", "dee"];
const SECTIONS: [&str; 4] = [
    "### 1. Current Objective",
    "### 4. In-Flight Work",
    "### 9. Cross-Session Notes",
    "### 5. Decisions and Rationale",
];

struct World {
    random: Rng,
    machines: [Sandbox; 3],
    /// How wrong each machine's clock is, in minutes.
    skews: [i64; 3],
    now: DateTime<Utc>,
    /// Marks in acknowledged writes, which must be on the final tree.
    owed: BTreeSet<String>,
    count: usize,
}

impl World {
    fn new(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let home = Sandbox::folder();
        bare(&home, "remote.git");
        let machines = ["m0", "m1", "m2"].map(|name| machine(&home, name));
        for (index, machine) in machines.iter().enumerate() {
            // Now and then a machine starts a zone of its own.
            if index == 0 || random.usize(..4) == 0 {
                machine.at(&format!("2027-02-0{}T08:00:00Z", index + 1)).ok("init");
                machine.ok("onboard ada --role Works");
                machine.ok("onboard shop --team --role Leads");
                machine.ok("team add shop eve --role Helps");
            } else {
                machine.ok("pull ../m0");
            }
        }
        let skews = [0, random.i64(-90..90), random.i64(-600_000..600_000)];
        let now = "2027-02-03T09:00:00Z".parse().unwrap();
        Self { random, machines, skews, now, owed: BTreeSet::new(), count: 0 }
    }

    fn step(&mut self) {
        self.now += Duration::minutes(self.random.i64(0..8));
        let index = self.random.usize(..3);
        let other = (index + self.random.usize(1..3)) % 3;
        let machine = self.machines[index].clone();
        machine.at(&(self.now + Duration::minutes(self.skews[index])).to_rfc3339());
        match self.random.usize(..18) {
            0 | 1 => drop(machine.ok("sync ../remote.git")),
            2 => drop(machine.ok("push ../remote.git")),
            3 => drop(machine.ok(&format!("pull ../m{other}"))),
            4 => drop(machine.ok(&format!("sync ../m{other}"))),
            5 => self.merge_both_ways(&machine, index, other),
            6..=8 => self.change_staff(&machine),
            _ => self.work(&machine),
        }
    }

    /// Two machines merge the same two commits at once, which makes a criss-cross history.
    fn merge_both_ways(&mut self, first: &Sandbox, index: usize, other: usize) {
        let (second, relay) = (self.machines[other].clone(), format!("relay-{}.git", self.mark()));
        second.ok("save");
        bare(first, &relay);
        first.ok(&format!("push ../{relay}"));
        first.ok(&format!("pull ../m{other}"));
        second.ok(&format!("pull ../{relay}"));
        assert_eq!(tree(first), tree(&second), "m{index} and m{other} merged the same commits differently");
    }

    fn change_staff(&mut self, machine: &Sandbox) {
        let agents = agents(machine);
        let mut pick = |fits: fn(&str) -> bool| {
            let fitting: Vec<_> = agents.iter().filter(|agent| fits(agent)).collect();
            self.random.choice(fitting).map_or("nobody", String::as_str)
        };
        let (anyone, solo) = (pick(|_| true), pick(|agent| !agent.contains('/')));
        let team = pick(|agent| agent.ends_with("/lead")).trim_end_matches("/lead");
        let member = pick(|agent| agent.contains('/') && !agent.ends_with("/lead"));
        let name = self.random.choice(NAMES).unwrap();
        let command = match self.random.usize(..9) {
            0 => format!("onboard {name} --role Works"),
            1 | 2 => {
                // A new teammate under the name of one who left starts with an empty checkpoint.
                self.overwriting(machine, &format!("team add {team} {name} --role Helps"), "");
                return;
            }
            3 => format!("promote {solo}"),
            4..=6 => format!("rename {anyone} {name}"),
            7 => format!("team bench {member}"),
            _ => format!("team remove {member}"),
        };
        attempt(machine, &command, "");
    }

    fn work(&mut self, machine: &Sandbox) {
        let (agents, paths, mark) = (agents(machine), machine.stored_paths(), self.mark());
        let agent = self.random.choice(&agents).unwrap();
        let mut pick = |fits: fn(&str) -> bool| {
            self.random.choice(paths.iter().filter(|path| fits(path)).collect::<Vec<_>>())
        };
        let document =
            pick(|path| path.contains("_TASK_") && !path.contains("archive/") && !path.starts_with('.'));
        let conflict = pick(|path| path.contains("/lost/"));
        let acknowledged = match (self.random.usize(..14), document, conflict) {
            (0..=3, _, Some(lost)) => {
                let side = self.random.choice(["current", "other"]).unwrap();
                self.overwriting(machine, &format!("settle {lost} --keep {side}"), "");
                false
            }
            (0..=5, ..) => {
                let text = format!("{}\n- {mark}\n", self.random.choice(SECTIONS).unwrap());
                self.overwriting(machine, &format!("checkpoint --as {agent}"), &text)
            }
            (6 | 7, ..) => attempt(machine, &format!("decide {mark} --why Because --as {agent}"), ""),
            (8 | 9, Some(document), _) => {
                let marked = attempt(machine, &format!("mark {document} resolved --note {mark}"), "");
                if self.random.bool() {
                    attempt(machine, &format!("archive {document}"), "");
                }
                marked
            }
            (8..=10, ..) => {
                let others = agents.iter().filter(|other| *other != agent).map(String::as_str);
                let to = self.random.choose_multiple(others, 2).join(",");
                attempt(machine, &format!("send --to '{to}' --type TASK --subject Hello --as {agent}"), &mark)
            }
            (11, ..) => {
                let command = self.random.choice(["task add", "note", "promise add --to user"]).unwrap();
                attempt(machine, &format!("{command} {mark} --as {agent}"), "")
            }
            _ => self.edit(machine, agent, &mark),
        };
        self.owed.extend(acknowledged.then_some(mark));
    }

    /// Adds a line with an editor. One in `ideas.md` stays unsaved.
    fn edit(&mut self, machine: &Sandbox, agent: &str, mark: &str) -> bool {
        let file = |name: &str| machine.zone_path(&folder(agent)).join(name);
        let mut path = file(self.random.choice(["ideas.md", "plan.md", "Plan.md"]).unwrap());
        if !path.ends_with("ideas.md") {
            // One machine refuses a twin of a name that it has, even if its folder is behind.
            machine.ok("save");
            path = ["plan.md", "Plan.md"].map(file).into_iter().find(|twin| twin.exists()).unwrap_or(path);
        }
        let old = fs::read_to_string(&path).unwrap_or_default();
        let written = fs::write(&path, format!("{old}- {mark}\n")).is_ok();
        if !path.ends_with("ideas.md") {
            // Left unsaved, it would be refused if another clone pushed its twin here first.
            machine.ok("save");
        }
        written
    }

    /// Runs a command that may replace what this machine knows of. Only that is no longer owed.
    fn overwriting(&mut self, machine: &Sandbox, command: &str, input: &str) -> bool {
        let before = marks(machine);
        let acknowledged = attempt(machine, command, input);
        let after = marks(machine);
        for (_, mark) in before.difference(&after) {
            self.owed.remove(mark);
        }
        acknowledged
    }

    fn mark(&mut self) -> String {
        self.count += 1;
        format!("mark{}x", self.count)
    }

    fn check(&self) {
        let [first, second, third] = &self.machines;
        for machine in [first, second, third, first, second] {
            machine.ok("sync ../remote.git");
        }
        let tip = third.tip();
        for machine in &self.machines {
            machine.ok("sync ../remote.git");
            assert_eq!(machine.tip(), tip, "one more sync made a commit, or the machines differ");
            machine.git("--work-tree=_agent_team_work_zone read-tree atwz");
            let differences = machine
                .git("-C _agent_team_work_zone --git-dir=../.git --work-tree=. status --porcelain -uall");
            assert!(
                differences.lines().all(|line| line.starts_with("A  ")),
                "the folder differs:\n{differences}"
            );
        }

        let found: BTreeSet<String> = marks(first).into_iter().map(|(_, mark)| mark).collect();
        assert!(!self.owed.is_empty());
        let lost: Vec<_> = self.owed.difference(&found).collect();
        assert!(lost.is_empty(), "lost {lost:?}");
        let paths = first.stored_paths();
        for path in paths.iter().filter(|path| !path.starts_with('.')) {
            if let Some(dir) =
                ["/working-context.md", "/decisions.md"].iter().find_map(|file| path.strip_suffix(file))
            {
                assert!(paths.contains(&format!("{dir}/README.md")), "{path} is in no workstation");
            }
            if let Some(team) = path.strip_suffix("/TEAMMATE_INFO.json") {
                let roster: serde_json::Value = serde_json::from_str(&first.stored(path)).unwrap();
                for member in roster["active_teammates"].as_array().unwrap() {
                    let readme = format!("{team}/teammates/{}/README.md", member["name"].as_str().unwrap());
                    assert!(paths.contains(&readme), "{path} lists a member without {readme}");
                }
            }
        }
        first.git("fsck --strict");
    }
}

/// Whether a command succeeded that a rule may refuse, as when a name is taken.
fn attempt(machine: &Sandbox, command: &str, input: &str) -> bool {
    let output = machine.run(command, input);
    assert!(
        matches!(output.status.code(), Some(0 | 1)),
        "{command}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    output.status.success()
}

/// The addresses of the agents that a machine knows.
fn agents(machine: &Sandbox) -> Vec<String> {
    let paths = machine.stored_paths().into_iter().filter(|path| !path.starts_with('.'));
    let dirs = paths.filter_map(|path| Some(path.strip_suffix("/TODO.md")?.to_owned()));
    dirs.map(|dir| if dir.ends_with("_team") { dir + "/lead" } else { dir.replace("/teammates", "") })
        .collect()
}

/// Each mark on the branch, with the file that it is in.
fn marks(machine: &Sandbox) -> BTreeSet<(String, String)> {
    let output = machine.command("git").args(["grep", "-oE", "mark[0-9]+x", "atwz"]).output().unwrap();
    let pair = |line: &str| line.rsplit_once(':').map(|(path, mark)| (path.to_owned(), mark.to_owned()));
    String::from_utf8(output.stdout).unwrap().lines().filter_map(pair).collect()
}

fn folder(address: &str) -> String {
    address.strip_suffix("/lead").map_or_else(|| address.replace('/', "/teammates/"), str::to_owned)
}

fn tree(machine: &Sandbox) -> String {
    machine.git("rev-parse atwz^{tree}")
}

#[test]
fn three_clones_converge_and_lose_nothing() {
    let seeds = std::env::var("ATWZ_SYNC_SEEDS").unwrap_or_else(|_| "0..4".into());
    let (first, end) = seeds.split_once("..").unwrap();
    let play = |seed: &u64| {
        let mut world = World::new(*seed);
        (0..STEPS).for_each(|_| world.step());
        world.check();
    };
    let seeds = first.parse().unwrap()..end.parse().unwrap();
    let failed: Vec<u64> = seeds
        .filter(|seed| {
            std::panic::catch_unwind(|| play(seed)).inspect_err(|_| eprintln!("seed {seed}")).is_err()
        })
        .collect();
    assert!(failed.is_empty(), "failed seeds: {failed:?}");
}
