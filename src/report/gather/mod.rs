//! Reads a period of the history into a report.

mod checkpoints;
mod names;
mod now;
mod parties;
mod threads;

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;

use self::names::Names;
use super::{DecisionRow, Event, Lane, Period, Report, Situation};
use crate::audit::{Filter, History, LogItem, LogRef};
use crate::documents::Rooms;
use crate::error::refuse;
use crate::format::{Actor, Agent, Kind, Time, When, markdown, text, time};
use crate::store::Snapshot;
use crate::teams;
use crate::work::Work;
use crate::zone::workstation::promises;
use crate::zone::{Workstation, Zone};

/// A page with more than this, besides the recorder's entries, makes a browser sluggish.
const MOST_EVENTS: usize = 5_000;

/// What each part of the report is read from.
struct Source<'a> {
    zone: &'a Zone,
    history: &'a History<'a>,
    /// The zone as it stood at the period's end.
    tree: &'a Snapshot<'a>,
    work: Work<'a, 'a>,
    filter: Filter,
    names: Names<'a>,
    local: fn(Time) -> Time,
    end: Time,
    /// The people who acted in the period.
    people: BTreeSet<String>,
}

pub fn gather<'a>(
    zone: &'a Zone,
    history: &'a History<'a>,
    period: Period,
    situation: Situation,
) -> Result<Report> {
    let Period { since, until, local } = period;
    let start = local(time_of(zone, &since)?);
    let end = local(end(zone, until.as_ref())?);
    if start > end {
        let what = format!("the period would begin at {}, after its end", time::stamp(start));
        return Err(refuse(what, "give an earlier --since"));
    }
    let tree = until.as_ref().map_or_else(|| zone.snapshot(), |until| history.at(until))?;
    let work = Work::open(&tree)?.until(until.is_some().then_some(end));
    let filter = Filter { since: Some(since), until, ..Filter::default() };
    let mut source = Source {
        zone,
        history,
        tree: &tree,
        work,
        filter,
        names: Names::new(zone, history)?,
        local,
        end,
        people: BTreeSet::new(),
    };

    let decisions = source.decisions()?;
    let shortened_to = source.shorten()?;
    let events = source.events()?;
    source.people = events.iter().filter(|event| event.is_person).map(|event| event.agent.clone()).collect();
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
        now: source.now(&rooms.book, situation)?,
        sessions: source.sessions(&events)?,
        lanes: source.lanes(&present, &events, &decisions)?,
        checkpoints: source.checkpoints()?,
        threads: source.threads(&rooms, &events, shortened_to.unwrap_or(start))?,
        events,
        decisions,
        promises,
    })
}

/// When a period ends that runs `until` then, or to the present.
pub fn end(zone: &Zone, until: Option<&When>) -> Result<Time> {
    until.map_or(Ok(zone.now()), |until| time_of(zone, until))
}

fn time_of(zone: &Zone, when: &When) -> Result<Time> {
    match when {
        When::Time(time) => Ok(*time),
        When::Commit(digits) => match zone.store().find_commit(digits)? {
            Some(commit) => Ok(commit.time),
            None => Err(refuse(format!("there is no commit {digits}"), "`atwz log` lists the commits")),
        },
    }
}

impl Source<'_> {
    /// Moves the period's start up if it holds too much, and returns the new start.
    fn shorten(&mut self) -> Result<Option<Time>> {
        let newest = self.history.log(&Filter { limit: Some(MOST_EVENTS + 1), ..self.filter.clone() })?;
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
        let (mut events, mut firsts) = (Vec::new(), HashMap::<String, String>::new());
        let mut first_of_line = |session: String| {
            if !firsts.contains_key(&session) {
                let outline = self.work.outline(&self.work.line(&session)?)?;
                firsts.insert(
                    session.clone(),
                    outline.map_or(session.clone(), |outline| outline.first.card.id),
                );
            }
            anyhow::Ok(firsts[&session].clone())
        };
        for logged in self.history.log(&Filter { routine: true, ..self.filter.clone() })?.into_iter().rev() {
            let LogItem { commit, time, action, author, .. } = logged.outline(self.zone.store())?;
            if action.kind == Kind::Code {
                continue;
            }
            let is_person = action.actor == Actor::User;
            events.push(Event {
                commit,
                time: (self.local)(time),
                agent: action.actor.agent().map_or(Ok(author), |agent| self.names.of(agent))?,
                is_person,
                session: action
                    .session
                    .filter(|_| is_person && action.kind == Kind::Journal)
                    .map(&mut first_of_line)
                    .transpose()?,
                kind: action.kind,
                summary: if action.kind == Kind::Journal { String::new() } else { action.summary },
                decisions: action.decisions,
                documents: action.documents,
            });
        }
        events.sort_by_key(|event| event.time);
        Ok(events)
    }

    fn decisions(&self) -> Result<Vec<DecisionRow>> {
        let quote = |ids: &[String]| -> Result<Vec<(String, String)>> {
            let mut quoted = Vec::new();
            for id in ids {
                let found = self.history.decisions_with_id(id)?.into_iter().next();
                quoted
                    .push(found.map_or_else(|| (id.clone(), String::new()), |other| (other.id, other.text)));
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
    fn lanes(&self, present: &[Agent], events: &[Event], decisions: &[DecisionRow]) -> Result<Vec<Lane>> {
        let mut lanes = Vec::new();
        for agent in present {
            let checkpoint = Workstation::new(self.tree, agent).checkpoint()?;
            let remark = match checkpoint.objective().map(str::to_owned).or_else(|| checkpoint.headline()) {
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
        for name in events.iter().map(|event| &event.agent).chain(decisions.iter().map(|one| &one.agent)) {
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
