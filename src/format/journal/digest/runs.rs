//! What the commands of a line of work come to: which worked, which fail, and how far the work was checked.

use serde::{Deserialize, Serialize};

use super::clock::{Moment, WithdrawnTurns};
use crate::format::journal::chore::{self, CheckKind};
use crate::format::journal::{Line, Outcome, Verb};
use crate::format::{prose, text};

const MOST_COMMANDS: usize = 40;
const MOST_FAILURES: usize = 20;

/// In characters.
const LONGEST_GLANCE: usize = 100;

/// Every list has its newest last.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Runs {
    /// Each once, and none that only looked around and has ended.
    pub commands: Vec<Command>,
    /// The last failure of each command.
    pub failures: Vec<FailedRun>,
    /// The last command in which tests passed.
    pub tested: Option<Command>,
    pub commit: Option<LastCommit>,
    /// The last push that worked.
    pushed: Option<Moment>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Command {
    pub text: String,
    pub runs: usize,
    /// Of the last run.
    pub outcome: Outcome,
    pub moment: Moment,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct FailedRun {
    pub command: String,
    pub outcome: Outcome,
    /// The lines that name its error, if the journal has them.
    pub error: String,
    pub moment: Moment,
    /// The checks in it that have not passed since.
    unproven: Vec<String>,
    /// When it was shown to work again.
    pub mended: Option<Moment>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct LastCommit {
    /// The hash, and the subject if it is known.
    pub text: String,
    pub moment: Moment,
}

impl Runs {
    /// Takes in a command's run or its end, with the error that the journal gives for it. Returns its failure.
    /// `command` is the line without its chores.
    pub(super) fn take(
        &mut self,
        command: String,
        line: &Line,
        error: Option<&str>,
        moment: Moment,
    ) -> Option<&FailedRun> {
        // A test that fails inside a pipe leaves an error and no failed outcome.
        let outcome =
            if error.is_some() && !line.outcome.is_failure() { Outcome::Failed } else { line.outcome };
        let known = self.commands.iter().position(|known| known.text == command);
        let earlier_runs = known.map_or(0, |index| self.commands.remove(index).runs);
        let runs = (earlier_runs + usize::from(line.verb != Verb::Ended)).max(1);
        let run = Command { text: command, runs, outcome, moment };
        self.remember(run.clone());
        match outcome {
            Outcome::Done => {
                if chore::is_push(&line.text) {
                    self.pushed = Some(moment);
                }
                self.pass(run);
                None
            }
            Outcome::Failed | Outcome::TimedOut => self.fail(run, error.unwrap_or_default()),
            Outcome::Killed | Outcome::Unknown | Outcome::Background => None,
        }
    }

    /// A command that only looks around matters for as long as it runs, as `tail -f` does.
    pub(super) fn take_glance(&mut self, line: &Line, moment: Moment) {
        let text = text::cut(&text::one_line(&line.text), LONGEST_GLANCE);
        self.commands.retain(|known| known.text != text);
        if matches!(line.outcome, Outcome::Unknown | Outcome::Background) {
            self.remember(Command { text, runs: 1, outcome: line.outcome, moment });
        }
    }

    fn remember(&mut self, run: Command) {
        self.commands.push(run);
        if self.commands.len() > MOST_COMMANDS {
            let older = &self.commands[..MOST_COMMANDS / 2];
            self.commands.remove(older.iter().position(|it| it.runs == 1).unwrap_or(0));
        }
    }

    fn pass(&mut self, run: Command) {
        let checks = chore::checks(&run.text);
        let has_tests = checks.iter().any(|(kind, _)| *kind == CheckKind::Tests);
        for failure in self.failures.iter_mut().filter(|failure| failure.mended.is_none()) {
            let is_covered = |failed: &String| checks.iter().any(|(_, passed)| chore::covers(passed, failed));
            let is_mended = if failure.unproven.is_empty() {
                chore::is_retry(&run.text, &failure.command)
            } else {
                failure.unproven.iter().all(is_covered) || (has_tests && failure.is_named_in(&run.text))
            };
            if is_mended {
                failure.mended = Some(run.moment);
            } else {
                failure.unproven.retain(|check| !is_covered(check));
            }
        }
        if has_tests {
            self.tested = Some(run);
        }
    }

    fn fail(&mut self, run: Command, error: &str) -> Option<&FailedRun> {
        let unproven: Vec<String> =
            chore::checks(&run.text).into_iter().map(|(_, check)| check.to_owned()).collect();
        let Command { text: command, outcome, moment, .. } = run;
        self.failures
            .retain(|known| known.command != command && !(known.is_check() && known.unproven == unproven));
        if self.failures.len() == MOST_FAILURES {
            self.failures.remove(0);
        }
        self.failures.push(FailedRun {
            command,
            outcome,
            error: error.into(),
            moment,
            unproven,
            mended: None,
        });
        self.failures.last()
    }

    pub(super) fn commit(&mut self, text: &str, moment: Moment) {
        // The command that made the commit is the step before it, and may have pushed it too.
        if let Some(pushed) = self.pushed.as_mut().filter(|pushed| pushed.step + 1 == moment.step) {
            *pushed = moment;
        }
        self.commit = Some(LastCommit { text: text.into(), moment });
    }

    pub fn is_pushed(&self, commit: &LastCommit) -> bool {
        self.pushed.is_some_and(|pushed| pushed.step >= commit.moment.step)
    }

    pub(super) fn withdraw(&mut self, turns: &WithdrawnTurns) {
        self.commands.retain(|command| !turns.has(command.moment));
        self.failures.retain(|failure| !turns.has(failure.moment));
        for failure in &mut self.failures {
            failure.mended.take_if(|mended| turns.has(*mended));
        }
        self.tested.take_if(|tested| turns.has(tested.moment));
        self.commit.take_if(|commit| turns.has(commit.moment));
    }
}

impl FailedRun {
    /// Whether the command names each test that failed, as one that runs only those does.
    fn is_named_in(&self, command: &str) -> bool {
        let names: Vec<&str> =
            prose::words(command).into_iter().filter(|it| prose::parts(it).len() > 1).collect();
        let is_named = |line: &str| {
            line.to_lowercase().contains("fail") && prose::words(line).iter().any(|word| names.contains(word))
        };
        !self.error.is_empty() && self.error.lines().all(is_named)
    }

    /// Whether it ran tests, a linter or a build.
    pub fn is_check(&self) -> bool {
        !self.unproven.is_empty()
    }
}
