//! Random histories: three machines with wrong clocks that edit the same files and merge each other.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use fastrand::Rng;

use crate::sandbox::{Sandbox, feed, stdout};

pub const AGENTS: [&str; 3] = ["ant", "bee", "cat"];
pub const FILES: [&str; 2] = ["working-context.md", "notes.md"];
pub const WORDS: [&str; 6] = ["amber", "basalt", "cobalt", "dolomite", "退款", "환불"];
pub const START: i64 = 1_800_000_000;

/// Lines that recur are what makes two diff algorithms disagree.
pub const RECURRING: [&str; 6] = ["", "", "", "None", "## Notes", "  - same"];

#[derive(Clone)]
pub struct Commit {
    pub id: String,
    pub parents: Vec<usize>,
    pub time: i64,
    pub agent: &'static str,
    pub kind: &'static str,
    pub files: BTreeMap<String, Vec<String>>,
}

/// Parents come before their children.
pub struct History(pub Vec<Commit>);

impl History {
    /// Makes the commits in the sandbox's repository, on no branch of the zone.
    pub fn generate(sandbox: &Sandbox, rng: &mut Rng, length: usize) -> Self {
        let readmes = AGENTS.map(|agent| (format!("{agent}/README.md"), vec![format!("# {agent}")]));
        let mut files = BTreeMap::from(readmes);
        files.insert("atwz.yaml".into(), vec!["format: 1".into()]);
        let root =
            Commit { id: String::new(), parents: vec![], time: START, agent: "user", kind: "init", files };
        let mut history = Self(vec![root]);
        let mut tips = [0; 3];
        let skews = [0, rng.i64(-400..400), rng.i64(-400..400)];
        while history.0.len() < length {
            let machine = rng.usize(..3);
            let (tip, other) = (tips[machine], tips[rng.usize(..3)]);
            let time = START + 60 * (history.0.len() as i64 / 2) + skews[machine];
            let agent = AGENTS[rng.usize(..3)];
            let mut commit = Commit { parents: vec![tip], time, agent, ..history.0[tip].clone() };
            if rng.u8(..4) == 0 && !history.ancestry(tip).contains(&other) {
                commit.merge(other, &history.0[other], rng);
            } else {
                commit.kind = ["checkpoint", "note", "journal"][rng.usize(..3)];
                let owner = if rng.u8(..5) == 0 { AGENTS[rng.usize(..3)] } else { agent };
                edit(commit.files.entry(format!("{owner}/{}", FILES[rng.usize(..2)])).or_default(), rng);
            }
            tips[machine] = history.0.len();
            history.0.push(commit);
        }
        history.import(sandbox);
        history
    }

    /// A commit and all that lead to it.
    pub fn ancestry(&self, commit: usize) -> BTreeSet<usize> {
        let mut found = BTreeSet::from([commit]);
        for index in (0..=commit).rev() {
            if found.contains(&index) {
                found.extend(&self.0[index].parents);
            }
        }
        found
    }

    fn import(&mut self, sandbox: &Sandbox) {
        let mut stream = String::new();
        for (index, commit) in self.0.iter().enumerate() {
            let Commit { agent, kind, time, .. } = commit;
            let message =
                format!("{agent}: {kind}: step {index}\n\nAtwz-Agent: {agent}\nAtwz-Kind: {kind}\n");
            let who = format!("{agent} <user@example.com> {time} +0000");
            let (mark, size) = (index + 1, message.len());
            write!(
                stream,
                "commit refs/random\nmark :{mark}\nauthor {who}\ncommitter {who}\ndata {size}\n{message}"
            )
            .unwrap();
            for (role, parent) in ["from", "merge"].iter().zip(&commit.parents) {
                writeln!(stream, "{role} :{}", parent + 1).unwrap();
            }
            for (path, lines) in &commit.files {
                let text = text(lines);
                writeln!(stream, "M 100644 inline {path}\ndata {}\n{text}", text.len()).unwrap();
            }
            writeln!(stream, "\nget-mark :{mark}").unwrap();
        }
        let mut import = sandbox.command("git");
        let ids = stdout("fast-import", feed(import.args(["fast-import", "--quiet"]), stream));
        for (commit, id) in self.0.iter_mut().zip(ids.lines()) {
            commit.id = id.to_owned();
        }
    }
}

impl Commit {
    /// Each file is ours, theirs, or a blend that may hold new lines too.
    fn merge(&mut self, index: usize, other: &Self, rng: &mut Rng) {
        self.kind = "merge";
        self.parents.push(index);
        for (path, theirs) in &other.files {
            let ours = self.files.entry(path.clone()).or_insert_with(|| theirs.clone());
            match rng.u8(..3) {
                0 => ours.clone_from(theirs),
                1 if ours != theirs => {
                    ours.truncate(rng.usize(..=ours.len()));
                    ours.extend_from_slice(&theirs[rng.usize(..=theirs.len())..]);
                    edit(ours, rng);
                }
                _ => {}
            }
        }
    }
}

pub fn text(lines: &[String]) -> String {
    lines.iter().flat_map(|line| [line, "\n"]).collect()
}

/// Replaces a few runs of lines. Only lines that are unique hold one of [`WORDS`].
fn edit(lines: &mut Vec<String>, rng: &mut Rng) {
    for _ in 0..rng.usize(1..5) {
        let start = rng.usize(..=lines.len());
        let end = lines.len().min(start + rng.usize(..6));
        let line = |rng: &mut Rng| match rng.u8(..5) {
            0 | 1 => RECURRING[rng.usize(..RECURRING.len())].to_owned(),
            _ => format!("- {} {}", WORDS[rng.usize(..WORDS.len())], rng.u64(..)),
        };
        let fresh: Vec<String> = (0..rng.usize(..12)).map(|_| line(rng)).collect();
        lines.splice(start..end, fresh);
    }
}
