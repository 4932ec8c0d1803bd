//! What lies behind commits of the code: what was asked, what was decided, and what was checked.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;

use super::causes::Cause;
use super::credit::{CodeChange, Confidence, ENTRY_SPAN, subject_of};
use super::origin::{self, CodeOrigin};
use crate::audit::index::Index;
use crate::audit::index::steps::{JournalStep, StepKind};
use crate::audit::{History, RecordedRequest};
use crate::format::journal::{self, Outcome, Substance};
use crate::format::{SessionDir, Time, time};
use crate::store::{Commit, Oid};

/// Each commit costs a run or two of git.
const MOST_COMMITS: usize = 250;

/// Every list is oldest first.
#[derive(Debug, Serialize)]
pub struct Review {
    pub commits: Vec<CodeCommit>,
    /// How many earlier commits were not looked at.
    pub omitted: usize,
    /// The requests and plans that set the task, without those that only steered or tidied it.
    pub goals: Vec<RecordedRequest>,
    pub origins: Vec<CodeOrigin>,
    pub decisions: Vec<Cause>,
    pub checks: Vec<CheckRun>,
}

#[derive(Debug, Serialize)]
pub struct CodeCommit {
    pub id: Oid,
    pub subject: String,
    pub author: String,
    pub time: Time,
    /// That of its surest origin. `None` if no journal accounts for it.
    pub confidence: Option<Confidence>,
}

/// A command that runs tests, a linter or a type checker.
#[derive(Debug, Serialize)]
pub struct CheckRun {
    pub command: String,
    pub runs: usize,
    /// Of its last run.
    pub outcome: Outcome,
    pub time: Time,
    /// Whether some of the code was edited after that.
    pub stale: bool,
}

/// A commit of the code, and the keys of the conversations that are known to have written or made it.
pub struct WrittenCommit {
    pub id: Oid,
    pub subject: String,
    pub sessions: BTreeSet<String>,
}

impl CodeCommit {
    pub(super) fn new(commit: &Commit, confidences: impl Iterator<Item = Confidence>) -> Self {
        let (subject, author) = (subject_of(commit).to_owned(), commit.author.clone());
        Self { id: commit.id, subject, author, time: commit.time, confidence: confidences.max() }
    }
}

impl History<'_> {
    /// `commits` are of the code, newest first.
    pub fn review(&self, commits: &[Oid]) -> Result<Review> {
        let omitted = commits.len().saturating_sub(MOST_COMMITS);
        let mut review = self.ask_with_work(|index, work| {
            let (mut told, mut credits, mut files) = (Vec::new(), Vec::new(), BTreeSet::new());
            for &id in commits.iter().take(MOST_COMMITS).rev() {
                let commit = self.store.commit(id)?;
                let (own, changed) = CodeChange::of(self.store, index, &commit)?.credits(id)?;
                told.push(CodeCommit::new(&commit, own.iter().map(|credit| credit.confidence)));
                credits.extend(own);
                files.extend(changed);
            }
            credits.sort_by_key(|credit| (credit.step.time, credit.step.place));
            let origins = origin::gather(index, work, credits, usize::MAX)?;

            let requests = origins.iter().flat_map(|origin| &origin.requests).map(|request| request.time);
            let done = origins.iter().map(|origin| origin.time).chain(told.iter().map(|commit| commit.time));
            let times: Vec<i64> = requests.chain(done).map(|time| time.timestamp()).collect();
            let period = times.iter().min().zip(times.iter().max());
            let period = period.map(|(start, end)| start - ENTRY_SPAN..=end + ENTRY_SPAN);
            let checks = checks(index, &origins, period.as_ref().map_or(0, |period| *period.end()))?;
            let decisions = self.decided_during(index, work, &origins, &Vec::from_iter(files), period)?;
            Ok(Review { commits: told, omitted, goals: goals(index, &origins)?, origins, decisions, checks })
        })?;
        self.complete(&mut review.decisions)?;
        Ok(review)
    }

    /// The newest commits that the code's branches gained in a period, oldest first.
    pub fn commits_during(&self, since: Time, until: Time) -> Result<Vec<WrittenCommit>> {
        let ids = self.store.code_during(since.timestamp()..=until.timestamp(), MOST_COMMITS)?;
        self.ask(|index| {
            let mut written = Vec::new();
            for &id in ids.iter().rev() {
                let commit = self.store.commit(id)?;
                let writers = CodeChange::of(self.store, index, &commit)?.writers(id)?;
                let sessions = writers.iter().map(|step| SessionDir::conversation(&step.session).to_owned());
                written.push(WrittenCommit {
                    id,
                    subject: subject_of(&commit).to_owned(),
                    sessions: sessions.collect(),
                });
            }
            Ok(written)
        })
    }
}

/// What opened each conversation behind the code, and then each plan, answer and request that adds to
/// the task. A guess brings in nothing.
fn goals(index: &Index, origins: &[CodeOrigin]) -> Result<Vec<RecordedRequest>> {
    let sure = || origins.iter().filter(|origin| origin.confidence > Confidence::Possible);
    let (mut goals, mut opened) = (Vec::new(), BTreeSet::new());
    for origin in sure() {
        if let Some(step) = origin.steps.first().filter(|_| opened.insert((&origin.session, &origin.agent))) {
            goals.extend(
                index.opening_request(step)?.filter(|it| goals.is_empty() || !journal::is_upkeep(&it.text)),
            );
        }
        let adds_to_it = |request: &&RecordedRequest| match request.kind {
            StepKind::Plan | StepKind::Answer => true,
            StepKind::Objection => false,
            _ => Substance::of(&request.text) > Substance::Chore && !journal::is_upkeep(&request.text),
        };
        goals.extend(origin.requests.iter().filter(adds_to_it).cloned());
    }
    if goals.is_empty() {
        let said = sure().flat_map(|origin| &origin.requests).filter(|it| it.kind != StepKind::Objection);
        goals.extend(said.rev().max_by_key(|request| Substance::of(&request.text)).cloned());
    }
    let mut seen = BTreeSet::new();
    goals.retain(|goal| seen.insert(goal.text.clone()));
    Ok(goals)
}

/// What the conversations behind the code ran, from their first step on it. A guess brings in nothing.
fn checks(index: &Index, origins: &[CodeOrigin], until: i64) -> Result<Vec<CheckRun>> {
    let steps = origins.iter().filter(|origin| origin.confidence > Confidence::Possible).flat_map(|origin| {
        let asked = origin.requests.first().map(|request| request.place);
        origin.steps.iter().map(move |step| (step, asked.unwrap_or(step.place)))
    });
    let (mut starts, mut last_edit) = (BTreeMap::new(), None);
    for (step, asked) in steps {
        // Where the commit is all that is known of the work, that work came before it.
        let place = if step.kind == StepKind::Edit { step.place } else { asked };
        let start = starts.entry((&step.session, &step.agent)).or_insert((step, place));
        start.1 = start.1.min(place);
        last_edit = last_edit.max((step.kind == StepKind::Edit).then_some((step.time, step.place)));
    }
    let mut runs = Vec::new();
    for (step, place) in starts.into_values() {
        runs.extend(index.checks_after(&JournalStep { place, ..step.clone() }, until)?);
    }
    runs.sort_by_key(|run| (run.time, run.place));

    let mut checks: Vec<CheckRun> = Vec::new();
    for run in runs {
        let earlier = checks.iter().position(|check| check.command == run.text).map(|at| checks.remove(at));
        // A command in the background is recorded again when it ends.
        let runs = earlier.map_or(1, |check| check.runs + usize::from(check.outcome != Outcome::Background));
        checks.push(CheckRun {
            runs,
            outcome: serde_json::from_str(&run.detail).unwrap_or(Outcome::Unknown),
            time: time::of_seconds(run.time),
            stale: Some((run.time, run.place)) < last_edit,
            command: run.text,
        });
    }
    Ok(checks)
}
