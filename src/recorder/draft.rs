//! Makes a journal's lines of steps: joins each call with its result, and tells answers from remarks.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::client::{Activity, Purpose, Step};
use super::launch_prompt::LaunchPrompt;
use crate::format::journal::{Line, Outcome, Verb};
use crate::format::redact::Redactor;
use crate::format::{Time, text};

/// How many calls are remembered until their outcome is known.
const MOST_OPEN: usize = 30;

#[derive(Clone)]
pub struct DatedLine {
    pub at: Time,
    pub branch: Option<String>,
    pub line: Line,
}

pub struct JournalDraft<'a> {
    pub rows: Vec<DatedLine>,
    /// When the last work was done that no checkpoint followed.
    pub worked_at: Option<Time>,
    /// Whether a turn is under way at the end, if the steps say.
    pub mid_turn: Option<bool>,
    redactor: &'a Redactor,
    root: &'a Path,
    /// The time and the branch of the last step that had them.
    at: Time,
    branch: Option<String>,
    /// The last folder that a step was in, and the top of its worktree.
    worktree: (PathBuf, Option<PathBuf>),
    /// The row of each call that has no outcome yet.
    calls: HashMap<String, usize>,
    /// The same for calls of earlier entries, with their descriptions.
    earlier: Vec<(String, String)>,
    /// The row of what was last said, while nothing has followed it.
    said: Option<usize>,
    tokens: HashMap<String, u64>,
}

impl<'a> JournalDraft<'a> {
    /// Steps that have no time of their own are put at `at`.
    pub fn new(redactor: &'a Redactor, root: &'a Path, at: Time, open: Vec<(String, String)>) -> Self {
        let (rows, worked_at, mid_turn, branch, worktree, calls, said, tokens) = Default::default();
        Self {
            rows,
            worked_at,
            mid_turn,
            redactor,
            root,
            at,
            branch,
            worktree,
            calls,
            earlier: open,
            said,
            tokens,
        }
    }

    pub fn take(&mut self, step: Step) {
        self.at = step.at.unwrap_or(self.at);
        if let Some(branch) = step.branch.filter(|branch| Some(branch) != self.branch.as_ref()) {
            self.branch = Some(self.redactor.text(&branch).into_owned());
        }
        if self.worktree.1.is_none() {
            self.enter(step.cwd.clone());
        }
        match step.activity {
            Activity::Line(line) | Activity::Waiting(line) => self.push(line, step.cwd),
            Activity::Call { call, line, purpose } => {
                (self.said, self.mid_turn) = (None, Some(true));
                match purpose {
                    Purpose::Work => self.worked_at = step.at,
                    Purpose::Checkpoint => self.worked_at = None,
                    Purpose::Bookkeeping => {}
                }
                if let Some(line) = line.filter(|line| !line.text.trim().is_empty()) {
                    self.calls.insert(call, self.rows.len());
                    self.push(Line { outcome: Outcome::Unknown, ..line }, step.cwd);
                }
            }
            Activity::Result { call, outcome } => self.settle(&call, Some(outcome)),
            Activity::Refused { call } => self.settle(&call, None),
            Activity::Detached { call, task } => self.detach(&call, task),
            Activity::TurnEnded => self.end_turn(),
            Activity::Interrupted => self.said = None,
            Activity::Tokens(tokens) => drop(self.tokens.insert(step.id, tokens)),
        }
    }

    /// Makes what was last said the answer.
    pub fn end_turn(&mut self) {
        if let Some(said) = self.said.take() {
            (self.rows[said].line.verb, self.mid_turn) = (Verb::Answer, Some(false));
        }
    }

    fn push(&mut self, mut line: Line, cwd: Option<PathBuf>) {
        if line.text.trim().is_empty() && !matches!(line.verb, Verb::Task(..) | Verb::Tasks) {
            return;
        }
        if line.verb == Verb::User && LaunchPrompt::read(&line.text).is_some() {
            self.mid_turn = Some(true);
            return;
        }
        match line.verb {
            Verb::Edited => line.text = self.relative(&line.text, cwd),
            Verb::User | Verb::UserRan | Verb::From(_) | Verb::Report(_) | Verb::Summary => self.end_turn(),
            _ => {}
        }
        match line.verb {
            Verb::Answer => (self.said, self.mid_turn) = (None, Some(false)),
            Verb::Said => (self.said, self.mid_turn) = (Some(self.rows.len()), Some(true)),
            // The client handles many slash commands by itself, and no turn follows.
            Verb::User if line.is_slash_command() => {}
            Verb::User | Verb::From(_) | Verb::Plan => self.mid_turn = Some(true),
            _ => {}
        }
        self.rows.push(DatedLine {
            at: self.at,
            branch: self.branch.clone(),
            line: clean(line, self.redactor),
        });
    }

    /// Gives a call its outcome, or `None` if it was refused.
    fn settle(&mut self, call: &str, outcome: Option<Outcome>) {
        let settled = |line: Line, described: String| match outcome {
            Some(outcome) => Line { outcome, ..line },
            None => Line::new(Verb::Refused, described),
        };
        if let Some(row) = self.calls.remove(call) {
            let line = &mut self.rows[row].line;
            *line = settled(line.clone(), describe(line));
        } else if let Some(index) = self.earlier.iter().position(|(id, _)| id == call) {
            let (_, described) = self.earlier.remove(index);
            self.push(settled(Line::new(Verb::Ended, &described), described), None);
        }
    }

    fn detach(&mut self, call: &str, task: String) {
        if let Some(row) = self.calls.remove(call) {
            self.rows[row].line.outcome = Outcome::Background;
            self.calls.insert(task, row);
        } else if let Some((id, _)) = self.earlier.iter_mut().find(|(id, _)| id == call) {
            *id = task;
        }
    }

    /// The session may work in a linked worktree, whose top is then the nearest folder with a `.git`.
    fn enter(&mut self, cwd: Option<PathBuf>) {
        if let Some(cwd) = cwd.filter(|cwd| *cwd != self.worktree.0) {
            let top = cwd.ancestors().find(|dir| dir.is_absolute() && dir.join(".git").exists());
            self.worktree = (cwd.clone(), top.map(Path::to_owned));
        }
    }

    fn relative(&mut self, path: &str, cwd: Option<PathBuf>) -> String {
        self.enter(cwd);
        let path = self.worktree.0.join(path);
        let mut tops = self.worktree.1.as_deref().into_iter().chain([self.root]);
        tops.find_map(|top| path.strip_prefix(top).ok())
            .unwrap_or(&path)
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// The top of the worktree that the last edit was made in or, with no edit, the first step.
    pub fn worktree(&self) -> Option<&Path> {
        self.worktree.1.as_deref()
    }

    pub fn awaits_result(&self) -> bool {
        self.calls.values().any(|&row| self.rows[row].line.outcome == Outcome::Unknown)
    }

    /// The newest calls that still have no outcome.
    pub fn open(&self) -> Vec<(String, String)> {
        let mut calls: Vec<_> = self.calls.iter().collect();
        calls.sort_by_key(|(_, row)| **row);
        let own = calls.into_iter().map(|(call, &row)| (call.clone(), describe(&self.rows[row].line)));
        let mut open: Vec<_> = self.earlier.iter().cloned().chain(own).collect();
        open.split_off(open.len().saturating_sub(MOST_OPEN))
    }

    pub fn tokens(&self) -> u64 {
        self.tokens.values().fold(0, |sum, tokens| sum.saturating_add(*tokens))
    }
}

/// A call, for a line with another verb.
fn describe(call: &Line) -> String {
    match &call.verb {
        Verb::Edited => format!("an edit of {}", call.text),
        Verb::To(name) => format!("a message to {name}"),
        Verb::Spawned => format!("the spawn of {}", call.text),
        _ => call.text.clone(),
    }
}

/// Redacts first: a credential that was cut in half would no longer be recognised.
pub fn clean(mut line: Line, redactor: &Redactor) -> Line {
    line.names.retain(|name| redactor.redact(name.as_bytes()).is_none());
    let redacted = redactor.text(line.text.trim());
    line.text = match line.verb {
        Verb::User | Verb::Reply | Verb::Objection => text::ends(&redacted, 50_000),
        Verb::Plan | Verb::Summary => text::ends(&redacted, 20_000),
        Verb::Said | Verb::Answer | Verb::Tasks => text::ends(&redacted, 8_000),
        Verb::From(_) | Verb::To(_) | Verb::Report(_) | Verb::Undelivered(_) | Verb::Asked => {
            text::ends(&text::one_line(&redacted), 4_000)
        }
        _ => text::cut(&redacted, 500),
    };
    line
}
