//! Sessions that carry on from another: after `/clear`, or in the background.

use anyhow::Result;

use super::Hook;
use crate::recorder::session::{Lifecycle, Session};

impl Hook<'_> {
    /// Makes this session the successor of the one that `/clear` has just ended in the same process.
    pub fn inherit_binding(&self) -> Result<()> {
        let process = self.process();
        let mut before = self.sessions.all();
        before.retain(|it| {
            self.clients.of(it).name() == self.client.name()
                && it.process == process
                && it.key == it.id()
                && it.key != self.event.session
        });
        before
            .retain(|it| it.life == Lifecycle::Cleared || (it.life == Lifecycle::Open && process.is_some()));
        if let Some(last) = before.iter().max_by_key(|it| (it.life == Lifecycle::Cleared, it.since)) {
            self.succeed(last, true)?;
        }
        // Ending them last lets a hook that runs beside this one inherit the same.
        for session in &before {
            self.sessions.update(&session.key, |session| session.life = Lifecycle::Ended)?;
        }
        Ok(())
    }

    /// An agent goes on in its successor. Other work does too, unless it was `cleared` away.
    pub fn succeed(&self, last: &Session, cleared: bool) -> Result<()> {
        let heir = Session {
            key: self.event.session.into(),
            transcript: self.event.transcript.as_deref().map(Into::into),
            process: self.process(),
            progress: 0.into(),
            life: Lifecycle::Open,
            confirmed: true,
            joins: None,
            ..last.clone()
        };
        if heir.home.is_some() {
            self.sessions.update(self.event.session, |session| {
                if session.home.is_none() {
                    *session = heir;
                }
            })?;
        } else if let Some(line) = last.plain_line().map(str::to_owned) {
            self.sessions.update(self.event.session, |session| {
                *(if cleared { &mut session.cleared } else { &mut session.joins }) = Some(line);
                session.process = self.process();
            })?;
        }
        Ok(())
    }
}
