//! Questions about the recorded entries of journals.

use anyhow::Result;

use super::filter::Selection;
use super::index::Index;
use super::index::entries::{COLUMNS, IndexedEntry, read};
use super::moment::Point;
use super::{Filter, History, Subject};
use crate::format::{Kind, When, ZonePath, journal, text, time};
use crate::store::Snapshot;
use crate::work::Work;

impl<'s> History<'s> {
    /// Asks something of the lines of work as they are now.
    pub fn with_work<T>(&self, question: impl FnOnce(&Work<'_, 's>) -> Result<T>) -> Result<T> {
        question(&Work::open(&self.store.snapshot(self.store.tip()?)?)?)
    }

    /// The zone with the journal that `path` names, as it was at `when`, if it then had that path.
    pub fn with_journal(&self, path: &ZonePath, when: Option<&When>) -> Result<Option<Snapshot<'s>>> {
        if !Work::names_a_journal(path) {
            return Ok(None);
        }
        let tree = when
            .and_then(|when| self.at(when).ok())
            .map_or_else(|| self.store.snapshot(self.store.tip()?), Ok)?;
        let until = when.map(|when| Point::of(self.store, when)).transpose()?;
        Work::open(&tree)?.until(until.map(|point| time::of_seconds(point.time()))).with_journal(path)
    }

    pub fn entries_with_id(&self, digits: &str) -> Result<Vec<IndexedEntry>> {
        self.ask(|index| {
            let mut selection = Selection::new(self.store, index);
            selection.starting_with("entries.id", digits);
            selection.rows(&format!("SELECT {COLUMNS} FROM entries"), "", read)
        })
    }

    /// The entries that a log lists, newest first. Unless the filter asks for all, each plain line of work
    /// is there once, by its first.
    pub(super) fn entries(&self, index: &Index, filter: &Filter) -> Result<Vec<IndexedEntry>> {
        let wants_all = filter.routine || filter.kinds.contains(&Kind::Journal);
        let (table, from) = match wants_all {
            true => ("entries", "entries"),
            false => ("openings", "openings CROSS JOIN entries USING (entry)"),
        };
        let Some(selection) = self.select_entries(index, filter, table)? else { return Ok(Vec::new()) };
        let order = format!("ORDER BY {table}.time DESC, {table}.place DESC {}", filter.limit_clause());
        selection.rows(&format!("SELECT {COLUMNS} FROM {from}"), &order, read)
    }

    /// Keeps the rows of `entries` that pass the filter. `None` if no entry can. `dated` is the table whose time counts.
    pub(super) fn select_entries<'a>(
        &'a self,
        index: &'a Index,
        filter: &Filter,
        dated: &str,
    ) -> Result<Option<Selection<'a>>> {
        if !filter.kinds.is_empty() && !filter.kinds.contains(&Kind::Journal) {
            return Ok(None);
        }
        let mut selection = Selection::new(self.store, index);
        selection.by_the_clock(filter, &format!("{dated}.time"))?;
        let Some(subject) = &filter.subject else { return Ok(Some(selection)) };
        let sessions = selection.bind(serde_json::to_string(&self.sessions_of(subject)?)?);
        let mut ways = vec![format!("entries.session IN (SELECT value FROM json_each({sessions}))")];
        match subject {
            // The path names some of a journal's pages.
            Subject::Path(path)
                if path.parent().segments().any(|name| name == crate::format::WorkFile::JOURNAL) =>
            {
                let (tree, mut ids) = (self.with_journal(path, None)?, Vec::new());
                for (page, blob) in
                    tree.iter().map(|tree| tree.files(&path.parent())).collect::<Result<Vec<_>>>()?.concat()
                {
                    let content = if page.is_within(path) { self.store.blob(blob)? } else { Vec::new() };
                    ids.extend(journal::entries(&text::decode(&content)).iter().map(journal::Entry::id));
                }
                ways = vec![format!(
                    "entries.id IN (SELECT value FROM json_each({}))",
                    selection.bind(serde_json::to_string(&ids)?)
                )];
            }
            // An agent's sessions that formats 1 and 2 recorded have no card, and are known by where they lie.
            Subject::Agent(_) | Subject::Path(_) => {
                let own = selection.at_home(subject, |home| home.file())?;
                ways.push(format!(
                    "entries.entry IN (SELECT entry FROM files CROSS JOIN entries ON page = path CROSS JOIN commits USING (seq) WHERE {own})"
                ));
            }
            Subject::Line(_) => {}
        }
        selection.require(format!("({})", ways.join(" OR ")));
        Ok(Some(selection))
    }

    /// The ids of the folders of the subject's sessions.
    pub(super) fn sessions_of(&self, subject: &Subject) -> Result<Vec<String>> {
        let sessions = self.with_work(|work| match subject {
            Subject::Agent(agent) => work.sessions(&work.line_of_agent(agent)?),
            Subject::Line(line) => work.sessions(line),
            Subject::Path(path) => {
                Ok(work.sessions_at(path)?.into_iter().map(|(session, _)| session).collect())
            }
        })?;
        Ok(sessions.into_iter().map(|session| session.card.id).collect())
    }
}
