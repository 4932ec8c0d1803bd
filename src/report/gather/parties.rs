//! Who a document or a promise is from and to, and whom it concerns.

use std::collections::BTreeSet;

use anyhow::Result;

use super::Source;
use crate::audit::{Filter, LogItem, LogRef, Subject};
use crate::documents::Document;
use crate::format::Actor;
use crate::report::{DocumentRow, PromiseRow};
use crate::zone::directory::{AddressBook, Party};
use crate::zone::workstation::promises::OwedPromise;

impl Source<'_> {
    pub(super) fn document_row(&self, book: &AddressBook, document: Document) -> Result<DocumentRow> {
        let names = |parties: &mut dyn Iterator<Item = &Party>| -> Result<Vec<String>> {
            parties.map(|party| self.names.of_party(party)).collect()
        };
        let from = self.sender(&document)?;
        let mut agents = BTreeSet::from([from.clone()]);
        for party in document.recipients.iter().chain(&document.copied) {
            agents.extend(self.reached_by(book, party)?);
        }
        let waiting_on = names(&mut document.waiting_on())?;
        Ok(DocumentRow {
            date: document.date.map(self.local),
            from,
            to: names(&mut document.recipients.iter())?,
            copied: names(&mut document.copied.iter())?,
            waiting_on,
            agents: agents.into_iter().collect(),
            overdue: document.is_overdue(self.end),
            document,
        })
    }

    pub(super) fn promise_row(&self, book: &AddressBook, owed: OwedPromise) -> Result<PromiseRow> {
        let agent = self.names.of(&owed.agent)?;
        let to = owed.promise.to.as_ref().map(|to| book.resolve(to, owed.agent.team()));
        let reached = to.as_ref().map_or(Ok(Vec::new()), |to| self.reached_by(book, to))?;
        Ok(PromiseRow {
            key: self.names.key(&owed.agent)?,
            to: to.map(|to| self.names.of_party(&to)).transpose()?,
            agents: [agent.clone()].into_iter().chain(reached).collect(),
            agent,
            owed,
        })
    }

    /// A document says only `user`. The commit that made it says which person.
    fn sender(&self, document: &Document) -> Result<String> {
        if document.sender == Party::User {
            let its_own = Filter { subject: Some(Subject::Path(document.path.clone())), ..Filter::default() };
            if let Some(first) = self.history.log(&its_own)?.iter().rev().find_map(LogRef::commit) {
                let entry = LogItem::read(self.zone.store(), first)?;
                if entry.action.actor == Actor::User {
                    return Ok(entry.author);
                }
            }
        }
        self.names.of_party(&document.sender)
    }

    fn reached_by(&self, book: &AddressBook, party: &Party) -> Result<Vec<String>> {
        match party {
            Party::User => Ok(self.people.iter().cloned().collect()),
            Party::Everyone(_) => {
                let covered = book.agents().filter(|agent| party.covers(&Actor::from(*agent)));
                covered.map(|agent| self.names.of(agent)).collect()
            }
            _ => Ok(vec![self.names.of_party(party)?]),
        }
    }
}
