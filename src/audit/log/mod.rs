//! The team's story: which commits belong to it, and what each one says.

pub mod request;
pub mod text;

use std::collections::HashSet;
use std::fmt::Write;

use anyhow::Result;
use serde::Serialize;

use super::contribution::{Contribution, legible};
use super::filter::Selection;
use super::index::Index;
use super::index::entries::IndexedEntry;
use super::{Filter, History, Subject};
use crate::format::journal::Owner;
use crate::format::{Action, Actor, Agent, Kind, SessionDir, Team, Time, ZonePath, diff};
use crate::state::Queries;
use crate::store::{Oid, Store};

/// Unchanged lines shown on each side of a change.
const CONTEXT: usize = 2;
/// How many commits are looked at first for a subject's newest, and how many times as many each time after.
const FIRST_REACH: u32 = 16;

/// One commit of the branch.
#[derive(Clone, Debug)]
pub struct LogItem {
    pub commit: Oid,
    pub time: Time,
    /// The agent's name or, for a commit made with plain git, the person's.
    pub author: String,
    /// The git identity of whoever made it, or had an agent make it: `Name <email>`.
    pub person: String,
    pub action: Action,
}

/// What a commit did to one file.
#[derive(Clone, Debug, Serialize)]
pub struct FilePatch {
    pub path: ZonePath,
    /// `added`, `changed`, `moved` or `removed`.
    pub change: &'static str,
    /// The hunks of a unified diff.
    pub hunks: String,
}

/// What a log lists.
#[derive(Clone, Debug)]
pub enum LogRef {
    Commit(Oid),
    Entry(Box<IndexedEntry>),
}

impl LogRef {
    pub fn commit(&self) -> Option<Oid> {
        match self {
            Self::Commit(commit) => Some(*commit),
            Self::Entry(_) => None,
        }
    }

    pub fn time(&self, store: &Store) -> Result<Time> {
        self.outline(store).map(|entry| entry.time)
    }

    /// Who did what when. It reads no journal, so an entry has no summary.
    pub fn outline(&self, store: &Store) -> Result<LogItem> {
        match self {
            Self::Commit(commit) => LogItem::read(store, *commit),
            Self::Entry(entry) => Ok(entry.outline()),
        }
    }

    /// All of that, and with `patch` what it changed.
    pub fn read(&self, store: &Store, patch: bool) -> Result<(LogItem, Option<Vec<FilePatch>>)> {
        match self {
            Self::Commit(commit) => {
                let entry = LogItem::read(store, *commit)?;
                let patches = patch.then(|| entry.patches(store)).transpose()?;
                Ok((entry, patches))
            }
            Self::Entry(entry) => entry.told(store).map(|(entry, added)| (entry, patch.then(|| vec![added]))),
        }
    }
}

impl History<'_> {
    /// The commits and the entries that pass the filter: newest first, and never a parent before its child.
    pub fn log(&self, filter: &Filter) -> Result<Vec<LogRef>> {
        self.ask(|index| {
            let mut selection = Selection::new(self.store, index);
            selection.during(filter, "commits.time")?;
            selection.of_kinds(&filter.kinds);
            // Formats 1 and 2 made a commit of each entry, which stands for it.
            selection.require("NOT is_entry");
            if filter.kinds.is_empty() && !filter.routine {
                selection.require("NOT routine");
            }
            let commits = match &filter.subject {
                Some(subject) => about(index, selection, subject, filter)?,
                None => newest(&selection, filter)?,
            };
            let mut entries = self.entries(index, filter)?.into_iter().peekable();
            let mut log = Vec::new();
            for (commit, time) in commits {
                // A turn's entry is written after all that the turn did, though perhaps in the same second.
                while let Some(entry) = entries.next_if(|entry| entry.time.timestamp() >= time) {
                    log.push(LogRef::Entry(entry.into()));
                }
                log.push(LogRef::Commit(commit));
            }
            log.extend(entries.map(|entry| LogRef::Entry(entry.into())));
            log.truncate(filter.limit.unwrap_or(usize::MAX));
            Ok(log)
        })
    }
}

/// Each commit with its date.
fn newest(selection: &Selection, filter: &Filter) -> Result<Vec<(Oid, i64)>> {
    let order = format!("ORDER BY position DESC, id DESC {}", filter.limit_clause());
    selection.rows("SELECT id, time FROM commits", &order, |row| row.try_into())
}

/// A subject's commits must all be listed before any can be sorted. So with a limit, this looks at
/// the last few commits first, and further back only as it must.
fn about(
    index: &Index,
    mut selection: Selection,
    subject: &Subject,
    filter: &Filter,
) -> Result<Vec<(Oid, i64)>> {
    let acted = selection.at_home(subject, |home| home.agent("actor"))?;
    let touched = selection.at_home(subject, |home| home.file())?;
    let ((lowest, highest), wanted) = (selection.positions, filter.limit.unwrap_or(usize::MAX));
    let (last, _) = index.last_up_to(highest)?;
    let mut reach = if filter.limit.is_some() { FIRST_REACH } else { u32::MAX };
    loop {
        let sql = "SELECT position FROM commits WHERE seq = ?";
        let start = index.row(sql, [last.saturating_sub(reach)], |row| row.get(0))?.unwrap_or(0).max(lowest);
        // What leads to an earlier commit is earlier too.
        let (_, passed) = index.last_up_to(start - 1)?;
        let mut window = selection.clone();
        let [by_actor, by_file] = ["seq", "changes.seq"].map(|seq| match passed {
            0 => "true".to_owned(),
            _ => format!("{seq} > {passed}"),
        });
        if start > lowest {
            window.not_before(start);
        }
        window.require(format!(
            "seq IN (SELECT seq FROM commits WHERE {acted} AND {by_actor} UNION ALL
                SELECT seq FROM files CROSS JOIN changes USING (file) CROSS JOIN commits USING (seq)
                WHERE own AND {touched} AND {by_file})"
        ));
        let commits = newest(&window, filter)?;
        if commits.len() >= wanted || start == lowest {
            return Ok(commits);
        }
        reach = reach.saturating_mul(FIRST_REACH);
    }
}

impl LogItem {
    pub fn read(store: &Store, commit: Oid) -> Result<Self> {
        let commit = store.commit(commit)?;
        Ok(Self {
            commit: commit.id,
            time: commit.time,
            action: Action::parse(&commit.message),
            author: commit.author,
            person: commit.person,
        })
    }

    /// What the commit itself changed: for a merge, only files that it took from neither side.
    pub fn patches(&self, store: &Store) -> Result<Vec<FilePatch>> {
        let contribution = Contribution::read(store, self.commit)?;
        let moved: HashSet<Oid> = contribution
            .files
            .iter()
            .filter(|file| file.change.old.is_none())
            .flat_map(|file| file.sources.clone())
            .collect();
        let mut patches = Vec::new();
        for file in contribution.files.iter().filter(|file| file.own && file.has_words()) {
            let (old, new) = (file.change.old.or(file.sources.first().copied()), file.change.new);
            let change = match (file.change.old, old, new) {
                (Some(old), _, None) if moved.contains(&old) => continue,
                (_, _, None) => "removed",
                (None, None, _) => "added",
                (None, Some(_), _) => "moved",
                (Some(_), ..) => "changed",
            };
            let read = |blob: Option<Oid>| -> Result<Vec<u8>> {
                let content = blob.map_or(Ok(Vec::new()), |blob| store.blob(blob))?;
                let is_page = Owner::of_page(&file.change.path).is_some();
                Ok(if is_page {
                    legible(&crate::format::text::decode(&content)).into_bytes()
                } else {
                    content
                })
            };
            patches.push(FilePatch {
                path: file.change.path.clone(),
                change,
                hunks: unified(&read(old)?, &read(new)?),
            });
        }
        Ok(patches)
    }
}

impl Serialize for LogItem {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Fields<'a> {
            commit: Oid,
            time: Time,
            agent: &'a Actor,
            team: Option<&'a Team>,
            author: &'a str,
            person: &'a str,
            session: Option<&'a str>,
            kind: Kind,
            summary: &'a str,
            body: &'a str,
            trigger: Option<&'a str>,
            decisions: &'a [String],
            documents: &'a [String],
            machine: Option<&'a str>,
            code: Option<&'a str>,
        }
        let action = &self.action;
        let fields = Fields {
            commit: self.commit,
            time: self.time,
            agent: &action.actor,
            team: action.actor.team(),
            author: &self.author,
            person: &self.person,
            session: action.session.as_deref(),
            kind: action.kind,
            summary: &action.summary,
            body: &action.body,
            trigger: action.trigger.as_deref(),
            decisions: &action.decisions,
            documents: &action.documents,
            machine: action.machine.as_deref(),
            code: action.code.as_deref(),
        };
        fields.serialize(serializer)
    }
}

fn unified(old: &[u8], new: &[u8]) -> String {
    let (old, new) = (crate::format::text::decode(old), crate::format::text::decode(new));
    if old.contains('\0') || new.contains('\0') {
        return String::new();
    }
    if diff::is_too_long(old.as_bytes()) || diff::is_too_long(new.as_bytes()) {
        return format!("\\ Not compared: more than {} lines\n", diff::MOST_LINES);
    }
    let (old, new): (Vec<&str>, Vec<&str>) = (old.lines().collect(), new.lines().collect());
    let mut patch = String::new();
    for group in diff::hunks(&old, &new).chunk_by(|one, next| next.0.start - one.0.end <= 2 * CONTEXT) {
        let (first, last) = (&group[0], &group[group.len() - 1]);
        let (lead, trail) = (first.0.start.min(CONTEXT), (old.len() - last.0.end).min(CONTEXT));
        let span = |start: usize, end: usize| match end + trail - (start - lead) {
            0 => format!("{start},0"),
            length => format!("{},{length}", start - lead + 1),
        };
        let _ = writeln!(
            patch,
            "@@ -{} +{} @@",
            span(first.0.start, last.0.end),
            span(first.1.start, last.1.end)
        );
        let mut mark =
            |sign: &str, lines: &[&str]| patch.extend(lines.iter().flat_map(|line| [sign, line, "\n"]));
        let mut done = first.0.start - lead;
        for (before, after) in group {
            mark(" ", &old[done..before.start]);
            mark("-", &old[before.clone()]);
            mark("+", &new[after.clone()]);
            done = before.end;
        }
        mark(" ", &old[done..done + trail]);
    }
    patch
}

impl IndexedEntry {
    /// As `log` tells it, without its words.
    pub fn outline(&self) -> LogItem {
        let actor = self.agent.clone().map_or(Actor::User, Actor::Agent);
        let author = self
            .agent
            .as_ref()
            .map_or_else(|| self.person.split(" <").next().unwrap_or_default().to_owned(), Agent::to_string);
        let session = self.agent.is_none().then(|| SessionDir::conversation(&self.session).to_owned());
        let action = Action { session, ..Action::new(actor, Kind::Journal, "") };
        LogItem { commit: self.id, time: self.time, author, person: self.person.clone(), action }
    }

    /// The same with its words, and with all its steps as a patch.
    pub fn told(&self, zone: &Store) -> Result<(LogItem, FilePatch)> {
        let (entry, mut told) = (self.load(zone)?, self.outline());
        let mark = entry.mark();
        told.action.summary = crate::format::text::cut(
            &crate::format::text::one_line(&entry.summary()),
            Action::SUMMARY_LENGTH,
        );
        told.action.trigger = entry.trigger().map(str::to_owned);
        told.action.machine =
            mark.place.as_deref().map(|place| crate::format::worktree::machine_of(place).to_owned());
        told.action.code = mark.code;
        let hunks = legible(entry.render().trim_end()).lines().map(|line| format!("+{line}\n")).collect();
        Ok((told, FilePatch { path: self.path(), change: "changed", hunks }))
    }
}
