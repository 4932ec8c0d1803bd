//! Asking one of the SQLite caches a question.

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, Params, Row};

/// Queries whose statements are prepared once for each connection.
pub trait Queries {
    fn connection(&self) -> &Connection;

    fn rows<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.connection().prepare_cached(sql)?.query_map(parameters, read)?.collect::<Result<_, _>>()?)
    }

    /// The first row, if there is one.
    fn row<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.connection().prepare_cached(sql)?.query_row(parameters, read).optional()?)
    }
}

impl Queries for Connection {
    fn connection(&self) -> &Connection {
        self
    }
}
