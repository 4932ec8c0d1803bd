//! Paths that name journals. Format 2 had every journal on the branch, and those paths still work:
//! they show the branch as it would be if the sessions in question were shared.

use anyhow::Result;

use super::{RecordedSession, Work};
use crate::format::journal::{Entry, Owner};
use crate::format::{Agent, SessionDir, WorkFile, ZonePath};
use crate::record::{journal, sessions};
use crate::store::Snapshot;

impl<'s> Work<'_, 's> {
    /// The sessions whose journals lie at, above or below `path`, each with the owner of that journal.
    pub fn sessions_at(&self, path: &ZonePath) -> Result<Vec<(RecordedSession, Owner)>> {
        if let Some(dir) = SessionDir::around(path) {
            return Ok(Vec::from_iter(self.session(dir.id())?.map(|session| (session, Owner::Session(dir)))));
        }
        let mut found = Vec::new();
        if path.is_root() || path.is_within(&SessionDir::root()) {
            for session in self.all_sessions()?.into_iter().filter(|session| session.card.agent.is_none()) {
                let dir =
                    session.shared.as_ref().or(session.private.as_ref()).map(|folder| folder.dir.clone());
                found.extend(
                    dir.filter(|dir| dir.path().is_within(path)).map(|dir| (session, Owner::Session(dir))),
                );
            }
        }
        let is_there =
            |agent: &Agent| agent.dir().is_within(path) || path.is_within(&agent.file(WorkFile::JOURNAL));
        for agent in self.zone.workstations()?.into_iter().filter(is_there) {
            let sessions = self.sessions(&self.line_of_agent(&agent)?)?;
            found.extend(sessions.into_iter().map(|session| (session, Owner::from(&agent))));
        }
        Ok(found)
    }

    /// Whether the path is that of a journal, of a session, or of something in either.
    pub fn names_a_journal(path: &ZonePath) -> bool {
        let is_journal =
            |dir: ZonePath| dir.file_name() == WorkFile::JOURNAL && Agent::of_dir(&dir.parent()).is_some();
        path.is_within(&SessionDir::root()) || path.ancestors().any(is_journal)
    }

    /// The branch with the record's part of the journal that `path` names, if it then has that path.
    pub fn with_journal(&self, path: &ZonePath) -> Result<Option<Snapshot<'s>>> {
        if !Self::names_a_journal(path) {
            return Ok(None);
        }
        let (mut tree, mut journals) = (self.zone.clone(), Vec::<(Owner, Vec<Entry>)>::new());
        for (session, owner) in
            self.sessions_at(path)?.iter().filter(|(session, _)| session.private.is_some())
        {
            if let Owner::Session(dir) = owner {
                sessions::save_card(&mut tree, dir, &session.card)?;
            }
            // A listing of sessions needs none of their entries.
            if path.is_within(&owner.dir()) {
                match journals.last_mut().filter(|(last, _)| last == owner) {
                    Some((_, entries)) => entries.extend(self.entries_of(session)?),
                    None => journals.push((owner.clone(), self.entries_of(session)?)),
                }
            }
        }
        for (owner, entries) in journals {
            journal::insert(&mut tree, &owner, entries)?;
        }
        Ok(tree.content_id(path)?.map(|_| tree))
    }
}
