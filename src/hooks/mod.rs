//! What to do, and to answer, at each event.
//!
//! Most events need nothing done. They are answered from one session file, and only the others open the store.

mod context;
mod edits;
mod forewarning;
mod gate;
mod identity;
mod lifecycle;
mod mail;
pub mod run;
mod signing;
mod succession;
mod team;

use std::cell::{OnceCell, RefCell};

use anyhow::Result;

use crate::format::{Time, ZONE_DIR};
use crate::recorder::client::answer::Answer;
use crate::recorder::client::call::Call;
use crate::recorder::client::event::{Effect, Event, Moment, Start, Voice};
use crate::recorder::client::{Client, Clients};
use crate::recorder::session::process::Process;
use crate::recorder::session::{Displaced, Session, Sessions};
use crate::recorder::summons::Summons;
use crate::recorder::{self, Occasion};
use crate::recovery;
use crate::state::hook_errors;
use crate::store::Location;
use crate::zone::Zone;

/// Whether the event alone shows that there is nothing to do, wherever it came from.
pub fn is_irrelevant(event: &Event<'_>) -> bool {
    event.moment == Moment::BeforeTool
        && event.calls.iter().all(|call| match call {
            Call::Shell(line) => !line.contains("atwz") && event.voice.guest().is_none(),
            Call::Spawn(spawn) => spawn.name.is_none(),
            call => !matches!(call, Call::Leave | Call::Edit(_) | Call::Atwz(_)),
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
    /// Lines for the user, whatever the answer is.
    pub remarks: RefCell<Vec<String>>,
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
            remarks: RefCell::default(),
        }
    }

    pub fn answer(&self) -> Result<Answer> {
        self.log_failure(self.track_shell());
        let session = match &self.event.voice {
            Voice::Main | Voice::Named(_) => self.main_conversation(self.event.moment)?,
            Voice::Teammate { id, name, .. } => self.within_session(id, name)?,
            Voice::Subagent { id } => return self.answer_subagent(id),
        };
        let failed = self.event.moment == Moment::TurnFailed;
        let session = match session.failed == failed || self.event.moment == Moment::Idle {
            true => session,
            false => self.sessions.update(&session.key, |session| session.failed = failed)?,
        };
        match self.event.moment {
            Moment::Started(start) => self.start(session, start),
            Moment::Ended { cleared } => self.end(&session, cleared),
            Moment::BeforeTool => self.first_answer(|call| self.before_tool(&session, call)),
            Moment::AfterTool(effect) => self.after_tool(session, effect),
            Moment::ToolFailed => self.note_work(session).map(|_| Answer::Nothing),
            Moment::Prompted => match self.event.prompt.and_then(Summons::read) {
                Some(summons) => self.heed(&session, summons),
                None => self.news(session, Vec::new()),
            },
            Moment::Woken => Ok(Answer::Nothing),
            Moment::Idle => self.gate_teammate(&session),
            Moment::TurnEnded { answer, prolonged } => {
                let session = self.record(session, Occasion::TurnEnd(answer));
                self.log_failure(self.after_turn());
                let session = session?;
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

    /// The zone, if it did more than read session files.
    pub fn opened_zone(&self) -> Option<&Zone> {
        self.zone.get()
    }

    fn answer_subagent(&self, id: &str) -> Result<Answer> {
        let parent = (self.event.moment == Moment::BeforeTool).then(|| self.sessions.get(self.event.session));
        let Some(parent) = parent.flatten() else { return Ok(Answer::Nothing) };
        self.first_answer(|call| match call {
            Call::Shell(line) if line.contains("atwz") => Ok(self
                .member_behind(&parent, id)?
                .map_or(Answer::Nothing, |agent| signing::signed(line, &agent.address()))),
            Call::Edit(path) if path.contains(ZONE_DIR) => {
                Ok(self.guard_subagent(&parent, self.member_behind(&parent, id)?, path))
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
            Call::Shell(line) => Ok(self.before_command(session, line)),
            Call::Edit(path) if path.contains(ZONE_DIR) => Ok(self.guard(session, path)),
            Call::Edit(path) if self.client.listens_before_tool() => {
                Ok(self.forewarn(session, path)?.map_or(Answer::Nothing, Answer::Context))
            }
            Call::Spawn(spawn) => self.before_spawn(session, spawn),
            Call::Atwz(_) => Ok(Answer::Sign(session.signature())),
            // A teammate with a process of its own ends before it can report this call.
            Call::Leave => self.leaves(session).map(|()| Answer::Nothing),
            _ => Ok(Answer::Nothing),
        }
    }

    fn after_tool(&self, session: Session, effect: Effect<'_>) -> Result<Answer> {
        let mut notices = Vec::new();
        for call in self.event.calls.iter().filter(|_| effect != Effect::Failed) {
            match (*call, effect) {
                (Call::Edit(path), _) if path.contains(ZONE_DIR) => {
                    notices.extend(self.save_edit(&session, path)?)
                }
                (Call::Edit(path), _) if !self.client.listens_before_tool() => {
                    notices.extend(self.forewarn(&session, path)?)
                }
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

    /// `notices`, and whatever else the agent has not been told yet.
    fn news(&self, session: Session, mut notices: Vec<String>) -> Result<Answer> {
        if let Some(start) = self.overlooked_start(&session)? {
            return self.greet(&self.sessions.get(&session.key).unwrap_or(session), start);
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
        if !recorder::follows(self.location, &session) {
            return Ok(session);
        }
        recovery::catch_up(self.zone()?, self.client, &session, occasion)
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
            hook_errors::log(self.location, self.now, self.event.name, &error);
        }
    }
}
