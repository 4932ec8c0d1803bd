//! A team works in two worktrees, and at seeded moments an older clone must carry on from the remote alone.
//!
//! `ATWZ_DEATHS` sets how many moments each test has.

use std::fs;

use fastrand::Rng;

use crate::client::{Client, Mode, journal};
use crate::sandbox::{Sandbox, stdout};
use crate::workers::{
    code_of, edit, finish, latest, project, rest, sync_by_itself, take_only_branches, turn, while_down,
};

const HOMES: [&str; 3] = ["shop_team", "shop_team/teammates/shop-api", "billing"];

#[derive(PartialEq)]
enum Remote {
    Healthy,
    SometimesDown,
    OnlyBranches,
}

struct Team<'a> {
    worktrees: [&'a Sandbox; 2],
    agents: [Client<'a>; 3],
    random: Rng,
    /// Who took each turn.
    turns: Vec<usize>,
    /// Each worktree's code, at the end of each turn since all had left the machine.
    versions: [Vec<Vec<String>>; 2],
}

impl Team<'_> {
    fn change(&mut self, agent: usize) {
        let (worktree, path) = (self.worktrees[agent / 2], format!("src/part-{}.rs", self.random.u8(..5)));
        match self.random.u8(..8) {
            0 => drop(worktree.git("add -A")),
            1 => drop(worktree.git("commit -q --allow-empty -m Step")),
            2 => drop(fs::remove_file(worktree.dir.join(path))),
            3 => worktree.write(&path, [0, 255, self.random.u8(..), b'\r', b'\n']),
            _ => edit(
                &self.agents[agent],
                worktree,
                &path,
                &format!("const STEP: u32 = {};\n", self.random.u32(..)),
            ),
        }
    }

    fn take_turn(&mut self, agent: usize) {
        (0..self.random.u8(1..4)).for_each(|_| self.change(agent));
        turn(&self.agents[agent], &format!("Turn {} is over", self.turns.len()));
        self.turns.push(agent);
        finish(self.worktrees[0], "snapshots");
        self.versions[agent / 2].push(code_of(self.worktrees[agent / 2]));
    }

    fn take_turns(&mut self, least: u8) {
        for _ in 0..self.random.u8(least..3) {
            let agent = self.random.usize(..3);
            self.take_turn(agent);
        }
    }
}

fn sweep(kind: Remote, seed: u64) {
    let (laptop, older, remote) = project();
    if kind == Remote::OnlyBranches {
        take_only_branches(&remote);
    }
    laptop.git("worktree add -q ../pages");
    let pages = laptop.beside("pages");
    sync_by_itself(&laptop);
    laptop.ok("code on origin");
    let lead = Client::bound(&laptop, "shop");
    let api = lead.spawn(Mode::InProcess, "shop-api");
    let agents = [lead, api, Client::bound(&pages, "billing")];
    let mut team = Team {
        worktrees: [&laptop, &pages],
        agents,
        random: Rng::with_seed(seed),
        turns: Vec::new(),
        versions: Default::default(),
    };
    (0..3).for_each(|agent| team.take_turn(agent));

    for moment in 0..std::env::var("ATWZ_DEATHS").map_or(3, |count| count.parse().unwrap()) {
        match kind {
            Remote::SometimesDown => while_down(&remote, || team.take_turns(1)),
            _ => team.take_turns(1),
        }
        // The workers' coming to rest stands for the fifteen seconds. Later turns may or may not get out.
        rest(&laptop);
        let promised = team.turns.len();
        team.versions.iter_mut().for_each(|versions| drop(versions.drain(..versions.len() - 1)));
        team.take_turns(0);

        // The survivor gets the remote as it is at this moment, so the laptop can go on to the next.
        let scene = laptop.beside("scene");
        scene.git("clone -q --mirror --no-local ../remote.git remote.git");
        stdout("cp", older.command("cp").args(["-a", ".", "../scene/survivor"]).output().unwrap());
        let survivor = laptop.beside("scene/survivor");
        survivor.git("remote set-url origin ../remote.git");
        survivor.ok("reactivate");
        let journals = HOMES.map(|home| journal(&survivor, home));
        for (number, &agent) in team.turns[..promised].iter().enumerate() {
            assert_eq!(
                journals[agent].matches(&format!("Turn {number} is over")).count(),
                1,
                "moment {moment}, turn {number}"
            );
        }
        survivor.ok(&format!("code restore {}", latest(&survivor, "/main")["id"]));
        survivor.ok(&format!("code restore {} --to ../pages", latest(&survivor, "/wt-pages")["id"]));
        for (restored, versions) in [&survivor, &laptop.beside("scene/pages")].into_iter().zip(&team.versions)
        {
            let code = code_of(restored);
            assert!(versions.contains(&code), "moment {moment}: {code:#?} is none of {versions:#?}");
        }
        fs::remove_dir_all(scene.dir).unwrap();
        rest(&laptop);
    }
}

#[test]
fn the_turns_and_the_code_survive() {
    sweep(Remote::Healthy, 1);
}

#[test]
fn they_survive_with_the_remote_down_for_a_while() {
    sweep(Remote::SometimesDown, 2);
}

#[test]
fn they_survive_on_a_remote_that_takes_only_branches() {
    sweep(Remote::OnlyBranches, 3);
}
