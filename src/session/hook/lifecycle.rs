//! The start and the end of a session.

use anyhow::Result;

use super::{Answer, Hook, context};
use crate::clients::ALL;
use crate::session::recorder::Occasion;
use crate::session::recovery;
use crate::session::state::{Displaced, Life, Session};
use crate::sync;

impl Hook<'_> {
    pub(super) fn start(&self, session: Session) -> Result<Answer> {
        let source = self.payload.source.as_deref().unwrap_or_default();
        if source == "compact" {
            return self.after_compaction(&session);
        }
        let process = self.process();
        if session.teammate.is_some() {
            self.sessions.update(&session.key, |it| it.open(process))?;
            return Ok(Answer::Nothing);
        }

        // `--resume` of a live session opens a second client, and the team stays with the first.
        let elsewhere = session.process != process && session.is_running();
        let zone = self.zone()?;
        recovery::recover(zone, ALL);
        let rival =
            |other: &Session| other.key != session.key && other.home == session.home && other.is_running();
        let taken = session.home.is_some() && self.sessions.all().iter().any(rival);
        let transcript = self.main_transcript()?;
        let session = self.sessions.update(&session.key, |session| {
            session.transcript = Some(transcript.to_owned());
            if !elsewhere {
                session.open(process);
            }
            if source == "resume" && !elsewhere && session.home.is_some() {
                session.start_run(self.now());
            }
            if taken {
                session.displaced = Displaced::Told;
            }
        })?;
        self.log_failure(sync::start_in_background(zone.store()));

        Ok(match (session.agent(), source) {
            (None, _) => context::teams(zone)?.map_or(Answer::Nothing, Answer::Context),
            (Some(agent), _) if session.displaced != Displaced::No => {
                Answer::Context(context::displaced(&agent))
            }
            (Some(agent), "resume") => Answer::Context(context::resumed(&agent, elsewhere)),
            (Some(agent), _) => Answer::Context(context::brief(zone, &agent)?),
        })
    }

    fn after_compaction(&self, session: &Session) -> Result<Answer> {
        Ok(match session.active_agent() {
            Some(agent) if session.confirmed || session.teammate.is_none() => {
                Answer::Context(context::brief(self.zone()?, &agent)?)
            }
            _ if session.teammate.is_some() => Answer::Context(context::NEUTRAL.into()),
            _ => Answer::Nothing,
        })
    }

    /// Gives this session the binding of the one that `/clear` has just ended in the same process.
    pub(super) fn inherit_binding(&self) -> Result<()> {
        let (process, id) = (self.process(), &self.payload.session_id);
        let mut before = self.sessions.all();
        before.retain(|it| it.process == process && it.key == it.id() && it.key != *id);
        before.retain(|it| it.life == Life::Cleared || (it.life == Life::Open && process.is_some()));
        let last = before.iter().max_by_key(|it| (it.life == Life::Cleared, it.since));
        if let Some(last) = last.filter(|last| last.home.is_some()) {
            let transcript = Some(self.main_transcript()?.to_owned());
            let heir = Session {
                key: id.clone(),
                transcript,
                progress: 0.into(),
                life: Life::Open,
                confirmed: true,
                ..last.clone()
            };
            self.sessions.update(id, |session| {
                if session.home.is_none() {
                    *session = heir;
                }
            })?;
        }
        // Ending them last lets a hook that runs beside this one inherit the same.
        for session in &before {
            self.sessions.update(&session.key, |session| session.life = Life::Ended)?;
        }
        Ok(())
    }

    pub(super) fn end(&self, session: &Session) -> Result<Answer> {
        let process = self.process();
        let twin = session.process != process && session.has_process();
        let mut ending = self.sessions.all();
        ending.retain(|it| it.id() == session.id() || (process.is_some() && it.process == process));
        ending.retain(|it| it.life != Life::Closed && !twin);
        let bound = ending.iter().any(|session| session.active_agent().is_some());

        if self.payload.reason.as_deref() == Some("clear") {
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
            recovery::conclude(self.zone()?, ALL, &ending, Occasion::Exit)?;
            sync::start_in_background(self.zone()?.store())?;
        }
        Ok(Answer::Nothing)
    }
}
