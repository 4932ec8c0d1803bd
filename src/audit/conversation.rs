//! Reading the indexed steps of journals: what led up to one, and what followed it.

use anyhow::Result;
use rusqlite::{Params, Row};
use serde::Serialize;

use super::index::Index;
use super::index::steps::{JournalStep, StepKind};
use crate::format::{Time, time};
use crate::work::Work;

pub const SELECT: &str = "SELECT steps.kind, steps.agent, steps.session, steps.place, steps.time, steps.person, text, detail, began FROM steps";
/// The session `?1` of the agent `?2`, with what it did before it was bound to that agent.
const SAME: &str = "session = ?1 AND (agent IS ?2 OR agent IS NULL)";
const SPOKEN: &str = "kind NOT IN ('edit', 'check', 'commit')";
/// The prompts that bring a team back ask for no work of their own.
const NO_RELAUNCH: &str =
    "text NOT LIKE '/reactivate-team%' AND text NOT LIKE 'Run % and do what it prints.'";

/// "Yes", "go ahead" and their like have fewer bytes, and mean nothing without what came before.
const SELF_CONTAINED: usize = 20;
const MOST_REQUESTS: usize = 6;

/// Something that an agent was told.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RecordedRequest {
    pub kind: StepKind,
    pub time: Time,
    /// The git identity of whoever said it. A message has `from` instead.
    pub person: Option<String>,
    pub from: Option<String>,
    pub text: String,
    #[serde(skip)]
    pub(super) place: i64,
}

impl From<JournalStep> for RecordedRequest {
    fn from(JournalStep { kind, time, person, text, detail, place, .. }: JournalStep) -> Self {
        let (person, from) = if kind == StepKind::Message { (None, Some(detail)) } else { (person, None) };
        Self { kind, time: time::of_seconds(time), person, from, text, place }
    }
}

pub fn read(row: &Row) -> rusqlite::Result<JournalStep> {
    Ok(JournalStep {
        kind: row.get(0)?,
        agent: row.get(1)?,
        session: row.get(2)?,
        place: row.get(3)?,
        time: row.get(4)?,
        person: row.get(5)?,
        text: row.get(6)?,
        detail: row.get(7)?,
        began: row.get(8)?,
    })
}

impl Index {
    /// `rest` is what follows `WHERE`.
    pub fn steps(&self, rest: &str, parameters: impl Params) -> Result<Vec<JournalStep>> {
        self.rows(&format!("{SELECT} WHERE {rest}"), parameters, read)
    }

    /// What the agent had been told when it took this step, from the last request that stands alone.
    /// That may have been made in an earlier session of its line of work.
    pub fn requests_behind(&self, work: &Work, step: &JournalStep) -> Result<Vec<RecordedRequest>> {
        let stands_alone = |said: &JournalStep| {
            matches!(said.kind, StepKind::Request | StepKind::Message) && said.text.len() >= SELF_CONTAINED
        };
        let latest =
            format!("place < ?3 AND {SPOKEN} AND {NO_RELAUNCH} ORDER BY place DESC LIMIT {MOST_REQUESTS}");
        let mut said =
            self.steps(&format!("{SAME} AND {latest}"), (&step.session, &step.agent, step.place))?;
        if !said.iter().any(stands_alone) && said.len() < MOST_REQUESTS {
            let earlier =
                work.sessions(&work.line(&step.session)?)?.into_iter().map(|session| session.card.id);
            let earlier = serde_json::to_string(&Vec::from_iter(earlier))?;
            let rest = format!("session IN (SELECT value FROM json_each(?1)) AND session != ?2 AND {latest}");
            said.extend(self.steps(&rest, (earlier, &step.session, said.last().unwrap_or(step).place))?);
        }
        said.truncate(said.iter().position(stands_alone).map_or(MOST_REQUESTS, |at| at + 1));
        Ok(said.into_iter().rev().map(RecordedRequest::from).collect())
    }

    /// The checks that the same conversation ran after this step and up to a time, in order.
    pub fn checks_after(&self, step: &JournalStep, until: i64) -> Result<Vec<JournalStep>> {
        let rest = format!("{SAME} AND place > ?3 AND +kind = 'check' AND time <= ?4 ORDER BY place");
        self.steps(&rest, (&step.session, &step.agent, step.place, until))
    }
}
