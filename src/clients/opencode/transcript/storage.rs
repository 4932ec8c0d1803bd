//! Sessions from before the database, each a tree of JSON files in the folder `storage`:
//! `session/<project>/<session>.json`, `message/<session>/<message>.json` and `part/<message>/<part>.json`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rusqlite::Connection;
use serde_json::Value;

use crate::clients::opencode::data_folder;
use crate::recorder::client::json::{text, well_formed};
use crate::recorder::client::{Header, Search};
use crate::recorder::files;

const TABLES: &str = "
    CREATE TABLE session (id PRIMARY KEY, parent_id, directory, version);
    CREATE TABLE message (id, session_id, time_created, data);
    CREATE TABLE part (id, message_id, time_created, data);
    CREATE INDEX parts ON part (message_id);";

pub fn is_session(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "json")
}

/// Offers those that the client has not moved into a database.
pub fn find(search: &mut Search, moved: &HashSet<String>) {
    let projects =
        data_folder().map(|data| files::children(&data.join("storage/session"))).unwrap_or_default();
    for path in projects.iter().flat_map(|project| files::children(project)) {
        if is_session(&path) && !moved.contains(&id_of(&path)) {
            search.file(&path, || {
                let session = parse(&path)?;
                Ok(session["parentID"].is_null().then(|| Header {
                    session: id_of(&path),
                    folder: text(&session["directory"]).into(),
                    commit: session["projectID"].as_str().map(String::from),
                    remote: None,
                }))
            });
        }
    }
}

/// The session in this file and its subagents, as the tables of version 1 would have them.
pub fn load(path: &Path) -> io::Result<Connection> {
    let storage =
        path.ancestors().nth(3).ok_or_else(|| io::Error::other("it is not in a folder `storage`"))?;
    let mut sessions = vec![(id_of(path), parse(path)?)];
    let others: Vec<PathBuf> = path.parent().map(files::children).unwrap_or_default();
    for other in others.iter().filter(|other| *other != path) {
        let subagent = parse(other).ok().filter(|other| other["parentID"] == *sessions[0].0);
        sessions.extend(subagent.map(|subagent| (id_of(other), subagent)));
    }
    let fill = || -> rusqlite::Result<Connection> {
        // With no name, it is a temporary one that spills to the disk as it grows.
        let database = Connection::open("")?;
        database.execute_batch(TABLES)?;
        let writing = database.unchecked_transaction()?;
        sessions.iter().try_for_each(|(id, session)| insert(&writing, storage, id, session))?;
        writing.commit()?;
        Ok(database)
    };
    fill().map_err(io::Error::other)
}

fn insert(database: &Connection, storage: &Path, id: &str, session: &Value) -> rusqlite::Result<()> {
    let row = (id, session["parentID"].as_str(), text(&session["directory"]), session["version"].as_str());
    database.execute("INSERT INTO session VALUES (?1, ?2, ?3, ?4)", row)?;
    for path in files::children(&storage.join("message").join(id)) {
        let (message_id, message) = (id_of(&path), parse(&path).unwrap_or_default());
        let created = message["time"]["created"].as_i64().unwrap_or(0);
        let row = (&message_id, id, created, message.to_string());
        database.execute("INSERT INTO message VALUES (?1, ?2, ?3, ?4)", row)?;
        for path in files::children(&storage.join("part").join(&message_id)) {
            let row = (id_of(&path), &message_id, created, fs::read(&path).unwrap_or_default());
            database.execute("INSERT INTO part VALUES (?1, ?2, ?3, ?4)", row)?;
        }
    }
    Ok(())
}

fn id_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

fn parse(path: &Path) -> io::Result<Value> {
    Ok(serde_json::from_str(&well_formed(&fs::read(path)?))?)
}
