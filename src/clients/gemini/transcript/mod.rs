//! Reads Gemini CLI's transcripts, which it calls chats.
//!
//! A chat is a log of updates, in which a message is written again each time that it grows.

mod calls;
mod chat;
mod reader;
mod words;

use std::io;
use std::path::Path;

use self::words::UserMessage;
use super::Gemini;
use crate::clients::jsonl::Records;
use crate::recorder::client::json::BoundedValue;
use crate::recorder::client::{Excerpt, Position, Search, Transcripts};

impl Transcripts for Gemini {
    fn read(&self, session: &str, path: &Path, from: Position) -> io::Result<Excerpt> {
        reader::read(session, path, from, 0)
    }

    fn newest_known_version(&self) -> &'static str {
        super::TESTED_VERSION
    }

    fn find(&self, search: &mut Search) {
        chat::find(search);
    }
}

/// Whether a compression's summary was written past `watched`, which it advances.
pub fn has_summary(path: &Path, watched: &mut u64) -> io::Result<bool> {
    let offset = path.metadata()?.len().min(*watched);
    let mut records = Records::open(path, Position { offset, check: None })?;
    let mut found = false;
    while let Some(BoundedValue(record)) = records.next()? {
        found |= record["type"] == "user" && matches!(UserMessage::of(&record), UserMessage::Summary(_));
    }
    *watched = records.offset();
    Ok(found)
}
