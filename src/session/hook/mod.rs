//! What to do, and to answer, at each event.
//!
//! Most events need nothing done. They are answered from one session file, and only the others open the store.

mod context;
mod edits;
mod gate;
mod identity;
mod lifecycle;
mod mail;
mod team;

use std::cell::OnceCell;

use anyhow::Result;

use super::answer::Answer;
use super::call::Call;
use super::client::{Client, Clients};
use super::event::{Effect, Event, Moment, Start, Voice};
use super::process::Process;
use super::recorder::{self, Occasion};
use super::state::{Displaced, Session, Sessions};
use super::{errors, shell};
use crate::model::{Time, ZONE_DIR};
use crate::store::Location;
use crate::zone::Zone;

/// Whether the event alone shows that there is nothing to do, wherever it came from.
pub fn is_irrelevant(event: &Event<'_>) -> bool {
    event.moment == Moment::BeforeTool
        && event.calls.iter().all(|call| match call {
            Call::Shell(line) => !line.contains("atwz"),
            Call::Edit(path) => !path.contains(ZONE_DIR),
            Call::Spawn(spawn) => spawn.name.is_none(),
            call => !matches!(call, Call::Leave),
        })
}

pub struct Hook<'a> {
    clients: Clients,
    client: &'a dyn Client,
    event: &'a Event<'a>,
    location: &'a Location,
    now: Time,
    sessions: Sessions,
    zone: OnceCell<Zone>,
}

impl<'a> Hook<'a> {
    pub fn new(
        clients: Clients,
        client: &'a dyn Client,
        event: &'a Event<'a>,
        location: &'a Location,
        now: Time,
    ) -> Self {
        Self {
            clients,
            client,
            event,
            location,
            now,
            sessions: Sessions::of(location),
            zone: OnceCell::new(),
        }
    }

    pub fn answer(&self) -> Result<Answer> {
        let session = match &self.event.voice {
            Voice::Main | Voice::Named(_) => self.main_conversation(self.event.moment)?,
            Voice::Teammate { id, name, .. } => self.within_session(id, name)?,
            Voice::Subagent => return self.answer_subagent(),
        };
        match self.event.moment {
            Moment::Started(start) => self.start(session, start),
            Moment::Ended { cleared } => self.end(&session, cleared),
            Moment::BeforeTool => self.first_answer(|call| self.before_tool(&session, call)),
            Moment::AfterTool(effect) => self.after_tool(session, effect),
            Moment::ToolFailed => self.note_work(session).map(|_| Answer::Nothing),
            Moment::Prompted => self.news(session, Vec::new()),
            Moment::Woken => Ok(Answer::Nothing),
            Moment::Idle => self.gate_teammate(&session),
            Moment::TurnEnded { answer, prolonged } => {
                let session = self.record(session, Occasion::TurnEnd(answer))?;
                match session.teammate {
                    Some(_) => self.prepare_gate(&session).map(|()| Answer::Nothing),
                    None if prolonged || !self.event.attended => Ok(Answer::Nothing),
                    None => self.gate_session(&session),
                }
            }
            Moment::TurnFailed => self.record(session, Occasion::ApiFailure).map(|_| Answer::Nothing),
            Moment::Compacting => self.record(session, Occasion::Compaction).map(|_| Answer::Nothing),
        }
    }

    /// Whether it did more than read session files.
    pub fn opened_store(&self) -> bool {
        self.zone.get().is_some()
    }

    fn answer_subagent(&self) -> Result<Answer> {
        self.first_answer(|call| match (self.event.moment, call) {
            (Moment::BeforeTool, Call::Edit(path)) => {
                let parent = self.sessions.get(self.event.session);
                Ok(parent.map_or(Answer::Nothing, |parent| self.guard_subagent(&parent, path)))
            }
            _ => Ok(Answer::Nothing),
        })
    }

    fn first_answer(&self, answer: impl Fn(Call<'_>) -> Result<Answer>) -> Result<Answer> {
        let mut answers = self.event.calls.iter().map(|call| answer(*call));
        answers.find(|answer| !matches!(answer, Ok(Answer::Nothing))).unwrap_or(Ok(Answer::Nothing))
    }

    fn before_tool(&self, session: &Session, call: Call<'_>) -> Result<Answer> {
        match call {
            Call::Shell(line) => Ok(self.sign(session, line)),
            Call::Edit(path) => Ok(self.guard(session, path)),
            Call::Spawn(spawn) => self.before_spawn(session, spawn),
            // A teammate with a process of its own ends before it can report this call.
            Call::Leave => self.leaves(session).map(|()| Answer::Nothing),
            _ => Ok(Answer::Nothing),
        }
    }

    fn after_tool(&self, session: Session, effect: Effect<'_>) -> Result<Answer> {
        let mut notices = Vec::new();
        for call in self.event.calls.iter().filter(|_| effect != Effect::Failed) {
            match (*call, effect) {
                (Call::Edit(path), _) => notices.extend(self.save_edit(&session, path)?),
                (Call::Spawn(spawn), _) => self.after_spawn(&session, spawn, effect)?,
                (Call::Message { .. }, _) => self.receipt(&session)?,
                (Call::Leave, _) => self.leaves(&session)?,
                (_, Effect::Stopped { name, description }) => self.stopped(&session, name, description)?,
                _ => {}
            }
        }
        let session = self.note_work(session)?;
        match self.after_nudge(&session)? {
            Answer::Nothing => self.news(session, notices),
            answer => Ok(answer),
        }
    }

    /// A shell that does not show whose it is must name that in its commands.
    fn sign(&self, session: &Session, line: &str) -> Answer {
        let signature = match &session.teammate {
            Some(name) => session.agent().map_or(name.clone(), |agent| agent.address()),
            None if self.client.has_anonymous_shell() => session.signature(),
            None => return Answer::Nothing,
        };
        shell::sign(line, &signature).map_or(Answer::Nothing, Answer::Run)
    }

    /// `notices`, and whatever else the agent has not been told yet.
    fn news(&self, session: Session, mut notices: Vec<String>) -> Result<Answer> {
        if let Some(start) = self.overlooked_start(&session)? {
            return self.greet(&session, start);
        }
        match session.agent() {
            Some(agent) if session.displaced == Displaced::Untold => {
                self.sessions.update(&session.key, |session| session.displaced = Displaced::Told)?;
                notices.push(context::displaced(&agent));
            }
            _ => notices.extend(self.new_mail(&session)?),
        }
        Ok(if notices.is_empty() { Answer::Nothing } else { Answer::Context(notices.join("\n")) })
    }

    /// A start or a compaction after which the session has not been greeted.
    fn overlooked_start(&self, session: &Session) -> Result<Option<Start>> {
        let mut watched = session.watched;
        let compacted =
            session.transcript.as_ref().is_some_and(|file| self.client.has_compacted(file, &mut watched));
        if watched != session.watched || session.ungreeted.is_some() {
            self.sessions.update(&session.key, |it| (it.watched, it.ungreeted) = (watched, None))?;
        }
        if compacted {
            self.record(session.clone(), Occasion::Compaction)?;
        }
        Ok(compacted.then_some(Start::Compacted).or(session.ungreeted))
    }

    fn record(&self, session: Session, occasion: Occasion<'_>) -> Result<Session> {
        if session.active_agent().is_none() {
            return Ok(session);
        }
        recorder::record(self.zone()?, self.client, &session, occasion)
    }

    fn zone(&self) -> Result<&Zone> {
        if let Some(zone) = self.zone.get() {
            return Ok(zone);
        }
        let zone = Zone::open(self.location.worktree(), self.now, None)?;
        Ok(self.zone.get_or_init(|| zone))
    }

    fn process(&self) -> Option<Process> {
        self.event.pid.map(Process::here)
    }

    /// For a step whose failure should not cost the agent the rest of the answer.
    fn log_failure(&self, result: Result<()>) {
        if let Err(error) = result {
            errors::log(self.location, self.now, self.event.name, &error);
        }
    }
}
