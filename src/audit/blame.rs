//! Who last wrote each line. The rules are `git blame`'s; the index finds the commits that matter.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use serde::Serialize;

use super::contribution::Contribution;
use super::index::{Index, ParentTable};
use super::{History, PastFile};
use crate::error::refuse;
use crate::format::{Time, ZonePath, diff, moves, text};
use crate::state::Queries;
use crate::store::{Oid, Store};

/// Among lines that repeat, a change slides down as git's does, by up to this many.
const SLIDE: usize = 8;

#[derive(Clone, Debug, Serialize)]
pub struct BlamedLine {
    /// From 1.
    pub line: usize,
    pub commit: Oid,
    /// The commit's author.
    pub agent: String,
    /// Its committer.
    pub person: String,
    pub time: Time,
    pub text: String,
}

/// A line that is not yet accounted for: its index in the final file, and in the version at hand.
type Line = (usize, usize);

struct Version {
    seq: u32,
    path: ZonePath,
    blob: Oid,
}

/// A file's blob before and after each commit that changed it.
type Changes = BTreeMap<u32, (Option<Oid>, Option<Oid>)>;

struct Blame<'a> {
    store: &'a Store,
    index: &'a Index,
    graph: ParentTable,
    changes: HashMap<ZonePath, Changes>,
    /// Taken newest first, so every line that reaches a version is there before it is examined.
    suspects: BTreeMap<(u32, ZonePath), Vec<Line>>,
    /// The earlier side of one comparison is nearly always the later side of the next.
    last_read: Option<(Oid, Vec<u8>)>,
    /// How many versions have been compared, and at which count those read ahead run out.
    compared: usize,
    cached_until: usize,
}

impl History<'_> {
    /// Where two machines held the file differently, it is the one sighted or else the newest.
    pub fn blame(&self, PastFile { snapshot, path, heads }: &PastFile) -> Result<Vec<BlamedLine>> {
        let store = &self.store.for_long_walk()?;
        let mut versions = Vec::new();
        for &head in heads {
            versions.extend(store.snapshot(Some(head))?.blob_id(path)?.map(|blob| (head, blob)));
        }
        let sighted = snapshot.blob_id(path)?;
        let Some(&(commit, blob)) = versions.iter().min_by_key(|&&(_, blob)| Some(blob) != sighted) else {
            return Ok(Vec::new());
        };
        let content = store.blob(blob)?;
        if diff::is_too_long(&content) {
            return Err(refuse(
                format!("{path} has more than {} lines", diff::MOST_LINES),
                format!("run `git blame {commit} -- {}`", shlex::try_quote(path.as_str())?),
            ));
        }
        let lines = diff::lines(&content);
        let authors = self.ask(|index| {
            let mut blame = Blame {
                store,
                index,
                graph: index.graph(0, u32::MAX)?,
                changes: HashMap::new(),
                suspects: BTreeMap::new(),
                last_read: None,
                compared: 0,
                cached_until: 0,
            };
            let version = Version { seq: index.locate(commit)?.0, path: path.clone(), blob };
            blame.suspect(version, (0..lines.len()).map(|line| (line, line)).collect())?;
            blame.run()
        })?;
        let mut blamed = Vec::new();
        for (commit, kept) in authors {
            let commit = store.commit(commit)?;
            blamed.extend(kept.into_iter().map(|(line, _)| BlamedLine {
                line: line + 1,
                commit: commit.id,
                agent: commit.author.clone(),
                person: commit.person.clone(),
                time: commit.time,
                text: text::decode(lines[line]).trim_end_matches('\n').to_owned(),
            }));
        }
        blamed.sort_by_key(|line| line.line);
        Ok(blamed)
    }
}

impl Blame<'_> {
    /// Each commit that is to blame, with its lines.
    fn run(mut self) -> Result<Vec<(Oid, Vec<Line>)>> {
        let mut authors = Vec::new();
        while let Some(((seq, path), lines)) = self.suspects.pop_last() {
            let kept = self.pass_on(seq, &path, lines)?;
            if !kept.is_empty() {
                authors.push((self.index.commit_id(seq)?, kept));
            }
        }
        Ok(authors)
    }

    /// Lays lines at the door of the commit that made this version.
    fn suspect(&mut self, version: Version, lines: Vec<Line>) -> Result<()> {
        if lines.is_empty() {
            return Ok(());
        }
        if !self.changes.contains_key(&version.path) {
            let sql = "SELECT seq, old, new FROM files JOIN changes USING (file) WHERE path = ?";
            let rows =
                self.index.rows(sql, [&version.path], |row| Ok((row.get(0)?, (row.get(1)?, row.get(2)?))))?;
            self.changes.insert(version.path.clone(), rows.into_iter().collect());
        }
        let changes = &self.changes[&version.path];
        let made =
            self.graph.first_parent_search(version.seq, |seq| Some(*changes.range(..=seq).next_back()?.0));
        // The version exists, so some commit made it, unless the index has lost that commit.
        let made = made
            .filter(|seq| changes[seq].1 == Some(version.blob))
            .ok_or(rusqlite::Error::QueryReturnedNoRows)?;
        self.suspects.entry((made, version.path)).or_default().extend(lines);
        Ok(())
    }

    /// Passes to the parents what they had already, and returns the rest.
    fn pass_on(&mut self, seq: u32, path: &ZonePath, mut lines: Vec<Line>) -> Result<Vec<Line>> {
        let (old, Some(blob)) = self.changes[path][&seq] else {
            return Ok(lines);
        };
        let mut origins = Vec::new();
        for (order, parent) in self.graph.parents(seq).enumerate() {
            let namesake = match order {
                0 => old,
                _ => self.store.snapshot(Some(self.index.commit_id(parent)?))?.blob_id(path)?,
            };
            let origin = match namesake {
                Some(blob) => Some((path.clone(), blob)),
                None => self.former_name(seq, parent, path, blob)?,
            };
            origins.extend(origin.map(|(path, blob)| Version { seq: parent, path, blob }));
        }
        let identical = origins.iter().enumerate().filter(|(_, origin)| origin.blob == blob);
        if let Some((place, _)) = identical.min_by_key(|(_, origin)| origin.path != *path) {
            self.suspect(origins.swap_remove(place), lines)?;
            return Ok(Vec::new());
        }
        self.read_ahead(seq, path);
        let content = match self.last_read.take() {
            Some((id, content)) if id == blob => content,
            _ => self.store.blob(blob)?,
        };
        for origin in origins {
            let earlier = self.store.blob(origin.blob)?;
            if diff::is_too_long(&earlier) || diff::is_too_long(&content) {
                continue;
            }
            let places = earlier_indexes(&earlier, &content);
            let inherited = lines.iter().filter_map(|&(last, here)| Some((last, places[here]?))).collect();
            lines.retain(|&(_, here)| places[here].is_none());
            self.last_read = Some((origin.blob, earlier));
            self.suspect(origin, inherited)?;
        }
        Ok(lines)
    }

    /// Never more versions than have been compared, so a blame that soon ends wastes little.
    fn read_ahead(&mut self, seq: u32, path: &ZonePath) {
        if self.compared >= self.cached_until {
            let earlier = self.changes[path].range(..=seq).rev().filter_map(|(_, &(old, _))| old);
            self.cached_until = self.compared + self.store.read_ahead(earlier.take(self.compared));
        }
        self.compared += 1;
    }

    /// The file of `parent` that became `path`: the one that is said to have moved, else the most alike.
    fn former_name(
        &self,
        seq: u32,
        parent: u32,
        path: &ZonePath,
        blob: Oid,
    ) -> Result<Option<(ZonePath, Oid)>> {
        let commit = self.store.commit(self.index.commit_id(seq)?)?;
        let step = Contribution::of(self.store, commit, &[self.index.commit_id(parent)?])?;
        let changes = step.files.into_iter().map(|file| file.change);
        let removed: Vec<(ZonePath, Oid)> = changes
            .filter(|change| change.new.is_none())
            .filter_map(|change| Some((change.path, change.old?)))
            .collect();
        let said: Vec<ZonePath> = step.moves.iter().filter_map(|(from, to)| path.moved(to, from)).collect();
        if let Some(moved) = removed.iter().find(|(path, _)| said.contains(path)) {
            return Ok(Some(moved.clone()));
        }
        let content = self.store.blob(blob)?;
        let mut best = None;
        for (former, former_blob) in removed {
            if let Some(likeness) = moves::likeness(&self.store.blob(former_blob)?, &content)
                && best.as_ref().is_none_or(|(most, _)| likeness > *most)
            {
                best = Some((likeness, (former, former_blob)));
            }
        }
        Ok(best.map(|(_, file)| file))
    }
}

/// For each line of `new`, its index in `old`. Only what lies between the first and the last change is hashed.
fn earlier_indexes(old: &[u8], new: &[u8]) -> Vec<Option<usize>> {
    let (old, new) = (diff::lines(old), diff::lines(new));
    let lead = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let trail =
        old[lead..].iter().rev().zip(new[lead..].iter().rev()).take_while(|(old, new)| old == new).count();
    let trail = trail.saturating_sub(SLIDE);
    let (old_end, new_end) = (old.len() - trail, new.len() - trail);
    let between = diff::earlier_indexes(&old[lead..old_end], &new[lead..new_end]);
    let between = between.into_iter().map(|place| Some(lead + place?));
    (0..lead).map(Some).chain(between).chain((old_end..old.len()).map(Some)).collect()
}
