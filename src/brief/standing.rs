//! The end of a brief: where the work stands. It says only what the journal shows, and never that a failure
//! is open once the same check, or a wider one, has passed.

use super::story::Narrator;
use crate::format::journal::Outcome;
use crate::format::journal::digest::{
    Background, Digest, EditedFile, FailedRun, Form, Moment, StoryMessage, Voice,
};
use crate::format::{prose, text};

/// In characters.
const LONGEST_QUOTE: usize = 120;
const LONGEST_COMMAND: usize = 100;

/// In bytes. A shorter request needs the question that it answered.
const BARE_REQUEST: usize = 24;

const MOST_RUNNING: usize = 3;
const MOST_FAILING: usize = 3;
const MOST_NAMED: usize = 3;

/// The endings of files that no test checks.
const PROSE_FILES: [&str; 4] = [".md", ".mdx", ".rst", ".txt"];

pub struct WorkState<'a> {
    pub digest: &'a Digest,
    pub background: Background,
    pub narrator: &'a Narrator<'a>,
}

impl WorkState<'_> {
    pub fn lines(&self) -> Vec<String> {
        let facts = (self.last_request().into_iter())
            .chain(self.running())
            .chain(self.failing())
            .chain(self.verification())
            .chain(self.commit())
            .chain(self.last_steps())
            .chain(self.next());
        facts.map(|fact| format!("- {}", text::one_line(&fact))).collect()
    }

    fn is_news(&self, moment: Moment) -> bool {
        !self.background.is_in_checkpoint(moment.order)
    }

    /// The last request, if there is one, and the messages after it.
    fn last_exchange(&self) -> (Option<&StoryMessage>, &[StoryMessage]) {
        let messages = self.digest.story.messages();
        match messages.iter().rposition(|message| message.voice.is_users()) {
            Some(index) => (Some(&messages[index]), &messages[index + 1..]),
            None => (None, messages),
        }
    }

    fn last_request(&self) -> Option<String> {
        let (request, since) = self.last_exchange();
        let request = request.filter(|request| self.is_news(request.moment))?;
        let is_answered =
            since.iter().rfind(|it| it.voice.is_agents()).is_some_and(|it| it.voice == Voice::Answer);
        let whose = self.narrator.other_user(request).map(|name| format!(", by {name}")).unwrap_or_default();
        let words: Vec<&str> = request.passages.iter().map(|passage| passage.text.as_str()).collect();
        let state = if is_answered { "" } else { ", not yet answered" };
        let words = text::cut(&words.join(" "), LONGEST_QUOTE);
        let question = self.digest.story.question_of(request).filter(|_| words.len() < BARE_REQUEST);
        let question =
            question.map(|it| format!(" (to \"{}\")", text::cut(it, LONGEST_QUOTE))).unwrap_or_default();
        Some(format!("Last request{whose}{state}: {words}{question}"))
    }

    fn running(&self) -> impl Iterator<Item = String> {
        let running = self.digest.runs.commands.iter().rev().filter(|command| match command.outcome {
            Outcome::Background => true,
            Outcome::Unknown => self.digest.is_in_last_turn(command.moment),
            _ => false,
        });
        running
            .take(MOST_RUNNING)
            .map(|it| format!("Was running: {}{}", text::cut(&it.text, LONGEST_COMMAND), it.outcome.mark()))
    }

    fn failing(&self) -> impl Iterator<Item = String> {
        let open = self.digest.runs.failures.iter().rev().filter(|failure| self.is_open(failure));
        open.take(MOST_FAILING).map(|failure| {
            let state = match failure.outcome {
                _ if self.edited_since(Some(failure.moment)).next().is_some() => {
                    "Failed before your last edits, and not run again"
                }
                Outcome::TimedOut => "Timed out",
                _ => "Fails now",
            };
            let colon = if failure.error.is_empty() { "" } else { ": " };
            let command = text::cut(&failure.command, LONGEST_COMMAND);
            format!("{state}: `{command}`{colon}{}", failure.error.replace('\n', "; "))
        })
    }

    /// A failed check stays open until it passes, or the work was edited, tested and committed since.
    /// Any other command was an attempt, which matters only while nothing else has been tried.
    fn is_open(&self, failure: &FailedRun) -> bool {
        let runs = &self.digest.runs;
        let is_later = |moment: Moment| moment.step > failure.moment.step;
        let is_overtaken = if failure.is_check() {
            self.edited_since(Some(failure.moment)).next().is_some()
                && runs.tested.as_ref().is_some_and(|tested| is_later(tested.moment))
                && runs.commit.as_ref().is_some_and(|commit| is_later(commit.moment))
        } else {
            runs.commands.last().is_some_and(|last| is_later(last.moment))
                || !self.digest.is_in_last_turn(failure.moment)
        };
        failure.mended.is_none() && !is_overtaken
    }

    /// The latest first.
    fn edited_since(&self, moment: Option<Moment>) -> impl Iterator<Item = &EditedFile> {
        let step = moment.map_or(0, |moment| moment.step);
        self.digest.files.iter().rev().filter(move |file| file.moment.step > step)
    }

    fn verification(&self) -> Option<String> {
        let tested = self.digest.runs.tested.as_ref();
        let untested: Vec<&str> = self
            .edited_since(tested.map(|tested| tested.moment))
            .filter(|file| !PROSE_FILES.iter().any(|ending| file.path.ends_with(ending)))
            .map(|file| file.path.rsplit(['/', '\\']).next().unwrap_or_default())
            .collect();
        if untested.is_empty() {
            return None;
        }
        Some(format!(
            "Not verified: no tests have passed since you edited {}",
            text::some_of(&untested, MOST_NAMED)
        ))
    }

    fn commit(&self) -> Option<String> {
        let commit = self.digest.runs.commit.as_ref()?;
        let pushed = if self.digest.runs.is_pushed(commit) { ", pushed" } else { "" };
        let since = match self.edited_since(Some(commit.moment)).count() {
            0 => String::new(),
            files => format!(", with {} edited since", text::count(files, "file")),
        };
        Some(format!("Last commit{pushed}{since}: {}", text::cut(&commit.text, LONGEST_COMMAND)))
    }

    fn last_steps(&self) -> Option<String> {
        let steps = self.digest.steps.iter().filter(|step| self.is_news(step.moment));
        let steps: Vec<&str> = steps.map(|step| step.text.as_str()).collect();
        (!steps.is_empty()).then(|| format!("Last steps: {}", steps.join("; ")))
    }

    /// What the agent last asked or set out to do; or else the task in hand.
    fn next(&self) -> Option<String> {
        let tasks = &self.digest.tasks;
        let said = self.last_exchange().1.iter().rfind(|message| message.voice.is_agents());
        if let Some(message) = said.filter(|message| self.is_news(message.moment))
            && let Some(passage) = message.passages.last()
        {
            let quote = text::cut(prose::sentences(&passage.text).last()?, LONGEST_QUOTE);
            if message.voice == Voice::Answer && passage.form == Form::Question {
                return Some(format!("Next: the user's answer to \"{quote}\""));
            }
            if message.voice == Voice::Remark && (passage.form == Form::Announcement || tasks.is_empty()) {
                let is_begun = !self.digest.steps.is_empty();
                let label =
                    if is_begun { "Under way, by your last words" } else { "Next, by your last words" };
                return Some(format!("{label}: {quote}"));
            }
        }
        let task = tasks.iter().find(|task| task.started).or(tasks.first())?;
        Some(format!("Next task: {}", text::cut(&task.text, LONGEST_QUOTE)))
    }
}
