//! What an agent did, as a bounded list of one-line steps.

use std::fmt;

use crate::model::journal::{FAILED, UNKNOWN};
use crate::model::redact::Redactor;
use crate::model::text;

/// The most characters in a list, in a message or an answer, and in a command or a path.
const LONGEST_LIST: usize = 7_900;
const LONGEST_MESSAGE: usize = 2_000;
const LONGEST_ACTION: usize = 300;

/// A crowded list still keeps this many characters of a message.
pub const GIST: usize = 100;

/// A crowded list gives up older steps of any kind before it touches this many of the newest.
const NEWEST: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub enum Verb {
    User,
    From(String),
    /// A teammate's final answer, as the lead received it.
    Report(String),
    To(String),
    Undelivered(String),
    Spawned,
    Ran,
    Edited,
    Called,
    Answer,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Done,
    Failed,
    /// No result has been seen for the call with this id.
    Unknown(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub verb: Verb,
    pub text: String,
    pub outcome: Outcome,
}

impl Step {
    /// Redacts first: a credential that was cut in half would no longer be recognised.
    pub fn new(verb: Verb, whole: &str, redactor: &Redactor) -> Self {
        let longest = match verb {
            Verb::Spawned | Verb::Ran | Verb::Edited | Verb::Called => LONGEST_ACTION,
            _ => LONGEST_MESSAGE,
        };
        let redacted = redactor.text(whole);
        let head = text::cut(redacted.trim(), longest * 4);
        Self { verb, text: text::cut(&text::one_line(&head), longest), outcome: Outcome::Done }
    }

    /// Reads back a journal line that holds a message. Only failure is kept of its outcome.
    pub fn parse_message(line: &str) -> Option<Self> {
        let (label, text) = line.strip_prefix("- ")?.split_once(": ")?;
        let verb = match label.rsplit_once(' ')? {
            ("From", name) => Verb::From(name.into()),
            ("To", name) => Verb::To(name.into()),
            ("Never delivered, from", name) => Verb::Undelivered(name.into()),
            _ => return None,
        };
        let outcome = if text.ends_with(FAILED) { Outcome::Failed } else { Outcome::Done };
        let text = [FAILED, UNKNOWN].iter().find_map(|mark| text.strip_suffix(mark)).unwrap_or(text);
        Some(Self { verb, text: text.into(), outcome })
    }

    /// The step as a commit's subject.
    pub fn summary(&self) -> String {
        match self.verb {
            Verb::Answer => self.text.clone(),
            _ => self.to_string().split_off("- ".len()),
        }
    }

    fn width(&self) -> usize {
        self.to_string().chars().count() + 1
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (label, name) = match &self.verb {
            Verb::User => ("User", ""),
            Verb::From(name) => ("From ", name.as_str()),
            Verb::Report(name) => ("Report of ", name.as_str()),
            Verb::To(name) => ("To ", name.as_str()),
            Verb::Undelivered(name) => ("Never delivered, from ", name.as_str()),
            Verb::Spawned => ("Spawned", ""),
            Verb::Ran => ("Ran", ""),
            Verb::Edited => ("Edited", ""),
            Verb::Called => ("Called", ""),
            Verb::Answer => ("Answer", ""),
        };
        let outcome = match self.outcome {
            Outcome::Done => "",
            Outcome::Failed => FAILED,
            Outcome::Unknown(_) => UNKNOWN,
        };
        write!(f, "- {label}{}: {}{outcome}", text::cut(&text::one_line(name), GIST), self.text)
    }
}

/// Steps in the order taken. However many are pushed, it holds only a few lists' worth.
#[derive(Debug, Default)]
pub struct Steps {
    list: Vec<Step>,
    width: usize,
    left_out: usize,
}

impl Steps {
    pub fn push(&mut self, step: Step) {
        self.width += step.width();
        self.list.push(step);
        if self.width > 4 * LONGEST_LIST {
            self.fit();
        }
    }

    pub fn settle(&mut self, call: &str, failed: bool) {
        let awaits = |step: &&mut Step| matches!(&step.outcome, Outcome::Unknown(id) if id == call);
        if let Some(step) = self.list.iter_mut().rev().find(awaits) {
            step.outcome = if failed { Outcome::Failed } else { Outcome::Done };
        }
    }

    pub fn remove_first(&mut self, unwanted: impl Fn(&Step) -> bool) -> bool {
        self.list.iter().position(unwanted).map(|index| self.list.remove(index)).is_some()
    }

    pub fn last(&self) -> Option<&Step> {
        self.list.last()
    }

    pub fn awaits_result(&self) -> bool {
        self.list.iter().any(|step| matches!(step.outcome, Outcome::Unknown(_)))
    }

    pub fn render(mut self) -> String {
        self.fit();
        let note = (self.left_out > 0)
            .then(|| format!("- ({} left out)", text::count(self.left_out, "earlier step")));
        note.into_iter().chain(self.list.iter().map(Step::to_string)).collect::<Vec<_>>().join("\n")
    }

    /// Gives up, oldest first: finished commands, the ends of messages, edits, then anything.
    fn fit(&mut self) {
        let mut index = 0;
        while let Some(step) = self.list.get(index) {
            if step.verb == Verb::Edited && self.list[index + 1..].contains(step) {
                self.list.remove(index);
            } else {
                index += 1;
            }
        }
        self.width = self.list.iter().map(Step::width).sum();
        let finished = |step: &Step| !matches!(step.outcome, Outcome::Unknown(_));
        self.shed(NEWEST, |step| matches!(step.verb, Verb::Ran | Verb::Called) && finished(step));
        for step in &mut self.list {
            if self.width > LONGEST_LIST && step.verb != Verb::Edited {
                self.width -= step.width();
                step.text = text::cut(&step.text, GIST);
                self.width += step.width();
            }
        }
        self.shed(NEWEST, |step| step.verb == Verb::Edited);
        self.shed(1, |_| true);
    }

    fn shed(&mut self, spared: usize, expendable: impl Fn(&Step) -> bool) {
        let mut remaining = self.list.len();
        self.list.retain(|step| {
            let shed = self.width > LONGEST_LIST && remaining > spared && expendable(step);
            remaining -= 1;
            if shed {
                self.width -= step.width();
                self.left_out += 1;
            }
            !shed
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn step(verb: Verb, text: &str) -> Step {
        Step::new(verb, text, &Redactor::new(Vec::new()))
    }

    #[test]
    fn a_long_turn_keeps_its_request_its_edits_and_its_last_steps() {
        let mut steps = Steps::default();
        steps.push(step(Verb::User, "the request"));
        for number in 0..5_000 {
            steps.push(step(Verb::Edited, "src/a.rs"));
            steps.push(step(Verb::Ran, &format!("make target-{number}")));
        }
        steps.push(step(Verb::Answer, "done"));
        let list = steps.render();
        assert!(list.chars().count() < 8_000);
        assert!(list.contains("earlier steps left out)\n- User: the request\n"));
        assert!(list.ends_with("- Edited: src/a.rs\n- Ran: make target-4999\n- Answer: done"));
        assert_eq!(list.matches("Edited").count(), 1);
    }

    #[test]
    fn many_long_messages_are_shortened_before_any_is_dropped() {
        let mut steps = Steps::default();
        for number in 0..40 {
            steps.push(step(Verb::From("al".into()), &format!("{number} {}", "word ".repeat(900))));
        }
        let list = steps.render();
        assert!(list.chars().count() <= LONGEST_LIST);
        assert_eq!(list.lines().filter_map(Step::parse_message).count(), 40);
    }
}
