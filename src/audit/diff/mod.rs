//! How an agent's checkpoint changed, or the digest of what everyone did.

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
use super::{Filter, Subject};
use crate::caller::Caller;
use crate::error::ErrorKind;
use crate::format::time::Edge;
use crate::format::{Actor, Agent, Checkpoint, Time, When, WorkFile};
use crate::page::when::{label, minute};
use crate::work::LineOfWork;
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
    if let (Some(from @ When::Time(start)), Some(to @ When::Time(end))) = (&from, &to)
        && start > end
    {
        return Err(ErrorKind::Invalid.refuse(
            format!("the period would start at {}, after its end at {}", label(from), label(to)),
            "give an earlier --from or --since",
        ));
    }
    let zone = caller.zone()?;
    if request.from.is_some() && request.from == request.to {
        zone.notice("--from and --to are the same moment; for a whole day, use --since".into());
    }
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
    Ok(Difference::Period { ends: ends(period), summary: finder.history.summary(period, limit, &serving)? })
}

/// A plain session has no checkpoints to compare, so this is what it was asked.
fn of_session(finder: &Finder, line: LineOfWork, period: Filter, limit: usize) -> Result<Difference> {
    let period =
        Filter { limit: Some(limit.saturating_add(1)), subject: Some(Subject::Line(line)), ..period };
    let mut asked = finder.history.asked(&period)?;
    let truncated = Vec::from_iter((asked.len() > limit).then_some("asked"));
    asked.truncate(limit);
    Ok(Difference::Period {
        ends: ends(&period),
        summary: PeriodSummary { asked, truncated, ..PeriodSummary::default() },
    })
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
