//! Makes a journal's lines of steps: joins each call with its result, and tells answers from remarks.

use std::collections::HashMap;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use super::client::{Activity, Purpose, Step};
use super::command::edits::ShellEdits;
use super::command::{FinishedCommand, commit, error};
use super::launch_prompt::LaunchPrompt;
use super::seen::StepKey;
use super::worktrees::Worktrees;
use crate::format::journal::{Line, Outcome, Verb};
use crate::format::redact::Redactor;
use crate::format::{Time, text};
use crate::store::Store;

/// How many calls are remembered until their outcome is known.
const MOST_OPEN: usize = 30;

#[derive(Clone)]
pub struct DatedLine {
    pub at: Time,
    pub branch: Option<String>,
    pub line: Line,
    /// The [`Verb::Error`] line of a command, which is stored right after it.
    pub error: Option<Line>,
    /// The key of a request.
    pub request: Option<StepKey>,
}

/// A call that has a row.
struct DraftedCall {
    row: usize,
    began: Time,
    /// The whole line of a shell command.
    command: Option<String>,
}

pub struct JournalDraft<'a> {
    pub rows: Vec<DatedLine>,
    /// When the last work was done that no checkpoint followed.
    pub worked_at: Option<Time>,
    /// Whether a turn is under way at the end, if the steps say.
    pub mid_turn: Option<bool>,
    /// Whether anybody gave the agent something to do. A summary stands for the prompts before it.
    pub has_prompt: bool,
    store: &'a Store,
    worktrees: Worktrees<'a>,
    shell_edits: Option<ShellEdits<'a>>,
    /// The time, the branch and the folder of the last step that had them.
    at: Time,
    branch: Option<String>,
    cwd: PathBuf,
    /// The top of the worktree that the last edit was made in or, with no edit, the first step.
    top: Option<PathBuf>,
    /// The calls that have no outcome yet, by their ids.
    calls: HashMap<String, DraftedCall>,
    /// The same for calls of earlier entries, with their descriptions.
    earlier: Vec<(String, String)>,
    /// The call that ended last, whose output may follow.
    ended: Option<(String, DraftedCall)>,
    /// The row of what was last said, while nothing has followed it.
    said: Option<usize>,
    tokens: HashMap<String, u64>,
}

impl<'a> JournalDraft<'a> {
    /// Steps that have no time of their own are put at `at`.
    pub fn new(store: &'a Store, at: Time, open: Vec<(String, String)>) -> Self {
        Self {
            rows: Vec::new(),
            worked_at: None,
            mid_turn: None,
            has_prompt: false,
            store,
            worktrees: Worktrees::of(store.location()),
            shell_edits: None,
            at,
            branch: None,
            cwd: PathBuf::new(),
            top: None,
            calls: HashMap::new(),
            earlier: open,
            ended: None,
            said: None,
            tokens: HashMap::new(),
        }
    }

    /// For commands that have only just run.
    pub fn note_shell_edits(&mut self, session: &'a str) {
        self.shell_edits = Some(ShellEdits::of(self.store, session));
    }

    pub fn take(&mut self, step: Step) {
        self.at = step.at.unwrap_or(self.at);
        if let Some(branch) = step.branch.filter(|branch| Some(branch) != self.branch.as_ref()) {
            self.branch = Some(self.store.redactor().text(&branch).into_owned());
        }
        if let Some(cwd) = step.cwd {
            if self.top.is_none() {
                self.top = self.worktrees.top_of(&cwd);
            }
            self.cwd = cwd;
        }
        match step.activity {
            Activity::Line(line) | Activity::Waiting(line) => self.push(line),
            Activity::Call { call, line, purpose } => self.begin(call, line, purpose, step.at),
            Activity::Result { call, outcome } => self.settle(call, Some(outcome)),
            Activity::Output { call, text } => self.read_output(&call, &text),
            Activity::Refused { call } => self.settle(call, None),
            Activity::Detached { call, task } => self.detach(&call, task),
            Activity::TurnEnded => {
                self.end_turn();
                self.mid_turn = Some(false);
            }
            Activity::Notice => self.end_turn(),
            Activity::Interrupted => self.said = None,
            Activity::Tokens(tokens) => drop(self.tokens.insert(step.id, tokens)),
            // Only the chain of requests can tell what these come to.
            Activity::Rewound(_) | Activity::Forked { .. } => {}
        }
    }

    /// Makes what was last said the answer.
    pub fn end_turn(&mut self) {
        if let Some(said) = self.said.take() {
            (self.rows[said].line.verb, self.mid_turn) = (Verb::Answer, Some(false));
        }
    }

    fn push(&mut self, mut line: Line) {
        if line.text.trim().is_empty() && !matches!(line.verb, Verb::Task(..) | Verb::Tasks) {
            return;
        }
        self.has_prompt |= matches!(line.verb, Verb::User | Verb::From(_) | Verb::Plan | Verb::Summary);
        if line.verb == Verb::User && LaunchPrompt::read(&line.text).is_some() {
            self.mid_turn = Some(true);
            return;
        }
        match line.verb {
            Verb::Edited => line.text = self.path_in_repository(&line.text),
            Verb::User | Verb::UserRan | Verb::From(_) | Verb::Report(_) | Verb::Summary | Verb::Rewound => {
                self.end_turn();
            }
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
            line: clean(line, self.store.redactor()),
            error: None,
            request: None,
        });
    }

    fn begin(&mut self, call: String, line: Option<Line>, purpose: Purpose, at: Option<Time>) {
        // A command of the user's own is no part of a turn.
        if line.as_ref().is_none_or(|line| line.verb != Verb::UserRan) {
            (self.said, self.mid_turn) = (None, Some(true));
        }
        match purpose {
            Purpose::Work => self.worked_at = at,
            Purpose::Checkpoint => self.worked_at = None,
            Purpose::Bookkeeping => {}
        }
        if let Some(line) = line.filter(|line| !line.text.trim().is_empty()) {
            let command = matches!(line.verb, Verb::Ran | Verb::UserRan).then(|| line.text.clone());
            self.calls.insert(call, DraftedCall { row: self.rows.len(), began: self.at, command });
            self.push(Line { outcome: Outcome::Unknown, ..line });
        }
    }

    /// Gives a call its outcome, or `None` if it was refused.
    fn settle(&mut self, call: String, outcome: Option<Outcome>) {
        if let Some(drafted) = self.calls.remove(&call) {
            let line = &mut self.rows[drafted.row].line;
            match outcome {
                Some(outcome) => line.outcome = outcome,
                None => *line = Line::new(Verb::Refused, describe(line)),
            }
            self.ended = outcome.and(Some((call, drafted)));
        } else if let Some(index) = self.earlier.iter().position(|(id, _)| *id == call) {
            let (_, described) = self.earlier.remove(index);
            let drafted =
                DraftedCall { row: self.rows.len(), began: self.at, command: Some(described.clone()) };
            self.push(match outcome {
                Some(outcome) => Line { outcome, ..Line::new(Verb::Ended, described) },
                None => Line::new(Verb::Refused, described),
            });
            self.ended = outcome.and(Some((call, drafted)));
        }
    }

    /// Keeps the error that the command which just ended has printed, and the edits and commits that it made.
    fn read_output(&mut self, call: &str, output: &str) {
        let Some((_, DraftedCall { row, began, command: Some(command) })) =
            self.ended.take_if(|(id, drafted)| id == call && drafted.row < self.rows.len())
        else {
            return;
        };
        let outcome = self.rows[row].line.outcome;
        let mut named = error::lines(&command, outcome, output).join("\n");
        if !named.is_empty() {
            if let Some(top) = self.top.as_deref().filter(|top| top.parent().is_some()) {
                named = named.replace(&format!("{}{MAIN_SEPARATOR}", top.display()), "");
            }
            self.rows[row].error = Some(clean(Line::new(Verb::Error, named), self.store.redactor()));
        }
        let folder = if self.cwd.is_absolute() { &self.cwd } else { self.store.location().worktree() };
        let finished = FinishedCommand { line: &command, outcome, output, folder, began, ended: self.at };
        let edits = self.shell_edits.as_ref().map(|edits| edits.made_by(&finished)).unwrap_or_default();
        for line in edits.into_iter().chain(commit::made_by(&finished)) {
            self.push(line);
        }
    }

    fn detach(&mut self, call: &str, task: String) {
        if let Some(drafted) = self.calls.remove(call) {
            self.rows[drafted.row].line.outcome = Outcome::Background;
            self.calls.insert(task, drafted);
        } else if let Some((id, _)) = self.earlier.iter_mut().find(|(id, _)| id == call) {
            *id = task;
        }
    }

    /// A file outside the project keeps its whole path.
    fn path_in_repository(&mut self, path: &str) -> String {
        let file = self.cwd.join(path);
        let top = self.worktrees.top_for_file(&file, &self.cwd);
        let relative = top.as_ref().and_then(|top| file.strip_prefix(top).ok()).unwrap_or(&file);
        self.top = top.or(self.top.take());
        relative.to_string_lossy().replace(MAIN_SEPARATOR, "/")
    }

    pub fn worktree(&self) -> Option<&Path> {
        self.top.as_deref()
    }

    pub fn awaits_result(&self) -> bool {
        self.calls.values().any(|call| self.rows[call.row].line.outcome == Outcome::Unknown)
    }

    /// The newest calls that still have no outcome.
    pub fn open(&self) -> Vec<(String, String)> {
        let mut calls: Vec<_> = self.calls.iter().collect();
        calls.sort_by_key(|(_, call)| call.row);
        let own = calls.into_iter().map(|(id, call)| (id.clone(), describe(&self.rows[call.row].line)));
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
        Verb::Said | Verb::Answer | Verb::Tasks | Verb::Report(_) => text::ends(&redacted, 8_000),
        Verb::From(_) | Verb::To(_) | Verb::Undelivered(_) | Verb::Asked => {
            text::ends(&text::one_line(&redacted), 4_000)
        }
        Verb::Error => error::shortened(&redacted),
        _ => text::cut(&redacted, 500),
    };
    line
}
