//! Reading the indexed steps of journals: what led up to one, and what followed it.

use anyhow::Result;
use rusqlite::{Params, Row};
use serde::Serialize;

use super::index::Index;
use super::index::steps::{JournalStep, StepKind};
use crate::format::journal::{self, Substance};
use crate::format::{Time, time};
use crate::state::Queries;
use crate::work::Work;

pub const SELECT: &str = "SELECT steps.kind, steps.agent, steps.session, steps.place, steps.time, steps.person, text, detail, began FROM steps";
/// The session `?1` of the agent `?2`, with what it did before it was bound to that agent.
const SAME: &str = "session = ?1 AND (agent IS ?2 OR agent IS NULL)";
const SPOKEN: &str = "kind NOT IN ('edit', 'check', 'commit')";

const MOST_REQUESTS: usize = 6;
/// How many of the steps before an edit are searched for the request that names its task.
const SEARCHED: usize = 40;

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

    /// What the agent had been told when it took this step, from the last request that names a task.
    /// That may have been made in an earlier session of its line of work.
    pub fn requests_behind(&self, work: &Work, step: &JournalStep) -> Result<Vec<RecordedRequest>> {
        let latest = format!("place < ?3 AND {SPOKEN} ORDER BY place DESC LIMIT {SEARCHED}");
        let mut said =
            standing(self.steps(&format!("{SAME} AND {latest}"), (&step.session, &step.agent, step.place))?);
        if !said.iter().any(names_a_task) {
            let earlier =
                work.sessions(&work.line(&step.session)?)?.into_iter().map(|session| session.card.id);
            let earlier = serde_json::to_string(&Vec::from_iter(earlier))?;
            let rest = format!("session IN (SELECT value FROM json_each(?1)) AND session != ?2 AND {latest}");
            said.extend(standing(
                self.steps(&rest, (earlier, &step.session, said.last().unwrap_or(step).place))?,
            ));
        }
        let task = said.iter().position(names_a_task);
        said.truncate(task.map_or(MOST_REQUESTS, |at| at + 1));
        if said.len() > MOST_REQUESTS {
            said.drain(MOST_REQUESTS - 1..said.len() - 1);
        }
        Ok(said.into_iter().rev().map(RecordedRequest::from).collect())
    }

    /// The request that opened the talk which led to this step: the first to name a task since the
    /// conversation last changed any code.
    pub fn opening_request(&self, step: &JournalStep) -> Result<Option<RecordedRequest>> {
        let last_change = format!(
            "SELECT max(place) FROM steps WHERE {SAME} AND place < ?3 AND +kind IN ('edit', 'commit')"
        );
        let rest = format!(
            "{SAME} AND place < ?3 AND place > coalesce(({last_change}), 0) AND {SPOKEN} ORDER BY place DESC"
        );
        let said = standing(self.steps(&rest, (&step.session, &step.agent, step.place))?);
        Ok(said.into_iter().rfind(names_a_task).map(RecordedRequest::from))
    }

    /// The checks that the same conversation ran after this step and up to a time, in order.
    pub fn checks_after(&self, step: &JournalStep, until: i64) -> Result<Vec<JournalStep>> {
        let rest = format!("{SAME} AND place > ?3 AND +kind = 'check' AND time <= ?4 ORDER BY place");
        self.steps(&rest, (&step.session, &step.agent, step.place, until))
    }
}

fn names_a_task(said: &JournalStep) -> bool {
    matches!(said.kind, StepKind::Request | StepKind::Message) && Substance::of(&said.text) == Substance::Task
}

/// Of steps that come newest first, those that no rewind among them took back, and that are no prompt of atwz's own.
fn standing(mut steps: Vec<JournalStep>) -> Vec<JournalStep> {
    let mut taken_back = 0_usize;
    steps.retain(|step| match step.kind {
        StepKind::Rewind => {
            taken_back = taken_back.saturating_add(step.text.parse().unwrap_or(0));
            false
        }
        _ if taken_back > 0 => {
            taken_back -= usize::from(step.kind == StepKind::Request);
            false
        }
        _ => !journal::is_relaunch(&step.text),
    });
    steps
}
