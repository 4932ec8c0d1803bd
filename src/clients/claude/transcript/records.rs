//! The lines of a transcript file, read in constant memory, and the few fields of each that matter.

use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, SeqAccess, Visitor};

use crate::clients::claude::lenient;
use crate::clients::claude::tool::{Input, Response};

/// A longer line, such as an image, is parsed from the file instead of from memory.
const LONGEST_HELD_LINE: u64 = 1 << 20;
const MOST_BLOCKS: usize = 1_000;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    #[serde(rename = "type")]
    pub kind: Kind,
    pub message: Message,
    pub attachment: Attachment,
    #[serde(deserialize_with = "lenient::object")]
    pub tool_use_result: Response,
    pub timestamp: Option<String>,
    pub cwd: Option<String>,
    pub agent_name: Option<String>,
    pub team_name: Option<String>,
    pub is_meta: bool,
    pub is_compact_summary: bool,
    pub is_api_error_message: bool,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    User,
    Assistant,
    Attachment,
    Text,
    ToolUse,
    ToolResult,
    /// What the user typed while the agent was busy.
    QueuedCommand,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Message {
    #[serde(deserialize_with = "blocks")]
    pub content: Vec<Block>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Attachment {
    #[serde(rename = "type")]
    pub kind: Kind,
    #[serde(deserialize_with = "blocks")]
    pub prompt: Vec<Block>,
}

/// Has no field for tool output or thinking, so neither can reach a journal.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Block {
    #[serde(rename = "type")]
    pub kind: Kind,
    pub text: String,
    #[serde(alias = "tool_use_id")]
    pub id: String,
    pub name: String,
    #[serde(deserialize_with = "lenient::object")]
    pub input: Input,
    pub is_error: Option<bool>,
}

/// Content is either a list of blocks or one bare text.
fn blocks<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Block>, D::Error> {
    struct Content;
    impl<'de> Visitor<'de> for Content {
        type Value = Vec<Block>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("text or a list of blocks")
        }

        fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
            Ok(vec![Block { kind: Kind::Text, text: text.to_owned(), ..Block::default() }])
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
            let blocks = std::iter::from_fn(|| list.next_element().transpose()).take(MOST_BLOCKS);
            let blocks = blocks.collect::<Result<Vec<Block>, _>>()?;
            if blocks.len() == MOST_BLOCKS {
                IgnoredAny.visit_seq(list)?;
            }
            Ok(blocks)
        }
    }
    deserializer.deserialize_any(Content)
}

pub struct Records {
    file: BufReader<File>,
    offset: u64,
    line: Vec<u8>,
}

impl Records {
    pub fn open(path: &Path, offset: u64) -> io::Result<Self> {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(offset))?;
        Ok(Self { file: BufReader::with_capacity(1 << 16, file), offset, line: Vec::new() })
    }

    /// Where the next record starts.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// The next readable record. A torn last line stays unread: the client may yet finish it.
    pub fn next(&mut self) -> io::Result<Option<Record>> {
        loop {
            self.line.clear();
            let mut head = (&mut self.file).take(LONGEST_HELD_LINE);
            let mut length = head.read_until(b'\n', &mut self.line)? as u64;
            let mut whole = self.line.ends_with(b"\n");
            let record = if whole || length < LONGEST_HELD_LINE {
                serde_json::from_slice(&self.line).ok()
            } else {
                length += self.file.skip_until(b'\n')? as u64;
                let mut last = [0];
                self.file.seek_relative(-1)?;
                self.file.read_exact(&mut last)?;
                whole = last == *b"\n";
                if length > lenient::LONGEST { None } else { self.reread(length)? }
            };
            if record.is_none() && !whole {
                return Ok(None);
            }
            self.offset += length;
            if record.is_some() {
                return Ok(record);
            }
        }
    }

    fn reread(&mut self, length: u64) -> io::Result<Option<Record>> {
        self.file.seek(SeekFrom::Start(self.offset))?;
        let record = serde_json::from_reader(BufReader::new((&mut self.file).take(length))).ok();
        self.file.seek(SeekFrom::Start(self.offset + length))?;
        Ok(record)
    }
}
