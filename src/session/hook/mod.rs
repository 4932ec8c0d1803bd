//! `atwz hook`: one entry for every event.
//!
//! Most events need nothing done. They are answered from the payload and one session file, and only
//! the others open the store.

mod answer;
mod context;
mod edits;
mod gate;
mod identity;
mod lifecycle;
mod mail;
mod payload;
mod team;

use std::cell::OnceCell;

use anyhow::Result;

pub use self::answer::Answer;
pub use self::gate::Gate;
pub use self::identity::confirm_posthumously;
pub use self::mail::Mentioned;
pub use self::payload::Payload;

use self::identity::Who;
use self::payload::Event;
use super::call::Call;
use super::recorder::{self, Occasion};
use super::state::{Displaced, Session, Sessions};
use super::{errors, shell};
use crate::clients::claude::{Claude, Process};
use crate::model::{Time, ZONE_DIR};
use crate::store::Location;
use crate::zone::Zone;

/// What the hook's process was started with.
pub struct Surroundings {
    pub now: Time,
    /// The client's process id.
    pub pid: Option<i32>,
    pub tmux_pane: Option<String>,
    /// Under `claude -p` there are no teams, and nobody to keep waiting for a checkpoint.
    pub headless: bool,
}

/// Whether the payload alone shows that there is nothing to do, wherever it came from.
pub fn is_irrelevant(payload: &Payload) -> bool {
    payload.hook_event_name == "PreToolUse"
        && match payload.call() {
            Call::Shell(line) => !line.contains("atwz"),
            Call::Edit(path) => !path.contains(ZONE_DIR),
            Call::Spawn(spawn) => spawn.name.is_none(),
            call => !matches!(call, Call::Leave),
        }
}

pub struct Hook<'a> {
    payload: &'a Payload,
    location: &'a Location,
    surroundings: &'a Surroundings,
    sessions: Sessions,
    zone: OnceCell<Zone>,
}

impl<'a> Hook<'a> {
    pub fn new(payload: &'a Payload, location: &'a Location, surroundings: &'a Surroundings) -> Self {
        Self { payload, location, surroundings, sessions: Sessions::of(location), zone: OnceCell::new() }
    }

    pub fn answer(&self) -> Result<Answer> {
        let Some(event) = self.payload.event()? else {
            return Ok(Answer::Nothing);
        };
        match self.identify(event)? {
            Who::Conversation(session) => self.answer_to(event, *session),
            Who::Subagent(parent) => Ok(match (event, self.payload.call(), parent) {
                (Event::PreToolUse, Call::Edit(path), Some(parent)) => self.guard_subagent(&parent, path),
                _ => Answer::Nothing,
            }),
        }
    }

    /// Whether it did more than read session files.
    pub fn opened_store(&self) -> bool {
        self.zone.get().is_some()
    }

    fn answer_to(&self, event: Event, session: Session) -> Result<Answer> {
        let answer = self.payload.last_assistant_message.as_deref();
        match event {
            Event::SessionStart => self.start(session),
            Event::SessionEnd => self.end(&session),
            Event::PreToolUse => self.before_tool(&session),
            Event::PostToolUse => self.after_tool(session),
            Event::PostToolUseFailure => self.note_work(session).map(|_| Answer::Nothing),
            Event::UserPromptSubmit => self.news(&session, Vec::new()),
            Event::SubagentStart => Ok(Answer::Nothing),
            Event::TeammateIdle => self.gate_teammate(&session),
            Event::Stop if session.teammate.is_none() => {
                let session = self.record(session, Occasion::TurnEnd(answer))?;
                self.gate_session(&session)
            }
            Event::Stop | Event::SubagentStop => {
                self.prepare_gate(&self.record(session, Occasion::TurnEnd(answer))?).map(|()| Answer::Nothing)
            }
            Event::StopFailure => self.record(session, Occasion::ApiFailure).map(|_| Answer::Nothing),
            Event::PreCompact => self.record(session, Occasion::Compaction).map(|_| Answer::Nothing),
        }
    }

    fn before_tool(&self, session: &Session) -> Result<Answer> {
        match self.payload.call() {
            Call::Shell(line) => self.sign(session, line),
            Call::Edit(path) => Ok(self.guard(session, path)),
            Call::Spawn(spawn) => self.before_spawn(session, spawn),
            // A tmux teammate's process ends before it can report this call.
            Call::Leave => self.leaves(session).map(|()| Answer::Nothing),
            _ => Ok(Answer::Nothing),
        }
    }

    fn after_tool(&self, session: Session) -> Result<Answer> {
        let response = &self.payload.tool_response;
        let mut notices = Vec::new();
        match self.payload.call() {
            _ if response.failed() => {}
            Call::Edit(path) => notices = self.save_edit(&session, path)?,
            Call::Spawn(spawn) => self.after_spawn(&session, spawn)?,
            Call::Message { .. } => self.receipt(&session)?,
            Call::Leave => self.leaves(&session)?,
            Call::Stop(task) => self.stopped(&session, task)?,
            _ => {}
        }
        let session = self.note_work(session)?;
        match self.after_nudge(&session)? {
            Answer::Nothing => self.news(&session, notices),
            answer => Ok(answer),
        }
    }

    /// A teammate's shell cannot be told from its lead's, so its commands must name it.
    fn sign(&self, session: &Session, line: &str) -> Result<Answer> {
        let Some(name) = &session.teammate else {
            return Ok(Answer::Nothing);
        };
        let address = session.agent().map_or(name.clone(), |agent| agent.address());
        let Some(signed) = shell::sign(line, &address) else {
            return Ok(Answer::Nothing);
        };
        let mut input = self.payload.whole_input()?;
        input["command"] = signed.into();
        Ok(Answer::Rewrite(input))
    }

    /// `notices`, and whatever else the agent has not been told yet.
    fn news(&self, session: &Session, mut notices: Vec<String>) -> Result<Answer> {
        match session.agent() {
            Some(agent) if session.displaced == Displaced::Untold => {
                self.sessions.update(&session.key, |session| session.displaced = Displaced::Told)?;
                notices.push(context::displaced(&agent));
            }
            _ => notices.extend(self.new_mail(session)?),
        }
        Ok(if notices.is_empty() { Answer::Nothing } else { Answer::Context(notices.join("\n")) })
    }

    fn record(&self, session: Session, occasion: Occasion<'_>) -> Result<Session> {
        if session.active_agent().is_none() {
            return Ok(session);
        }
        recorder::record(self.zone()?, &Claude, &session, occasion)
    }

    fn zone(&self) -> Result<&Zone> {
        if let Some(zone) = self.zone.get() {
            return Ok(zone);
        }
        let zone = Zone::open(self.location.worktree(), self.now(), None)?;
        Ok(self.zone.get_or_init(|| zone))
    }

    fn now(&self) -> Time {
        self.surroundings.now
    }

    fn process(&self) -> Option<Process> {
        self.surroundings.pid.map(Process::here)
    }

    /// For a step whose failure should not cost the agent the rest of the answer.
    fn log_failure(&self, result: Result<()>) {
        if let Err(error) = result {
            errors::log(self.location, self.now(), &self.payload.hook_event_name, &error);
        }
    }
}
