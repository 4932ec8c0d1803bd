//! Finding agents, files and documents in the past, under whatever name they had then.

use anyhow::Result;

use super::filter::Selection;
use super::index::Index;
use super::index::walk::PastMoment;
use super::moment::{self, Point};
use super::{Filter, History, Subject};
use crate::format::{Agent, When, WorkFile, ZonePath};
use crate::state::Queries;
use crate::store::{Oid, Snapshot};
use crate::zone::Directory;

/// A file or a folder as it once was.
pub struct PastFile<'s> {
    pub snapshot: Snapshot<'s>,
    /// Its name at the time.
    pub path: ZonePath,
    /// The newest commits of that moment, one for each machine at work.
    pub heads: Vec<Oid>,
}

impl<'s> History<'s> {
    /// The zone at a commit or a time.
    pub fn at(&self, when: &When) -> Result<Snapshot<'s>> {
        match self.ask(|index| self.moment(index, Some(when)))? {
            moment if moment.heads.is_empty() => Err(moment::before_the_beginning(when)),
            moment => moment.snapshot(self.store),
        }
    }

    /// What is at `path` now, or was last, as it was at `when` (by default, now).
    pub fn past_file(&self, path: &ZonePath, when: Option<&When>) -> Result<Option<PastFile<'s>>> {
        self.ask(|index| {
            let moment = self.moment(index, when)?;
            let snapshot = moment.snapshot(self.store)?;
            let position = moment.heads.first().and_then(|&head| index.locate(head).ok());
            let position = position.map_or(i64::MAX, |(_, position)| position);
            for home in index.homes(path)?.into_iter().filter(|home| home.after < position) {
                if snapshot.blob_id(&home.path)?.is_some() || snapshot.is_dir(&home.path)? {
                    return Ok(Some(PastFile { snapshot, path: home.path, heads: moment.heads }));
                }
            }
            Ok(None)
        })
    }

    /// An agent's `working-context.md` at `when` (by default, now), if it had one.
    pub fn checkpoint_at(&self, agent: &Agent, when: Option<&When>) -> Result<Option<String>> {
        let past_file = self.past_file(&agent.file(WorkFile::CHECKPOINT), when)?;
        past_file.map_or(Ok(None), |past_file| past_file.snapshot.text(&past_file.path))
    }

    /// The last two versions of a file up to `when`, newest first. A move makes no version.
    pub fn last_versions(&self, path: &ZonePath, when: Option<&When>) -> Result<Vec<Oid>> {
        let subject = Subject::Path(path.clone());
        self.ask(|index| {
            let mut selection = Selection::new(self.store, index);
            selection.during(&Filter { until: when.cloned(), ..Filter::default() }, "commits.time")?;
            let own = selection.at_home(&subject, |home| home.file())?;
            selection.require(format!("own AND new IS NOT NULL AND {own}"));
            let select =
                "SELECT id, new FROM files CROSS JOIN changes USING (file) CROSS JOIN commits USING (seq)";
            let mut versions: Vec<(Oid, Oid)> =
                selection.rows(select, "ORDER BY position, id", |row| row.try_into())?;
            versions.dedup_by_key(|&mut (_, blob)| blob);
            Ok(versions.into_iter().rev().take(2).map(|(commit, _)| commit).collect())
        })
    }

    /// The present or last name of what is or was at `path`. `None` if nothing ever was.
    pub fn trace(&self, path: &ZonePath) -> Result<Option<ZonePath>> {
        self.ask(|index| {
            let tip = self.store.snapshot(Some(index.tip()))?;
            if tip.blob_id(path)?.is_some() || tip.is_dir(path)? || self.with_journal(path, None)?.is_some() {
                return Ok(Some(path.clone()));
            }
            let sql = "SELECT 1 FROM files WHERE path = ?1 OR (path > ?1 || '/' AND path < ?1 || '0')";
            index.row(sql, [path], |_| Ok(()))?.map(|()| index.forward(path)).transpose()
        })
    }

    /// Where what is at `path` now began, and how to tell it from an earlier tenant of that place.
    pub fn origin(&self, path: &ZonePath) -> Result<Option<(ZonePath, i64)>> {
        self.ask(|index| Ok(index.homes(path)?.pop().map(|home| (home.path, home.after))))
    }

    /// The agent that once had this name or address, under the name that it has now or had last.
    pub fn former_agent(&self, name: &str) -> Result<Option<Agent>> {
        self.ask(|index| {
            let sql = "SELECT DISTINCT owner FROM files WHERE owner IS NOT NULL";
            let everyone = index.rows(sql, [], |row| row.get(0))?;
            let agents =
                Directory::of(everyone, &self.store.snapshot(Some(index.tip()))?).meant(name, None)?;
            let mut homes: Vec<ZonePath> =
                agents.iter().map(|agent| index.forward(&agent.dir())).collect::<Result<_>>()?;
            homes.sort();
            homes.dedup();
            Ok(homes.first().filter(|_| homes.len() == 1).and_then(Agent::of_dir))
        })
    }

    /// The id and the present or last path of each document whose id starts with these hex digits.
    pub fn documents_with_id(&self, digits: &str) -> Result<Vec<(String, ZonePath)>> {
        self.ask(|index| {
            let mut selection = Selection::new(self.store, index);
            selection.starting_with("document", digits);
            selection.require("new IS NOT NULL");
            // SQLite takes the other columns from the row that holds the maximum.
            let select = "
                SELECT document, path, max(position)
                FROM files CROSS JOIN changes USING (file) CROSS JOIN commits USING (seq)";
            let found: Vec<(String, ZonePath)> =
                selection.rows(select, "GROUP BY document", |row| Ok((row.get(0)?, row.get(1)?)))?;
            found.into_iter().map(|(id, path)| Ok((id, index.forward(&path)?))).collect()
        })
    }

    fn moment(&self, index: &Index, when: Option<&When>) -> Result<PastMoment> {
        let head = match when.map(|when| Point::of(self.store, when)).transpose()? {
            Some(Point::Time(time)) => return index.moment(time),
            Some(Point::Commit(commit)) => commit.id,
            None => index.tip(),
        };
        Ok(PastMoment { heads: vec![head], early: Vec::new() })
    }
}
