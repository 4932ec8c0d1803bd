//! The catalog: a cache of every session's card, so that finding one costs the same among thousands.
//!
//! Whoever opens it brings it up to date, by reading the folders that have changed since. It can be
//! deleted at any time. Where it cannot be written, each command makes its own in memory.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::Duration;

use anyhow::Result;
use rusqlite::{Connection, Params, Row, Transaction, TransactionBehavior, params};

use super::{LineOfWork, Sources};
use crate::format::journal::{Card, Sharing};
use crate::format::{Agent, SessionDir, ZonePath};
use crate::os::disk;
use crate::os::lock::Wait;
use crate::record::{self, sessions};
use crate::state::{LocalFile, Queries};
use crate::store::{Oid, Snapshot, Store};

/// After this long behind another process, a command makes a catalog of its own.
const PATIENCE: Duration = Duration::from_secs(1);

/// Between two tries of a catalog that is busy.
const PAUSE: Duration = Duration::from_millis(5);

/// Two minutes. A command that has begun to answer from the shared catalog can only wait for it.
const MOST_PAUSES: i32 = 24_000;

const FIRST_BATCH: usize = 8;

pub struct Catalog {
    pub db: Connection,
}

/// A session that the record or the branch has.
#[derive(Clone, Debug)]
pub struct RecordedSession {
    pub card: Card,
    /// The id of its line of work.
    pub line: String,
    pub private: Option<SessionFolder>,
    pub shared: Option<SessionFolder>,
}

#[derive(Clone, Debug)]
pub struct SessionFolder {
    pub dir: SessionDir,
    /// The tree of its journal. The shared journal of an agent's session is in the agent's workstation instead.
    pub pages: Option<Oid>,
}

impl RecordedSession {
    pub fn short_id(&self) -> &str {
        SessionDir::shorten(SessionDir::client_id(&self.card.id))
    }

    /// Whether its line of work is no agent's.
    pub fn is_plain(&self) -> bool {
        !self.line.starts_with(super::AGENTS_LINE)
    }

    /// Whether it is a teammate's conversation within another's session.
    pub fn is_within_another(&self) -> bool {
        self.card.id.contains('.')
    }
}

impl Catalog {
    pub fn open(zone: &Store) -> Result<Self> {
        let file = zone.location().file(LocalFile::Catalog);
        let on_disk = || {
            if !file.exists() {
                zone.location().created_private_dir()?;
            }
            let mut catalog = Self::caught_up(Connection::open(&file)?, zone, Sources::All)?;
            catalog.db.busy_handler(Some(waits_on))?;
            anyhow::Ok(catalog)
        };
        on_disk().or_else(|error| {
            let code = error.downcast_ref::<rusqlite::Error>().map(rusqlite::Error::sqlite_error_code);
            if code.is_some_and(|code| code != Some(rusqlite::ErrorCode::DatabaseBusy)) {
                let _ = disk::remove(&file);
            }
            Self::caught_up(Connection::open_in_memory()?, zone, Sources::All)
        })
    }

    /// One that knows nothing of the record, for this command alone.
    pub fn of_branch(zone: &Store) -> Result<Self> {
        Self::caught_up(Connection::open_in_memory()?, zone, Sources::Branch)
    }

    fn caught_up(db: Connection, zone: &Store, sources: Sources) -> Result<Self> {
        db.busy_timeout(PATIENCE)?;
        db.execute_batch("PRAGMA synchronous = OFF")?;
        let catalog = Self { db };
        let record = || if sources == Sources::All { record::snapshot(zone) } else { zone.snapshot(None) };
        let trees = || anyhow::Ok([record()?, zone.snapshot(zone.tip()?)?]);
        let folders = |trees: &[Snapshot; 2]| -> Result<Vec<_>> {
            trees.iter().map(|tree| tree.folder_id(&SessionDir::root())).collect()
        };
        let covered = || anyhow::Ok(vec![catalog.covered("record")?, catalog.covered("branch")?]);
        if covered().ok() == Some(folders(&trees()?)?) {
            return Ok(catalog);
        }
        let writing = catalog.begin()?;
        if !catalog.db.table_exists(None::<&str>, "coverage")? {
            catalog.db.execute_batch(include_str!("catalog.sql"))?;
        }
        // Read under the lock, so that a slow process does not take the catalog back in time.
        let trees = trees()?;
        let (mut before, now) = (covered()?, folders(&trees)?);
        if trees.iter().zip(&before).any(|(tree, id)| id.is_some_and(|id| !tree.store().is_stored(id))) {
            catalog.db.execute_batch("DELETE FROM sessions; DELETE FROM own_identities")?;
            before = vec![None, None];
        }
        let mut changed = BTreeSet::new();
        for ((tree, before), now) in trees.iter().zip(before).zip(&now) {
            let paths = tree.store().tree_changes(before, *now)?.into_iter();
            let dirs = paths.filter_map(|change| {
                SessionDir::around(&SessionDir::root().join(change.path.as_str()).parent())
            });
            changed.extend(dirs.map(|dir| (dir.id().to_owned(), tree.store().is_private_store(), dir)));
        }
        let mut has_new_joins = false;
        for folders in Vec::from_iter(changed).chunk_by(|one, next| one.0 == next.0) {
            has_new_joins |= catalog.read_session(&trees, folders)?;
        }
        if has_new_joins {
            catalog.follow_joins()?;
        }
        catalog.cover("record", now[0])?;
        catalog.cover("branch", now[1])?;
        writing.commit()?;
        Ok(catalog)
    }

    pub fn begin(&self) -> Result<Transaction<'_>> {
        Ok(Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate)?)
    }

    pub fn covered(&self, what: &str) -> Result<Option<Oid>> {
        let id: Option<Option<String>> =
            self.db.row("SELECT id FROM coverage WHERE what = ?", [what], |row| row.get(0))?;
        Ok(id.flatten().and_then(|id| id.parse().ok()))
    }

    pub fn cover(&self, what: &str, id: Option<Oid>) -> Result<()> {
        self.db.execute("REPLACE INTO coverage VALUES (?, ?)", (what, id.map(|id| id.to_string())))?;
        Ok(())
    }

    /// Reads one session again, given those of its folders that changed, each with whether it is the
    /// record's. Returns whether lines may have to be worked out anew.
    fn read_session(
        &self,
        [record, branch]: &[Snapshot; 2],
        changed: &[(String, bool, SessionDir)],
    ) -> Result<bool> {
        let id = &changed[0].0;
        let known = self.sessions("id = ?", [id])?.pop();
        let read = |tree: &Snapshot, is_private: bool, known: Option<&SessionFolder>| {
            let changed =
                changed.iter().filter(|(_, its_side, _)| *its_side == is_private).map(|(.., dir)| dir);
            for dir in changed.chain(known.map(|folder| &folder.dir)) {
                if let Some(card) = sessions::card(tree, dir)? {
                    let pages = tree.folder_id(&dir.journal())?;
                    return Ok(Some((SessionFolder { dir: dir.clone(), pages }, card)));
                }
            }
            anyhow::Ok(None)
        };
        let (private, private_card) =
            read(record, true, known.as_ref().and_then(|it| it.private.as_ref()))?.unzip();
        let (shared, shared_card) =
            read(branch, false, known.as_ref().and_then(|it| it.shared.as_ref()))?.unzip();
        let shared_order = shared_card.as_ref().map(|card| card.order);
        let is_due = private_card.as_ref().is_some_and(|card| {
            card.sharing == Some(Sharing::Always)
                && shared_card.as_ref().is_none_or(|it| (it.order, it.end) < (card.order, card.end))
        });
        if let Some(identity) = private_card.as_ref().and_then(|card| card.person.as_ref()) {
            self.db.prepare_cached("INSERT OR IGNORE INTO own_identities VALUES (?)")?.execute([identity])?;
        }
        let Some(mut card) = private_card.or(shared_card) else {
            self.db.execute("DELETE FROM sessions WHERE id = ?", [id])?;
            return Ok(true);
        };
        if card.line.is_none() && card.becomes.is_none() {
            card.becomes =
                card.agent.as_deref().map(|address| line_of_address(branch, address)).transpose()?;
        }
        let is_as_known = known.is_some_and(|known| {
            (known.card.joined(), &known.card.becomes) == (card.joined(), &card.becomes)
        });
        let side = |folder: &Option<SessionFolder>| {
            let pages = folder.as_ref().and_then(|folder| folder.pages).map(|pages| pages.to_string());
            (folder.as_ref().map(|folder| folder.dir.path().to_string()), pages)
        };
        let (private, shared) = (side(&private), side(&shared));
        let print = crc32fast::hash(format!("{:?}{:?}", private.1, shared.1).as_bytes());
        let sql = "
            REPLACE INTO sessions VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8,
                coalesce((SELECT line FROM sessions WHERE id = ?1), ?1), coalesce((SELECT depth FROM sessions WHERE id = ?1), 0),
                ?9, ?10, ?11, ?12, ?13, ?14, ?15)";
        self.db.prepare_cached(sql)?.execute(params![
            id,
            serde_json::to_string(&card)?,
            private.0,
            private.1,
            shared.0,
            shared.1,
            card.joined(),
            card.becomes,
            card.started.timestamp_millis(),
            card.last.timestamp_millis(),
            card.order.max(shared_order.unwrap_or(0)),
            card.place,
            card.branch,
            is_due,
            print
        ])?;
        let is_joined = || self.count("joins = ?", [id]).is_ok_and(|joiners| joiners > 0);
        Ok(!is_as_known && (card.joined().is_some() || card.becomes.is_some() || is_joined()))
    }

    /// Gives each session the line that its chain of joins leads to, or the agent's that this became.
    fn follow_joins(&self) -> Result<()> {
        let sql = "
            SELECT id, joins, becomes, line, depth FROM sessions
            WHERE joins IS NOT NULL OR becomes IS NOT NULL OR line != id OR id IN (SELECT joins FROM sessions)
            ORDER BY started DESC, id";
        let rows: Vec<Joining> = self.db.rows(sql, [], |row| row.try_into())?;
        let joins: HashMap<&str, &str> =
            rows.iter().filter_map(|(id, joins, ..)| Some((&**id, joins.as_deref()?))).collect();
        let starts: Vec<(&str, u32)> = rows.iter().map(|(id, ..)| start_of(id, &joins)).collect();
        // The rows come newest first, so of two agents that a line became, the first one holds.
        let became: HashMap<&str, &str> = rows
            .iter()
            .zip(&starts)
            .filter_map(|((_, _, becomes, ..), (start, _))| Some((*start, becomes.as_deref()?)))
            .collect();
        for ((id, _, _, known_line, known_depth), (start, depth)) in rows.iter().zip(&starts) {
            let line = became.get(start).filter(|_| !start.starts_with(super::AGENTS_LINE)).unwrap_or(start);
            if (*line, depth) != (known_line, known_depth) {
                self.db
                    .prepare_cached("UPDATE sessions SET line = ?, depth = ? WHERE id = ?")?
                    .execute((line, depth, id))?;
            }
        }
        Ok(())
    }

    /// `condition` is what follows `WHERE`.
    pub fn sessions(&self, condition: &str, parameters: impl Params) -> Result<Vec<RecordedSession>> {
        let select = "SELECT card, line, private_dir, private_pages, shared_dir, shared_pages FROM sessions";
        let mut query = self.db.prepare_cached(&format!("{select} WHERE {condition}"))?;
        query.query_and_then(parameters, session)?.collect()
    }

    /// Visits those sessions for as long as `visit` returns true.
    ///
    /// No query is under way during a visit, which may write: SQLite fails a reader that would have to wait for that.
    pub fn each_session(
        &self,
        condition: &str,
        parameters: impl Params + Clone,
        mut visit: impl FnMut(RecordedSession) -> bool,
    ) -> Result<()> {
        let (mut visited, mut limit) = (HashSet::new(), FIRST_BATCH);
        loop {
            let batch = self.sessions(&format!("{condition} LIMIT {limit}"), parameters.clone())?;
            let is_last = batch.len() < limit;
            if !batch.into_iter().filter(|it| visited.insert(it.card.id.clone())).all(&mut visit) || is_last {
                return Ok(());
            }
            limit *= 4;
        }
    }

    pub fn count(&self, condition: &str, parameters: impl Params) -> Result<usize> {
        let mut query =
            self.db.prepare_cached(&format!("SELECT count(*) FROM sessions WHERE {condition}"))?;
        Ok(query.query_row(parameters, |row| row.get::<_, u32>(0))? as usize)
    }
}

/// Pauses for SQLite, which has found the catalog busy. Each pause comes off what a hook may wait in all.
fn waits_on(pauses: i32) -> bool {
    let wait = Wait::new(PAUSE);
    let pause = wait.left();
    std::thread::sleep(pause);
    !pause.is_zero() && pauses < MOST_PAUSES
}

/// A session's id, what its card says that it joined and became, and its line and depth so far.
type Joining = (String, Option<String>, Option<String>, String, u32);

fn session(row: &Row) -> Result<RecordedSession> {
    let folder = |column: usize| {
        let (dir, pages): (Option<String>, Option<String>) = (row.get(column)?, row.get(column + 1)?);
        let dir = dir.and_then(|dir| SessionDir::of(&ZonePath::parse(&dir).ok()?));
        anyhow::Ok(dir.map(|dir| SessionFolder { dir, pages: pages.and_then(|pages| pages.parse().ok()) }))
    };
    let card = serde_json::from_str(row.get_ref(0)?.as_str()?)?;
    Ok(RecordedSession { card, line: row.get(1)?, private: folder(2)?, shared: folder(4)? })
}

/// Where the joins from `id` end, and how many they are. Two machines can close a circle, whose least id is its start.
fn start_of<'a>(id: &'a str, joins: &HashMap<&'a str, &'a str>) -> (&'a str, u32) {
    let mut path = vec![id];
    while let Some(&next) = joins.get(path[path.len() - 1]) {
        if let Some(at) = path.iter().position(|&passed| passed == next) {
            return (path[at..].iter().min().copied().unwrap_or(next), at as u32);
        }
        path.push(next);
    }
    (path[path.len() - 1], path.len() as u32 - 1)
}

/// Format 2 named the agent that a session became by its address at the time.
fn line_of_address(branch: &Snapshot, address: &str) -> Result<String> {
    let dir = match address.split_once('/') {
        Some((team, "lead")) => team.to_owned(),
        Some((team, name)) => format!("{team}/teammates/{name}"),
        None => address.to_owned(),
    };
    let Some(then) = ZonePath::parse(&dir).ok().as_ref().and_then(Agent::of_dir) else {
        return Ok(format!("{}{dir}", super::AGENTS_LINE));
    };
    let moved = if branch.is_dir(&then.dir())? { None } else { branch.homes()?.moved_from(&then).cloned() };
    Ok(LineOfWork::of_agent(branch, &moved.unwrap_or(then))?.id().to_owned())
}
