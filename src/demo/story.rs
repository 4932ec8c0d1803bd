//! The demo's script, `story.txt`, line by line.
//!
//! `@ MACHINE DAY TIME` sets the scene, and `# ` narrates. `$ ` runs a command in view and `~ ` out
//! of it; `NAME = ` runs one in view and keeps the id that it prints, for `{NAME}`. `> ` lines are
//! the input of the command above.

use anyhow::{Context, Result};
use chrono::NaiveTime;

pub enum Beat {
    Scene { machine: &'static str, day: u64, time: NaiveTime },
    Narration(&'static str),
    Run(Run),
}

pub struct Run {
    pub line: &'static str,
    pub input: String,
    pub in_view: bool,
    pub keep_as: Option<&'static str>,
}

pub fn beats() -> Result<Vec<Beat>> {
    let mut beats = Vec::new();
    for line in include_str!("story.txt").lines().filter(|line| !line.is_empty()) {
        let run = |line, in_view, keep_as| Beat::Run(Run { line, input: String::new(), in_view, keep_as });
        let (mark, rest) = line.split_once(' ').context("a line of the story has no mark")?;
        match (mark, beats.last_mut()) {
            (">", Some(Beat::Run(run))) => run.input.extend([rest, "\n"]),
            ("@", _) => beats.push(scene(rest).context("a scene of the story is incomplete")?),
            ("#", _) => beats.push(Beat::Narration(rest)),
            ("$" | "~", _) => beats.push(run(rest, mark == "$", None)),
            (name, _) => beats.push(run(rest.trim_start_matches("= "), true, Some(name))),
        }
    }
    Ok(beats)
}

fn scene(words: &'static str) -> Option<Beat> {
    let mut words = words.split(' ');
    Some(Beat::Scene {
        machine: words.next()?,
        day: words.next()?.parse().ok()?,
        time: words.next()?.parse().ok()?,
    })
}
