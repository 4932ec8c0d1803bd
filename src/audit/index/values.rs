//! How the zone's types are written in the index: all as text.

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};

use super::steps::StepKind;
use crate::format::{Agent, Kind, ZonePath};
use crate::store::Oid;

/// A value that cannot be read back means that the index is damaged.
macro_rules! stored_as_text {
    ($type:ty, $write:expr, $read:expr) => {
        impl ToSql for $type {
            fn to_sql(&self, target: Assign) -> rusqlite::Result<()> {
                let write: fn(&Self) -> String = $write;
                write(self).to_sql(target)
            }
        }

        impl FromSql for $type {
            fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
                let read: fn(&str) -> Option<Self> = $read;
                read(value.as_str()?).ok_or(FromSqlError::InvalidType)
            }
        }
    };
}

stored_as_text!(Oid, Oid::to_string, |text| text.parse().ok());
stored_as_text!(Kind, Kind::to_string, Kind::parse);
stored_as_text!(StepKind, |kind| kind.as_str().to_owned(), |text| {
    StepKind::ALL.into_iter().find_map(|(kind, word)| (word == text).then_some(kind))
});
stored_as_text!(ZonePath, |path| path.as_str().to_owned(), |text| ZonePath::parse(text).ok());
stored_as_text!(Agent, |agent| agent.dir().as_str().to_owned(), |text| {
    Agent::of_dir(&ZonePath::parse(text).ok()?)
});
