//! The decisions, tasks and handoffs that bear on some code.

use std::collections::{BTreeMap, HashSet};
use std::ops::RangeInclusive;

use anyhow::Result;
use serde::Serialize;

use super::credit::{Confidence, ENTRY_SPAN};
use super::origin::CodeOrigin;
use crate::audit::decisions::{self, IndexedDecision};
use crate::audit::filter::Selection;
use crate::audit::index::Index;
use crate::audit::index::facts::FactKind;
use crate::audit::index::steps::JournalStep;
use crate::audit::{History, LogItem};
use crate::format::{Actor, Agent, Time, document, markdown, text, time};
use crate::state::Queries;
use crate::store::Oid;
use crate::work::Work;

/// No stretch of work reaches further than this from an edit, in seconds.
const REACH: i64 = 2 * 3_600;

#[derive(Debug, Serialize)]
pub struct Cause {
    /// `decision`, `task`, `finished` or `handoff`.
    pub kind: &'static str,
    pub link: Link,
    /// Of a decision or a handoff.
    pub id: Option<String>,
    pub agent: Actor,
    /// The git identity behind its commit.
    pub person: Option<String>,
    pub time: Time,
    pub text: String,
    pub reason: Option<String>,
    pub alternatives: Vec<String>,
    pub superseded_by: Vec<String>,
    /// False of a retraction, and of a decision that was superseded.
    pub stands: bool,
    pub commit: Oid,
    pub code: Option<String>,
}

/// What ties a cause to the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Link {
    /// Its text names the file.
    Named,
    /// Its agent was editing the file at the time.
    Edited,
    /// Its checkpoint listed the file as critical.
    Listed,
}

impl Cause {
    fn of_decision(decision: IndexedDecision, link: Link) -> Self {
        Self {
            kind: "decision",
            link,
            id: Some(decision.id),
            agent: decision.agent.into(),
            person: None,
            time: decision.time,
            text: decision.text,
            reason: decision.reason,
            alternatives: decision.alternatives,
            superseded_by: decision.superseded_by,
            stands: decision.stands,
            commit: decision.commit,
            code: None,
        }
    }
}

/// A time and a position: the second orders what happened within one second.
type Instant = (i64, i64);

/// A row of `facts`.
struct Found {
    agent: Option<Agent>,
    at: Instant,
    text: String,
    detail: String,
    commit: Oid,
}

/// Who did something: an agent, or a plain line of work by its id.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Worker {
    Agent(Agent),
    Line(String),
}

impl Worker {
    fn of(work: &Work, agent: Option<&Agent>, session: Option<&str>) -> Option<Self> {
        match agent.filter(|agent| !agent.is_person()) {
            Some(agent) => Some(Self::Agent(agent.clone())),
            None => {
                let line = work.line(agent.and_then(Agent::plain_line).or(session)?).ok()?;
                Some(Self::Line(line.id().to_owned()))
            }
        }
    }
}

/// The stretches of work in which each doer edited the file: after the first instant, up to the second.
pub struct EditPeriods<'a> {
    work: &'a Work<'a, 'a>,
    by_worker: BTreeMap<Worker, Vec<(Instant, Instant)>>,
}

impl History<'_> {
    pub(super) fn causes(&self, index: &Index, file: &str, stretches: &EditPeriods) -> Result<Vec<Cause>> {
        let mut causes = self.decided(index, file, stretches)?;
        for kind in [FactKind::Task, FactKind::Finished, FactKind::Handoff] {
            causes.extend(self.undertaken(index, kind, file, stretches)?);
        }
        Ok(causes)
    }

    /// Adds what only their commits say.
    pub(super) fn complete(&self, causes: &mut [Cause]) -> Result<()> {
        for cause in causes {
            let entry = LogItem::read(self.store, cause.commit)?;
            (cause.code, cause.person) = (entry.action.code, Some(entry.person));
        }
        Ok(())
    }

    /// What the agents decided between a request and the end of their work on it, and what anyone
    /// decided about one of `files` in `period`. Oldest first.
    pub(super) fn decided_during(
        &self,
        index: &Index,
        work: &Work,
        origins: &[CodeOrigin],
        files: &[String],
        period: Option<RangeInclusive<i64>>,
    ) -> Result<Vec<Cause>> {
        let mut spans = Vec::new();
        for origin in origins.iter().filter(|origin| origin.confidence > Confidence::Possible) {
            let (agent, session) = (origin.agent.as_ref(), origin.session.as_deref());
            let Some(worker) = Worker::of(work, agent, session) else { continue };
            let asked = origin.requests.first().map(|request| request.time.timestamp());
            let start = origin.steps.iter().map(|step| step.time).chain(asked).min().unwrap_or_default();
            let end = origin.time.timestamp();
            let sql = "
                SELECT max(time) FROM steps WHERE kind IN ('request', 'message', 'edit', 'check')
                    AND time >= ?2 - ?3 AND time < ?2 AND agent IS ?1 AND (agent IS NOT NULL OR session = ?4)";
            let turn_before: Option<i64> =
                index.row(sql, (agent, start, ENTRY_SPAN, session), |row| row.get(0))?.flatten();
            let sql = "
                SELECT min(time) FROM steps
                WHERE kind IN ('request', 'message') AND time > ?2 AND time <= ?2 + ?3 AND agent IS ?1 AND (agent IS NOT NULL OR session = ?4)";
            let next_request: Option<i64> =
                index.row(sql, (agent, end, REACH, session), |row| row.get(0))?.flatten();
            // The next request is dated by the end of its entry, and may have come well before that.
            let end = next_request.map_or(end + REACH, |next| (next - ENTRY_SPAN).max(end));
            spans.push((worker, turn_before.map_or(start - ENTRY_SPAN, |before| before + 1)..=end));
        }
        let all = || spans.iter().map(|(_, span)| span).chain(&period);
        let Some((start, end)) = all().map(|span| span.start()).min().zip(all().map(|span| span.end()).max())
        else {
            return Ok(Vec::new());
        };
        let mut selection = Selection::new(self.store, index);
        selection.require(format!("decisions.time BETWEEN {start} AND {end}"));
        let cause = |decision: IndexedDecision| {
            let time = decision.time.timestamp();
            let decider = Worker::of(work, Some(&decision.agent), decision.session.as_deref());
            let is_timely = period.as_ref().is_some_and(|period| period.contains(&time));
            let link = match () {
                () if is_timely && files.iter().any(|file| is_about(&decision, file)) => Link::Named,
                () if spans
                    .iter()
                    .any(|(worker, span)| Some(worker) == decider.as_ref() && span.contains(&time)) =>
                {
                    Link::Edited
                }
                () => return None,
            };
            Some(Cause::of_decision(decision, link))
        };
        Ok(decisions::decisions(&selection, "")?.into_iter().rev().filter_map(cause).collect())
    }

    fn decided(&self, index: &Index, file: &str, stretches: &EditPeriods) -> Result<Vec<Cause>> {
        let listings = self.naming(index, FactKind::Listed, file)?;
        let listed: HashSet<_> = listings
            .iter()
            .map(|listing| (listing.commit, listing.agent.as_ref().map(Agent::decisions_owner)))
            .collect();
        let mut causes = Vec::new();
        for decision in decisions::decisions(&Selection::new(self.store, index), "")? {
            let link = match () {
                () if is_about(&decision, file) => Link::Named,
                () if stretches.hold(
                    &decision.agent,
                    decision.session.as_deref(),
                    (decision.time.timestamp(), decision.position),
                ) =>
                {
                    Link::Edited
                }
                () if listed.contains(&(decision.commit, Some(decision.agent.clone()))) => Link::Listed,
                () => continue,
            };
            causes.push(Cause::of_decision(decision, link));
        }
        Ok(causes)
    }

    fn undertaken(
        &self,
        index: &Index,
        kind: FactKind,
        file: &str,
        stretches: &EditPeriods,
    ) -> Result<Vec<Cause>> {
        let mut causes = Vec::new();
        self.each_fact(index, kind, "", |fact| {
            let link = match &fact.agent {
                _ if names(&fact.text, file) || names(&fact.detail, file) => Link::Named,
                Some(agent) if stretches.hold(agent, None, fact.at) => Link::Edited,
                _ => return,
            };
            let document = fact.detail.split_once('\n');
            causes.push(Cause {
                kind: kind.as_str(),
                link,
                id: document.and_then(|(path, _)| path.rsplit('/').next()).map(document::id),
                agent: fact.agent.map_or(Actor::User, Actor::Agent),
                time: time::of_seconds(fact.at.0),
                text: fact.text,
                reason: document.and_then(|(_, text)| handoff_reason(text)),
                superseded_by: Vec::new(),
                stands: true,
                alternatives: Vec::new(),
                person: None,
                commit: fact.commit,
                code: None,
            });
        })?;
        Ok(causes)
    }

    fn naming(&self, index: &Index, kind: FactKind, file: &str) -> Result<Vec<Found>> {
        let mut found = Vec::new();
        let name = file.rsplit('/').next().unwrap_or(file);
        self.each_fact(index, kind, name, |fact| found.extend(names(&fact.text, file).then_some(fact)))?;
        Ok(found)
    }

    /// Visits, oldest first, the facts of a kind whose text contains `part`.
    fn each_fact(
        &self,
        index: &Index,
        kind: FactKind,
        part: &str,
        mut visit: impl FnMut(Found),
    ) -> Result<()> {
        let mut selection = Selection::new(self.store, index);
        selection.of_fact(kind);
        let part = selection.bind(part.to_owned());
        selection.require(format!("instr(text, {part})"));
        let select = "SELECT agent, facts.time, position, text, coalesce(detail, ''), id FROM facts CROSS JOIN commits USING (seq)";
        selection.rows(select, "ORDER BY facts.time, position, id", |row| {
            let at = (row.get(1)?, row.get(2)?);
            visit(Found {
                agent: row.get(0)?,
                at,
                text: row.get(3)?,
                detail: row.get(4)?,
                commit: row.get(5)?,
            });
            Ok(())
        })?;
        Ok(())
    }
}

impl<'a> EditPeriods<'a> {
    /// An entry covers the steps since the one before it. An agent's work on a file begins after the last
    /// checkpoint before those steps, and its outcome is written down by the next. A plain session need
    /// never save one, so its work on a file is just the entries that edit it.
    pub fn around(index: &Index, work: &'a Work<'a, 'a>, edits: &[JournalStep]) -> Result<Self> {
        let mut by_agent: BTreeMap<&Agent, Vec<Instant>> = BTreeMap::new();
        let mut by_worker: BTreeMap<Worker, Vec<(Instant, Instant)>> = BTreeMap::new();
        for edit in edits {
            if let Some(agent) = &edit.agent {
                by_agent.entry(agent).or_default().push(end_of_second(edit.time));
            } else if let Some(line) = Worker::of(work, None, Some(&edit.session)) {
                let start = end_of_second(edit.began.unwrap_or(edit.time - ENTRY_SPAN) - 1);
                by_worker.entry(line).or_default().push((start, end_of_second(edit.time)));
            }
        }
        for (agent, edits) in by_agent {
            let sql =
                "SELECT time, position FROM commits WHERE actor = ? AND kind = 'checkpoint' ORDER BY 1, 2";
            let checkpoints = index.rows(sql, [agent], |row| Instant::try_from(row))?;
            let sql = "SELECT DISTINCT time FROM entries WHERE agent = ? ORDER BY 1";
            let entries = index.rows(sql, [agent], |row| row.get(0).map(end_of_second))?;
            let stretch = |at: Instant| {
                let before =
                    |all: &[Instant]| all[..all.partition_point(|&other| other < at)].last().copied();
                let after = checkpoints.get(checkpoints.partition_point(|&other| other < at));
                let (earliest, latest) = ((at.0 - REACH, 0), (at.0 + REACH, 0));
                let start = before(&entries).min(before(&checkpoints)).unwrap_or(earliest);
                (start.max(earliest), after.map_or(latest, |&end| end.min(latest)))
            };
            by_worker.insert(Worker::Agent(agent.clone()), edits.into_iter().map(stretch).collect());
        }
        Ok(Self { work, by_worker })
    }

    /// A doer's stretches are in the order of their starts, and so of their ends.
    fn hold(&self, agent: &Agent, session: Option<&str>, at: Instant) -> bool {
        let worker = Worker::of(self.work, Some(agent), session);
        let stretches = worker.and_then(|worker| self.by_worker.get(&worker)).map_or(&[][..], Vec::as_slice);
        stretches.get(stretches.partition_point(|&(_, end)| end < at)).is_some_and(|&(start, _)| start < at)
    }
}

fn is_about(decision: &IndexedDecision, file: &str) -> bool {
    [&decision.text]
        .into_iter()
        .chain(&decision.reason)
        .chain(&decision.alternatives)
        .any(|text| names(text, file))
}

/// An entry is written after all that its turn did in that second.
fn end_of_second(time: i64) -> Instant {
    (time, i64::MAX)
}

fn handoff_reason(document: &str) -> Option<String> {
    let fields = document
        .lines()
        .filter_map(|line| markdown::labelled(markdown::after_bullet(line.trim()).unwrap_or(line)));
    fields.filter(|(label, _)| label.eq_ignore_ascii_case("why")).map(|(_, why)| text::one_line(why)).next()
}

/// Whether `text` names `path`: in full, under a longer path, or by its last parts (`pay/refund.rs`).
pub fn names(text: &str, path: &str) -> bool {
    let in_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
    let in_path = |c: char| in_name(c) || matches!(c, '.' | '/');
    let name = path.rsplit('/').next().unwrap_or(path);
    text.match_indices(name).any(|(start, _)| {
        let (written, rest) = text.split_at(start + name.len());
        if rest.strip_prefix('.').unwrap_or(rest).starts_with(in_name) {
            return false;
        }
        let in_full =
            written.strip_suffix(path).is_some_and(|before| !before.ends_with(|c| in_name(c) || c == '.'));
        let tail = &written[text[..start].trim_end_matches(in_path).len()..];
        // A bare word such as `api` is prose, even if a folder has that name.
        let is_path =
            tail.contains(['.', '/']) || rest.starts_with('/') || name.starts_with(char::is_uppercase);
        is_path && (in_full || path.strip_suffix(tail).is_some_and(|before| before.ends_with('/')))
    })
}

#[cfg(test)]
mod tests {
    use super::names;

    #[test]
    fn a_file_is_named_by_its_path_or_the_end_of_it() {
        let path = "src/pay/refund.rs";
        for text in [
            "in `src/pay/refund.rs:40`",
            "See refund.rs.",
            "./src/pay/refund.rs",
            "改pay/refund.rs里",
            "/a/src/pay/refund.rs",
        ] {
            assert!(names(text, path), "{text}");
        }
        for text in [
            "tests/refund.rs",
            "prerefund.rs",
            "refund.rs.bak",
            "refund.rst",
            "a refund",
            "xsrc/pay/refund.rs",
        ] {
            assert!(!names(text, path), "{text}");
        }
    }

    #[test]
    fn a_folder_is_named_by_a_path_through_it_and_not_by_a_word() {
        assert!(names("moved to src/pay/card.rs", "src/pay"));
        assert!(!names("we pay later", "src/pay"));
        assert!(names("the Makefile builds it", "Makefile"));
    }
}
