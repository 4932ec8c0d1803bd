//! Makes a DONE report stand alone, from what the zone knows of its sender.

use anyhow::Result;

use super::Document;
use crate::format::checkpoint::Topic;
use crate::format::document::handoff::NOT_RECORDED;
use crate::format::{Agent, Checkpoint, Decision, Time, ZONE_DIR, markdown, text, time};
use crate::store::Snapshot;
use crate::zone::workstation::decisions;
use crate::zone::{Workstation, Zone};

/// A long life leaves more decisions and edits than a reader can use. The newest are kept.
const MOST_LISTED: usize = 30;
const MOST_QUOTED_CHARS: usize = 600;

/// Each part's heading, and the words by which a sender's own heading or label is known as it.
const PARTS: [(&str, &[&str]); 6] = [
    ("What was done", &["what was done", "done", "summary", "result"]),
    ("What was tried", &["what was tried", "tried", "attempts"]),
    ("Files changed", &["files changed", "files", "changed files"]),
    ("What comes next", &["what comes next", "next", "next step", "next steps"]),
    ("Where things are", &["where things are", "where"]),
    ("Why the task exists", &["why the task exists", "why"]),
];

/// What an agent's own files say about its work.
pub struct WorkSummary {
    pub checkpoint: Checkpoint,
    saved_at: Option<Time>,
    decisions: Vec<Decision>,
}

impl WorkSummary {
    /// The journal is no source: a document is for others to read, and the record is not.
    pub fn read(tree: &Snapshot, agent: &Agent) -> Result<Self> {
        let workstation = Workstation::new(tree, agent);
        let mut decisions = decisions::standing(tree, agent)?;
        decisions.drain(..decisions.len().saturating_sub(MOST_LISTED));
        let recovered = workstation.recover()?;
        Ok(Self {
            checkpoint: recovered.checkpoint,
            saved_at: recovered.stamp.map(|stamp| stamp.at),
            decisions,
        })
    }

    pub fn whereabouts(&self, tree: &Snapshot, agent: &Agent) -> Vec<String> {
        let checkpoint = self.saved_at.map_or("none".to_owned(), time::stamp);
        let mut lines = vec![
            format!("Workstation: {ZONE_DIR}/{}/", agent.dir()),
            format!("Last checkpoint: {checkpoint}; for more, `atwz brief {}`", agent.address()),
        ];
        lines.extend(tree.store().code_head().map(|commit| format!("Code commit: {}", commit.short())));
        lines
    }

    /// The checkpoint's titled passages, but for those that a handoff has a section of its own for.
    pub fn context(&self) -> Vec<(String, String)> {
        let wanted = [Topic::Objective, Topic::ActiveTask, Topic::Completed, Topic::Notes];
        let sections = self
            .checkpoint
            .sections()
            .filter(|section| section.topic.is_none_or(|topic| wanted.contains(&topic)));
        let intro = Some(("Checkpoint".to_owned(), self.checkpoint.intro.clone()))
            .filter(|(_, intro)| !intro.is_empty());
        intro
            .into_iter()
            .chain(sections.map(|section| (section.title().to_owned(), section.body.clone())))
            .collect()
    }

    pub fn decision_lines(&self) -> Vec<String> {
        let line = |decision: &Decision| {
            let mut line = format!("{} ({})", decision.text, text::abbreviate(&decision.id));
            line.extend(decision.reason.iter().map(|reason| format!(" | Reason: {reason}")));
            if !decision.alternatives.is_empty() {
                line += &format!(" | Alternatives considered: {}", decision.alternatives.join("; "));
            }
            line
        };
        self.decisions.iter().map(line).collect()
    }

    /// The files that the checkpoint points to.
    pub fn files(&self) -> Vec<String> {
        self.checkpoint.items(Topic::Files)
    }

    fn rejected(&self, since: Option<Time>) -> Vec<String> {
        let weighed = self.decisions.iter().filter(|decision| !decision.alternatives.is_empty());
        let recent =
            weighed.filter(|decision| since.is_none_or(|since| decision.at.timestamp() >= since.timestamp()));
        recent
            .map(|decision| format!("{} (rejected for: {})", decision.alternatives.join("; "), decision.text))
            .collect()
    }
}

/// The sender's text, followed by each part that it leaves out: filled in, or marked and named as missing.
pub fn complete(
    zone: &Zone,
    tree: &Snapshot,
    agent: &Agent,
    given: &str,
    task: Option<&Document>,
) -> Result<String> {
    let since = task.and_then(|task| task.date);
    let known = WorkSummary::read(tree, agent)?;
    let passage = |topic| known.checkpoint.on(topic).map(markdown::quote).unwrap_or_default();
    let why = task.map(|task| {
        let asked = markdown::quote(&text::cut(&task.body, MOST_QUOTED_CHARS));
        format!("{} asked, in {}: {}\n\n{asked}", task.sender, task.short_id(), task.subject)
    });
    let filled = [
        passage(Topic::Completed),
        markdown::bullets(&known.rejected(since)),
        String::new(),
        passage(Topic::Next),
        markdown::bullets(&known.checkpoint.items(Topic::Files))
            + &markdown::bullets(&known.whereabouts(tree, agent)),
        why.unwrap_or_else(|| passage(Topic::Objective)),
    ];

    let mut body = given.trim().to_owned();
    let mut parts_given: Vec<usize> = markdown::prose(given).filter_map(|(_, line)| part_of(line)).collect();
    // Text that opens under no known heading is the account of what was done.
    if !parts_given.contains(&0) && body.lines().next().is_some_and(|opening| part_of(opening).is_none()) {
        body = format!("## {}\n\n{body}", PARTS[0].0);
        parts_given.push(0);
    }
    let mut missing = Vec::new();
    for (part, text) in filled.iter().enumerate().filter(|(part, _)| !parts_given.contains(part)) {
        let (heading, _) = PARTS[part];
        if text.trim().is_empty() {
            missing.push(heading.to_lowercase());
        }
        body += &format!(
            "\n\n## {heading}\n\n{}",
            if text.trim().is_empty() { NOT_RECORDED } else { text.trim_end() }
        );
    }
    if !missing.is_empty() {
        zone.notice(format!("the report is missing: {}; follow it up with `atwz reply`", missing.join(", ")));
    }
    Ok(body.trim_start().to_owned())
}

/// The part that a heading or a label such as `Tried:` opens.
fn part_of(line: &str) -> Option<usize> {
    let title = match markdown::heading(line) {
        Some((_, title)) => {
            title.trim_start_matches(|c: char| !c.is_alphabetic()).trim_end_matches(':').to_lowercase()
        }
        None => markdown::labelled(line)?.0,
    };
    PARTS.iter().position(|(_, words)| words.contains(&title.as_str()))
}
