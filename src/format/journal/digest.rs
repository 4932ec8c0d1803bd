//! What a whole journal comes to: each request, file and command once, in a size that has a bound.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Entry, Line, Outcome, TaskState, UNDELIVERED, Verb, chore};
use crate::format::{Time, text};

/// The first requests set the goal and its rules, so those that follow them are the first to go.
const FIRST_REQUESTS: usize = 20;
const MOST_REQUESTS: usize = 80;
const MOST_FILES: usize = 60;
const MOST_COMMANDS: usize = 60;
const MOST_MESSAGES: usize = 24;
pub const MOST_STEPS: usize = 12;
const MOST_TASKS: usize = 60;
const MOST_DISCUSSED: usize = 60;

/// In characters.
const LONGEST_REQUEST: usize = 1_500;
const LONGEST_TEXT: usize = 8_000;

/// What is said in more characters than this is a report, and not a remark on the way.
const REMARK: usize = 400;

/// Every list has its newest last.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Digest {
    pub requests: Vec<UserRequest>,
    pub requests_dropped: usize,
    pub plan: Option<Note>,
    pub tasks: Vec<OpenTask>,
    pub report: Option<Note>,
    /// What other agents said.
    pub messages: Vec<Note>,
    pub undelivered: Vec<Note>,
    pub steps: Vec<Note>,
    pub files: Vec<EditedFile>,
    pub commands: Vec<Command>,
    /// The names in the code that came up in what was said or run.
    pub discussed: Vec<String>,
    pub last: Option<Whereabouts>,
    /// The git identities of all who worked on it.
    pub people: BTreeSet<String>,
    /// The question that the next reply answers.
    asked: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct UserRequest {
    pub text: String,
    pub person: Option<String>,
}

/// A text, and the order of its entry.
#[derive(Clone, Serialize, Deserialize)]
pub struct Note {
    pub order: i64,
    pub text: String,
}

/// One of the client's tasks that is not done.
#[derive(Clone, Serialize, Deserialize)]
pub struct OpenTask {
    id: String,
    pub text: String,
    pub started: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct EditedFile {
    pub path: String,
    /// The definitions touched, the latest first.
    pub names: Vec<String>,
    /// The fingerprints of the lines that the last edit with any added.
    pub added: Vec<u16>,
    pub last: Whereabouts,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Command {
    pub text: String,
    pub runs: usize,
    pub outcome: Outcome,
}

/// When and where something was done.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Whereabouts {
    pub at: Time,
    pub branch: Option<String>,
    pub code: Option<String>,
    pub place: Option<String>,
}

impl Digest {
    pub fn take(&mut self, entry: &Entry) {
        let mark = entry.mark();
        self.people.extend(mark.person.clone());
        let note = |text: String| Note { order: mark.order, text };
        if entry.subject == UNDELIVERED {
            self.undelivered.extend(entry.lines().map(|line| note(line.to_string())));
            return keep_last(&mut self.undelivered, MOST_MESSAGES);
        }
        let mut lines = entry.lines().peekable();
        if lines.peek().is_none() {
            let written = text::one_line(&format!("- {}: {}", entry.subject, entry.text()));
            self.steps.push(note(text::cut(&written, LONGEST_REQUEST)));
            return keep_last(&mut self.steps, MOST_STEPS);
        }
        // An entry that was recovered or imported knows less than the one before it.
        let before = self.last.take().unwrap_or_default();
        let here = Whereabouts {
            at: entry.at,
            branch: mark.branch.clone().or(before.branch),
            code: mark.code.clone().or(before.code),
            place: mark.place.clone().or(before.place),
        };
        for line in lines {
            match &line.verb {
                verb if verb.is_users() => self.request(&line, mark.person.clone()),
                Verb::Asked => self.asked = Some(text::cut(&line.text, 120)),
                Verb::Plan => self.plan = Some(note(text::cut(&line.text, LONGEST_TEXT))),
                Verb::Task(..) | Verb::Tasks => self.task(&line),
                Verb::From(_) | Verb::Report(_) => self.messages.push(note(shown(&line))),
                Verb::Said | Verb::Answer if line.text.chars().count() > REMARK => {
                    self.report = Some(note(text::ends(&line.text, LONGEST_TEXT)));
                }
                Verb::Ran | Verb::UserRan | Verb::Ended => self.command(&line),
                Verb::Edited => self.edit(&line, &here),
                _ => {}
            }
            if !matches!(line.verb, Verb::Summary | Verb::Task(..) | Verb::Tasks)
                && !is_clients_command(&line)
            {
                self.steps.push(note(shown(&line)));
            }
            if matches!(line.verb, Verb::Said | Verb::Answer | Verb::Plan | Verb::User) {
                for name in code_names(&line.text) {
                    self.discussed.retain(|known| known != name);
                    self.discussed.push(name.to_owned());
                    keep_last(&mut self.discussed, MOST_DISCUSSED);
                }
            }
        }
        self.last = Some(here);
        keep_last(&mut self.steps, MOST_STEPS);
        keep_last(&mut self.messages, MOST_MESSAGES);
    }

    fn request(&mut self, line: &Line, person: Option<String>) {
        let said = text::one_line(&line.text);
        let said = match (&line.verb, self.asked.take()) {
            (Verb::Reply, Some(question)) => format!("{said} (asked: {question})"),
            (Verb::Objection, _) => format!("(refusing a step) {said}"),
            _ if is_clients_command(line) => return,
            _ => said,
        };
        let text = text::ends(&said, LONGEST_REQUEST);
        match self.requests.iter().position(|known| known.text == text) {
            Some(0) if self.requests.len() == 1 => return,
            Some(0) | None => {}
            Some(index) => drop(self.requests.remove(index)),
        }
        self.requests.push(UserRequest { text, person });
        if self.requests.len() > MOST_REQUESTS {
            self.requests.remove(FIRST_REQUESTS);
            self.requests_dropped += 1;
        }
    }

    fn task(&mut self, line: &Line) {
        let open = |id: &str, state, text: &str| {
            let text = text::cut(&text::one_line(text), 300);
            let task = OpenTask { id: id.into(), text, started: state == TaskState::Started };
            matches!(state, TaskState::Open | TaskState::Started)
                .then_some(task)
                .filter(|task| !task.text.is_empty())
        };
        if let Verb::Task(id, state) = &line.verb {
            let index = self.tasks.iter().position(|task| task.id == *id);
            let known = index.map(|index| self.tasks.remove(index).text).filter(|_| line.text.is_empty());
            let index = index.unwrap_or(self.tasks.len());
            self.tasks.splice(index..index, open(id, *state, known.as_ref().unwrap_or(&line.text)));
        } else {
            self.tasks = line.tasks().into_iter().filter_map(|(state, task)| open("", state, task)).collect();
        }
        keep_last(&mut self.tasks, MOST_TASKS);
    }

    fn command(&mut self, line: &Line) {
        let Some(text) = chore::gist(&line.text) else { return };
        let known = self.commands.iter().position(|known| known.text == text);
        let runs =
            known.map_or(0, |index| self.commands.remove(index).runs) + usize::from(line.verb != Verb::Ended);
        if runs > 0 {
            self.commands.push(Command { text, runs, outcome: line.outcome });
        }
        if self.commands.len() > MOST_COMMANDS {
            let older = &self.commands[..MOST_COMMANDS / 2];
            self.commands.remove(older.iter().position(|it| it.runs == 1).unwrap_or(0));
        }
    }

    fn edit(&mut self, line: &Line, here: &Whereabouts) {
        let Some(path) = line.edited() else { return };
        let mut file = EditedFile {
            path: path.into(),
            names: line.names.clone(),
            added: line.added.clone(),
            last: here.clone(),
        };
        if let Some(index) = self.files.iter().position(|known| known.path == path) {
            let known = self.files.remove(index);
            file.names.extend(known.names.into_iter().filter(|name| !line.names.contains(name)));
            file.added = if file.added.is_empty() { known.added } else { file.added };
        }
        file.names.truncate(16);
        self.files.push(file);
        keep_last(&mut self.files, MOST_FILES);
    }
}

/// The words in camel case or snake case, as no word of prose is.
pub fn code_names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| {
        let has_hump = word
            .as_bytes()
            .windows(2)
            .any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
        (7..=60).contains(&word.len()) && (has_hump || word.trim_matches('_').contains('_'))
    })
}

/// The client's own commands, such as `/compact`, ask nothing of the agent.
fn is_clients_command(line: &Line) -> bool {
    line.is_slash_command() && !line.text.contains(' ')
}

fn shown(line: &Line) -> String {
    Line { text: text::ends(&line.text, LONGEST_REQUEST), ..line.clone() }.to_string()
}

fn keep_last<T>(items: &mut Vec<T>, most: usize) {
    items.drain(..items.len().saturating_sub(most));
}
