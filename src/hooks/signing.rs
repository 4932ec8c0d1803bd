//! Makes a command act as whoever typed it, or not at all.
//!
//! The `atwz` commands that a line shows are signed. One that it hides, in a script or another shell,
//! finds the note of a guest's running command, and refuses to act.

use anyhow::Result;

use super::{Hook, powershell};
use crate::format::Agent;
use crate::recorder::client::{Answer, Call, EventKind, shell};
use crate::recorder::session::Session;
use crate::recovery;
use crate::teams::enrolment;

/// The commands that ask who is running.
const ASK_WHO_RUNS: &[&str] = &["reactivate", "sessions", "use"];

impl Hook<'_> {
    /// Comes before all else, so that no failure can leave a guest's command unnoted.
    pub fn track_shell(&self) -> Result<()> {
        let Some((guest, name)) = self.event.speaker.guest() else { return Ok(()) };
        let (shells, call) = (self.sessions.shells(self.event.session)?, self.event.call_id);
        match (self.event.kind, self.event.calls.first()) {
            (EventKind::Woken, _) => shells.expect_guests()?,
            (EventKind::BeforeTool, Some(Call::Shell(_))) => shells.begin(guest, call, name)?,
            (EventKind::AfterTool(_) | EventKind::ToolFailed, Some(Call::Shell(line))) => {
                shells.end(guest, call, self.event.detached || shell::lingers(line));
            }
            (EventKind::TurnEnded { .. } | EventKind::TurnFailed, _) => shells.end_all(guest),
            _ => {}
        }
        Ok(())
    }

    pub fn before_command(&self, session: &Session, line: &str) -> Answer {
        // The command may run in a sandbox, from which it cannot see who has died.
        if shell::runs(line, ASK_WHO_RUNS) && self.sessions.all().iter().any(|it| it.is_dead(self.now)) {
            self.log_failure(self.zone().map(|zone| recovery::recover(zone, self.clients)));
        }
        let is_shared = || self.sessions.shells(session.id()).is_ok_and(|shells| shells.has_guests());
        match session.author().filter(|_| session.is_teammate()) {
            Some(name) => self.signed(line, &name),
            None if self.client.has_anonymous_shell() || is_shared() => {
                self.signed(line, &session.signature())
            }
            None => Answer::Nothing,
        }
    }

    /// The member of its session's team that a subagent was named after.
    pub fn member_behind(&self, parent: &Session, id: &str) -> Result<Option<Agent>> {
        let name = self.event.transcript.as_deref().and_then(|lead| self.client.subagent_name(id, lead));
        let Some(name) = name.filter(|_| parent.home.is_some()) else { return Ok(None) };
        let zone = self.zone()?;
        Ok(enrolment::member_meant(zone, self.client, &zone.snapshot()?, parent, &name)?
            .map(|member| member.agent))
    }

    pub fn signed(&self, line: &str, name: &str) -> Answer {
        let signed = if self.event.is_powershell {
            shell::sign_as_read(line, &powershell::as_posix(line), name)
        } else {
            shell::sign(line, name)
        };
        signed.map_or(Answer::Nothing, Answer::Run)
    }
}
