//! Full-text search over every line that the branch ever gained, and over edits not yet saved.

pub mod request;
pub mod text;

use std::collections::HashSet;
use std::ops::Range;

use anyhow::Result;
use serde::Serialize;

use super::contribution::{Contribution, Revision, is_prose, legible};
use super::filter::Selection;
use super::index::entries::{self, IndexedEntry};
use super::lines::conversation;
use super::log::LogItem;
use super::terms::Query;
use super::{Filter, History, Subject};
use crate::error::refuse;
use crate::format::{Actor, Kind, PathKind, SessionDir, Time, When, ZonePath, markdown};
use crate::store::Oid;
use crate::work::Work;
use crate::zone::Zone;
use crate::zone::workdir::Scope;

/// Bytes of a snippet, and how many of them may precede the match.
const SNIPPET: usize = 150;
const LEAD_IN: usize = 50;
/// One commit often says the same in its message and in several files, so more rows are read than shown.
const ROWS_PER_HIT: usize = 8;

#[derive(Clone, Debug, Serialize)]
pub struct Hit {
    /// `None` for an edit that is not saved yet.
    pub commit: Option<Oid>,
    pub time: Time,
    pub agent: Actor,
    /// The git identity behind the commit.
    pub person: Option<String>,
    /// The plain session that it is from.
    pub session: Option<String>,
    pub kind: Kind,
    /// The file's name at the time. `None` where only the commit's message matches.
    pub path: Option<ZonePath>,
    pub snippet: String,
    /// For a step of a session, the command that opens its conversation there.
    pub show: Option<String>,
    /// The bytes of the snippet that match, in order.
    #[serde(skip)]
    pub matches: Vec<Range<usize>>,
}

pub struct TextSearch(Query);

impl TextSearch {
    pub fn parse(words: &str) -> Result<Self> {
        let query = Query::parse(words);
        query.map(Self).ok_or_else(|| {
            refuse(
                format!("{:?} has no word to search for", crate::format::text::cut(words, 60)),
                "give letters or digits",
            )
        })
    }

    /// The matches in the working copy that no commit has yet. They count as edits made now.
    pub fn in_unsaved(&self, zone: &Zone, filter: &Filter) -> Result<Vec<Hit>> {
        let (store, now) = (zone.store(), zone.now());
        let mut hits = Vec::new();
        let in_period = !matches!(filter.since, Some(When::Time(since)) if since > now)
            && filter.until.as_ref().is_none_or(|until| matches!(until, When::Time(until) if *until >= now));
        if !in_period || !(filter.kinds.is_empty() || filter.kinds.contains(&Kind::Edit)) {
            return Ok(hits);
        }
        for change in zone.present(&Scope::Live)?.changes_since(&zone.snapshot()?)? {
            let owner = PathKind::owner(&change.path);
            let concerns = filter.subject.as_ref().is_none_or(|subject| match subject {
                Subject::Agent(agent) => owner.as_ref() == Some(agent),
                Subject::Path(path) => change.path.is_within(path),
                Subject::Line(line) => line.agent.is_some() && owner == line.agent,
            });
            let Some(new) = change.new.filter(|_| concerns && is_prose(&change.path)) else { continue };
            let sources: Vec<_> = change.old.iter().map(|&old| store.blob(old)).collect::<Result<_>>()?;
            let revision = Revision::between(&sources, &store.blob(new)?);
            if let Some((snippet, matches)) = revision.and_then(|revision| self.snippet(&revision.added)) {
                let agent = owner.map_or(Actor::User, Actor::Agent);
                hits.push(Hit {
                    commit: None,
                    time: now,
                    agent,
                    person: None,
                    session: None,
                    kind: Kind::Edit,
                    path: Some(change.path),
                    snippet,
                    show: None,
                    matches,
                });
            }
        }
        Ok(hits)
    }

    /// The stretch of `text` where the most phrases meet, unless some phrase is not in it at all.
    fn snippet(&self, text: &str) -> Option<(String, Vec<Range<usize>>)> {
        let phrases = self.0.find(text);
        let rarest = phrases.iter().min_by_key(|places| places.len())?;
        let company = |place: &&Range<usize>| {
            let near = |places: &&Vec<Range<usize>>| {
                let next = places.partition_point(|other| other.start + LEAD_IN < place.start);
                places.get(next).is_some_and(|other| other.end <= place.start + SNIPPET - LEAD_IN)
            };
            phrases.iter().filter(near).count()
        };
        let best = rarest.iter().rev().max_by_key(company)?;
        let line_start = text[..best.start].rfind('\n').map_or(0, |at| at + 1);
        let line_end = text[best.end..].find('\n').map_or(text.len(), |at| best.end + at);
        let mut start = text.ceil_char_boundary(best.start.saturating_sub(LEAD_IN)).max(line_start);
        let mut end = text.floor_char_boundary(start + SNIPPET).clamp(best.end, line_end);
        if start > line_start {
            start += text[start..best.start].find(' ').unwrap_or(0);
        }
        if end < line_end {
            end = text[best.end..end].rfind(' ').map_or(end, |at| best.end + at);
        }
        let ellipsis = |cut: bool| if cut { "…" } else { "" };
        let words = crate::format::text::one_line(&text[start..end]);
        let words = markdown::after_bullet(&words).unwrap_or(&words);
        let snippet = format!("{}{words}{}", ellipsis(start > line_start), ellipsis(end < line_end));

        let mut matches: Vec<Range<usize>> = self.0.find(&snippet).into_iter().flatten().collect();
        matches.sort_by_key(|place| place.start);
        matches.dedup_by(|next, kept| {
            let overlaps = next.start < kept.end;
            kept.end = if overlaps { kept.end.max(next.end) } else { kept.end };
            overlaps
        });
        Some((snippet, matches))
    }
}

/// The workstation or the session that holds a file, or else the file itself.
fn home(path: &ZonePath) -> ZonePath {
    let session = || SessionDir::around(path).map(|dir| dir.path().clone());
    PathKind::owner(path).map(|agent| agent.dir()).or_else(session).unwrap_or_else(|| path.clone())
}

impl History<'_> {
    /// The best matches first, and of equally good ones the newest.
    pub fn search(&self, search: &TextSearch, filter: &Filter) -> Result<Vec<Hit>> {
        let mut hits = [self.search_commits(search, filter)?, self.search_entries(search, filter)?].concat();
        hits.sort_by(|(one, _), (other, _)| one.total_cmp(other));
        Ok(hits.into_iter().map(|(_, hit)| hit).take(filter.limit.unwrap_or(usize::MAX)).collect())
    }

    /// Each hit comes with its rank, of which the lowest is the best.
    fn search_entries(&self, search: &TextSearch, filter: &Filter) -> Result<Vec<(f64, Hit)>> {
        let found = self.ask(|index| {
            let Some(mut selection) = self.select_entries(index, filter, "entries")? else {
                return Ok(Vec::new());
            };
            let expression = selection.bind(search.0.expression());
            selection.require(format!("spoken MATCH {expression}"));
            let select = format!(
                "SELECT {}, bm25(spoken) AS rank FROM spoken CROSS JOIN entries ON entry = spoken.rowid",
                entries::COLUMNS
            );
            let order = format!(
                "ORDER BY bm25(spoken), entries.time DESC, entries.place DESC {}",
                filter.limit_clause()
            );
            selection.rows(&select, &order, |row| Ok((row.get::<_, f64>("rank")?, entries::read(row)?)))
        })?;
        let hit = |work: &Work, (rank, found): (f64, IndexedEntry)| {
            let (snippet, matches) =
                search.snippet(&legible(found.load(self.store)?.text())).unwrap_or_default();
            let (path, LogItem { commit, time, person, action, .. }) = (Some(found.path()), found.outline());
            let (agent, session, kind) = (action.actor, action.session, action.kind);
            Ok((
                rank,
                Hit {
                    commit: Some(commit),
                    time,
                    agent,
                    person: Some(person),
                    session,
                    kind,
                    path,
                    snippet,
                    show: conversation::command(work, &found.session, time)?,
                    matches,
                },
            ))
        };
        if found.is_empty() {
            return Ok(Vec::new());
        }
        self.with_work(|work| found.into_iter().map(|found| hit(work, found)).collect())
    }

    fn search_commits(&self, search: &TextSearch, filter: &Filter) -> Result<Vec<(f64, Hit)>> {
        let limit = filter.limit.unwrap_or(usize::MAX);
        let mut rows = limit.saturating_mul(ROWS_PER_HIT);
        loop {
            let mut passages = self.passages(search, &Filter { limit: Some(rows), ..filter.clone() })?;
            let exhausted = passages.len() < rows;
            let in_files: HashSet<Oid> =
                passages.iter().filter(|(_, path, _)| path.is_some()).map(|&(commit, ..)| commit).collect();
            let mut seen = HashSet::new();
            passages.retain(|(commit, path, _)| match path {
                Some(path) => seen.insert((*commit, home(path))),
                None => !in_files.contains(commit),
            });
            if exhausted || passages.len() >= limit {
                return passages
                    .into_iter()
                    .take(limit)
                    .map(|(commit, path, rank)| Ok((rank, self.hit(search, commit, path)?)))
                    .collect();
            }
            rows = rows.saturating_mul(ROWS_PER_HIT);
        }
    }

    fn passages(&self, search: &TextSearch, filter: &Filter) -> Result<Vec<(Oid, Option<ZonePath>, f64)>> {
        self.ask(|index| {
            let mut selection = Selection::new(self.store, index);
            let expression = selection.bind(search.0.expression());
            selection.require(format!("words MATCH {expression}"));
            selection.during(filter, "commits.time")?;
            selection.of_kinds(&filter.kinds);
            if let Some(subject) = &filter.subject {
                let own = selection
                    .at_home(subject, |home| format!("{} OR {}", home.agent("actor"), home.file()))?;
                selection.require(own);
            }
            let select = "
                SELECT id, path, bm25(words) FROM words CROSS JOIN passages ON passage = words.rowid
                CROSS JOIN commits USING (seq) LEFT JOIN files USING (file)";
            let order =
                format!("ORDER BY bm25(words), position DESC, id DESC, path {}", filter.limit_clause());
            selection.rows(select, &order, |row| row.try_into())
        })
    }

    fn hit(&self, search: &TextSearch, commit: Oid, path: Option<ZonePath>) -> Result<Hit> {
        let contribution = Contribution::read(self.store, commit)?;
        let file = contribution.files.iter().find(|file| Some(&file.change.path) == path.as_ref());
        let passage = match file {
            Some(file) => file.revision(self.store)?.map(|revision| revision.added).unwrap_or_default(),
            None => contribution.message(),
        };
        let (snippet, matches) = search.snippet(&passage).unwrap_or_default();
        let Contribution { commit, action, .. } = contribution;
        Ok(Hit {
            commit: Some(commit.id),
            time: commit.time,
            agent: action.actor,
            person: Some(commit.person),
            session: path
                .as_ref()
                .and_then(SessionDir::around)
                .map(|dir| dir.id().to_owned())
                .or(action.session),
            kind: action.kind,
            path,
            snippet,
            show: None,
            matches,
        })
    }
}
