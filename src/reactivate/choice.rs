//! Which line of work `reactivate` takes when it is not told, or is told a branch.

use std::cmp::Reverse;

use anyhow::Result;
use chrono::TimeDelta;
use serde::Serialize;

use crate::format::{Agent, Time, text};
use crate::recorder::session::{Session, Sessions};
use crate::teams;
use crate::work::{Among, LineOfWork, Outline, RecordedSession, Work};
use crate::zone::{Directory, Workstation, Zone};

/// How many lines are looked at in this worktree, on this branch, and anywhere.
const LOOKED_AT: usize = 8;
/// Work that has lain idle for so much longer than the latest has no claim to its worktree or branch.
pub const STALE: TimeDelta = TimeDelta::days(14);
/// Unfinished work comes first unless the user has since gone on with other things for this long.
const SAME_STRETCH: TimeDelta = TimeDelta::hours(24);

/// A line of work that could be brought back. A team is one, by its lead.
#[derive(Clone, Serialize)]
pub struct Candidate {
    /// What `reactivate` takes to mean it.
    pub name: String,
    pub title: String,
    pub branch: Option<String>,
    pub last: Time,
    /// Whether it was killed, or stopped in the middle of a turn.
    pub interrupted: bool,
    pub running: bool,
    /// The name of the person whose work it is, unless that is the user.
    pub whose: Option<String>,
    #[serde(skip)]
    pub line: LineOfWork,
    /// Its last session that was no teammate's conversation.
    #[serde(skip)]
    pub session: Option<RecordedSession>,
}

/// The candidates, the likeliest first.
pub struct Ranking {
    pub candidates: Vec<Candidate>,
    /// Whether the second has as good a claim as the first.
    pub is_unclear: bool,
}

pub struct Chooser<'a> {
    zone: &'a Zone,
    work: &'a Work<'a, 'a>,
    running: Vec<Session>,
}

impl<'a> Chooser<'a> {
    /// `own` is the session that asks, which is in nobody's way.
    pub fn new(zone: &'a Zone, work: &'a Work<'a, 'a>, own: Option<&Session>) -> Self {
        let mut running = Sessions::of(zone.store().location()).all();
        running.retain(|session| {
            session.is_running() && own.is_none_or(|own| own.key != session.key && !own.runs_with(session))
        });
        Self { zone, work, running }
    }

    /// The user's work that is not running comes first: that of this worktree, of this branch, and then the latest.
    pub fn rank(&self, wanted: impl Fn(&Candidate) -> bool) -> Result<Ranking> {
        let (place, branch) = (self.zone.store().place(), self.zone.store().code_branch());
        let is_mine = |session: &RecordedSession| session.is_plain() && self.work.is_mine(session);
        let mut outlines = Vec::new();
        for among in [Some(Among::Place(&place)), branch.as_deref().map(Among::Branch), Some(Among::All)]
            .into_iter()
            .flatten()
        {
            outlines.extend(self.work.recent(among, LOOKED_AT + self.running.len(), is_mine)?);
        }
        outlines.extend(self.work.recent(Among::All, LOOKED_AT, RecordedSession::is_plain)?);
        let mut candidates = self.with_agents(outlines)?;
        candidates.retain(wanted);
        let is_free = |it: &Candidate| it.whose.is_none() && !it.running;
        let Some(latest) = candidates.iter().filter(|it| is_free(it)).map(|it| it.last).max() else {
            candidates.sort_by_key(|it| (it.whose.is_some(), Reverse(it.last)));
            return Ok(Ranking { candidates, is_unclear: false });
        };
        let known_distance = |it: &Candidate| match it.session.as_ref().map(|session| &session.card) {
            _ if latest - it.last > STALE => Some(2),
            None => None,
            Some(card) if card.place.as_ref() == Some(&place) => Some(0),
            Some(card) if card.branch.is_some() && card.branch == branch => Some(1),
            Some(_) => Some(2),
        };
        // An agent that has only ever run commands belongs to no worktree, so it competes with the nearest work.
        let nearest =
            candidates.iter().filter(|it| is_free(it)).filter_map(known_distance).min().unwrap_or(0);
        let distance = |it: &Candidate| known_distance(it).unwrap_or(nearest);
        let mut ranked = Vec::new();
        for candidate in &candidates {
            let rivals = candidates.iter().filter(|it| is_free(it) && distance(it) == distance(candidate));
            let is_recent =
                rivals.map(|it| it.last).max().is_none_or(|newest| newest - candidate.last <= SAME_STRETCH);
            let is_unfinished = is_free(candidate) && is_recent && self.is_unfinished(candidate)?;
            let is_off_branch =
                distance(candidate) == 0 && candidate.branch.is_some() && candidate.branch != branch;
            let claim = (
                candidate.whose.is_some(),
                candidate.running,
                distance(candidate),
                !is_unfinished,
                !is_recent,
                is_off_branch,
            );
            ranked.push((claim, candidate.clone()));
        }
        let is_team = |it: &Candidate| it.line.agent.as_ref().is_some_and(Agent::is_lead);
        ranked.sort_by_key(|(claim, it)| (*claim, Reverse((it.last, it.session.is_some(), is_team(it)))));
        let is_unclear = match &ranked[..] {
            [(first, _), (second, _), ..] if first == second => true,
            // Finished work is at hand, and interrupted work further off.
            [(_, first), rest @ ..] => {
                !first.interrupted
                    && rest.iter().any(|(_, it)| is_free(it) && it.interrupted && it.last > first.last)
            }
            [] => false,
        };
        Ok(Ranking { candidates: ranked.into_iter().map(|(_, candidate)| candidate).collect(), is_unclear })
    }

    /// The latest work on a branch: the user's own if there is any.
    pub fn on_branch(&self, branch: &str) -> Result<Option<Candidate>> {
        let mut outlines =
            self.work.recent(Among::Branch(branch), LOOKED_AT, |session| self.work.is_mine(session))?;
        outlines.extend(self.work.recent(Among::Branch(branch), 1, |_| true)?);
        let mut candidates = Vec::new();
        for outline in outlines {
            candidates.extend(match &outline.line.agent {
                Some(agent) => Some(self.of_agent(&agent.team().map_or(agent.clone(), |team| team.lead()))?),
                None if outline.line.is_an_agents() => None,
                None => Some(self.of_outline(outline)?),
            });
        }
        Ok(candidates.into_iter().min_by_key(|it| (it.whose.is_some(), it.running, Reverse(it.last))))
    }

    /// The user's work that was interrupted lately and is not running, the latest first.
    pub fn interrupted(&self) -> Result<Vec<Candidate>> {
        let since = self.zone.now() - STALE;
        let is_mine = |session: &RecordedSession| {
            session.is_plain() && session.card.was_interrupted() && self.work.is_mine(session)
        };
        let mut candidates =
            self.with_agents(self.work.recent(Among::Since(since), usize::MAX, is_mine)?)?;
        candidates.retain(|it| it.interrupted && !it.running && it.whose.is_none() && it.last > since);
        candidates.sort_by_key(|it| Reverse(it.last));
        Ok(candidates)
    }

    pub fn of_line(&self, line: &LineOfWork) -> Result<Option<Candidate>> {
        match &line.agent {
            Some(agent) => self.of_agent(agent).map(Some),
            None => self.work.outline(line)?.map(|outline| self.of_outline(outline)).transpose(),
        }
    }

    /// The last thing that was said in it.
    pub fn last_words(&self, candidate: &Candidate) -> Result<String> {
        Ok(self.work.digest(&candidate.line)?.last_step().unwrap_or_default().to_owned())
    }

    fn is_unfinished(&self, candidate: &Candidate) -> Result<bool> {
        Ok(candidate.interrupted
            || (candidate.session.is_some() && !self.work.digest(&candidate.line)?.tasks.is_empty()))
    }

    /// A candidate for each of these lines, once, and for each lead and solo agent.
    fn with_agents(&self, outlines: Vec<Outline>) -> Result<Vec<Candidate>> {
        let mut candidates: Vec<Candidate> = Vec::new();
        for outline in outlines {
            if candidates.iter().all(|known| known.line != outline.line) {
                candidates.push(self.of_outline(outline)?);
            }
        }
        for agent in Directory::read(self.work.zone())?
            .agents()
            .iter()
            .filter(|agent| !matches!(agent, Agent::Member(..)))
        {
            if !teams::is_disbanded(self.work.zone(), agent)? {
                candidates.push(self.of_agent(agent)?);
            }
        }
        Ok(candidates)
    }

    fn of_outline(&self, outline: Outline) -> Result<Candidate> {
        let is_in_it = |session: &Session| {
            session.plain_line().is_some_and(|id| self.work.line(id).is_ok_and(|it| it == outline.line))
        };
        Ok(Candidate {
            name: outline.name(),
            running: self.running.iter().any(is_in_it),
            whose: self.work.other_person_of(&outline.last)?,
            branch: outline.last.card.branch.clone(),
            last: outline.last.card.last,
            interrupted: outline.last.card.was_interrupted(),
            title: outline.title,
            line: outline.line,
            session: Some(outline.last),
        })
    }

    /// An agent is the user's if they have ever worked as it, and is as recent as their own last work as it.
    fn of_agent(&self, agent: &Agent) -> Result<Candidate> {
        let (tree, line) = (self.work.zone(), self.work.line_of_agent(agent)?);
        let directory = Directory::read(tree)?;
        let is_with_it = |other: &Agent| other == agent || (agent.is_lead() && other.team() == agent.team());
        let (mut mine, mut others) = (None, None);
        for member in directory.agents().iter().filter(|other| is_with_it(other)) {
            let mut signs: Vec<(Time, Option<String>)> = Vec::new();
            for (identity, time) in self.work.actors(member)? {
                signs.push((time, self.work.name_unless_mine(&identity)));
            }
            if let Some(outline) = self.work.outline(&self.work.line_of_agent(member)?)? {
                signs.push((outline.last.card.last, self.work.other_person_of(&outline.last)?));
            }
            mine = mine.max(signs.iter().filter(|(_, other)| other.is_none()).map(|(time, _)| *time).max());
            others = others.max(signs.into_iter().filter(|(_, other)| other.is_some()).max());
        }
        let session = self.work.last_main_session(&line)?;
        mine = mine.max(session.as_ref().map(|session| session.card.last));
        let (role, workstation) = (teams::role(tree, agent)?, Workstation::new(tree, agent));
        let (last, whose) = match (mine, others) {
            (Some(time), _) => (time, None),
            (None, Some(other)) => other,
            (None, None) => (
                workstation.stamp()?.map(|stamp| stamp.at).unwrap_or_default(),
                self.work.other_author_of(&role)?,
            ),
        };
        Ok(Candidate {
            name: directory.spelling(agent),
            title: text::cut(&text::one_line(&workstation.checkpoint()?.aim().unwrap_or(role)), 120),
            branch: session.as_ref().and_then(|session| session.card.branch.clone()),
            last,
            interrupted: session.as_ref().is_some_and(|session| session.card.was_interrupted()),
            running: self.running.iter().any(|session| session.agent().as_ref().is_some_and(is_with_it)),
            whose,
            line,
            session,
        })
    }
}
