//! The steps of a journal that explain code: what was asked, edited, checked and committed.

use crate::format::journal::{Entry, Line, Verb, chore};
use crate::format::{Agent, text};

/// In characters. The journal has the rest.
const LONGEST: usize = 1_000;
const LONGEST_QUESTION: usize = 200;
/// The low bits of a place, which order the lines of one entry.
const LINE_BITS: u32 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StepKind {
    /// What the user typed.
    Request,
    /// A message to a teammate, whose sender is the `detail`.
    Message,
    /// A plan that the user approved.
    Plan,
    /// The user's answer, after the question.
    Answer,
    /// The user's reason for refusing a call.
    Objection,
    /// `text` is the path, and `detail` the fingerprints of the lines added.
    Edit,
    /// `detail` is the outcome.
    Check,
    /// `text` is a hash that git reported, or else some text that holds the subject, such as the command.
    Commit,
    /// `text` is the number of requests that the user took back.
    Rewind,
}

impl StepKind {
    pub const ALL: [(Self, &str); 9] = [
        (Self::Request, "request"),
        (Self::Message, "message"),
        (Self::Plan, "plan"),
        (Self::Answer, "answer"),
        (Self::Objection, "objection"),
        (Self::Edit, "edit"),
        (Self::Check, "check"),
        (Self::Commit, "commit"),
        (Self::Rewind, "rewind"),
    ];

    pub fn as_str(self) -> &'static str {
        Self::ALL[self as usize].1
    }
}

#[derive(Clone, Debug)]
pub struct JournalStep {
    pub kind: StepKind,
    /// `None` in a plain session.
    pub agent: Option<Agent>,
    pub session: String,
    /// Orders the steps of one session.
    pub place: i64,
    /// The time of its entry, which is that of the entry's last step.
    pub time: i64,
    /// The time of that entry's first step, which formats 1 and 2 did not keep.
    pub began: Option<i64>,

    pub person: Option<String>,
    pub text: String,
    pub detail: String,
}

impl JournalStep {
    /// The fingerprints of the lines that an edit added.
    pub fn prints(&self) -> Vec<u16> {
        serde_json::from_str(&self.detail).unwrap_or_default()
    }
}

/// Of the step on a line of the entry that has this order.
pub fn place(order: i64, line: i64) -> i64 {
    order.saturating_mul(1 << LINE_BITS).saturating_add(line)
}

pub fn of_entry(entry: &Entry, agent: Option<&Agent>, session: &str, person: &str) -> Vec<JournalStep> {
    let mark = entry.mark();
    let (mut steps, mut question) = (Vec::new(), None);
    for (line, number) in entry.lines().zip(0..) {
        if line.verb == Verb::Asked {
            question = Some(text::cut(&line.text, LONGEST_QUESTION));
        }
        let meanings = [commit(&line), check(&line), meaning(line, agent, &mut question)];
        steps.extend(meanings.into_iter().flatten().map(|(kind, said, detail)| JournalStep {
            kind,
            agent: agent.cloned(),
            session: session.to_owned(),
            place: place(mark.order, number),
            time: entry.at.timestamp(),
            began: mark.lasted.map(|lasted| entry.at.timestamp().saturating_sub(lasted)),
            person: Some(person.to_owned()),
            text: text::cut(&said, LONGEST),
            detail,
        }));
    }
    steps
}

/// A step's kind, text and detail.
type Meaning = Option<(StepKind, String, String)>;

fn meaning(line: Line, agent: Option<&Agent>, question: &mut Option<String>) -> Meaning {
    let plain = |kind, text| Some((kind, text, String::new()));
    match line.verb {
        Verb::User => plain(StepKind::Request, line.text),
        Verb::Rewound => plain(StepKind::Rewind, line.text),
        Verb::Plan => plain(StepKind::Plan, line.text),
        Verb::Objection => plain(StepKind::Objection, line.text),
        Verb::Committed => {
            let (hash, subject) = line.committed()?;
            plain(StepKind::Commit, if hash == "?" { format!("? {subject}") } else { hash.to_owned() })
        }
        Verb::Reply => {
            let question = question.take().map(|question| question + " → ").unwrap_or_default();
            plain(StepKind::Answer, question + &line.text)
        }
        // A lead hears reports, and takes no orders from them.
        Verb::From(sender) if matches!(agent, Some(Agent::Member(..))) => {
            Some((StepKind::Message, line.text, sender))
        }
        Verb::Edited if !line.outcome.is_failure() => {
            Some((StepKind::Edit, line.text, serde_json::to_string(&line.added).ok()?))
        }
        _ => None,
    }
}

fn commit(line: &Line) -> Meaning {
    let commits = line.verb == Verb::Ran && !line.outcome.is_failure() && line.text.contains("git commit");
    commits.then(|| (StepKind::Commit, line.text.clone(), String::new()))
}

fn check(line: &Line) -> Meaning {
    matches!(line.verb, Verb::Ran | Verb::Ended).then_some(())?;
    // A commit's message may well speak of tests.
    let command = line.text.split("git commit").next()?.trim_end_matches([' ', '&', ';', '\n']);
    let check = chore::is_check(command).then(|| chore::gist(command))??;
    Some((StepKind::Check, check, serde_json::to_string(&line.outcome).ok()?))
}
