//! The morning digest: what was decided, finished and promised, and which questions are open or lost.

use anyhow::Result;
use chrono::TimeDelta;
use rusqlite::Row;
use serde::Serialize;

use super::answers::Answers;
use super::facts::FactKind;
use super::filter::Selection;
use super::index::Index;
use super::ledger::{self, Ruling};
use super::{Filter, History, Subject};
use crate::model::{Agent, Team, Time, When};
use crate::store::Oid;

/// An agent may clear a question this long after it was answered.
const ANSWERS_LINGER: TimeDelta = TimeDelta::days(2);

#[derive(Debug, Serialize)]
pub struct Digest {
    pub decided: Vec<Ruling>,
    pub finished: Vec<Item>,
    pub promised: Vec<Item>,
    /// The questions and blockers open at the period's end, however old.
    pub blocked: Vec<Item>,
    /// Questions that left a checkpoint, and to which no checkpoint, decision or reply speaks.
    pub unanswered: Vec<Item>,
    /// How many of each the limit left out.
    pub omitted: Omitted,
}

#[derive(Debug, Default, Serialize)]
pub struct Omitted {
    pub decided: usize,
    pub finished: usize,
    pub promised: usize,
    pub blocked: usize,
    pub unanswered: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Item {
    pub agent: Agent,
    pub team: Option<Team>,
    pub time: Time,
    pub text: String,
    /// Whom a promise was made to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
    pub commit: Oid,
}

impl History<'_> {
    /// Each list is newest first, and cut to the filter's limit. `agents` are those who can be blocked.
    pub fn digest(&self, filter: &Filter, agents: &[Agent]) -> Result<Digest> {
        let decided = self.decisions(filter)?;
        self.ask(|index| {
            let limit = filter.limit.unwrap_or(usize::MAX);
            let finished = self.items(index, FactKind::Finished, filter)?;
            let promised = self.items(index, FactKind::Promised, filter)?;
            let mut blocked = self.blockers(index, filter, agents)?;
            let mut unanswered = self.unanswered(index, filter, &blocked)?;
            let beyond_limit = |table: &str, kind: Option<FactKind>, shown: usize| -> Result<usize> {
                if shown < limit { Ok(0) } else { Ok(self.count(index, table, kind, filter)? - shown) }
            };
            let omitted = Omitted {
                decided: beyond_limit("decisions", None, decided.len())?,
                finished: beyond_limit("facts", Some(FactKind::Finished), finished.len())?,
                promised: beyond_limit("facts", Some(FactKind::Promised), promised.len())?,
                blocked: blocked.len().saturating_sub(limit),
                unanswered: unanswered.len().saturating_sub(limit),
            };
            blocked.truncate(limit);
            unanswered.truncate(limit);
            Ok(Digest { decided: decided.clone(), finished, promised, blocked, unanswered, omitted })
        })
    }

    fn facts<'a>(&'a self, index: &'a Index, kind: FactKind, filter: &Filter) -> Result<Selection<'a>> {
        let mut selection = Selection::new(self.store, index);
        selection.of_fact(kind);
        selection.about_agents(filter, "facts")?;
        Ok(selection)
    }

    fn items(&self, index: &Index, kind: FactKind, filter: &Filter) -> Result<Vec<Item>> {
        let select = "SELECT agent, facts.time, text, detail, id FROM facts CROSS JOIN commits USING (seq)";
        let order = format!(
            "ORDER BY facts.time DESC, position DESC, id DESC, facts.rowid {}",
            filter.limit_clause()
        );
        self.facts(index, kind, filter)?.rows(select, &order, item)
    }

    fn count(&self, index: &Index, table: &str, kind: Option<FactKind>, filter: &Filter) -> Result<usize> {
        let mut selection = Selection::new(self.store, index);
        kind.into_iter().for_each(|kind| selection.of_fact(kind));
        selection.about_agents(filter, table)?;
        // SQLite drops an outer join that nothing reads, and then counts in the index alone.
        let select = format!("SELECT 1 FROM {table} LEFT JOIN commits USING (seq)");
        Ok(selection.rows(&select, "", |_| Ok(()))?.len())
    }

    fn blockers(&self, index: &Index, filter: &Filter, agents: &[Agent]) -> Result<Vec<Item>> {
        let mut blocked = Vec::new();
        let mut selection = Selection::new(self.store, index);
        selection.of_fact(FactKind::Blockers);
        selection.during(&Filter { until: filter.until.clone(), ..Filter::default() }, "facts.time")?;
        for agent in agents {
            let mut selection = selection.clone();
            let own = selection.at_home(&Subject::Agent(agent.clone()), |home| home.agent("agent"))?;
            selection.require(own);
            let select =
                "SELECT agent, facts.time, text, detail, id FROM facts CROSS JOIN commits USING (seq)";
            for list in
                selection.rows(select, "ORDER BY facts.time DESC, position DESC, id DESC LIMIT 1", item)?
            {
                let (agent, team) = (agent.clone(), agent.team().cloned());
                let list = Item { agent, team, ..list };
                blocked.extend(list.text.lines().map(|line| Item { text: line.to_owned(), ..list.clone() }));
            }
        }
        blocked.sort_by_key(|item| std::cmp::Reverse(item.time));
        Ok(blocked)
    }

    fn unanswered(&self, index: &Index, filter: &Filter, blocked: &[Item]) -> Result<Vec<Item>> {
        let mut dropped = self.items(index, FactKind::Dropped, &Filter { limit: None, ..filter.clone() })?;
        let Some(oldest) = dropped.last() else {
            return Ok(dropped);
        };
        let since = oldest.time.checked_sub_signed(ANSWERS_LINGER).map(When::Time);
        let period = Filter { since, until: filter.until.clone(), ..Filter::default() };
        let mut decisions = Selection::new(self.store, index);
        decisions.about_agents(&period, "decisions")?;
        let text = |row: &Row| row.get::<_, String>(0);
        let select = "SELECT concat_ws(' ', text, reason) FROM decisions LEFT JOIN commits USING (seq)";
        let mut said = decisions.rows(select, "", text)?;
        let select = "SELECT text FROM facts LEFT JOIN commits USING (seq)";
        said.extend(self.facts(index, FactKind::Reply, &period)?.rows(select, "", text)?);
        let answers = Answers::among(said);
        let asked_again = |question: &Item| {
            blocked.iter().any(|open| open.text == question.text && open.agent == question.agent)
        };
        dropped.retain(|question| !asked_again(question) && !answers.speak_to(&question.text));
        Ok(dropped)
    }
}

fn item(row: &Row) -> rusqlite::Result<Item> {
    let agent: Agent = row.get(0)?;
    Ok(Item {
        team: agent.team().cloned(),
        agent,
        time: ledger::instant(row.get(1)?),
        text: row.get(2)?,
        to: row.get(3)?,
        commit: row.get(4)?,
    })
}
