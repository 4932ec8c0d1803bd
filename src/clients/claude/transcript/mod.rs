//! Reads Claude Code's transcripts: what an agent did since a given offset, and who it is.

mod calls;
mod delegates;
mod elements;
mod files;
mod incoming;
mod lead_in;
mod reader;
mod records;
mod tasks;

use std::io;
use std::path::Path;

pub use self::incoming::{BRIEF_CLOSE, BRIEF_OPEN, addressee, without_brief};
use self::records::{Record, RecordKind};
use super::Claude;
use crate::clients::install::Installer;
use crate::clients::jsonl::Records;
use crate::format::journal::{Line, Verb};
use crate::recorder::client::{Activity, Excerpt, Position, Search, Transcripts};

/// How far from the end to look for the start of a turn, in bytes, at each try.
const LOOKBACK: [u64; 3] = [1 << 17, 1 << 21, 1 << 25];

impl Transcripts for Claude {
    fn read(&self, session: &str, path: &Path, from: Position) -> io::Result<Excerpt> {
        reader::read(session, &files::follow(path), from)
    }

    fn turn_start(&self, path: &Path) -> io::Result<u64> {
        let length = path.metadata()?.len();
        for distance in LOOKBACK {
            let mut records =
                Records::open(path, Position { offset: length.saturating_sub(distance), check: None })?;
            let (mut offset, mut found) = (records.offset(), None);
            while let Some(record) = records.next_with(Record::parse)? {
                if !record.is_meta && !record.is_compact_summary && heard(&record).next().is_some() {
                    found = Some(offset);
                }
                offset = records.offset();
            }
            if found.is_some() || distance >= length {
                return Ok(found.unwrap_or(0));
            }
        }
        Ok(length)
    }

    fn newest_known_version(&self) -> &'static str {
        self.tested_versions()[0]
    }

    fn find(&self, search: &mut Search) {
        if let Some(profile) = super::profile() {
            files::find(&profile, search);
        }
    }
}

/// The first message of a transcript.
pub struct Opening {
    /// The name and the client's team, if the conversation is a tmux teammate's.
    pub teammate: Option<(String, String)>,
    pub prompt: String,
}

impl Opening {
    /// `None` until the client has written one.
    pub fn read(path: &Path) -> Option<Self> {
        let record = files::opening(path)
            .find(|record| matches!(record.kind, RecordKind::User | RecordKind::Assistant))?;
        let prompt = heard(&record).find(|line| matches!(line.verb, Verb::From(_))).map(|line| line.text);
        Some(Self { prompt: prompt.unwrap_or_default(), teammate: record.agent_name.zip(record.team_name) })
    }
}

fn heard(record: &Record) -> impl Iterator<Item = Line> {
    let blocks = record.message.content.iter().filter(|_| record.kind == RecordKind::User);
    let activities = blocks.flat_map(|block| incoming::parse(&block.text, record, "").activities);
    activities.filter_map(|activity| match activity {
        Activity::Line(line) | Activity::Call { line: Some(line), .. } => Some(line),
        _ => None,
    })
}
