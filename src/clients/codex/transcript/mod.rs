//! Reads Codex's transcripts, which it calls rollouts. Its word for a session is a thread.
//!
//! A rollout has one of three forms. Today's reports everything as completed *items*. A *legacy* one, begun
//! by 0.146 or earlier, has an event for each message and patch, and for a command only the model's call and
//! its output. The oldest has *bare* messages and calls, with no envelope. One reader takes all three.

mod calls;
mod history;
mod output;
mod reader;
mod rollout;
mod script;
mod subagents;
mod unpacked;
mod words;

use std::io;
use std::path::Path;

use self::rollout::Rollout;
use super::Codex;
use crate::recorder::client::{Excerpt, Position, Search, Transcripts};

impl Transcripts for Codex {
    fn read(&self, session: &str, path: &Path, from: Position) -> io::Result<Excerpt> {
        reader::read(&Rollout { thread: session.into(), ..Rollout::open(path)? }, from, 0)
    }

    fn newest_known_version(&self) -> &'static str {
        super::TESTED_VERSION
    }

    fn find(&self, search: &mut Search) {
        for path in rollout::all() {
            search.file(&path, || Rollout::open(&path)?.header());
        }
    }
}
