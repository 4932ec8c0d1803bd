//! The databases: `opencode.db` in the client's folder of data, one for each other channel of releases beside
//! it, and the one that `OPENCODE_DB` names. Both versions may have their tables in one file.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, OptionalExtension, Row};
use serde_json::Value;

use super::message::MessageRow;
use crate::caller::variable;
use crate::clients::opencode::data_folder;
use crate::clients::steps::parsed;
use crate::format::{Time, time};
use crate::recorder::client::json::well_formed;
use crate::recorder::client::{Header, Search};
use crate::recorder::files;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tables {
    #[default]
    Version1,
    Version2,
}

#[derive(Default)]
pub struct SessionRow {
    pub id: String,
    pub tables: Tables,
    pub parent: Option<String>,
    pub folder: PathBuf,
    /// The first commit of its repository, or a word.
    pub project: Option<String>,
    pub version: Option<String>,
    /// The first of the messages that the user has undone. The next prompt deletes them.
    pub undone_from: Option<String>,
    updated: Option<i64>,
}

impl SessionRow {
    /// Version 2 copies the sessions of version 1, and either may have gone on with one since.
    pub fn of(database: &Connection, id: &str) -> rusqlite::Result<Option<Self>> {
        let mut rows = Vec::new();
        for (name, tables) in session_tables(database)? {
            let query = format!("SELECT * FROM {name} WHERE id = ?1");
            rows.extend(database.query_row(&query, [id], |row| Ok(Self::parse(row, tables))).optional()?);
        }
        Ok(rows.into_iter().max_by_key(|row| row.updated))
    }

    /// Columns come and go between releases, so each may be missing.
    fn parse(row: &Row<'_>, tables: Tables) -> Self {
        let column = |name: &str| row.get::<_, String>(name).ok();
        let revert = parsed(&column("revert").unwrap_or_default());
        Self {
            id: column("id").unwrap_or_default(),
            tables,
            parent: column("parent_id"),
            folder: column("directory").unwrap_or_default().into(),
            project: column("project_id"),
            version: column("version"),
            undone_from: revert["messageID"].as_str().map(String::from),
            updated: row.get("time_updated").ok(),
        }
    }
}

fn session_tables(database: &Connection) -> rusqlite::Result<Vec<(&'static str, Tables)>> {
    let mut found = Vec::new();
    for (name, tables) in [("session", Tables::Version1), ("session_v2", Tables::Version2)] {
        if database.table_exists(None, name)? {
            found.push((name, tables));
        }
    }
    if found.is_empty() {
        let unknown = rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_ERROR);
        return Err(rusqlite::Error::SqliteFailure(
            unknown,
            Some("it has no known table of sessions".into()),
        ));
    }
    Ok(found)
}

pub fn open(path: &Path) -> io::Result<Connection> {
    let database =
        Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY).map_err(io::Error::other)?;
    database.busy_timeout(Duration::from_millis(500)).map_err(io::Error::other)?;
    Ok(database)
}

/// A message without its parts. The two versions keep its kind in different places.
pub fn message(
    row: &Row<'_>,
    kind: impl FnOnce(&Value) -> rusqlite::Result<String>,
) -> rusqlite::Result<MessageRow> {
    let (data, size) = json(row, "data")?;
    Ok(MessageRow {
        id: row.get("id")?,
        created: row.get("time_created")?,
        kind: kind(&data)?,
        data,
        parts: Vec::new(),
        size,
    })
}

/// The JSON in a column, which is null if it is malformed, and its length.
pub fn json(row: &Row<'_>, column: &str) -> rusqlite::Result<(Value, usize)> {
    let (ValueRef::Text(bytes) | ValueRef::Blob(bytes)) = row.get_ref(column)? else {
        return Ok((Value::Null, 0));
    };
    Ok((parsed(&well_formed(bytes)), bytes.len()))
}

pub fn time_of(milliseconds: i64) -> Option<Time> {
    chrono::DateTime::from_timestamp_millis(milliseconds).map(|at| at.fixed_offset())
}

/// The database in which the client that runs this hook keeps a session.
pub fn holding(session: &str) -> Option<PathBuf> {
    if let Some(named) = named() {
        return Some(named);
    }
    let mut paths = beside_the_default();
    if paths.len() > 1 {
        paths.retain(|path| open(path).is_ok_and(|it| matches!(SessionRow::of(&it, session), Ok(Some(_)))));
    }
    paths.into_iter().next().or_else(|| Some(data_folder()?.join("opencode.db")))
}

fn named() -> Option<PathBuf> {
    let name = PathBuf::from(variable("OPENCODE_DB")?);
    if name.is_absolute() { Some(name) } else { Some(data_folder()?.join(name)) }
}

/// The default one comes first.
fn beside_the_default() -> Vec<PathBuf> {
    let mut paths = data_folder().map(|folder| files::children(&folder)).unwrap_or_default();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "db"));
    paths.sort_by_key(|path| (!path.ends_with("opencode.db"), path.clone()));
    paths
}

/// Offers each session once, from the database in which it changed last. Returns their ids.
pub fn find(search: &mut Search) -> HashSet<String> {
    let mut paths = beside_the_default();
    paths.extend(named().filter(|named| named.exists() && !paths.contains(named)));
    let mut newest: BTreeMap<String, (SessionRow, &Path)> = BTreeMap::new();
    for path in &paths {
        let rows = open(path).and_then(|database| sessions(&database).map_err(io::Error::other));
        // A plugin may keep a database of its own in that folder.
        let is_the_clients =
            path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("opencode"));
        if let Err(error) = &rows
            && (is_the_clients || Some(path) == named().as_ref())
        {
            search.unreadable(path, error);
        }
        for row in rows.unwrap_or_default() {
            if newest.get(&row.id).is_none_or(|(known, _)| known.updated < row.updated) {
                newest.insert(row.id.clone(), (row, path));
            }
        }
    }
    for (row, path) in newest.values().filter(|(row, _)| row.parent.is_none()) {
        let header = Header {
            session: row.id.clone(),
            folder: row.folder.clone(),
            commit: row.project.clone(),
            remote: None,
        };
        search.row(path, header, row.updated.and_then(time_of).unwrap_or_else(|| time::of_seconds(0)));
    }
    newest.into_keys().collect()
}

fn sessions(database: &Connection) -> rusqlite::Result<Vec<SessionRow>> {
    let mut found = Vec::new();
    for (name, tables) in session_tables(database)? {
        let mut query = database.prepare(&format!("SELECT * FROM {name}"))?;
        for row in query.query_map([], |row| Ok(SessionRow::parse(row, tables)))? {
            found.push(row?);
        }
    }
    Ok(found)
}
