//! Reads OpenCode's sessions, which are rows of an SQLite database.
//!
//! In version 1 a session has messages and a message has parts. In version 2 a message holds its parts.
//! A position is the time of the first message that may still grow, in milliseconds.

mod database;
mod message;
mod reader;
mod storage;
mod tools;
mod version_1;
mod version_2;

use std::io;
use std::path::Path;

pub use self::database::holding;
use super::OpenCode;
use crate::recorder::client::{Excerpt, Position, Search, Transcripts};

impl Transcripts for OpenCode {
    fn read(&self, session: &str, path: &Path, from: Position) -> io::Result<Excerpt> {
        path.metadata()?;
        let database = if storage::is_session(path) { storage::load(path)? } else { database::open(path)? };
        reader::read(&database, session, from, 0).map_err(io::Error::other)
    }

    fn newest_known_version(&self) -> &'static str {
        super::TESTED_VERSION
    }

    fn find(&self, search: &mut Search) {
        let in_databases = database::find(search);
        storage::find(search, &in_databases);
    }
}
