//! What people who read the sessions back ask of the catalog: names to type, and titles.

use anyhow::Result;

use super::{LineOfWork, OF_LINE, RecordedSession, Work};
use crate::format::SessionDir;
use crate::format::journal::{Line, Substance, title};

/// An id that begins with the time differs from those of other milliseconds within so many characters.
const SHORTEST_DATED_ID: usize = 13;
/// How many of a line's sessions may give it its title.
const TITLING_SESSIONS: usize = 8;

impl Work<'_, '_> {
    /// The folders of the sessions whose ids start so, teammates' last, and otherwise the oldest first.
    pub fn folders_starting_with(&self, start: &str) -> Result<Vec<RecordedSession>> {
        let condition = "
            id >= ?1 AND id < ?1 || char(1114111) AND ?1 != '' ORDER BY instr(id, '.') > 0, started LIMIT 500";
        self.catalog.sessions(condition, [start])
    }

    /// As much of the client's id of a session as tells it from every other.
    pub fn abbreviation<'i>(&self, id: &'i str) -> Result<&'i str> {
        let id = SessionDir::client_id(id);
        let mut length = SessionDir::shorten(id).len().min(SHORTEST_DATED_ID);
        while let Some(start) = id.get(..length).filter(|start| start.len() < id.len()) {
            let others = "id >= ?1 AND id < ?1 || char(1114111) AND NOT (id >= ?2 AND id < ?2 || '/')";
            if self.catalog.count(others, [start, id])? == 0 {
                return Ok(start);
            }
            length += 1;
        }
        Ok(id)
    }

    /// The first title among a line's sessions that names a task, or else the first that says anything.
    pub(super) fn title(&self, line: &LineOfWork, first: &RecordedSession) -> Result<String> {
        if Substance::of(&first.card.title) == Substance::Task {
            return Ok(first.card.title.clone());
        }
        let condition = format!("{OF_LINE} ORDER BY depth, started LIMIT {TITLING_SESSIONS}");
        let mut best = (Substance::Nothing, String::new());
        for session in self.catalog.sessions(&condition, (line.as_json(), self.horizon()))? {
            let title = self.title_of_session(&session)?;
            if Substance::of(&title) > best.0 {
                best = (Substance::of(&title), title);
            }
        }
        Ok(best.1)
    }

    /// A card of format 2 has the first request for a title, whatever that was, and no order.
    fn title_of_session(&self, session: &RecordedSession) -> Result<String> {
        let card = &session.card;
        let mut steps: Vec<Line> = Vec::new();
        if card.order == 0 && Substance::of(&card.title) < Substance::Task {
            steps.extend(self.entries_of(session)?.iter().flat_map(|entry| entry.lines()));
        }
        Ok(title(&card.title, &steps))
    }
}
