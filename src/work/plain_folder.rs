//! The folder on the branch in which a plain line of work keeps its checkpoint, tasks and notes.
//!
//! It is named after one of the line's sessions, and stays where it is when the line joins another or
//! becomes an agent. So a line is asked for its folder, and no path is made from its id.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{LineOfWork, Work};
use crate::format::{Agent, Decision, Name, Stamp, WorkFile};
use crate::state::Queries;

impl Work<'_, '_> {
    /// Of several, as two machines or two joined lines may leave, the one that saved a checkpoint last.
    pub fn plain_folder(&self, line: &LineOfWork) -> Result<Option<Agent>> {
        let people = self.zone.people()?;
        if people.is_empty() {
            return Ok(None);
        }
        let sql = "
            SELECT id FROM sessions
            WHERE line IN (SELECT value FROM json_each(?)) AND coalesce(joins, '') NOT LIKE '@%'";
        let mut ids =
            BTreeSet::<String>::from_iter(self.catalog.db.rows(sql, [line.as_json()], |row| row.get(0))?);
        ids.insert(line.id().to_owned());
        let mut found = Vec::new();
        for (person, id) in people.iter().flat_map(|person| ids.iter().map(move |id| (person, id))) {
            let folder = Agent::Person(person.name().clone(), Some(id.clone()));
            if self.zone.is_dir(&folder.dir())? {
                let stamp =
                    self.zone.text(&folder.file(WorkFile::STAMP))?.and_then(|file| Stamp::parse(&file));
                found.push((stamp.map(|stamp| stamp.at), folder));
            }
        }
        Ok(found.into_iter().max().map(|(_, folder)| folder))
    }

    /// The folder that a plain session writes to, which is the user's own if its line has none yet.
    pub fn folder_for(&self, session: &str) -> Result<Agent> {
        let line = self.line(session)?;
        let id = if line.is_an_agents() { session } else { line.id() };
        let name = Name::of_person(&self.zone.store().person());
        Ok(self.plain_folder(&line)?.unwrap_or_else(|| Agent::Person(name, Some(id.to_owned()))))
    }

    /// Whether a person's decision was made in this line of work.
    pub fn is_decision_of(&self, decision: &Decision, line: &LineOfWork) -> bool {
        decision.line.as_deref().is_some_and(|id| self.line(id).is_ok_and(|its_line| its_line == *line))
    }
}
