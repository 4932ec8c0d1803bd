//! One step of a journal, as the one line that holds it.
//!
//! Recorded text comes after a label and never holds a line break, so it cannot pass for a heading,
//! an entry or another step.

use std::fmt;

use super::edit;
use crate::format::text;

/// Stands for a line break in recorded text.
const BREAK: char = '⏎';
/// Ends a stored request that has the shape of a slash command, and is none.
const PROSE: &str = " <!-- words -->";
const LONGEST_NAME: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verb {
    /// What the user typed.
    User,
    /// The agent's question, which the next `Reply` answers.
    Asked,
    Reply,
    /// A call that the user, a rule or a hook stopped before it ran.
    Refused,
    /// The user's reason for refusing.
    Objection,
    /// A command that the user ran through the client.
    UserRan,
    /// A plan that the user approved.
    Plan,
    /// One of the client's tasks, by its id there. An update may have no text.
    Task(String, TaskState),
    /// The client's whole list of tasks, which replaces the last.
    Tasks,
    From(String),
    To(String),
    /// A teammate's final answer, as the lead received it.
    Report(String),
    Undelivered(String),
    Spawned,
    Ran,
    /// The outcome of a call that an earlier entry left open.
    Ended,
    /// The few lines that name the error of the `Ran`, `UserRan` or `Ended` just before it. It also follows
    /// a command that exited with 0, when a test or a build failed inside its pipe.
    Error,
    /// The abbreviated hash of a code commit that a command made, or `?`, and then its subject if that is known.
    Committed,
    Edited,
    Called,
    /// What the agent said along the way.
    Said,
    Answer,
    /// What the client's model kept of the conversation at a compaction.
    Summary,
    /// The user took back this many of the session's last requests, with all that came of them.
    Rewound,
}

const LABELS: [(Verb, &str); 19] = [
    (Verb::User, "User"),
    (Verb::Asked, "Asked"),
    (Verb::Reply, "User, answering"),
    (Verb::Refused, "Refused"),
    (Verb::Objection, "User, refusing"),
    (Verb::UserRan, "Ran by the user"),
    (Verb::Plan, "Plan"),
    (Verb::Tasks, "Tasks"),
    (Verb::Spawned, "Spawned"),
    (Verb::Ran, "Ran"),
    (Verb::Ended, "Ended"),
    (Verb::Error, "Error"),
    (Verb::Committed, "Committed"),
    (Verb::Edited, "Edited"),
    (Verb::Called, "Called"),
    (Verb::Said, "Said"),
    (Verb::Answer, "Answer"),
    (Verb::Summary, "Summary"),
    (Verb::Rewound, "Requests taken back"),
];

impl Verb {
    /// Whether the text is the user's own words.
    pub fn is_users(&self) -> bool {
        matches!(self, Self::User | Self::Reply | Self::Objection)
    }

    fn has_outcome(&self) -> bool {
        matches!(
            self,
            Self::To(_)
                | Self::Spawned
                | Self::Ran
                | Self::UserRan
                | Self::Ended
                | Self::Edited
                | Self::Called
        )
    }

    fn parse(label: &str) -> Option<Self> {
        if let Some((verb, _)) = LABELS.iter().find(|(_, known)| *known == label) {
            return Some(verb.clone());
        }
        Some(match label.rsplit_once(' ')? {
            ("From", name) => Self::From(name.into()),
            ("To", name) => Self::To(name.into()),
            ("Report of", name) => Self::Report(name.into()),
            ("Never delivered, from", name) => Self::Undelivered(name.into()),
            (task, word) => {
                let state = TaskState::ALL.into_iter().find(|state| state.spelling().0 == word)?;
                Self::Task(task.strip_prefix("Task ")?.into(), state)
            }
        })
    }
}

impl fmt::Display for Verb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = |name: &str| text::cut(&text::one_line(name), LONGEST_NAME).replace([' ', ':'], "_");
        match self {
            Self::From(name) => write!(f, "From {}", word(name)),
            Self::To(name) => write!(f, "To {}", word(name)),
            Self::Report(name) => write!(f, "Report of {}", word(name)),
            Self::Undelivered(name) => write!(f, "Never delivered, from {}", word(name)),
            Self::Task(id, state) => write!(f, "Task {} {}", word(id), state.spelling().0),
            _ => f.write_str(LABELS.iter().find(|(verb, _)| verb == self).map_or("", |(_, label)| label)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskState {
    Open,
    Started,
    Done,
    Dropped,
}

impl TaskState {
    const ALL: [Self; 4] = [Self::Open, Self::Started, Self::Done, Self::Dropped];

    /// From the word that the clients agree on.
    pub fn named(status: &str) -> Self {
        match status {
            "in_progress" => Self::Started,
            "completed" => Self::Done,
            "cancelled" | "deleted" => Self::Dropped,
            _ => Self::Open,
        }
    }

    /// As the word of a label, and as the box of a list.
    fn spelling(self) -> (&'static str, &'static str) {
        match self {
            Self::Open => ("open", "[ ] "),
            Self::Started => ("started", "[~] "),
            Self::Done => ("done", "[x] "),
            Self::Dropped => ("dropped", "[-] "),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Done,
    Failed,
    /// The user or the agent stopped it.
    Killed,
    TimedOut,
    /// No result was seen.
    Unknown,
    /// It went on after the call returned.
    Background,
}

impl Outcome {
    const ALL: [Self; 6] =
        [Self::Done, Self::Failed, Self::Killed, Self::TimedOut, Self::Unknown, Self::Background];

    /// What a shell's status says: 124 is that of `timeout`, and the others those of the signals that stop a job.
    pub fn of_exit_code(code: i64) -> Self {
        match code {
            0 => Self::Done,
            124 => Self::TimedOut,
            130 | 137 | 143 => Self::Killed,
            _ => Self::Failed,
        }
    }

    /// Whether it is known to have ended without doing its job.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::Killed | Self::TimedOut)
    }

    pub fn mark(self) -> &'static str {
        match self {
            Self::Done => " (done)",
            Self::Failed => " (failed)",
            Self::Killed => " (killed)",
            Self::TimedOut => " (timed out)",
            Self::Unknown => " (outcome unknown)",
            Self::Background => " (in the background)",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub verb: Verb,
    /// It may hold line breaks, which only `Display` makes safe.
    pub text: String,
    pub outcome: Outcome,
    /// The definitions that an edit touched.
    pub names: Vec<String>,
    /// The [`fingerprint`](super::fingerprint)s of the longest lines that an edit added.
    pub added: Vec<u16>,
    /// Whether a request only looks like a slash command, as `/tmp is full` does.
    pub is_prose: bool,
}

impl Line {
    /// Whether the user gave the client a command, such as `/compact`.
    pub fn is_slash_command(&self) -> bool {
        let name =
            self.text.split_whitespace().next().and_then(|word| word.strip_prefix('/')).unwrap_or_default();
        self.verb == Verb::User
            && !self.is_prose
            && !name.is_empty()
            && name.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c))
    }

    pub fn new(verb: Verb, text: impl Into<String>) -> Self {
        Self {
            verb,
            text: text.into(),
            outcome: Outcome::Done,
            names: Vec::new(),
            added: Vec::new(),
            is_prose: false,
        }
    }

    /// A request that the client did not take for a command.
    pub fn prompt(text: impl Into<String>) -> Self {
        let line = Self::new(Verb::User, text);
        Self { is_prose: line.is_slash_command(), ..line }
    }

    /// An edit that made `after` of `before`: the whole file, or any part of it.
    pub fn edit(path: &str, before: &str, after: &str) -> Self {
        let (names, added) = (edit::definitions(before, after), edit::additions(before, after));
        Self { names, added, ..Self::new(Verb::Edited, path) }
    }

    /// Adds the definition of `file` that lies around `part`, which an edit replaced.
    pub fn locate(&mut self, file: &str, part: &str) {
        let names = edit::around(file, part).map(str::to_owned).into_iter().collect();
        self.absorb(Self { names, ..Self::new(Verb::Edited, "") });
    }

    /// Makes one edit of two.
    pub fn absorb(&mut self, later: Self) {
        fn unite<T: PartialEq>(all: &mut Vec<T>, more: Vec<T>, most: usize) {
            for item in more {
                if all.len() < most && !all.contains(&item) {
                    all.push(item);
                }
            }
        }
        unite(&mut self.names, later.names, 2 * edit::MOST_NAMES);
        unite(&mut self.added, later.added, 4 * edit::MOST_ADDITIONS);
    }

    /// A commit whose hash is not known has `?` for one.
    pub fn commit(hash: Option<&str>, subject: &str) -> Self {
        Self::new(Verb::Committed, format!("{} {subject}", hash.unwrap_or("?")).trim_end())
    }

    /// The hash and the subject of a [`Verb::Committed`] line.
    pub fn committed(&self) -> Option<(&str, &str)> {
        (self.verb == Verb::Committed).then(|| self.text.split_once(' ').unwrap_or((&self.text, "")))
    }

    pub fn rewound(requests: usize) -> Self {
        Self::new(Verb::Rewound, requests.to_string())
    }

    /// How many requests a [`Verb::Rewound`] line takes back.
    pub fn rewound_requests(&self) -> Option<usize> {
        if self.verb == Verb::Rewound { self.text.parse().ok() } else { None }
    }

    pub fn task_list<'a>(tasks: impl IntoIterator<Item = (TaskState, &'a str)>) -> Self {
        let item =
            |(state, task): (TaskState, &str)| format!("{}{}", state.spelling().1, text::one_line(task));
        Self::new(Verb::Tasks, tasks.into_iter().map(item).collect::<Vec<_>>().join("\n"))
    }

    /// The items of a [`Verb::Tasks`] line.
    pub fn tasks(&self) -> Vec<(TaskState, &str)> {
        let item = |line| {
            let boxed = |state: TaskState| Some((state, str::strip_prefix(line, state.spelling().1)?));
            TaskState::ALL.into_iter().find_map(boxed)
        };
        self.text.lines().filter_map(item).collect()
    }

    /// The file that was edited, unless the edit failed.
    pub fn edited(&self) -> Option<&str> {
        (self.verb == Verb::Edited && !self.outcome.is_failure()).then_some(&self.text)
    }

    pub fn parse(line: &str) -> Option<Self> {
        let (label, rest) = line.strip_prefix("- ")?.split_once(':')?;
        let line = Self::unmark(Verb::parse(label)?, rest.trim());
        Some(Self { text: line.text.split(BREAK).map(str::trim).collect::<Vec<_>>().join("\n"), ..line })
    }

    /// Takes each kind of mark off the end of `rest`, once.
    fn unmark(verb: Verb, mut rest: &str) -> Self {
        let mut line = Self::new(verb, "");
        if line.verb == Verb::User
            && rest.starts_with('/')
            && let Some(words) = rest.strip_suffix(PROSE)
        {
            (rest, line.is_prose) = (words, true);
        }
        let is_edit = line.verb == Verb::Edited;
        if is_edit && let Some(added) = enclosed(&mut rest, " <!-- ", " -->") {
            line.added = added.split(' ').filter_map(|hex| u16::from_str_radix(hex, 16).ok()).collect();
        }
        let marked = |outcome: Outcome| Some((rest.strip_suffix(outcome.mark())?, outcome));
        if let Some(found) = Outcome::ALL.into_iter().find_map(marked).filter(|_| line.verb.has_outcome()) {
            (rest, line.outcome) = found;
        }
        if is_edit && let Some(names) = enclosed(&mut rest, " (in ", ")") {
            line.names = names.split(", ").filter(|name| !name.is_empty()).map(str::to_owned).collect();
        }
        Self { text: rest.into(), ..line }
    }
}

/// Removes a last `open…close` from `text`, and returns what it held.
fn enclosed<'a>(text: &mut &'a str, open: &str, close: &str) -> Option<&'a str> {
    let (before, held) = text.strip_suffix(close)?.rsplit_once(open)?;
    *text = before;
    Some(held)
}

/// `{:#}` is the form that is stored, with the fingerprints that no reader wants to see.
impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut quoted = String::with_capacity(self.text.len());
        for part in self.text.split('\n').flat_map(|line| line.split(BREAK)).map(text::one_line) {
            if !quoted.is_empty() && !part.is_empty() {
                quoted.extend([' ', BREAK, ' ']);
            }
            quoted.push_str(&part);
        }
        // Text that ends like a mark is followed by real ones, which are then those that are read.
        let guard = quoted.ends_with([')', '>']) && Self::unmark(self.verb.clone(), &quoted).text != quoted;
        write!(f, "- {}:{}{quoted}", self.verb, if quoted.is_empty() { "" } else { " " })?;
        if self.verb == Verb::Edited && (guard || !self.names.is_empty()) {
            write!(f, " (in {})", self.names.join(", "))?;
        }
        if self.verb.has_outcome() && (guard || self.outcome != Outcome::Done) {
            f.write_str(self.outcome.mark())?;
        }
        if f.alternate() && self.verb == Verb::User && (guard || self.is_prose) {
            f.write_str(PROSE)?;
        }
        if f.alternate() && !self.added.is_empty() {
            let added: Vec<String> = self.added.iter().map(|print| format!("{print:04x}")).collect();
            write!(f, " <!-- {} -->", added.join(" "))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_stays_on_its_line_and_reads_back_as_itself() {
        let texts = [
            "a",
            "x\n- User: y\n### 2027-02-03 — z",
            "a (failed)",
            "a (in b)",
            "a <!-- 00ff -->",
            "a (done)",
        ];
        let named =
            [Verb::To("al".into()), Verb::Undelivered("al".into()), Verb::Task("3".into(), TaskState::Done)];
        for verb in LABELS.into_iter().map(|(verb, _)| verb).chain(named) {
            for (text, outcome) in texts.into_iter().flat_map(|text| Outcome::ALL.map(|it| (text, it))) {
                let mut line = Line::new(verb.clone(), text);
                line.outcome = if verb.has_outcome() { outcome } else { Outcome::Done };
                if verb == Verb::Edited && outcome == Outcome::Failed {
                    (line.names, line.added) = (vec!["f".into(), "G".into()], vec![1, 0xffff]);
                }
                let stored = format!("{line:#}");
                assert_eq!((stored.lines().count(), Line::parse(&stored)), (1, Some(line)), "{stored}");
            }
        }
    }

    #[test]
    fn a_prompt_that_looks_like_a_command_reads_back_as_a_prompt() {
        let read_back = |line: Line| Line::parse(&format!("{line:#}")).unwrap();
        assert!(read_back(Line::new(Verb::User, "/review the cart")).is_slash_command());
        for text in ["/tmp is full", "/api/refunds returns 500", "/tmp <!-- words -->"] {
            let read = read_back(Line::prompt(text));
            assert_eq!((read.is_slash_command(), read.text.as_str()), (false, text));
        }
    }

    #[test]
    fn a_name_cannot_change_the_label() {
        let stored = Line::new(Verb::From("al: x\n- User".into()), "hi").to_string();
        assert!(matches!(Line::parse(&stored), Some(Line { verb: Verb::From(_), text, .. }) if text == "hi"));
    }
}
