//! Sessions that carry on from another: after `/clear`, or in the background.

use anyhow::Result;

use super::Hook;
use crate::model::journal::Owner;
use crate::session::state::{Life, Session};

impl Hook<'_> {
    /// Makes this session the successor of the one that `/clear` has just ended in the same process.
    pub(super) fn inherit_binding(&self) -> Result<()> {
        let process = self.process();
        let mut before = self.sessions.all();
        before.retain(|it| {
            self.clients.of(it).name() == self.client.name()
                && it.process == process
                && it.key == it.id()
                && it.key != self.event.session
        });
        before.retain(|it| it.life == Life::Cleared || (it.life == Life::Open && process.is_some()));
        if let Some(last) = before.iter().max_by_key(|it| (it.life == Life::Cleared, it.since)) {
            self.succeed(last)?;
        }
        // Ending them last lets a hook that runs beside this one inherit the same.
        for session in &before {
            self.sessions.update(&session.key, |session| session.life = Life::Ended)?;
        }
        Ok(())
    }

    pub(super) fn succeed(&self, last: &Session) -> Result<()> {
        let heir = Session {
            key: self.event.session.into(),
            transcript: self.event.transcript.map(Into::into),
            process: self.process(),
            progress: 0.into(),
            life: Life::Open,
            confirmed: true,
            ..last.clone()
        };
        if heir.home.is_some() {
            self.sessions.update(self.event.session, |session| {
                if session.home.is_none() {
                    *session = heir;
                }
            })?;
        } else if let Some(Owner::Session(dir)) = last.owner() {
            self.sessions.update(self.event.session, |session| {
                (session.continues, session.process) = (Some(dir.path().clone()), self.process())
            })?;
        }
        Ok(())
    }
}
