//! What to do, and to answer, at each event.
//!
//! Most events need nothing done. They are answered from one session file, and only the others open the store.

mod edits;
mod first_edit;
mod gate;
mod greeting;
mod identity;
mod lifecycle;
mod mail;
mod off_record;
mod powershell;
mod recall;
mod rules;
pub mod run;
mod signing;
mod succession;
mod team;

use std::cell::{OnceCell, RefCell};

use anyhow::Result;

use crate::format::Time;
use crate::recorder::client::{
    Answer, Call, Client, Clients, Event, EventKind, Speaker, StartKind, ToolResult,
};
use crate::recorder::launch_prompt::LaunchPrompt;
use crate::recorder::session::{Displaced, Process, Session, Sessions};
use crate::recorder::{self, Trigger};
use crate::recovery;
use crate::state::hook_errors;
use crate::store::Location;
use crate::zone::Zone;

/// Whether the event alone shows that there is nothing to do, wherever it came from.
pub fn is_irrelevant(event: &Event<'_>) -> bool {
    event.kind == EventKind::BeforeTool
        && event.calls.iter().all(|call| match call {
            Call::Shell(line) => !line.contains("atwz") && event.speaker.guest().is_none(),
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
        if let Some(answer) = self.heed_off_prompt()? {
            return Ok(answer);
        }
        let session = match &self.event.speaker {
            Speaker::Main | Speaker::Named(_) => self.main_conversation(self.event.kind)?,
            Speaker::Teammate { id, name, .. } => self.within_session(id, name)?,
            Speaker::Subagent { id } => return self.answer_subagent(id),
        };
        let failed = self.event.kind == EventKind::TurnFailed;
        let session = match session.failed == failed || self.event.kind == EventKind::Idle {
            true => session,
            false => self.sessions.update(&session.key, |session| session.note_turn_failed(failed))?,
        };
        match self.event.kind {
            EventKind::Started(start) => {
                let answer = self.start(session, start);
                self.log_failure(self.prepare_reminders());
                answer
            }
            EventKind::Ended { cleared } => self.end(&session, cleared),
            EventKind::BeforeTool => self.first_answer(|call| self.before_tool(&session, call)),
            EventKind::AfterTool(result) => {
                Ok(self.with_reminder(&session, self.after_tool(session.clone(), result)?))
            }
            EventKind::ToolFailed => Ok(self.with_reminder(&self.note_work(session)?, Answer::Nothing)),
            EventKind::Prompted => match self.event.prompt.and_then(LaunchPrompt::read) {
                Some(prompt) => self.handle_launch_prompt(&session, prompt),
                None => Ok(self.with_reminder(&session, self.news(session.clone(), Vec::new())?)),
            },
            EventKind::Woken => Ok(Answer::Nothing),
            EventKind::Idle => self.gate_teammate(&session),
            EventKind::TurnEnded { answer, continued } => {
                let session = self.record(session, Trigger::TurnEnd(answer));
                self.log_failure(self.after_turn());
                let session = session?;
                match session.teammate_name() {
                    Some(_) => self.prepare_gate(&session).map(|()| Answer::Nothing),
                    None if continued || !self.event.attended => Ok(Answer::Nothing),
                    None => self.gate_session(&session),
                }
            }
            EventKind::TurnFailed => self.record(session, Trigger::ApiFailure).map(|_| Answer::Nothing),
            EventKind::Compacting => self.record(session, Trigger::Compaction).map(|_| Answer::Nothing),
        }
    }

    /// The zone, if it did more than read session files.
    pub fn opened_zone(&self) -> Option<&Zone> {
        self.zone.get()
    }

    fn answer_subagent(&self, id: &str) -> Result<Answer> {
        let parent =
            (self.event.kind == EventKind::BeforeTool).then(|| self.sessions.get(self.event.session));
        let Some(parent) = parent.flatten() else { return Ok(Answer::Nothing) };
        self.first_answer(|call| match call {
            Call::Shell(line) if line.contains("atwz") => Ok(self
                .member_behind(&parent, id)?
                .map_or(Answer::Nothing, |agent| self.signed(line, &agent.address()))),
            Call::Edit(path) if let Some(path) = self.in_zone(path) => {
                Ok(self.guard_subagent(&parent, self.member_behind(&parent, id)?, &path))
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
            Call::Edit(path) if let Some(path) = self.in_zone(path) => Ok(self.guard(session, &path)),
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

    fn after_tool(&self, session: Session, result: ToolResult<'_>) -> Result<Answer> {
        let mut notices = Vec::new();
        for call in self.event.calls.iter().filter(|_| result != ToolResult::Failed) {
            match (*call, result) {
                (Call::Edit(path), _) if let Some(path) = self.in_zone(path) => {
                    notices.extend(self.save_edit(&session, path)?)
                }
                (Call::Edit(path), _) if !self.client.listens_before_tool() => {
                    notices.extend(self.forewarn(&session, path)?)
                }
                (Call::Spawn(spawn), ToolResult::Spawned { .. }) => {
                    self.after_spawn(&session, spawn, result)?;
                    // One that was a lead before has had them with its brief.
                    if !session.agent().is_some_and(|agent| agent.is_lead()) {
                        notices.push(format!("atwz: you lead a team now. {}", rules::of_a_lead()));
                    }
                }
                (Call::Message { .. }, _) => self.receipt(&session)?,
                (Call::Leave, _) => self.leaves(&session)?,
                (_, ToolResult::Stopped { name, description }) => {
                    self.stopped(&session, name, description)?
                }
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
                self.sessions.update(&session.key, Session::note_told_of_displacement)?;
                notices.push(greeting::displaced(&agent));
            }
            _ => notices.extend(self.new_mail(&session)?),
        }
        Ok(if notices.is_empty() { Answer::Nothing } else { Answer::Context(notices.join("\n")) })
    }

    /// A start or a compaction after which the session has not been greeted.
    fn overlooked_start(&self, session: &Session) -> Result<Option<StartKind>> {
        let mut watched = session.watched;
        let compacted =
            session.transcript.as_ref().is_some_and(|file| self.client.has_compacted(file, &mut watched));
        if watched != session.watched || session.ungreeted.is_some() {
            self.sessions.update(&session.key, |session| {
                session.note_watched(watched);
                session.note_greeted();
            })?;
        }
        if compacted {
            self.record(session.clone(), Trigger::Compaction)?;
        }
        Ok(compacted.then_some(StartKind::Compacted).or(session.ungreeted))
    }

    fn record(&self, session: Session, trigger: Trigger<'_>) -> Result<Session> {
        if !recorder::follows(self.location, &session) {
            return Ok(session);
        }
        recovery::catch_up(self.zone()?, self.client, &session, trigger)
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
