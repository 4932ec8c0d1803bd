//! How the agents are doing: the facts that a lead or the user acts on.

mod overlap;
pub mod remarks;
pub mod request;
pub mod text;

use std::collections::BTreeMap;

use anyhow::Result;
use chrono::TimeDelta;
use serde::Serialize;

pub use self::overlap::Overlap;
use crate::audit::lines::{LineState, Lines};
use crate::documents::{Document, Rooms, rules};
use crate::format::checkpoint::Topic;
use crate::format::journal::Card;
use crate::format::team::roster::MemberStatus;
use crate::format::{Actor, Agent, Checkpoint, Team, Time, WorkFile, markdown};
use crate::work::{Among, Outline, RecordedSession, Work};
use crate::zone::Workstation;
use crate::zone::directory::roster::Member;
use crate::zone::workstation::promises::{self, OwedPromise};
use crate::zone::workstation::tasks::open_tasks;

/// A checkpoint older than this is stale, and an agent without any sign of life for as long is silent.
const QUIET_SPELL: TimeDelta = TimeDelta::hours(24);

const MOST_SESSIONS: usize = 5;

#[derive(Serialize)]
pub struct Overview {
    /// Each lead before its teammates.
    pub agents: Vec<AgentStatus>,
    pub overlaps: Vec<Overlap>,
    pub overdue_promises: Vec<OwedPromise>,
    pub overdue_documents: Vec<Document>,
    /// Documents that wait for the user, or for a taker to be named.
    pub for_user: Vec<Document>,
    /// Files that could not be understood, each with its line and the cause.
    pub problems: Vec<String>,
}

/// How one agent is doing.
#[derive(Serialize)]
pub struct AgentStatus {
    pub name: Agent,
    pub team: Option<Team>,
    pub status: MemberStatus,
    pub objective: Option<String>,
    /// All that its checkpoint says under that heading.
    #[serde(skip)]
    pub whole_objective: Option<String>,
    /// With no checkpoint, the title of its last session.
    #[serde(skip)]
    pub last_asked: Option<String>,
    /// The first thing that its checkpoint has in flight, and has not ticked.
    pub next: Option<String>,
    /// The other machine on which it seems to be at work.
    pub running_on: Option<String>,
    pub checkpoint_at: Option<Time>,
    pub stale: bool,
    /// No checkpoint, journal entry, document or receipt has come from it for a day.
    pub silent: bool,
    pub blockers: Vec<String>,
    /// Those that wait for it, the oldest first.
    pub documents: Vec<Document>,
    pub open_tasks: usize,
    pub open_promises: usize,
    pub unacknowledged_rules: usize,
    /// Its place on the roster, if it is a teammate.
    #[serde(skip)]
    pub member: Option<Member>,
    #[serde(skip)]
    files: Vec<String>,
}

impl Overview {
    /// The whole zone, or one team, as it stood at `now`.
    pub fn read(work: &Work, team: Option<&Team>, now: Time) -> Result<Self> {
        let tree = work.zone();
        let rooms = Rooms::read(tree, *now.offset())?;
        let in_view = |other: Option<&Team>| team.is_none() || other == team;
        let rosters = || rooms.book.rosters.iter().filter(|roster| in_view(Some(&roster.team)));
        let mut problems: Vec<String> = rosters().filter_map(|roster| roster.problem()).collect();
        let ledgers = rosters().map(|roster| Ok((&roster.team, rules::standing(tree, &roster.team)?)));
        let ledgers: BTreeMap<_, _> = ledgers.collect::<Result<_>>()?;
        let (mut agents, mut overdue_promises) = (Vec::new(), Vec::new());
        let is_over = |agent: &Agent| {
            team.is_none() && rosters().any(|it| it.disbanded && Some(&it.team) == agent.team())
        };
        for agent in rooms.book.agents().filter(|agent| in_view(agent.team()) && !is_over(agent)) {
            let owed = promises::owed(tree, [agent], now)?;
            let rules = agent.team().and_then(|team| ledgers.get(team)).into_iter().flatten();
            agents.push(AgentStatus {
                open_promises: owed.len(),
                unacknowledged_rules: rules.filter(|rule| rule.awaits(agent)).count(),
                ..AgentStatus::read(work, &rooms, agent, now, &mut problems)?
            });
            overdue_promises.extend(owed.into_iter().filter(|owed| owed.overdue));
        }
        let left = rosters().flat_map(|roster| &roster.left);
        overdue_promises.extend(promises::owed(tree, left, now)?.into_iter().filter(|owed| owed.overdue));
        let concerns_view = |document: &&Document| {
            let mut parties = document.recipients.iter().chain([&document.sender]);
            in_view(document.team.as_ref())
                || parties.any(|party| in_view(party.agent().and_then(Agent::team)))
        };
        let documents = || rooms.documents.iter().filter(concerns_view);
        problems.extend(documents().filter_map(Document::problem));
        Ok(Self {
            overlaps: overlap::among(&agents),
            agents,
            overdue_promises,
            overdue_documents: documents().filter(|document| document.is_overdue(now)).cloned().collect(),
            for_user: documents()
                .filter(|document| document.awaits(&Actor::User) || document.lacks_taker())
                .cloned()
                .collect(),
            problems,
        })
    }
}

impl AgentStatus {
    fn read(
        work: &Work,
        rooms: &Rooms,
        agent: &Agent,
        now: Time,
        problems: &mut Vec<String>,
    ) -> Result<Self> {
        let (tree, line) = (work.zone(), work.line_of_agent(agent)?);
        let workstation = Workstation::new(tree, agent);
        let recovered = workstation.recover()?;
        let path = agent.file(WorkFile::CHECKPOINT);
        problems.extend(
            recovered.damage.map(|damage| format!("{path}: {damage}; its last readable version is used")),
        );
        let (checkpoint, checkpoint_at) = (recovered.checkpoint, recovered.stamp.map(|stamp| stamp.at));
        let member = rooms.book.rosters.iter().find_map(|roster| roster.member(agent));
        let status = member.map(|member| member.status).unwrap_or_default();
        let actor = Actor::from(agent);

        // A teammate that never saved is judged from its spawn. Nothing says when others began.
        let is_old = |time: Option<Time>| time.is_some_and(|time| now - time > QUIET_SPELL);
        let spawned_at = member.and_then(|member| member.spawned_at);
        let stale = status.is_awake() && is_old(checkpoint_at.or(spawned_at));
        let sent = rooms
            .documents
            .iter()
            .filter(|document| document.sender.is(&actor))
            .filter_map(|document| document.date);
        let last_sign = sent
            .chain(checkpoint_at)
            .chain(spawned_at)
            .chain(member.and_then(|member| member.confirmed_at))
            .max();
        let silent =
            stale && is_old(last_sign) && work.entries_since(&line, now - QUIET_SPELL, 1)?.is_empty();

        Ok(Self {
            name: agent.clone(),
            team: agent.team().cloned(),
            status,
            objective: aim(&checkpoint),
            whole_objective: checkpoint.objective().map(str::to_owned).or_else(|| aim(&checkpoint)),
            last_asked: if checkpoint.is_empty() {
                work.outline(&line)?.map(|outline| outline.last.card.title).filter(|title| !title.is_empty())
            } else {
                None
            },
            next: next_step(&checkpoint),
            running_on: work.running_elsewhere(&line, now)?,
            checkpoint_at,
            stale,
            silent,
            blockers: checkpoint.blockers(),
            documents: rooms.documents.iter().filter(|document| document.awaits(&actor)).cloned().collect(),
            open_tasks: open_tasks(tree, agent)?.len(),
            open_promises: 0,
            unacknowledged_rules: 0,
            member: member.cloned(),
            files: checkpoint.files(),
        })
    }
}

/// What a checkpoint is about. Without an objective that may be its first step, but not one that is done.
pub fn aim(checkpoint: &Checkpoint) -> Option<String> {
    checkpoint.aim().and_then(|aim| unless_done(&aim)).or_else(|| next_step(checkpoint))
}

pub fn next_step(checkpoint: &Checkpoint) -> Option<String> {
    let steps = checkpoint.items(Topic::Next);
    // A line that ends in a colon only introduces the steps.
    steps.iter().filter_map(|step| unless_done(step)).find(|step| !step.ends_with(':'))
}

/// A step without its box, unless it is ticked or struck out.
fn unless_done(step: &str) -> Option<String> {
    let is_marked_done = step.starts_with(['✓', '✔', '✅', '☑']) || step.starts_with("~~");
    match markdown::item(step).filter(|item| item.checked.is_some()) {
        Some(boxed) => (boxed.checked == Some(false)).then(|| boxed.text.to_owned()),
        None => (!is_marked_done).then(|| step.to_owned()),
    }
}

/// Where a line of work that is no agent's stands.
#[derive(Serialize)]
pub struct LineStatus {
    /// As much of its id as commands need.
    pub name: String,
    #[serde(flatten)]
    pub card: Card,
    pub state: LineState,
    /// Its first open task.
    pub next: Option<String>,
    /// The name of the person whose work it is, unless that is the user.
    pub whose: Option<String>,
}

/// The lines that are no agent's, and were at work in the last day.
pub fn sessions(lines: &Lines, now: Time) -> Result<Vec<LineStatus>> {
    let work = lines.work;
    let underway = |outline: Outline| {
        let next = lines.open_tasks(&outline.line)?.into_iter().next();
        Ok(LineStatus {
            name: lines.name(&outline)?,
            state: lines.state(&outline)?,
            card: outline.card(),
            next,
            whose: work.other_person_of(&outline.last)?,
        })
    };
    let recent = work.recent(Among::Since(now - QUIET_SPELL), MOST_SESSIONS, RecordedSession::is_plain)?;
    recent.into_iter().map(underway).collect()
}
