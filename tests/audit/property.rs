//! Answers from the index equal those from a plain walk, however the index came to be.
//!
//! `ATWZ_SEEDS=500 cargo test --test audit property` runs more seeds.

use std::collections::BTreeSet;
use std::fs;

use chrono::DateTime;
use fastrand::Rng;

use super::random::{AGENTS, Commit, FILES, History, RECURRING, START, WORDS};
use super::{column, git_blame};
use crate::sandbox::Sandbox;

const COMMITS: usize = 60;

fn seeds() -> impl Iterator<Item = u64> {
    let count = std::env::var("ATWZ_SEEDS").map_or(4, |count| count.parse().unwrap());
    (0..count).inspect(|seed| println!("seed {seed}"))
}

#[test]
fn blame_agrees_with_git_across_merges_except_where_repeated_lines_leave_a_choice() {
    for seed in seeds() {
        let sandbox = Sandbox::repository();
        let history = History::generate(&sandbox, &mut Rng::with_seed(seed), 3 * COMMITS);
        let (mut lines, mut disputed) = (0, 0);
        for tip in history.0.iter().skip(COMMITS - 1).step_by(COMMITS) {
            sandbox.git(&format!("update-ref refs/heads/atwz {}", tip.id));
            for path in tip.files.keys().filter(|path| FILES.iter().any(|file| path.ends_with(file))) {
                let blame = sandbox.json(&format!("blame {path}"));
                let (ours, texts, gits) =
                    (column(&blame, "commit"), column(&blame, "text"), git_blame(&sandbox, path));
                assert_eq!(ours.len(), gits.len(), "{path}");
                for at in (0..ours.len()).filter(|&at| !RECURRING.contains(&texts[at].as_str())) {
                    let blamed = history.0.iter().find(|commit| commit.id == ours[at]).unwrap();
                    assert!(blamed.files[path].contains(&texts[at]), "{path}:{at}");
                    (lines, disputed) = (lines + 1, disputed + usize::from(ours[at] != gits[at]));
                }
            }
        }
        // Where blank lines can be matched in place of a neighbour, two diffs are equally short.
        println!("{disputed} of {lines} lines");
        assert!(disputed * 20 < lines);
    }
}

#[test]
fn the_index_agrees_with_a_plain_walk_across_merges_wrong_clocks_and_rewrites() {
    for seed in seeds() {
        let (sandbox, mut rng) = (Sandbox::repository(), Rng::with_seed(seed));
        let history = History::generate(&sandbox, &mut rng, COMMITS);
        // Mostly the branch moves on, and the index catches up; at times it jumps to another machine's.
        let mut tip = rng.usize(5..15);
        for _ in 0..4 {
            let continues = |later: &usize| history.ancestry(*later).contains(&tip);
            let next = (tip + rng.usize(5..20)..COMMITS).find(continues).filter(|_| rng.u8(..5) > 0);
            tip = next.unwrap_or_else(|| rng.usize(20..COMMITS));
            sandbox.git(&format!("update-ref refs/heads/atwz {}", history.0[tip].id));
            let mut walk =
                Walk { sandbox: &sandbox, history: &history, commits: history.ancestry(tip), rng: &mut rng };
            walk.check_moments();
            walk.check_log();
            walk.check_search();
        }
        let caught_up = sandbox.ok("log --all");
        sandbox.wait_for_upkeep();
        fs::remove_dir_all(sandbox.dir.join(".git/atwz")).unwrap();
        assert_eq!(sandbox.ok("log --all"), caught_up);
    }
}

struct Walk<'a> {
    sandbox: &'a Sandbox,
    history: &'a History,
    /// Those on the branch.
    commits: BTreeSet<usize>,
    rng: &'a mut Rng,
}

impl Walk<'_> {
    fn ids(&self, keep: impl Fn(usize, &Commit) -> bool) -> BTreeSet<String> {
        let commits = self.commits.iter().map(|&index| (index, &self.history.0[index]));
        commits.filter(|(index, commit)| keep(*index, commit)).map(|(_, commit)| commit.id.clone()).collect()
    }

    fn logged(&self, options: &str) -> BTreeSet<String> {
        column(&self.sandbox.json(&format!("log {options}")), "commit").into_iter().collect()
    }

    fn some_commit(&mut self) -> usize {
        *self.rng.choice(&self.commits).unwrap()
    }

    /// The time of some commit, or the second before.
    fn some_time(&mut self) -> (i64, String) {
        let commit = self.some_commit();
        let time = START.max(self.history.0[commit].time - self.rng.i64(0..2));
        (time, DateTime::from_timestamp(time, 0).unwrap().to_rfc3339())
    }

    fn changes(&self, commit: &Commit, path: &str) -> bool {
        let parents = commit.parents.iter().map(|&parent| &self.history.0[parent]);
        commit.files.contains_key(path)
            && parents.into_iter().all(|parent| parent.files.get(path) != commit.files.get(path))
    }

    fn check_log(&mut self) {
        let order = column(&self.sandbox.json("log --all"), "commit");
        let by_git: BTreeSet<String> = self.sandbox.git("rev-list atwz").lines().map(String::from).collect();
        assert_eq!((order.len(), order.iter().cloned().collect()), (by_git.len(), by_git));
        let place = |index: usize| order.iter().position(|id| *id == self.history.0[index].id);
        for &child in &self.commits {
            assert!(self.history.0[child].parents.iter().all(|&parent| place(child) < place(parent)));
        }
        assert_eq!(self.logged(""), self.ids(|_, commit| commit.kind != "journal"));

        let ((since, since_text), (until, until_text)) = (self.some_time(), self.some_time());
        assert_eq!(
            self.logged(&format!("--kind note,merge --since {since_text} --until {until_text}")),
            self.ids(|_, commit| ["note", "merge"].contains(&commit.kind)
                && (since..=until).contains(&commit.time))
        );

        let (after, up_to) = (self.some_commit(), self.some_commit());
        let (after, up_to) = (&self.history.0[after].id, &self.history.0[up_to].id);
        let range = self.sandbox.git(&format!("rev-list --topo-order {up_to}"));
        let excluded = self.sandbox.git(&format!("rev-list --topo-order {after}"));
        let range = range.lines().filter(|id| !excluded.contains(id)).map(String::from).collect();
        assert_eq!(self.logged(&format!("--all --since {after} --until {up_to}")), range);

        let agent = AGENTS[self.rng.usize(..3)];
        let touches = |commit: &Commit| {
            commit.files.keys().any(|path| path.starts_with(agent) && self.changes(commit, path))
        };
        assert_eq!(
            self.logged(&format!("--all {agent}")),
            self.ids(|_, commit| commit.agent == agent || touches(commit))
        );
        let list =
            |options: &str| column(&self.sandbox.json(&format!("log --all {agent} {options}")), "commit");
        for period in
            [format!("--until {up_to}"), format!("--since {after}"), format!("--since {since_text}")]
        {
            let (everyones, own) = (self.logged(&format!("--all {period}")), list(""));
            let expected: Vec<String> = own.into_iter().filter(|id| everyones.contains(id)).collect();
            assert_eq!(list(&period), expected);
            assert_eq!(list(&format!("{period} -n 8")), expected[..expected.len().min(8)]);
        }
    }

    fn check_search(&mut self) {
        let word = WORDS[self.rng.usize(..WORDS.len())];
        let adds = |commit: &Commit, path: &String, line: &String| {
            let had = |&parent: &usize| {
                self.history.0[parent].files.get(path).is_some_and(|lines| lines.contains(line))
            };
            line.contains(word) && !commit.parents.iter().any(had)
        };
        let expected = self.ids(|_, commit| {
            commit.files.iter().any(|(path, lines)| lines.iter().any(|line| adds(commit, path, line)))
        });
        let hits = self.sandbox.json(&format!("search {word} -n 1000"));
        assert_eq!(column(&hits, "commit").into_iter().collect::<BTreeSet<_>>(), expected);
        assert!(column(&hits, "snippet").iter().all(|snippet| snippet.contains(word)));
    }

    /// `brief --at` walks while the index is behind, as it is here until `show` has run.
    fn check_moments(&mut self) {
        let questions: Vec<_> = (0..3).map(|_| (AGENTS[self.rng.usize(..3)], self.some_time())).collect();
        let brief = |agent: &str, time: &str| self.sandbox.ok(&format!("brief {agent} --at {time}"));
        let walked: Vec<String> = questions.iter().map(|(agent, (_, time))| brief(agent, time)).collect();
        for ((agent, (time, text)), walked) in questions.iter().zip(walked) {
            let by_then = |index: &&usize| self.history.0[**index].time <= *time;
            let superseded = |index: usize| {
                self.commits
                    .iter()
                    .filter(by_then)
                    .any(|&later| later != index && self.history.ancestry(later).contains(&index))
            };
            let heads = self.ids(|index, commit| commit.time <= *time && !superseded(index));
            let shown = self.sandbox.json(&format!("show atwz.yaml --at {text}"));
            assert!(heads.contains(shown["commit"].as_str().unwrap()), "{shown} is not one of {heads:?}");
            assert_eq!(brief(agent, text), walked);
        }
    }
}
