//! Turns the messages of one session into steps, whichever version wrote them.
//!
//! Nothing marks a rewind: its messages are deleted. So each request comes with the one that is before it in
//! the database, and the recorder takes back any that it has between the two.

use std::collections::HashMap;
use std::path::PathBuf;

use rusqlite::{Connection, Row};

use super::database::{SessionRow, Tables, time_of};
use super::message::{MessageRow, Piece};
use super::{version_1, version_2};
use crate::clients::steps::{DEEPEST_SUBAGENT, first_step, numbered, work_of_subagent};
use crate::recorder::client::{Activity, Excerpt, Position, Rewind, Step};

/// An excerpt ends once this many bytes of JSON are read.
const BATCH: usize = 4 << 20;

/// `depth` is 0 for a session, and one more for each level of subagents.
pub fn read(database: &Connection, session: &str, from: Position, depth: usize) -> rusqlite::Result<Excerpt> {
    let row = SessionRow::of(database, session)?;
    let excerpt = Excerpt { next: from, ..Excerpt::default() };
    let Some(session) = row else { return Ok(excerpt) };
    let excerpt = Excerpt { version: session.version.clone(), ..excerpt };
    let mut reader =
        Reader { database, session, depth, excerpt, last_request: None, is_users_command: false };
    let since = from.offset.cast_signed();
    reader.look_back(since)?;
    reader.read_from(since)?;
    Ok(reader.excerpt)
}

struct Reader<'a> {
    database: &'a Connection,
    session: SessionRow,
    depth: usize,
    excerpt: Excerpt,
    /// The step id of the last request.
    last_request: Option<String>,
    /// Whether the last message in the user's name says that the user ran the command that follows.
    is_users_command: bool,
}

impl Reader<'_> {
    /// Finds what a reader that had begun at the start would know by now.
    fn look_back(&mut self, since: i64) -> rusqlite::Result<()> {
        let mut query = self.database.prepare(match self.session.tables {
            Tables::Version1 => version_1::EARLIER_MESSAGES,
            Tables::Version2 => version_2::EARLIER_MESSAGES,
        })?;
        let mut rows = query.query((&self.session.id, since))?;
        let mut is_last_of_the_user = true;
        while let Some(row) = rows.next()? {
            let mut message = self.message(row)?;
            if message.kind == "assistant" {
                continue;
            }
            self.load_parts(&mut message)?;
            self.is_users_command |= is_last_of_the_user && version_1::announces_a_command(&message);
            is_last_of_the_user = false;
            if self.request(&message).is_some() {
                self.last_request = Some(first_step(&request_id(&message.id)));
                break;
            }
        }
        Ok(())
    }

    fn read_from(&mut self, since: i64) -> rusqlite::Result<()> {
        let mut query = self.database.prepare(match self.session.tables {
            Tables::Version1 => version_1::LATER_MESSAGES,
            Tables::Version2 => version_2::LATER_MESSAGES,
        })?;
        let mut rows = query.query((&self.session.id, since))?;
        let (mut size, mut is_open) = (0, false);
        while let Some(row) = rows.next()? {
            let mut message = self.message(row)?;
            if self.session.undone_from.as_ref() == Some(&message.id) {
                break;
            }
            // Other messages may come while one of the model's grows. One that a kill left open has a later one.
            is_open &= message.kind != "assistant";
            if !is_open {
                self.excerpt.next.offset = message.created.cast_unsigned();
                if size > BATCH && message.created > since {
                    self.excerpt.more = true;
                    return Ok(());
                }
            }
            is_open |= message.is_open();
            self.load_parts(&mut message)?;
            size += message.size;
            self.take(&message);
        }
        if let Some(undone) = &self.session.undone_from {
            let rewind = Activity::Rewound(Rewind::Before(first_step(&request_id(undone))));
            self.excerpt.steps.push(Step::new(format!("{undone} undone"), None, rewind));
        }
        Ok(())
    }

    fn message(&self, row: &Row<'_>) -> rusqlite::Result<MessageRow> {
        match self.session.tables {
            Tables::Version1 => version_1::message(row),
            Tables::Version2 => version_2::message(row),
        }
    }

    fn load_parts(&self, message: &mut MessageRow) -> rusqlite::Result<()> {
        match self.session.tables {
            Tables::Version1 => version_1::load_parts(self.database, message),
            Tables::Version2 => Ok(()),
        }
    }

    fn request(&self, message: &MessageRow) -> Option<Activity> {
        match self.session.tables {
            Tables::Version1 => version_1::request(message),
            Tables::Version2 => version_2::request(message),
        }
    }

    fn take(&mut self, message: &MessageRow) {
        let mut pieces = Vec::new();
        if let Some(request) = self.request(message) {
            let id = request_id(&message.id);
            let likeness =
                if let Activity::Line(line) = &request { line.text.clone() } else { String::new() };
            let rewind = Activity::Rewound(Rewind::After(self.last_request.replace(first_step(&id))));
            pieces.push(Piece::new(
                &format!("{id} rewinds"),
                message.created,
                &format!("before {likeness}"),
                [rewind],
            ));
            pieces.push(Piece::new(&id, message.created, &likeness, [request]));
        }
        if message.kind == "user" {
            self.is_users_command = version_1::announces_a_command(message);
        }
        let unknown = &mut self.excerpt.unknown;
        pieces.extend(match self.session.tables {
            Tables::Version1 => {
                version_1::pieces(message, &self.session.folder, self.is_users_command, unknown)
            }
            Tables::Version2 => version_2::pieces(message, unknown),
        });

        let cwd =
            message.data["path"]["cwd"].as_str().map_or_else(|| self.session.folder.clone(), PathBuf::from);
        let mut occurrences: HashMap<u32, usize> = HashMap::new();
        for piece in pieces {
            let likeness = crc32fast::hash(piece.likeness.as_bytes());
            let occurrence = *occurrences.entry(likeness).and_modify(|count| *count += 1).or_default();
            let shared = format!("opencode {} {likeness} {occurrence}", message.created);
            let mut steps = numbered(&piece.id, time_of(piece.created), piece.activities);
            for (index, step) in steps.iter_mut().enumerate() {
                step.copy_id = Some(format!("{shared} {index}"));
                step.cwd = Some(cwd.clone());
            }
            if let Some(subagent) = &piece.subagent {
                // Its work comes after the start of the spawn, and before its end or its report.
                let place =
                    usize::from(matches!(steps.first().map(|it| &it.activity), Some(Activity::Call { .. })));
                steps.splice(place..place, self.work_of(subagent));
            }
            self.excerpt.steps.extend(steps);
        }
    }

    fn work_of(&self, subagent: &str) -> Vec<Step> {
        if subagent == self.session.id || self.depth >= DEEPEST_SUBAGENT {
            return Vec::new();
        }
        work_of_subagent(|from| read(self.database, subagent, from, self.depth + 1))
    }
}

/// Version 2 keeps the id of a message that it takes over from version 1, and not those of its parts.
fn request_id(message: &str) -> String {
    format!("{message} request")
}
