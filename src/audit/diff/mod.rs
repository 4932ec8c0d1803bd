//! How an agent's checkpoint changed, or a stand-up of what everyone did.

pub mod compare;
pub mod period;
pub mod text;

use anyhow::Result;
use chrono::TimeDelta;
use serde::Serialize;

use self::compare::SectionDiff;
use self::period::PeriodSummary;
use super::decisions::IndexedDecision;
use super::finder::Finder;
use super::lines::{Lines, recap};
use super::{Filter, Subject, moment};
use crate::caller::Caller;
use crate::format::time::Edge;
use crate::format::{Actor, Agent, Checkpoint, Time, When, WorkFile};
use crate::page::when::{label, minute};
use crate::recovery;
use crate::work::{LineOfWork, Work};
use crate::zone::directory::AddressBook;

/// Commits are dated to the second, so this parts "up to then" from "from then on".
const TICK: TimeDelta = TimeDelta::seconds(1);

/// `since`, `from` and `to` are WHENs.
pub struct DiffRequest {
    pub agent: Option<String>,
    pub since: Option<String>,
    pub from: Option<String>,
    pub to: Option<String>,
    /// For each list of a digest.
    pub limit: usize,
}

/// `ends` says in words what is compared.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Difference {
    Period {
        #[serde(skip)]
        ends: [String; 2],
        #[serde(flatten)]
        summary: PeriodSummary,
    },
    Checkpoints {
        #[serde(skip)]
        ends: [String; 2],
        agent: Agent,
        /// When each checkpoint was saved, if there was one and it says.
        from: Option<Time>,
        to: Option<Time>,
        sections: Vec<SectionDiff>,
        decided: Vec<IndexedDecision>,
    },
}

pub fn diff(caller: &Caller, request: DiffRequest) -> Result<Difference> {
    let DiffRequest { agent, since, limit, .. } = &request;
    let since = since.as_deref().or((agent.is_none() && request.from.is_none()).then_some("yesterday"));
    let from = match (since, &request.from) {
        (Some(since), _) => Some(shifted(caller.when(since, Edge::Start)?, -TICK)),
        (None, from) => from.as_ref().map(|from| caller.when(from, Edge::End)).transpose()?,
    };
    let to = request.to.as_ref().map(|to| caller.when(to, Edge::End)).transpose()?;
    if let (Some(When::Time(start)), Some(When::Time(end))) = (&from, &to) {
        moment::check_order(Some(*start), Some(*end))?;
    }
    let zone = caller.zone()?;
    if request.from.is_some() && request.from == request.to {
        zone.notice("--from and --to are the same moment; for a whole day, use --since".into());
    }
    recovery::recover(&zone, caller.clients());
    let finder = Finder::open(caller, &zone)?;
    match agent {
        Some(typed) => match finder.agent(typed) {
            Ok(agent) => compare(&finder, agent, from, to),
            Err(unknown) => {
                of_session(&finder, finder.line(typed)?.ok_or(unknown)?, period(from, to), *limit)
            }
        },
        None => sum_up(&finder, &period(from, to), *limit),
    }
}

/// What came after `from`, up to and including `until`.
fn period(from: Option<When>, until: Option<When>) -> Filter {
    Filter { since: from.map(|from| shifted(from, TICK)), until, ..Filter::default() }
}

fn shifted(when: When, by: TimeDelta) -> When {
    match when {
        When::Time(time) => When::Time(time.checked_add_signed(by).unwrap_or(time)),
        commit => commit,
    }
}

fn sum_up(finder: &Finder, period: &Filter, limit: usize) -> Result<Difference> {
    // The last blockers of a removed teammate stay in its folder, and block nobody.
    let serving = AddressBook::read(&finder.zone.snapshot()?)?.under(&Actor::User);
    let mut summary = finder.history.summary(period, limit, &serving)?;
    add_work(finder, period, limit, &mut summary)?;
    Ok(Difference::Period { ends: ends(period), summary })
}

/// Adds what the period's line of work came to or, if it names none, what all of them did.
fn add_work(finder: &Finder, period: &Filter, limit: usize, summary: &mut PeriodSummary) -> Result<()> {
    let (zone, tree) = (finder.zone, finder.zone.snapshot()?);
    let time = |end: &Option<When>| end.as_ref().map(|when| moment::time_of(zone.store(), when)).transpose();
    let (since, until) = (time(&period.since)?.unwrap_or_default(), time(&period.until)?);
    let work = Work::open(&tree)?.until(until.filter(|until| *until < zone.now()));
    let lines = Lines::new(zone, &work)?;
    if let Some(Subject::Line(line)) = &period.subject {
        summary.work.extend(lines.recap(line.clone(), work.outline(line)?, since)?);
    } else {
        let (recaps, has_more) = recap::latest(&lines, since, limit)?;
        summary.work = recaps;
        summary.truncated.extend(has_more.then_some("work"));
    }
    finder.history.add_commits(&mut summary.work, since, until.unwrap_or(zone.now()))
}

/// A plain session has no checkpoints to compare, so this is what it came to.
fn of_session(finder: &Finder, line: LineOfWork, period: Filter, limit: usize) -> Result<Difference> {
    let period =
        Filter { limit: Some(limit.saturating_add(1)), subject: Some(Subject::Line(line)), ..period };
    let mut asked = finder.history.asked(&period)?;
    let truncated = Vec::from_iter((asked.len() > limit).then_some("asked"));
    asked.truncate(limit);
    let mut summary = PeriodSummary { asked, truncated, ..PeriodSummary::default() };
    add_work(finder, &period, limit, &mut summary)?;
    Ok(Difference::Period { ends: ends(&period), summary })
}

fn ends(period: &Filter) -> [String; 2] {
    [(&period.since, "the start"), (&period.until, "now")]
        .map(|(end, open)| end.as_ref().map_or(open.to_owned(), label))
}

fn compare(finder: &Finder, agent: Agent, mut from: Option<When>, to: Option<When>) -> Result<Difference> {
    let (history, path) = (&finder.history, agent.file(WorkFile::CHECKPOINT));
    if to.is_none() {
        finder.mention_unsaved(&path)?;
    }
    if from.is_none() {
        from =
            history.last_versions(&path, to.as_ref())?.get(1).map(|commit| When::Commit(commit.to_string()));
    }
    let old = from.as_ref().map(|from| history.checkpoint_at(&agent, Some(from))).transpose()?.flatten();
    let (old, new) =
        (old.unwrap_or_default(), history.checkpoint_at(&agent, to.as_ref())?.unwrap_or_default());
    let own = Filter { subject: Some(Subject::Agent(agent.clone())), ..period(from, to) };
    let describe = |file: &String| match Checkpoint::last_updated(file) {
        Some(saved) => minute(saved),
        None if Checkpoint::parse(file).is_empty() => "no checkpoint".to_owned(),
        None => "an undated checkpoint".to_owned(),
    };
    Ok(Difference::Checkpoints {
        ends: [&old, &new].map(describe),
        agent,
        from: Checkpoint::last_updated(&old),
        to: Checkpoint::last_updated(&new),
        sections: compare::checkpoints(&old, &new),
        decided: history.decisions(&own)?,
    })
}
