//! The start and the end of a session.

use anyhow::Result;

use super::{Hook, context};
use crate::session::answer::Answer;
use crate::session::event::Start;
use crate::session::recorder::Occasion;
use crate::session::recovery;
use crate::session::state::{Displaced, Life, Session};
use crate::sync;

impl Hook<'_> {
    pub(super) fn start(&self, session: Session, start: Start) -> Result<Answer> {
        if start == Start::Compacted {
            return self.greet(&session, start);
        }
        let process = self.process();
        if session.teammate.is_some() {
            self.sessions.update(&session.key, |it| it.open(process))?;
            return Ok(Answer::Nothing);
        }

        let elsewhere = self.has_twin(&session) && session.is_running();
        if !elsewhere && start != Start::Cleared {
            self.sessions.shells(session.id())?.clear();
        }
        let zone = self.zone()?;
        recovery::recover(zone, self.clients);
        let rival =
            |other: &Session| other.key != session.key && other.home == session.home && other.is_running();
        let taken = session.home.is_some() && self.sessions.all().iter().any(rival);
        let session = self.sessions.update(&session.key, |session| {
            if !elsewhere {
                session.open(process);
            }
            if start == Start::Resumed && !elsewhere && session.home.is_some() {
                session.start_run(self.now);
            }
            if taken {
                session.displaced = Displaced::Told;
            }
            session.ungreeted = (!self.client.listens_at_start()).then_some(start);
        })?;
        self.log_failure(sync::start_in_background(zone.store()));
        if session.ungreeted.is_some() { Ok(Answer::Nothing) } else { self.greet(&session, start) }
    }

    /// What a session is told when its context is new.
    pub(super) fn greet(&self, session: &Session, start: Start) -> Result<Answer> {
        let in_doubt = session.teammate.is_some() && !(session.confirmed && session.active_agent().is_some());
        Ok(Answer::Context(match (session.agent(), start) {
            _ if in_doubt => context::NEUTRAL.into(),
            (_, Start::Compacted) if session.active_agent().is_none() => return Ok(Answer::Nothing),
            (None, _) => return Ok(context::teams(self.zone()?)?.map_or(Answer::Nothing, Answer::Context)),
            (Some(agent), _) if session.displaced != Displaced::No => context::displaced(&agent),
            (Some(agent), Start::Resumed) => context::resumed(&agent, self.has_twin(session)),
            (Some(agent), _) => context::brief(self.zone()?, &agent, self.client.context_limit())?,
        }))
    }

    /// Resuming a live session opens a second client, and the team stays with the first.
    fn has_twin(&self, session: &Session) -> bool {
        session.process != self.process() && session.has_process()
    }

    pub(super) fn end(&self, session: &Session, cleared: bool) -> Result<Answer> {
        let (process, twin) = (self.process(), self.has_twin(session));
        let mut ending = self.sessions.all();
        ending.retain(|it| it.id() == session.id() || (process.is_some() && it.process == process));
        ending.retain(|it| it.life != Life::Closed && !twin);
        let bound = ending.iter().any(|session| session.active_agent().is_some());

        if cleared {
            // Teammates live on, in new transcripts.
            self.sessions.update(&session.key, |session| session.life = Life::Cleared)?;
            for session in ending {
                self.record(session, Occasion::Exit)?;
            }
            return Ok(Answer::Nothing);
        }
        for session in &ending {
            self.sessions.update(&session.key, |session| session.life = Life::Ended)?;
        }
        if bound {
            recovery::conclude(self.zone()?, self.clients, &ending, Occasion::Exit)?;
            sync::start_in_background(self.zone()?.store())?;
        }
        Ok(Answer::Nothing)
    }
}
