//! What each line of work came to in a period. The stand-up of `diff` and the page both tell this.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;

use super::conversation::{NamedTurn, named_turns};
use super::{LineState, Lines};
use crate::audit::History;
use crate::format::journal::{self, Line, Substance, Turn, Verb};
use crate::format::{Agent, Time, text};
use crate::work::{LineOfWork, Outline};

/// One line of work in one period. Turns that the user took back count for nothing in it.
#[derive(Serialize)]
pub struct Recap {
    /// What `show` takes. An agent whose journal format 1 recorded has no session to name.
    pub session: Option<String>,
    /// The address of its agent.
    pub agent: Option<String>,
    pub title: String,
    /// The name of the person whose it is, unless that is the user.
    pub whose: Option<String>,
    pub state: LineState,
    /// When its first and its last step in the period were taken.
    pub first: Time,
    pub last: Time,
    pub branches: Vec<String>,
    /// Every request, in order.
    pub asked: Vec<String>,
    /// The last plan that was approved in the period.
    pub plan: Option<String>,
    /// The answer to the last request that named a task or led to edits.
    pub outcome: Option<String>,
    /// What was said at the end of any work after that, such as committing.
    pub last_words: Option<String>,
    pub open_tasks: Vec<String>,
    pub commits: Vec<MadeCommit>,
    pub files: BTreeSet<String>,
    #[serde(skip)]
    pub line: LineOfWork,
    #[serde(skip)]
    pub outline: Option<Outline>,
    /// Oldest first, with those that were taken back.
    #[serde(skip)]
    pub turns: Vec<NamedTurn>,
}

/// A commit of the code.
#[derive(Serialize)]
pub struct MadeCommit {
    /// Abbreviated, or `?` if git did not say.
    pub id: String,
    pub subject: String,
}

impl Lines<'_, '_> {
    /// Visits the lines that were at work from `since` on, the last at work first, until `visit` returns false.
    pub fn each_recap(&self, since: Time, mut visit: impl FnMut(Recap) -> bool) -> Result<()> {
        let outlines = self.work.recent(super::from(since), usize::MAX, |_| true)?;
        let mut lines: Vec<_> =
            outlines.into_iter().map(|outline| (outline.line.clone(), Some(outline))).collect();
        // What formats 1 and 2 recorded of an agent is in its workstation, and has no card.
        for agent in self.work.zone().workstations()? {
            let line = self.work.line_of_agent(&agent)?;
            if lines.iter().all(|(known, _)| *known != line) {
                let outline = self.work.outline(&line)?;
                lines.push((line, outline));
            }
        }
        for (line, outline) in lines {
            if let Some(recap) = self.recap(line, outline, since)?
                && !visit(recap)
            {
                break;
            }
        }
        Ok(())
    }

    /// `None` if the line took no step from `since` on.
    pub fn recap(&self, line: LineOfWork, outline: Option<Outline>, since: Time) -> Result<Option<Recap>> {
        let entries = self.work.entries_since(&line, since, usize::MAX)?;
        let turns = named_turns(self.work, &entries)?;
        let Some((first, last)) = turns.first().zip(entries.last()) else { return Ok(None) };
        let standing: Vec<&Turn> = turns.iter().map(|it| &it.turn).filter(|turn| !turn.withdrawn).collect();
        let steps = || standing.iter().flat_map(|turn| &turn.lines);

        // An agent's first request may be months old.
        let lasting_title = outline.as_ref().map(|it| it.title.as_str()).unwrap_or_default();
        let title = match journal::title("", steps()) {
            timely if lasting_title.is_empty() => timely,
            timely if line.is_an_agents() && Substance::of(&timely) == Substance::Task => timely,
            _ => lasting_title.to_owned(),
        };
        let has_tasks = steps().any(|step| matches!(step.verb, Verb::Task(..) | Verb::Tasks));
        let (outcome, last_words) = ending(&standing);
        let card = outline.as_ref().map(|outline| &outline.last.card);
        let named_branches = entries.iter().filter_map(|entry| entry.mark().branch);
        Ok(Some(Recap {
            session: outline.as_ref().map(|outline| self.name(outline)).transpose()?,
            agent: line.agent.as_ref().map(Agent::address).or_else(|| card?.agent.clone()),
            title,
            whose: outline.as_ref().map(|it| self.work.other_person_of(&it.last)).transpose()?.flatten(),
            state: outline.as_ref().map_or(Ok(LineState::Ended), |outline| self.state(outline))?,
            first: first.turn.at,
            last: last.at,
            branches: match distinct(named_branches) {
                none if none.is_empty() => Vec::from_iter(card.and_then(|card| card.branch.clone())),
                branches => branches,
            },
            asked: steps().filter(|step| is_request(step, &line)).map(|step| step.text.clone()).collect(),
            plan: steps().rfind(|step| step.verb == Verb::Plan).map(|plan| plan.text.clone()),
            outcome,
            last_words,
            open_tasks: if has_tasks { self.open_tasks(&line)? } else { Vec::new() },
            // Taking a request back leaves the commits that came of it.
            commits: commits(turns.iter().flat_map(|it| &it.turn.lines)),
            files: steps().filter_map(Line::edited).map(str::to_owned).collect(),
            line,
            outline,
            turns,
        }))
    }
}

/// A teammate is asked by messages. A lead hears reports, and takes no orders from them.
fn is_request(step: &Line, line: &LineOfWork) -> bool {
    step.verb == Verb::User
        || (matches!(step.verb, Verb::From(_)) && matches!(line.agent, Some(Agent::Member(..))))
}

fn distinct(items: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = BTreeSet::new();
    items.filter(|item| seen.insert(item.clone())).collect()
}

/// [`Recap::outcome`] and [`Recap::last_words`]. Thanks and their like are no work.
fn ending(turns: &[&Turn]) -> (Option<String>, Option<String>) {
    let words = |turn: &Turn| {
        let said = turn.lines.iter().rfind(|step| matches!(step.verb, Verb::Said | Verb::Answer))?;
        Some(said.text.clone())
    };
    let has = |turn: &Turn, verb: Verb| turn.lines.iter().any(|step| step.verb == verb);
    let is_main = |turn: &Turn| {
        let is_asked = turn.request().is_some_and(|request| Substance::of(&request.text) > Substance::Chore);
        has(turn, Verb::Answer) && (is_asked || has(turn, Verb::Edited))
    };
    let spoken: Vec<&Turn> = turns.iter().copied().filter(|turn| words(turn).is_some()).collect();
    let Some(main) = spoken.iter().rposition(|turn| is_main(turn)).or(spoken.len().checked_sub(1)) else {
        return (None, None);
    };
    let later = spoken[main + 1..].iter().rfind(|turn| has(turn, Verb::Ran) || has(turn, Verb::Edited));
    (words(spoken[main]), later.and_then(|turn| words(turn)))
}

/// An amended commit is there once, as it was last.
fn commits<'a>(steps: impl Iterator<Item = &'a Line>) -> Vec<MadeCommit> {
    let mut commits: Vec<MadeCommit> = Vec::new();
    for (id, subject) in steps.filter_map(Line::committed) {
        add_commit(
            &mut commits,
            MadeCommit { id: text::abbreviate(id).to_owned(), subject: subject.to_owned() },
        );
    }
    commits
}

fn add_commit(commits: &mut Vec<MadeCommit>, commit: MadeCommit) {
    let is_it = |known: &&mut MadeCommit| {
        (known.id == commit.id && commit.id != "?")
            || (!commit.subject.is_empty() && known.subject == commit.subject)
    };
    match commits.iter_mut().find(is_it) {
        Some(_) if commit.id == "?" => {}
        Some(known) => *known = commit,
        None => commits.push(commit),
    }
}

impl History<'_> {
    /// Adds the commits that no journal reports, as those made by hand, to the lines that wrote their code.
    pub fn add_commits(&self, recaps: &mut [Recap], since: Time, until: Time) -> Result<()> {
        if recaps.iter().all(|recap| recap.files.is_empty() && recap.commits.is_empty()) {
            return Ok(());
        }
        for written in self.commits_during(since, until)? {
            let is_writer =
                |recap: &&mut Recap| recap.turns.iter().any(|it| written.sessions.contains(&it.turn.session));
            for recap in recaps.iter_mut().filter(is_writer) {
                let commit = MadeCommit { id: written.id.short(), subject: written.subject.clone() };
                add_commit(&mut recap.commits, commit);
            }
        }
        Ok(())
    }
}

/// The `limit` lines that were last at work from `since` on, oldest first, and whether there were more.
pub fn latest(lines: &Lines, since: Time, limit: usize) -> Result<(Vec<Recap>, bool)> {
    let mut recaps = Vec::new();
    lines.each_recap(since, |recap| {
        recaps.push(recap);
        recaps.len() <= limit
    })?;
    recaps.sort_by_key(|recap| Reverse(recap.last));
    let has_more = recaps.len() > limit;
    recaps.truncate(limit);
    recaps.reverse();
    Ok((recaps, has_more))
}
