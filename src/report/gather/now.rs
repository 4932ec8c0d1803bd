//! Where each agent and each plain session stands.

use std::collections::HashSet;

use anyhow::Result;

use super::Source;
use crate::model::journal::Card;
use crate::model::{Actor, SessionDir};
use crate::report::{Event, Now, Session, Situation, Worker, person};
use crate::zone::mail::Letter;
use crate::zone::staff::AddressBook;
use crate::zone::{digest, sessions};

impl Source<'_> {
    pub(super) fn now(&self, book: &AddressBook, situation: Situation) -> Result<Now> {
        let Situation { overview, sessions: live, unconfirmed, mut unsynced } = situation;
        let mut agents = Vec::new();
        for mut condition in overview.agents {
            condition.checkpoint_at = condition.checkpoint_at.map(self.local);
            agents.push(Worker {
                name: self.names.of(&condition.name)?,
                key: self.names.key(&condition.name)?,
                is_awaited: unconfirmed.contains(&condition.name),
                condition,
            });
        }
        let mut underway = Vec::new();
        for session in live {
            if let Some(dir) = sessions::find(&self.tree, &session.card.id)? {
                underway.push((self.session(&dir, session.card)?, session.next));
            }
        }
        if let Some(unsynced) = &mut unsynced {
            let oldest = unsynced.unpushed.as_ref().and_then(|unpushed| unpushed.since);
            unsynced.since = oldest.or(unsynced.since).map(self.local);
        }
        let messages = |letters: Vec<Letter>| -> Result<Vec<_>> {
            letters.into_iter().map(|letter| self.message(book, letter)).collect()
        };
        let overdue = overview.overdue_promises.into_iter().map(|owed| self.pledge(book, owed));
        Ok(Now {
            agents,
            sessions: underway,
            for_user: messages(overview.for_user)?,
            overdue_documents: messages(overview.overdue_documents)?,
            overdue_promises: overdue.collect::<Result<_>>()?,
            unsynced,
        })
    }

    /// A session that an agent took over is left out: its journal is that agent's.
    pub(super) fn sessions(&self, events: &[Event]) -> Result<Vec<Session>> {
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        for id in events.iter().rev().filter_map(|event| event.session.as_ref()).filter(|id| seen.insert(*id))
        {
            if let Some(dir) = sessions::find(&self.tree, id)?
                && let Some(card) = sessions::card(&self.tree, &dir)?.filter(|card| card.agent.is_none())
            {
                found.push(self.session(&dir, card)?);
            }
        }
        Ok(found)
    }

    fn session(&self, dir: &SessionDir, card: Card) -> Result<Session> {
        let identity = card.person.as_deref().unwrap_or(Actor::User.name());
        Ok(Session {
            name: dir.short_id().to_owned(),
            person: person(identity).to_owned(),
            requests: digest::of(&self.tree, &dir.into())?.requests,
            card: Card { started: (self.local)(card.started), last: (self.local)(card.last), ..card },
        })
    }
}
