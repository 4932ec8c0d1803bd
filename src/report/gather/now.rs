//! Where each agent and each plain session stands.

use std::collections::HashSet;

use anyhow::Result;

use super::Source;
use crate::documents::Document;
use crate::format::Actor;
use crate::format::journal::Card;
use crate::report::{AgentRow, Event, Now, SessionRow, Situation, person};
use crate::work::Outline;
use crate::zone::directory::AddressBook;

impl Source<'_> {
    pub(super) fn now(&self, book: &AddressBook, situation: Situation) -> Result<Now> {
        let Situation { overview, sessions: live, unconfirmed, mut unsynced } = situation;
        let mut agents = Vec::new();
        for mut condition in overview.agents {
            condition.checkpoint_at = condition.checkpoint_at.map(self.local);
            agents.push(AgentRow {
                name: self.names.of(&condition.name)?,
                key: self.names.key(&condition.name)?,
                is_awaited: unconfirmed.contains(&condition.name),
                condition,
            });
        }
        let mut underway = Vec::new();
        for session in live {
            if let Some(outline) = self.work.outline(&self.work.line(&session.card.id)?)? {
                underway.push((self.session(&outline)?, session.next));
            }
        }
        if let Some(unsynced) = &mut unsynced {
            let oldest = unsynced.unpushed.as_ref().and_then(|unpushed| unpushed.since);
            unsynced.since = oldest.or(unsynced.since).map(self.local);
        }
        let documents = |documents: Vec<Document>| -> Result<Vec<_>> {
            documents.into_iter().map(|document| self.document_row(book, document)).collect()
        };
        let overdue = overview.overdue_promises.into_iter().map(|owed| self.promise_row(book, owed));
        Ok(Now {
            agents,
            sessions: underway,
            for_user: documents(overview.for_user)?,
            overdue_documents: documents(overview.overdue_documents)?,
            overdue_promises: overdue.collect::<Result<_>>()?,
            unsynced,
        })
    }

    /// A session that an agent took over is left out: its journal is that agent's.
    pub(super) fn sessions(&self, events: &[Event]) -> Result<Vec<SessionRow>> {
        let (mut found, mut seen, mut lines) = (Vec::new(), HashSet::new(), HashSet::new());
        for id in events.iter().rev().filter_map(|event| event.session.as_ref()).filter(|id| seen.insert(*id))
        {
            let line = self.work.line(id)?;
            if !line.is_an_agents() && lines.insert(line.id().to_owned()) {
                found.extend(self.work.outline(&line)?.map(|outline| self.session(&outline)).transpose()?);
            }
        }
        Ok(found)
    }

    fn session(&self, outline: &Outline) -> Result<SessionRow> {
        let card = Card { id: outline.first.card.id.clone(), ..outline.card() };
        let identity = card.person.as_deref().unwrap_or(Actor::User.name());
        Ok(SessionRow {
            name: outline.name(),
            person: person(identity).to_owned(),
            requests: self.work.digest(&outline.line)?.requests,
            card: Card { started: (self.local)(card.started), last: (self.local)(card.last), ..card },
        })
    }
}
