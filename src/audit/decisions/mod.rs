//! Every decision ever recorded, with what stands and what superseded what.

pub mod text;

use anyhow::Result;
use rusqlite::Row;
use serde::Serialize;

use super::filter::Selection;
use super::{Filter, History};
use crate::format::decision::DecisionContent;
use crate::format::{Agent, Team, Time, time};
use crate::store::Oid;

/// A decision, and who made it where.
#[derive(Clone, Debug, Serialize)]
pub struct IndexedDecision {
    pub id: String,
    /// Under the name that it had then.
    pub agent: Agent,
    pub team: Option<Team>,
    /// The git identity of whoever recorded it, or had the agent do so: `Name <email>`.
    pub person: String,
    pub time: Time,
    pub text: String,
    pub reason: Option<String>,
    pub alternatives: Vec<String>,
    pub supersedes: Option<String>,
    pub superseded_by: Vec<String>,
    /// Whether it only withdraws the one that it supersedes.
    pub retraction: bool,
    /// Whether it is in force: it is no retraction, and nothing has superseded it.
    pub stands: bool,
    pub commit: Oid,
    /// The code commit that the agent was on.
    pub code: Option<String>,
    /// The plain line of work that made it.
    #[serde(skip)]
    pub session: Option<String>,
    /// The commit's place in the story.
    #[serde(skip)]
    pub position: i64,
}

impl History<'_> {
    /// The decisions that pass the filter, newest first. `superseded_by` is as of today.
    pub fn decisions(&self, filter: &Filter) -> Result<Vec<IndexedDecision>> {
        self.ask(|index| {
            let mut selection = Selection::new(self.store, index);
            selection.about_agents(filter, "decisions")?;
            selection.of_kinds(&filter.kinds);
            decisions(&selection, &filter.limit_clause())
        })
    }

    /// The decisions whose id starts with these hex digits.
    pub fn decisions_with_id(&self, digits: &str) -> Result<Vec<IndexedDecision>> {
        self.ask(|index| {
            let mut selection = Selection::new(self.store, index);
            selection.starting_with("decisions.id", digits);
            decisions(&selection, "")
        })
    }
}

pub(super) fn decisions(selection: &Selection, limit: &str) -> Result<Vec<IndexedDecision>> {
    // A decision typed into a file may name the one that it supersedes by a prefix of its id.
    let select = "
        SELECT decisions.id, agent, decisions.time, text, reason, alternatives, supersedes, commits.id, code,
            position, (
                SELECT group_concat(DISTINCT later.id) FROM decisions AS later
                WHERE later.supersedes BETWEEN substr(decisions.id, 1, 4) AND decisions.id
                    AND instr(decisions.id, later.supersedes) = 1), person, commits.session FROM decisions CROSS JOIN commits USING (seq)";
    let order =
        format!("ORDER BY decisions.time DESC, position DESC, commits.id DESC, decisions.rowid DESC {limit}");
    selection.rows(select, &order, decision)
}

fn decision(row: &Row) -> rusqlite::Result<IndexedDecision> {
    let agent: Agent = row.get(1)?;
    let successors = row.get_ref(10)?.as_str_or_null()?.into_iter().flat_map(|ids| ids.split(','));
    let mut superseded_by: Vec<String> = successors.map(str::to_owned).collect();
    superseded_by.sort();
    let choice = DecisionContent { text: row.get(3)?, supersedes: row.get(6)?, ..DecisionContent::default() };
    let retraction = choice.is_retraction();
    Ok(IndexedDecision {
        id: row.get(0)?,
        team: agent.team().cloned(),
        agent,
        time: time::of_seconds(row.get(2)?),
        person: row.get(11)?,
        text: choice.text,
        reason: row.get(4)?,
        alternatives: serde_json::from_str(row.get_ref(5)?.as_str()?).unwrap_or_default(),
        supersedes: choice.supersedes,
        retraction,
        stands: !retraction && superseded_by.is_empty(),
        superseded_by,
        commit: row.get(7)?,
        code: row.get(8)?,
        position: row.get(9)?,
        session: row.get(12)?,
    })
}
