//! The morning digest: what was decided, finished and promised, and which questions are open or lost.

use anyhow::Result;
use chrono::TimeDelta;
use rusqlite::Row;
use serde::Serialize;

use crate::audit::answers::Answers;
use crate::audit::decisions::IndexedDecision;
use crate::audit::filter::Selection;
use crate::audit::index::Index;
use crate::audit::index::facts::FactKind;
use crate::audit::lines::recap::Recap;
use crate::audit::requests::{self, RecordedRequest};
use crate::audit::{Filter, History};
use crate::format::{Agent, Team, Time, When, time};
use crate::store::Oid;

/// An agent may clear a question this long after it was answered.
const ANSWERS_LINGER: TimeDelta = TimeDelta::days(2);

#[derive(Default, Serialize)]
pub struct PeriodSummary {
    /// What each line of work came to, oldest first.
    pub work: Vec<Recap>,
    pub decided: Vec<IndexedDecision>,
    pub finished: Vec<SummaryItem>,
    pub promised: Vec<SummaryItem>,
    /// The questions and blockers open at the period's end, however old.
    pub blocked: Vec<SummaryItem>,
    /// Questions that left a checkpoint, and to which no checkpoint, decision or reply speaks.
    pub unanswered: Vec<SummaryItem>,
    /// What people asked of plain sessions.
    pub asked: Vec<Asked>,
    /// The names of the lists that the limit cut short.
    pub truncated: Vec<&'static str>,
}

#[derive(Clone, Debug, Serialize)]
pub struct SummaryItem {
    pub agent: Agent,
    pub team: Option<Team>,
    pub time: Time,
    pub text: String,
    /// Whom a promise was made to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
    pub commit: Oid,
}

#[derive(Clone, Debug, Serialize)]
pub struct Asked {
    pub session: String,
    #[serde(flatten)]
    pub request: RecordedRequest,
}

impl History<'_> {
    /// The requests made of the filter's line of work, or of all plain sessions, newest first.
    pub fn asked(&self, period: &Filter) -> Result<Vec<Asked>> {
        let sessions = period.subject.as_ref().map(|subject| self.sessions_of(subject)).transpose()?;
        self.ask(|index| {
            let mut selection = Selection::new(self.store, index);
            selection.require("steps.kind = 'request'");
            selection.by_the_clock(period, "steps.time")?;
            let whose = match &sessions {
                Some(ids) => format!(
                    "session IN (SELECT value FROM json_each({}))",
                    selection.bind(serde_json::to_string(ids)?)
                ),
                None => "agent IS NULL".into(),
            };
            selection.require(whose);
            let order = format!("ORDER BY steps.time DESC, place DESC, session {}", period.limit_clause());
            let steps = selection.rows(requests::SELECT, &order, requests::read)?;
            Ok(steps
                .into_iter()
                .map(|step| Asked { session: step.session.clone(), request: step.into() })
                .collect())
        })
    }

    /// Each list is newest first, and has at most `limit` items. `agents` are those who can be blocked.
    pub fn summary(&self, period: &Filter, limit: usize, agents: &[Agent]) -> Result<PeriodSummary> {
        // One more than is kept tells whether there are more.
        let wanted = limit.saturating_add(1);
        let filter = &Filter { limit: Some(wanted), ..period.clone() };
        let mut decided = self.decisions(filter)?;
        let (mut finished, mut promised, mut blocked, mut unanswered) = self.ask(|index| {
            let blocked = self.blockers(index, filter, agents)?;
            let unanswered = self.unanswered(index, filter, wanted, &blocked)?;
            let items = |kind| self.items(index, kind, filter);
            Ok((items(FactKind::Finished)?, items(FactKind::Promised)?, blocked, unanswered))
        })?;
        let mut truncated = Vec::from_iter((decided.len() > limit).then_some("decided"));
        decided.truncate(limit);
        let mut asked = self.asked(filter)?;
        truncated.extend((asked.len() > limit).then_some("asked"));
        asked.truncate(limit);
        for (name, list) in [
            ("finished", &mut finished),
            ("promised", &mut promised),
            ("blocked", &mut blocked),
            ("unanswered", &mut unanswered),
        ] {
            truncated.extend((list.len() > limit).then_some(name));
            list.truncate(limit);
        }
        Ok(PeriodSummary {
            work: Vec::new(),
            decided,
            finished,
            promised,
            blocked,
            unanswered,
            asked,
            truncated,
        })
    }

    fn facts<'a>(&'a self, index: &'a Index, kind: FactKind, filter: &Filter) -> Result<Selection<'a>> {
        let mut selection = Selection::new(self.store, index);
        selection.of_fact(kind);
        selection.about_agents(filter, "facts")?;
        Ok(selection)
    }

    fn items(&self, index: &Index, kind: FactKind, filter: &Filter) -> Result<Vec<SummaryItem>> {
        items(&self.facts(index, kind, filter)?, "", &filter.limit_clause())
    }

    fn blockers(&self, index: &Index, filter: &Filter, agents: &[Agent]) -> Result<Vec<SummaryItem>> {
        let by_then = self.facts(
            index,
            FactKind::Blockers,
            &Filter { until: filter.until.clone(), ..Filter::default() },
        )?;
        let mut blocked = Vec::new();
        for agent in agents {
            for home in index.homes(&agent.dir())? {
                let mut selection = by_then.clone();
                let own = selection.at(&home, true, |home| home.agent("agent"));
                selection.require(own);
                if let Some(list) = items(&selection, "INDEXED BY blockers", "LIMIT 1")?.pop() {
                    let list = SummaryItem { agent: agent.clone(), team: agent.team().cloned(), ..list };
                    blocked.extend(
                        list.text.lines().map(|line| SummaryItem { text: line.to_owned(), ..list.clone() }),
                    );
                    break;
                }
            }
        }
        blocked.sort_by_key(|item| std::cmp::Reverse(item.time));
        Ok(blocked)
    }

    /// The newest `wanted` or more. Going back in time stops there, so a long period costs no more.
    fn unanswered(
        &self,
        index: &Index,
        filter: &Filter,
        wanted: usize,
        blocked: &[SummaryItem],
    ) -> Result<Vec<SummaryItem>> {
        let mut rows = wanted.saturating_mul(2);
        loop {
            let mut dropped =
                self.items(index, FactKind::Dropped, &Filter { limit: Some(rows), ..filter.clone() })?;
            let (exhausted, Some(oldest)) = (dropped.len() < rows, dropped.last()) else {
                return Ok(dropped);
            };
            let earliest = |question: &SummaryItem| question.time - ANSWERS_LINGER;
            let period = Filter {
                since: Some(When::Time(earliest(oldest))),
                until: filter.until.clone(),
                ..Filter::default()
            };
            let mut said = self.statements(index, &period)?;
            let mut answers = Answers::default();
            dropped.retain(|question| {
                while let Some((_, statement)) =
                    said.pop_if(|(time, _)| *time >= earliest(question).timestamp())
                {
                    answers.add(&statement);
                }
                let asked_again =
                    blocked.iter().any(|open| open.text == question.text && open.agent == question.agent);
                !asked_again && !answers.speak_to(&question.text)
            });
            if exhausted || dropped.len() >= wanted {
                return Ok(dropped);
            }
            rows = rows.saturating_mul(4);
        }
    }

    /// The times and texts of a period's decisions and replies, oldest first.
    fn statements(&self, index: &Index, period: &Filter) -> Result<Vec<(i64, String)>> {
        let mut decisions = Selection::new(self.store, index);
        decisions.about_agents(period, "decisions")?;
        let select = "SELECT decisions.time, concat_ws(' ', text, reason) FROM decisions LEFT JOIN commits USING (seq)";
        let mut said = decisions.rows(select, "", |row| row.try_into())?;
        let select = "SELECT facts.time, text FROM facts LEFT JOIN commits USING (seq)";
        said.extend(self.facts(index, FactKind::Reply, period)?.rows(select, "", |row| row.try_into())?);
        said.sort();
        Ok(said)
    }
}

fn items(selection: &Selection, hint: &str, limit: &str) -> Result<Vec<SummaryItem>> {
    let select = format!(
        "SELECT agent, facts.time, text, detail, id FROM facts {hint} CROSS JOIN commits USING (seq)"
    );
    selection.rows(
        &select,
        &format!("ORDER BY facts.time DESC, position DESC, id DESC, facts.rowid {limit}"),
        item,
    )
}

fn item(row: &Row) -> rusqlite::Result<SummaryItem> {
    let agent: Agent = row.get(0)?;
    Ok(SummaryItem {
        team: agent.team().cloned(),
        agent,
        time: time::of_seconds(row.get(1)?),
        text: row.get(2)?,
        to: row.get(3)?,
        commit: row.get(4)?,
    })
}
