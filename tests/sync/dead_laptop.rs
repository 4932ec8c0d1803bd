//! A team works in two worktrees, and at seeded moments an older clone must carry on from the remote alone.
//! Meanwhile branches change, work is stashed, worktrees go, a backup is put back, and the work travels to a
//! second machine and back.
//!
//! `ATWZ_DEATHS` sets how many moments each test has, and `ATWZ_DEATHS_SEED` is added to each test's seed.

use std::fs;

use fastrand::Rng;

use super::workers::{
    branches_and_stash, code_of, copy, edit, finish, project, rest, snapshots, sync_by_itself,
    take_only_branches, turn, while_down,
};
use crate::sandbox::Sandbox;
use crate::sandbox::claude::{Client, Mode, journal};

const HOMES: [&str; 3] = ["shop_team", "shop_team/teammates/shop-api", "billing"];

#[derive(PartialEq)]
enum Remote {
    Healthy,
    SometimesDown,
    OnlyBranches,
}

#[derive(Clone, Copy, Debug)]
enum Upheaval {
    RemovedWorktree,
    RestoredBackup,
    Trip,
}

struct Team<'a> {
    worktrees: [&'a Sandbox; 2],
    agents: [Client<'a>; 3],
    random: Rng,
    /// Who took each turn.
    turns: Vec<usize>,
    /// Each worktree's code, at the end of each turn since `status` last called all of it safe.
    versions: [Vec<Vec<String>>; 2],
    /// Files that `status` called safe, and that have since been lost here, each with its content.
    lost: Vec<(String, Vec<u8>)>,
}

impl Team<'_> {
    fn change(&mut self, agent: usize) {
        let (worktree, path) = (self.worktrees[agent / 2], format!("src/part-{}.rs", self.random.u8(..5)));
        match self.random.u8(..11) {
            0 => drop(worktree.git("add -A")),
            1 => drop(worktree.git("commit -q --allow-empty -m Step")),
            2 => drop(fs::remove_file(worktree.dir.join(path))),
            3 => worktree.write(&path, [0, 255, self.random.u8(..), b'\r', b'\n']),
            4 => drop(worktree.git("stash -qu")),
            5 | 6 => {
                worktree.git("add -A");
                worktree.git(&format!("commit -q --allow-empty -m 'Leave {}'", self.random.u32(..)));
                worktree.git(&format!("switch -q --no-track -c topic-{} origin/main", self.random.u32(..)));
            }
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

    /// Writes a file that is about to be lost, and has it sent.
    fn doom(&mut self, worktree: &Sandbox) {
        let file = (format!("doomed-{}.bin", self.lost.len()), self.random.u64(..).to_le_bytes().to_vec());
        worktree.write(&file.0, &file.1);
        self.worktrees[0].ok("sync");
        rest(self.worktrees[0]);
        assert!(is_safe(self.worktrees[0]));
        self.lost.push(file);
    }

    fn undergo(&mut self, upheaval: Upheaval, server: &Sandbox) {
        let laptop = self.worktrees[0];
        rest(laptop);
        match upheaval {
            Upheaval::RemovedWorktree => {
                laptop.git("worktree add -q --detach ../spike");
                self.doom(&laptop.beside("spike"));
                laptop.git("worktree remove --force ../spike");
            }
            Upheaval::RestoredBackup => {
                // Packing goes on by itself, and this waits for it.
                laptop.ok("pack");
                let backup = copy(laptop, "backup");
                self.doom(laptop);
                laptop.ok("pack");
                laptop.wait_for_upkeep();
                fs::rename(&laptop.dir, laptop.dir.with_file_name(format!("broken-{}", self.lost.len())))
                    .unwrap();
                fs::rename(backup.dir, &laptop.dir).unwrap();
            }
            Upheaval::Trip => {
                laptop.write("packed.txt", self.random.u64(..).to_string());
                laptop.ok("sync");
                server.ok("code restore");
                assert_eq!(code_of(server), code_of(laptop));
                server.git("add -A");
                server.git("commit -qm 'On the server'");
                server.write("src/part-0.rs", self.random.u64(..).to_string());
                rest(server);
                server.ok("code on origin");
                laptop.ok("code restore");
                assert_eq!(code_of(laptop), code_of(server));
                finish(laptop, "snapshots");
            }
        }
        self.take_turn(0);
    }
}

fn is_safe(machine: &Sandbox) -> bool {
    machine.ok("status").contains("Everything is pushed")
}

fn sweep(kind: Remote, seed: u64) {
    let number = |name, usual| std::env::var(name).map_or(usual, |value| value.parse().unwrap());
    let (laptop, older, remote) = project();
    if kind == Remote::OnlyBranches {
        take_only_branches(&remote);
    }
    laptop.git("worktree add -q ../pages");
    let (pages, server) = (laptop.beside("pages"), copy(&older, "server"));
    server.git("config atwz.syncSeconds 0.05");
    sync_by_itself(&laptop);
    laptop.ok("code on origin");
    server.ok("pull");
    let place = snapshots(&laptop)[0]["place"].as_str().unwrap().to_owned();
    let clone_name = place.split('/').next().unwrap();
    let lead = Client::bound(&laptop, "shop");
    let api = lead.spawn(Mode::InProcess, "shop-api");
    let agents = [lead, api, Client::bound(&pages, "billing")];
    let mut team = Team {
        worktrees: [&laptop, &pages],
        agents,
        random: Rng::with_seed(seed + number("ATWZ_DEATHS_SEED", 0)),
        turns: Vec::new(),
        versions: Default::default(),
        lost: Vec::new(),
    };
    (0..3).for_each(|agent| team.take_turn(agent));
    let mut upheavals = [Upheaval::RemovedWorktree, Upheaval::RestoredBackup, Upheaval::Trip];

    for moment in 0..number("ATWZ_DEATHS", 3) as usize {
        if moment % upheavals.len() == 0 {
            team.random.shuffle(&mut upheavals);
        }
        let upheaval = upheavals[moment % upheavals.len()];
        team.undergo(upheaval, &server);
        match kind {
            Remote::SometimesDown => while_down(&remote, || {
                team.take_turns(1);
                assert!(!is_safe(&laptop));
            }),
            _ => team.take_turns(1),
        }
        // The workers' coming to rest stands for the fifteen seconds. Later turns may or may not get out.
        rest(&laptop);
        assert!(is_safe(&laptop), "moment {moment}, after {upheaval:?}: {}", laptop.ok("status"));
        let (promised, refs) = (team.turns.len(), branches_and_stash(&laptop));
        team.versions.iter_mut().for_each(|versions| drop(versions.drain(..versions.len() - 1)));
        team.take_turns(0);
        if is_safe(&laptop) {
            team.versions.iter_mut().for_each(|versions| drop(versions.drain(..versions.len() - 1)));
        }

        // The survivor gets the remote as it is at this moment, so the laptop can go on to the next.
        let scene = laptop.beside("scene");
        scene.git("init -q --bare --template= remote.git");
        let mirror = || {
            scene
                .command("git")
                .args(["-C", "remote.git", "fetch", "-q", "../../remote.git", "+refs/*:refs/*"])
                .output()
        };
        // A push may delete a ref between its listing and its fetching.
        crate::sync::workers::wait_until("the copy", || mirror().unwrap().status.success());
        let survivor = copy(&older, "scene/survivor");
        survivor.git("remote set-url origin ../remote.git");
        survivor.ok("reactivate");
        let journals = HOMES.map(|home| journal(&survivor, home));
        for (number, &agent) in team.turns[..promised].iter().enumerate() {
            let times = journals[agent].matches(&format!("Turn {number} is over")).count();
            assert_eq!(times, 1, "moment {moment}, turn {number}");
        }
        let listed = snapshots(&survivor);
        for (worktree, to) in [("main", ""), ("wt-pages", "--to ../pages")] {
            let place = format!("{clone_name}/{worktree}");
            let latest = listed
                .iter()
                .find(|it| it["latest"] == true && it["place"].as_str().unwrap().starts_with(&place));
            survivor.ok(&format!("code restore {} {to}", latest.unwrap()["id"]));
        }
        for (restored, versions) in [&survivor, &laptop.beside("scene/pages")].into_iter().zip(&team.versions)
        {
            let code = code_of(restored);
            assert!(versions.contains(&code), "moment {moment}: {code:#?} is none of {versions:#?}");
        }
        // A later turn may have moved a branch on, and none drops a commit or an entry of the stash.
        let restored = branches_and_stash(&survivor);
        for line in refs
            .iter()
            .filter(|line| !restored.contains(line) && !line.ends_with(&older.git("rev-parse main")))
        {
            let (branch, commit) = line.split_once(' ').unwrap();
            survivor.git(&format!("merge-base --is-ancestor {commit} {branch}"));
        }
        for (path, content) in &team.lost {
            let holder = listed.iter().find(|it| it["files"].get(path).is_some()).expect(path);
            survivor.ok(&format!("code restore {} --to ../{path}.d", holder["id"]));
            assert_eq!(&fs::read(scene.dir.join(format!("{path}.d/{path}"))).unwrap(), content);
        }
        scene.wait_for_upkeep();
        fs::remove_dir_all(scene.dir).unwrap();
        rest(&laptop);
    }
    rest(&server);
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
