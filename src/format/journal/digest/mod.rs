//! What a whole journal comes to, in a size that has a bound: its story, and the state of its tasks, files and commands.
//!
//! A digest is a fold over the entries, so one that was cached can be carried on with the same result.

mod clock;
mod cues;
mod message;
mod pasted;
mod runs;
mod selection;
mod split;
mod story;
mod tasks;
mod weights;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub use self::clock::Moment;
use self::clock::StepClock;
pub use self::message::{Form, StoryMessage, Voice};
use self::runs::Runs;
pub use self::runs::{Command, FailedRun};
pub use self::selection::{ChosenPassage, Selector};
use self::story::Story;
use self::tasks::{OpenTask, TaskHistory};
pub use self::weights::Background;
use super::{Entry, Line, Mark, UNDELIVERED, Verb, chore};
use crate::format::{Time, text};

const MOST_FILES: usize = 60;
const MOST_NAMES: usize = 16;
const MOST_UNDELIVERED: usize = 24;
const MOST_STEPS: usize = 4;

/// In characters.
const LONGEST_PLAN: usize = 8_000;
const LONGEST_STEP: usize = 120;

/// Every list has its newest last.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Digest {
    pub story: Story,
    /// The last that the user approved.
    pub plan: Option<Note>,
    pub tasks: Vec<OpenTask>,
    pub undelivered: Vec<Note>,
    /// What was done after the last thing that was said, but for looking around.
    pub steps: Vec<Note>,
    pub files: Vec<EditedFile>,
    pub runs: Runs,
    pub last: Option<Whereabouts>,
    /// The git identities of all who worked on it.
    pub people: BTreeSet<String>,
    /// The question or the refused call that was the last step, and that the user's next words respond to.
    awaiting: Option<Note>,
    clock: StepClock,
    task_history: TaskHistory,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Note {
    pub moment: Moment,
    pub text: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct EditedFile {
    pub path: String,
    /// The definitions touched, the latest first.
    pub names: Vec<String>,
    /// The fingerprints of the lines that the last edit with any added.
    pub added: Vec<u16>,
    pub last: Whereabouts,
    /// Of the last edit, and of the first.
    pub moment: Moment,
    first: Moment,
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
        let mut lines = entry.lines().peekable();
        if entry.subject == UNDELIVERED {
            let moment = Moment { order: mark.order, ..Moment::default() };
            self.undelivered.extend(lines.map(|line| Note { moment, text: line.to_string() }));
            return keep_last(&mut self.undelivered, MOST_UNDELIVERED);
        }
        if lines.peek().is_none() {
            let moment = self.clock.tick(mark.order, &mark.session, None);
            return self.story.add(Voice::Note, &format!("{}: {}", entry.subject, entry.text()), moment);
        }
        // An entry that was recovered or imported knows less than the one before it.
        let before = self.last.take().unwrap_or_default();
        self.last = Some(Whereabouts {
            at: entry.at,
            branch: mark.branch.clone().or(before.branch),
            code: mark.code.clone().or(before.code),
            place: mark.place.clone().or(before.place),
        });
        while let Some(line) = lines.next() {
            if let Some(requests) = line.rewound_requests() {
                self.rewind(&mark.session, requests);
            } else {
                let error = lines.next_if(|next| next.verb == Verb::Error).map(|error| error.text);
                self.take_step(&line, error.as_deref(), &mark);
            }
        }
    }

    /// The last thing that was done or said.
    pub fn last_step(&self) -> Option<&str> {
        let said = self.story.messages().last().and_then(|message| message.passages.first());
        self.steps.last().map(|step| step.text.as_str()).or(said.map(|passage| passage.text.as_str()))
    }

    pub fn is_in_last_turn(&self, moment: Moment) -> bool {
        moment.turn == self.clock.last_turn()
    }

    fn take_step(&mut self, line: &Line, error: Option<&str>, mark: &Mark) {
        let moment = self.clock.tick(mark.order, &mark.session, Some(line));
        let awaiting = self.awaiting.take();
        match &line.verb {
            // The client's own commands, such as `/compact`, ask nothing of the agent.
            Verb::User if line.is_slash_command() && !line.text.contains(' ') => {}
            verb if verb.is_users() => self.request(line, awaiting, mark, moment),
            Verb::Said => self.say(Voice::Remark, line, moment),
            Verb::Answer => self.say(Voice::Answer, line, moment),
            Verb::Plan => {
                self.plan = Some(Note { moment, text: text::cut(&line.text, LONGEST_PLAN) });
                self.story.add(Voice::Plan, &line.text, moment);
            }
            Verb::Summary => self.story.add(Voice::Summary, &line.text, moment),
            Verb::From(name) | Verb::Report(name) | Verb::Undelivered(name) => {
                self.story.add(Voice::From(name.clone()), &line.text, moment);
            }
            Verb::To(name) if !line.outcome.is_failure() => {
                self.story.add(Voice::To(name.clone()), &line.text, moment);
            }
            Verb::Committed => {
                // A question mark stands for a hash that is not known.
                let commit = line.text.strip_prefix("? ").unwrap_or(&line.text);
                self.runs.commit(commit, moment);
                self.story.add(Voice::Commit, commit, moment);
            }
            Verb::Task(..) | Verb::Tasks => self.task_history.take(&mut self.tasks, line, moment),
            Verb::Ran | Verb::UserRan | Verb::Ended => self.run(line, error, moment),
            Verb::Edited => self.edit(line, moment),
            Verb::Asked | Verb::Refused => {
                let text = chore::action(&line.text).filter(|_| line.verb == Verb::Refused);
                let text = text.unwrap_or_else(|| text::one_line(&line.text));
                self.note_step(line, &text, moment);
                self.awaiting = Some(Note { moment, text });
            }
            Verb::To(_) | Verb::Spawned | Verb::Called => self.note_step(line, &line.text, moment),
            _ => {}
        }
    }

    fn request(&mut self, line: &Line, awaiting: Option<Note>, mark: &Mark, moment: Moment) {
        let occasion = match (&line.verb, awaiting.map(|awaiting| awaiting.text)) {
            (Verb::Reply, Some(question)) => Some(format!("asked \"{}\"", text::cut(&question, 160))),
            (Verb::Objection, Some(call)) => Some(format!("refusing {}", text::ends(&call, 60))),
            (Verb::Objection, None) => Some("refusing a step".to_owned()),
            (_, Some(call)) => Some(format!("stopping you at {}", text::ends(&call, 60))),
            (_, None) => None,
        };
        self.say(Voice::User { person: mark.person.clone(), occasion }, line, moment);
    }

    fn say(&mut self, voice: Voice, line: &Line, moment: Moment) {
        self.steps.clear();
        self.story.add(voice, &line.text, moment);
    }

    /// Notes the step of this line, with `what` for its text.
    fn note_step(&mut self, line: &Line, what: &str, moment: Moment) {
        let step =
            Line { outcome: line.outcome, ..Line::new(line.verb.clone(), text::cut(what, LONGEST_STEP)) };
        let text = step.to_string().split_off("- ".len());
        self.steps.retain(|known| known.text != text);
        self.steps.push(Note { moment, text });
        keep_last(&mut self.steps, MOST_STEPS);
    }

    fn run(&mut self, line: &Line, error: Option<&str>, moment: Moment) {
        let Some(action) = chore::action(&line.text) else { return self.runs.take_glance(line, moment) };
        let failure = self.runs.take(action.clone(), line, error, moment);
        let outcome = failure.map_or(line.outcome, |failure| failure.outcome);
        if failure.is_some_and(|failure| failure.is_check() || !failure.error.is_empty()) {
            let error = error.map(|error| format!(": {}", error.replace('\n', "; "))).unwrap_or_default();
            let told = format!("`{}`{error}", text::cut(&action, 60));
            self.story.add(Voice::Failure(action.clone()), &told, moment);
        }
        self.note_step(&Line { outcome, ..line.clone() }, &action, moment);
    }

    fn edit(&mut self, line: &Line, moment: Moment) {
        self.note_step(line, line.text.rsplit(['/', '\\']).next().unwrap_or_default(), moment);
        let Some(path) = line.edited() else { return };
        let mut file = EditedFile {
            path: path.into(),
            names: line.names.clone(),
            added: line.added.clone(),
            last: self.last.clone().unwrap_or_default(),
            moment,
            first: moment,
        };
        if let Some(index) = self.files.iter().position(|known| known.path == path) {
            let known = self.files.remove(index);
            file.names.extend(known.names.into_iter().filter(|name| !line.names.contains(name)));
            file.added = if file.added.is_empty() { known.added } else { file.added };
            file.first = known.first;
        }
        file.names.truncate(MOST_NAMES);
        self.files.push(file);
        keep_last(&mut self.files, MOST_FILES);
    }

    fn rewind(&mut self, session: &str, requests: usize) {
        let turns = self.clock.rewind(session, requests);
        self.story.withdraw(&turns);
        self.runs.withdraw(&turns);
        self.task_history.withdraw(&mut self.tasks, &turns);
        self.steps.retain(|step| !turns.has(step.moment));
        self.plan.take_if(|plan| turns.has(plan.moment));
        self.awaiting.take_if(|awaiting| turns.has(awaiting.moment));
        self.files.retain(|file| !turns.has(file.first));
        // The journal does not say whether the code was put back too, so nothing is known of these files' content.
        for file in self.files.iter_mut().filter(|file| turns.has(file.moment)) {
            file.names.clear();
            file.added.clear();
        }
    }
}

fn keep_last<T>(items: &mut Vec<T>, most: usize) {
    items.drain(..items.len().saturating_sub(most));
}
