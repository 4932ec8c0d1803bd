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
            self.sessions.update(&session.key, Session::end)?;
        }
        Ok(())
    }

    /// An agent goes on in its successor. Other work does too, unless it was `cleared` away.
    pub fn succeed(&self, last: &Session, cleared: bool) -> Result<()> {
        if last.home.is_some() {
            let transcript = self.event.transcript.clone();
            self.sessions
                .update(self.event.session, |heir| heir.succeed(last, transcript, self.process()))?;
        } else if let Some(line) = last.plain_line() {
            self.sessions.update(self.event.session, |heir| {
                if cleared {
                    heir.follow_cleared(line)
                } else {
                    heir.join(line)
                }
                heir.open(self.process());
            })?;
        }
        Ok(())
    }
}
