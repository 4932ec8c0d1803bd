//! Reads a period of the history into a report.

mod checkpoints;
mod lines;
mod names;
mod now;
mod parties;
mod threads;

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;

use self::names::Names;
use super::{DecisionRow, Event, Lane, LineRow, QuotedDecision, Report};
use crate::audit::lines::Lines;
use crate::audit::{self, Filter, History, LogItem, LogRef};
use crate::documents::Rooms;
use crate::format::{Actor, Agent, Kind, Time, When, markdown, text};
use crate::status::request::ZoneStatus;
use crate::store::Snapshot;
use crate::work::{Sources, Work};
use crate::zone::workstation::promises;
use crate::zone::{Workstation, Zone};
use crate::{status, teams};

/// A page with more commits than this makes a browser sluggish.
const MOST_EVENTS: usize = 5_000;

/// What a report is to cover.
pub struct Period {
    pub since: When,
    pub until: Option<When>,
    pub sources: Sources,
    /// Puts a time in the reader's zone, which decides where a day ends.
    pub local: fn(Time) -> Time,
}

/// What each part of the report is read from.
struct Source<'a> {
    zone: &'a Zone,
    history: &'a History<'a>,
    /// The zone as it stood at the period's end.
    tree: &'a Snapshot<'a>,
    lines: Lines<'a, 'a>,
    filter: Filter,
    names: Names<'a>,
    local: fn(Time) -> Time,
    end: Time,
    /// The people who acted in the period.
    people: BTreeSet<String>,
    sources: Sources,
}

/// `status` is that of the period's end.
pub fn gather<'a>(
    zone: &'a Zone,
    history: &'a History<'a>,
    period: Period,
    status: ZoneStatus,
) -> Result<Report> {
    let Period { since, until, sources, local } = period;
    let start = local(audit::time_of(zone.store(), &since)?);
    let end = local(end(zone, until.as_ref())?);
    audit::check_order(Some(start), Some(end))?;
    let is_of_the_past = until.is_some();
    let tree = until.as_ref().map_or_else(|| zone.snapshot(), |until| history.at(until))?;
    let work = Work::open_within(&tree, sources)?.until(is_of_the_past.then_some(end));
    let mut source = Source {
        zone,
        history,
        tree: &tree,
        lines: Lines::new(zone, &work)?,
        filter: Filter { since: Some(since), until, ..Filter::default() },
        names: Names::new(zone, history)?,
        local,
        end,
        people: BTreeSet::new(),
        sources,
    };

    let decisions = source.decisions()?;
    let lines = source.lines(start)?;
    let shortened_to = source.shorten()?;
    let events = source.events()?;
    let at_work = lines.iter().filter(|row| !row.recap.line.is_an_agents()).map(|row| &row.lane);
    let acting = events.iter().filter(|event| event.is_person).map(|event| &event.agent);
    source.people = acting.chain(at_work).cloned().collect();
    let rooms = Rooms::read(source.tree, *end.offset())?;
    let present: Vec<Agent> = rooms.book.agents().cloned().collect();
    let mut promises = Vec::new();
    for owed in promises::owed(source.tree, &rooms.book.ever_under(&Actor::User), end)? {
        promises.push(source.promise_row(&rooms.book, owed)?);
    }
    promises.sort_by_key(|promise_row| (!promise_row.owed.overdue, promise_row.owed.promise.made));
    let root = zone.store().location().project_root();
    Ok(Report {
        project: root.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        start,
        end,
        shortened_to,
        commit: source.tree.commit(),
        is_of_the_past,
        sources,
        now: source.now(&rooms.book, status)?,
        lanes: source.lanes(&present, &events, &decisions, &lines)?,
        checkpoints: source.checkpoints()?,
        threads: source.threads(&rooms, &events, shortened_to.unwrap_or(start))?,
        lines,
        events,
        decisions,
        promises,
    })
}

/// When a period ends that runs `until` then, or to the present.
pub fn end(zone: &Zone, until: Option<&When>) -> Result<Time> {
    until.map_or(Ok(zone.now()), |until| audit::time_of(zone.store(), until))
}

impl Source<'_> {
    /// The period's commits, without the recorder's and the notes of snapshots.
    fn deeds(&self) -> Filter {
        let kinds = Kind::ALL.iter().copied().filter(|kind| !matches!(kind, Kind::Journal | Kind::Code));
        Filter { kinds: kinds.collect(), ..self.filter.clone() }
    }

    /// Moves the period's start up if it holds too much, and returns the new start.
    fn shorten(&mut self) -> Result<Option<Time>> {
        let newest = self.history.log(&Filter { limit: Some(MOST_EVENTS + 1), ..self.deeds() })?;
        let Some(left_out) = newest.get(MOST_EVENTS) else { return Ok(None) };
        let store = self.zone.store();
        let (before, after) = (left_out.time(store)?, newest[MOST_EVENTS - 1].time(store)?);
        // To bound a query by a commit costs as much as all history, so a time is used where it can part the two.
        self.filter.since = Some(match left_out {
            LogRef::Commit(commit) if before >= after => When::Commit(commit.to_string()),
            _ => When::Time(after),
        });
        Ok(Some((self.local)(before)))
    }

    fn events(&self) -> Result<Vec<Event>> {
        let mut events = Vec::new();
        for logged in self.history.log(&self.deeds())?.into_iter().rev() {
            let LogItem { commit, time, action, author, .. } = logged.outline(self.zone.store())?;
            events.push(Event {
                commit,
                time: (self.local)(time),
                agent: action.actor.agent().map_or(Ok(author), |agent| self.names.of(agent))?,
                is_person: action.actor == Actor::User,
                kind: action.kind,
                summary: action.summary,
                decisions: action.decisions,
                documents: action.documents,
            });
        }
        events.sort_by_key(|event| event.time);
        Ok(events)
    }

    fn decisions(&self) -> Result<Vec<DecisionRow>> {
        // What was decided only after the period had not happened yet.
        let quote = |ids: &[String]| -> Result<Vec<QuotedDecision>> {
            let mut quoted = Vec::new();
            for id in ids {
                match self.history.decisions_with_id(id)?.into_iter().next() {
                    Some(later) if self.filter.until.is_some() && later.time > self.end => {}
                    Some(it) => {
                        quoted.push(QuotedDecision { id: it.id, text: it.text, is_retraction: it.retraction })
                    }
                    None => quoted.push(QuotedDecision {
                        id: id.clone(),
                        text: String::new(),
                        is_retraction: false,
                    }),
                }
            }
            Ok(quoted)
        };
        let (mut decisions, mut seen) = (Vec::new(), HashSet::new());
        for mut decision in self.history.decisions(&self.filter)? {
            if seen.insert(decision.id.clone()) {
                decision.time = (self.local)(decision.time);
                decisions.push(DecisionRow {
                    agent: self.names.of(&decision.agent)?,
                    replaces: quote(decision.supersedes.as_slice())?,
                    replaced_by: quote(&decision.superseded_by)?,
                    decision,
                });
            }
        }
        Ok(decisions)
    }

    /// Those who work here, each lead before its teammates; then whoever else acted, such as a person.
    fn lanes(
        &self,
        present: &[Agent],
        events: &[Event],
        decisions: &[DecisionRow],
        lines: &[LineRow],
    ) -> Result<Vec<Lane>> {
        let mut lanes = Vec::new();
        for agent in present {
            let checkpoint = Workstation::new(self.tree, agent).checkpoint()?;
            let remark = match checkpoint.objective().map(str::to_owned).or_else(|| status::aim(&checkpoint))
            {
                Some(objective) => objective,
                None => teams::role(self.tree, agent)?,
            };
            lanes.push(Lane {
                name: self.names.of(agent)?,
                is_teammate: matches!(agent, Agent::Member(..)),
                remark: first_words(&remark),
            });
        }
        let mut known: HashSet<String> = lanes.iter().map(|lane| lane.name.clone()).collect();
        let acted = events.iter().map(|event| &event.agent).chain(decisions.iter().map(|one| &one.agent));
        for name in acted.chain(lines.iter().map(|row| &row.lane)) {
            if known.insert(name.clone()) {
                let remark = if self.people.contains(name) { "" } else { "No longer here" };
                lanes.push(Lane { name: name.clone(), is_teammate: false, remark: remark.into() });
            }
        }
        Ok(lanes)
    }
}

fn first_words(body: &str) -> String {
    markdown::items(body).first().map(|item| text::cut(item, 140)).unwrap_or_default()
}
