//! What `atwz status` says, with everybody under the name that the page gives them.

use anyhow::Result;

use super::Source;
use crate::documents::Document;
use crate::format::Actor;
use crate::page::who;
use crate::report::{AgentRow, Now, SessionRow, Warning};
use crate::status::request::ZoneStatus;
use crate::work::Sources;
use crate::zone::directory::AddressBook;

impl Source<'_> {
    pub(super) fn now(&self, book: &AddressBook, status: ZoneStatus) -> Result<Now> {
        let mut warnings = Vec::new();
        for overlap in &status.overview.overlaps {
            let agents = overlap.agents.iter().map(|agent| self.names.of(agent)).collect::<Result<_>>()?;
            warnings.push(Warning { remark: overlap.remark(), agents });
        }
        warnings
            .extend(status.broken_files().into_iter().map(|remark| Warning { remark, agents: Vec::new() }));

        let ZoneStatus { overview, sessions, machine, .. } = status;
        let mut agents = Vec::new();
        for mut condition in overview.agents {
            condition.checkpoint_at = condition.checkpoint_at.map(self.local);
            agents.push(AgentRow {
                name: self.names.of(&condition.name)?,
                key: self.names.key(&condition.name)?,
                flags: condition.flags(&machine),
                condition,
            });
        }
        let mut underway = Vec::new();
        for mut status in sessions {
            status.card.last = (self.local)(status.card.last);
            let own_name = status.card.person.as_deref().map_or(Actor::User.name(), who::name);
            underway.push(SessionRow {
                line: self.lines.work.line(&status.card.id)?,
                person: status.whose.as_deref().unwrap_or(own_name).to_owned(),
                status,
            });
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
            warnings,
            machine: if self.filter.until.is_none() && self.sources == Sources::All {
                machine.remarks()
            } else {
                Vec::new()
            },
        })
    }
}
