//! Lines of work, and the sessions that they are made of.
//!
//! A line of work is one task, from its first request to its end. A new session begins one, and a
//! session that carries on joins one. An agent is a line with a name and a workstation. Everything
//! that asks what belongs to a task, or whose it is, asks [`Work`].

mod authors;
mod catalog;
mod digest_cache;
mod entries;
mod listing;
mod paths;
mod plain_folder;

use std::cell::OnceCell;

use anyhow::Result;

use self::catalog::Catalog;
pub use self::catalog::RecordedSession;
pub use self::digest_cache::cache_file;
use crate::format::id::{self, Fit};
use crate::format::journal::Card;
use crate::format::{Agent, SessionDir, Time, WorkFile};
use crate::store::{People, Snapshot};

/// Starts the id of an agent's line. No client starts a session's id so.
const AGENTS_LINE: char = '@';

/// All the work that this clone knows of: the record, and the sessions that are shared on the branch.
pub struct Work<'a, 's> {
    zone: &'a Snapshot<'s>,
    catalog: Catalog,
    /// For a view of the past, the time after which nothing has happened yet.
    until: Option<Time>,
    people: OnceCell<People>,
    agents: OnceCell<Vec<LineOfWork>>,
    has_noted_authors: std::cell::Cell<bool>,
}

/// Where sessions are looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sources {
    /// The record and the branch.
    All,
    /// Only the branch, which is what others can see.
    Branch,
}

/// Names one line of work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineOfWork {
    /// The id that a session which joins it is given, and then any others that it has gone by.
    ids: Vec<String>,
    pub agent: Option<Agent>,
}

/// A line of work, with the sessions at its two ends.
pub struct Outline {
    pub line: LineOfWork,
    pub first: RecordedSession,
    pub last: RecordedSession,
    pub sessions: usize,
    /// Its first request or plan that names a task.
    pub title: String,
}

impl LineOfWork {
    pub fn of_agent(zone: &Snapshot, agent: &Agent) -> Result<Self> {
        let words = |agent: &Agent, file| {
            let file = zone.text(&agent.file(file))?.unwrap_or_default();
            anyhow::Ok(file.split_whitespace().map(str::to_owned).collect::<Vec<_>>())
        };
        let mut ids = words(agent, WorkFile::ID)?;
        // One that was made by hand, or in format 1, has no id, and is known by the folders that it has had.
        if ids.is_empty() {
            ids = [vec![agent.dir().to_string()], words(agent, WorkFile::FORMER_HOMES)?].concat();
            if let Agent::Member(team, _) = agent {
                let own = ids.clone();
                for former_team in words(&team.lead(), WorkFile::FORMER_HOMES)? {
                    ids.extend(
                        own.iter()
                            .filter_map(|home| Some(format!("{former_team}/{}", home.split_once('/')?.1))),
                    );
                }
            }
        }
        Ok(Self {
            ids: ids.iter().map(|id| format!("{AGENTS_LINE}{id}")).collect(),
            agent: Some(agent.clone()),
        })
    }

    pub fn id(&self) -> &str {
        &self.ids[0]
    }

    pub fn has_id(&self, id: &str) -> bool {
        self.ids.iter().any(|own| own == id)
    }

    /// Whether it is an agent's, though that agent's workstation may be gone.
    pub fn is_an_agents(&self) -> bool {
        self.id().starts_with(AGENTS_LINE)
    }

    /// The ids, as the catalog's queries take them.
    fn as_json(&self) -> String {
        serde_json::Value::from(self.ids.clone()).to_string()
    }
}

impl Outline {
    /// What commands call it: its agent's address, or the start of its first session's id.
    pub fn name(&self) -> String {
        self.line.agent.as_ref().map_or_else(|| self.first.short_id().to_owned(), Agent::address)
    }

    /// The last session's card, with the line's title and start.
    pub fn card(&self) -> Card {
        Card { title: self.title.clone(), started: self.first.card.started, ..self.last.card.clone() }
    }
}

impl<'a, 's> Work<'a, 's> {
    pub fn open(zone: &'a Snapshot<'s>) -> Result<Self> {
        Self::open_within(zone, Sources::All)
    }

    pub fn open_within(zone: &'a Snapshot<'s>, sources: Sources) -> Result<Self> {
        let catalog = match sources {
            Sources::All => Catalog::open(zone.store())?,
            Sources::Branch => Catalog::of_branch(zone.store())?,
        };
        Ok(Self {
            zone,
            catalog,
            until: None,
            people: OnceCell::new(),
            agents: OnceCell::new(),
            has_noted_authors: false.into(),
        })
    }

    /// The same work as it stood at a time. `None` is the present.
    pub fn until(self, until: Option<Time>) -> Self {
        Self { until, ..self }
    }

    pub fn zone(&self) -> &'a Snapshot<'s> {
        self.zone
    }

    pub fn is_present(&self) -> bool {
        self.until.is_none()
    }

    pub fn line_of_agent(&self, agent: &Agent) -> Result<LineOfWork> {
        agent.plain_line().map_or_else(|| LineOfWork::of_agent(self.zone, agent), |id| self.line(id))
    }

    pub fn line_of(&self, session: &RecordedSession) -> Result<LineOfWork> {
        self.line_with_id(&session.line)
    }

    /// The line that goes by this id now, or that the line with this id has become part of.
    pub fn line(&self, id: &str) -> Result<LineOfWork> {
        let member = self.catalog.sessions("id = ?1 OR joins = ?1 LIMIT 1", [id])?.pop();
        let is_a_root = id.starts_with(AGENTS_LINE);
        self.line_with_id(member.as_ref().filter(|_| !is_a_root).map_or(id, |member| &member.line))
    }

    fn line_with_id(&self, id: &str) -> Result<LineOfWork> {
        let plain = LineOfWork { ids: vec![id.to_owned()], agent: None };
        if !plain.is_an_agents() {
            return Ok(plain);
        }
        if self.agents.get().is_none() {
            let lines = self.zone.workstations()?.into_iter().map(|agent| self.line_of_agent(&agent));
            let _ = self.agents.set(lines.collect::<Result<_>>()?);
        }
        Ok(self.agents.get().into_iter().flatten().find(|line| line.has_id(id)).cloned().unwrap_or(plain))
    }

    /// The session whose folder has exactly this id.
    pub fn session(&self, id: &str) -> Result<Option<RecordedSession>> {
        Ok(self.catalog.sessions("id = ?", [id])?.pop())
    }

    /// The session whose id starts with `typed`. Of a session with several folders, it is the last.
    pub fn session_named(&self, typed: &str) -> Result<Option<RecordedSession>> {
        let condition = "id >= ?1 AND id < ?1 || char(1114111) AND ?1 != '' ORDER BY instr(id, '.') > 0, last DESC LIMIT 50";
        let found = self.catalog.sessions(condition, [typed.trim()])?;
        let client_id = |session: &RecordedSession| SessionDir::client_id(&session.card.id).to_owned();
        let fit = |session: &RecordedSession| {
            Some(if client_id(session).eq_ignore_ascii_case(typed) { Fit::Whole } else { Fit::Part })
        };
        id::pick(found, ("session", typed), fit, client_id)
    }

    /// Every folder of a client's session: its own, and those of the teammates within it.
    pub fn folders_of(&self, client_id: &str) -> Result<Vec<RecordedSession>> {
        let mut found = self.catalog.sessions("id >= ?1 AND id < ?1 || '/' ORDER BY started", [client_id])?;
        found.retain(|session| SessionDir::client_id(&session.card.id) == client_id);
        Ok(found)
    }

    /// The sessions of a line, in the order in which they joined it.
    pub fn sessions(&self, line: &LineOfWork) -> Result<Vec<RecordedSession>> {
        self.sessions_after(line, i64::MIN)
    }

    /// Those of them that have an entry with a higher order than this.
    fn sessions_after(&self, line: &LineOfWork, order: i64) -> Result<Vec<RecordedSession>> {
        let condition = format!("{OF_LINE} AND last_order > ?3 ORDER BY started, depth, id");
        self.catalog.sessions(&condition, (line.as_json(), self.horizon(), order))
    }

    /// `None` for a line that has no session, such as that of an agent which only ever ran commands.
    pub fn outline(&self, line: &LineOfWork) -> Result<Option<Outline>> {
        let pick = |rest: &str| {
            let found =
                self.catalog.sessions(&format!("{OF_LINE} {rest} LIMIT 1"), (line.as_json(), self.horizon()));
            anyhow::Ok(found?.pop().map(|session| self.as_it_was(session)))
        };
        let Some(last) = pick("ORDER BY last_order DESC, depth DESC")? else { return Ok(None) };
        let first = pick("ORDER BY depth, started")?.unwrap_or_else(|| last.clone());
        let title = self.title(line, &first)?;
        let sessions = self.catalog.count(OF_LINE, (line.as_json(), self.horizon()))?;
        Ok(Some(Outline { line: line.clone(), first, last, sessions, title }))
    }

    /// The user's last session in a line that had a conversation of its own.
    pub fn last_main_session(&self, line: &LineOfWork) -> Result<Option<RecordedSession>> {
        let (condition, mut found) = (format!("{OF_LINE} ORDER BY last_order DESC, depth DESC"), None);
        self.catalog.each_session(&condition, (line.as_json(), self.horizon()), |session| {
            found = Some(session).filter(|session| !session.is_within_another() && self.is_mine(session));
            found.is_none()
        })?;
        Ok(found)
    }

    /// The lines that were last at work, newest first: at most `limit`, of those with a session that is `wanted`.
    pub fn recent(
        &self,
        among: Among<'_>,
        limit: usize,
        wanted: impl Fn(&RecordedSession) -> bool,
    ) -> Result<Vec<Outline>> {
        let (test, value): (&str, rusqlite::types::Value) = match among {
            Among::All => ("last > ?1", i64::MIN.into()),
            Among::Since(time) => ("last > ?1", time.timestamp_millis().into()),
            Among::Interrupted(time) => (
                "last > ?1 AND (card ->> 'mid_turn' OR card ->> 'end' = 'killed')",
                time.timestamp_millis().into(),
            ),
            Among::Place(place) => ("place = ?1", place.to_owned().into()),
            Among::Branch(branch) => ("branch = ?1", branch.to_owned().into()),
        };
        let condition = format!("{test} AND +started <= ?2 ORDER BY last DESC, last_order DESC");
        let mut lines: Vec<String> = Vec::new();
        let mut listed = std::collections::HashSet::new();
        self.catalog.each_session(&condition, (value, self.horizon()), |session| {
            if lines.len() < limit && !listed.contains(&session.line) && wanted(&session) {
                listed.insert(session.line.clone());
                lines.push(session.line);
            }
            lines.len() < limit
        })?;
        let mut outlines: Vec<Outline> = Vec::new();
        for id in lines {
            let line = self.line_with_id(&id)?;
            if line.agent.is_none() || outlines.iter().all(|known| known.line != line) {
                outlines.extend(self.outline(&line)?);
            }
        }
        Ok(outlines)
    }

    pub fn has_sessions(&self) -> Result<bool> {
        Ok(!self.catalog.sessions("true LIMIT 1", [])?.is_empty())
    }

    /// Every session, the last at work first.
    pub fn all_sessions(&self) -> Result<Vec<RecordedSession>> {
        self.catalog.sessions("started <= ? ORDER BY last DESC, last_order DESC", [self.horizon()])
    }

    /// The cards of the record's sessions that were last at work.
    pub fn latest_own_cards(&self, limit: usize) -> Result<Vec<Card>> {
        let condition = format!("private_dir IS NOT NULL ORDER BY last DESC, last_order DESC LIMIT {limit}");
        Ok(self.catalog.sessions(&condition, [])?.into_iter().map(|session| session.card).collect())
    }

    /// The sessions of the record that `share --always on` has yet to bring up to date on the branch.
    pub fn due_to_be_shared(&self) -> Result<Vec<RecordedSession>> {
        self.catalog.sessions("is_due ORDER BY last", [])
    }

    fn as_it_was(&self, mut session: RecordedSession) -> RecordedSession {
        if let Some(until) = self.until.filter(|until| *until < session.card.last) {
            session.card = Card { last: until, mid_turn: false, end: None, ..session.card };
        }
        session
    }

    fn horizon(&self) -> i64 {
        self.until.map_or(i64::MAX, |until| until.timestamp_millis() + 999)
    }
}

/// Which sessions [`Work::recent`] looks through.
#[derive(Clone, Copy)]
pub enum Among<'a> {
    All,
    /// Those that were at work after this time.
    Since(Time),
    /// The same, if their cards say that they [were interrupted](Card::was_interrupted).
    Interrupted(Time),
    /// Those of one worktree of one clone.
    Place(&'a str),
    Branch(&'a str),
}

/// The sessions of the line `?1` that had started by `?2`.
const OF_LINE: &str = "line IN (SELECT value FROM json_each(?1)) AND +started <= ?2";
