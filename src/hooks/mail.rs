//! Tells an agent, once, of each document that arrives for it.

use std::time::SystemTime;

use anyhow::Result;

use super::Hook;
use crate::documents::{Document, Rooms};
use crate::format::{Actor, PathKind, Team, ZonePath, text};
use crate::recorder::session::Session;

const MOST_NAMED: usize = 5;
const LONGEST_SUBJECT: usize = 80;

impl Hook<'_> {
    pub fn new_mail(&self, session: &Session) -> Result<Option<String>> {
        self.mention(session, |_| true)
    }

    /// The same at the end of a turn, which only a handoff is reason enough to prolong.
    pub fn new_handoff(&self, session: &Session) -> Result<Option<String>> {
        let mail = self.mention(session, |document| document.kind.eq_ignore_ascii_case("handoff"))?;
        Ok(mail.map(|mail| {
            mail + "\nTasks were handed to you. Take them with `atwz handoff take ID`, or reply why not."
        }))
    }

    /// Names the documents that are new to the session, if any of them is `urgent`.
    fn mention(&self, session: &Session, urgent: impl Fn(&Document) -> bool) -> Result<Option<String>> {
        let Some(agent) = session.active_agent() else {
            return Ok(None);
        };
        let rooms = [Some(ZonePath::root().join(PathKind::MEETING_ROOM)), agent.team().map(Team::roundtable)];
        let changed =
            |room: ZonePath| self.location.zone_dir().join(room.as_str()).metadata().ok()?.modified().ok();
        let rooms: Vec<SystemTime> = rooms.into_iter().flatten().filter_map(changed).collect();
        if rooms == session.mail.rooms {
            return Ok(None);
        }

        let mail = Rooms::read(&self.zone()?.snapshot()?, *self.now.offset())?;
        let mut inbox = mail.inbox(&Actor::Agent(agent));
        let mut untold =
            inbox.iter().filter(|document| !session.mail.documents.contains(&document.id)).peekable();
        if untold.peek().is_some() && !untold.any(|document| urgent(document)) {
            return Ok(None);
        }
        self.sessions.update(&session.key, |session| {
            let documents = inbox.iter().map(|document| document.id.clone()).collect();
            inbox.retain(|document| !session.mail.documents.contains(&document.id));
            session.note_mail(rooms, documents);
        })?;
        let named = inbox.iter().take(MOST_NAMED).map(|document| {
            let gist = text::one_line(&format!("from {}: {}", document.from, document.subject));
            format!("\n- {} {}", text::abbreviate(&document.id), text::cut(&gist, LONGEST_SUBJECT))
        });
        let heading = format!("atwz: {} for you (`atwz inbox`):", text::count(inbox.len(), "new document"));
        Ok((!inbox.is_empty()).then(|| named.fold(heading, |all, line| all + &line)))
    }
}
