//! Reads Claude Code's transcripts: what an agent did since a given offset, and who it is.

mod incoming;
mod records;

use std::io;
use std::path::Path;

pub use self::incoming::{BRIEF_CLOSE, BRIEF_OPEN, without_brief};

use self::incoming::Incoming;
use self::records::{Block, Kind, Record, Records};
use super::{Claude, tool};
use crate::model::redact::Redactor;
use crate::model::time;
use crate::session::{Call, Excerpt, Outcome, Purpose, Step, Transcripts, Verb};

/// How far from the end to look for the start of a turn, in bytes, at each try.
const LOOKBACK: [u64; 3] = [1 << 17, 1 << 21, 1 << 25];

/// The first message comes after a few lines of bookkeeping.
const PREAMBLE: usize = 200;

impl Transcripts for Claude {
    fn read(&self, path: &Path, offset: u64, root: &Path, redactor: &Redactor) -> io::Result<Excerpt> {
        let mut records = Records::open(path, offset.min(path.metadata()?.len()))?;
        let mut reader = Reader { excerpt: Excerpt::default(), said: String::new(), root, redactor };
        while let Some(record) = records.next()? {
            reader.read(&record);
        }
        reader.end_turn();
        Ok(Excerpt { end: records.offset(), ..reader.excerpt })
    }

    fn turn_start(&self, path: &Path) -> io::Result<u64> {
        let length = path.metadata()?.len();
        for distance in LOOKBACK {
            let mut records = Records::open(path, length.saturating_sub(distance))?;
            let (mut offset, mut found) = (records.offset(), None);
            while let Some(record) = records.next()? {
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
}

struct Reader<'a> {
    excerpt: Excerpt,
    /// Text that no tool call has followed yet: the answer, if the turn ends here.
    said: String,
    root: &'a Path,
    redactor: &'a Redactor,
}

impl Reader<'_> {
    fn read(&mut self, record: &Record) {
        if record.is_compact_summary || record.is_api_error_message {
            return;
        }
        if record.kind == Kind::Attachment && record.attachment.kind == Kind::QueuedCommand {
            record.attachment.prompt.iter().for_each(|block| self.hear(&block.text));
        }
        for block in &record.message.content {
            match (record.kind, block.kind) {
                (Kind::User, Kind::Text) => {
                    self.end_turn();
                    if !record.is_meta || block.text.contains(incoming::MESSAGE_OPEN) {
                        self.hear(&block.text);
                    }
                }
                (Kind::User, Kind::ToolResult) => {
                    let failed = block.is_error == Some(true) || record.tool_use_result.failed();
                    self.excerpt.steps.settle(&block.id, failed);
                }
                (Kind::Assistant, Kind::Text) => {
                    self.excerpt.spoke = true;
                    self.said.extend([&block.text, "\n"]);
                }
                (Kind::Assistant, Kind::ToolUse) => self.call(block, record),
                _ => {}
            }
        }
    }

    fn push(&mut self, verb: Verb, text: &str, outcome: Outcome) {
        self.excerpt.steps.push(Step { outcome, ..Step::new(verb, text, self.redactor) });
    }

    fn end_turn(&mut self) {
        let said = std::mem::take(&mut self.said);
        if !said.trim().is_empty() {
            self.push(Verb::Answer, &said, Outcome::Done);
        }
    }

    fn hear(&mut self, text: &str) {
        for incoming in incoming::parse(text) {
            match incoming {
                Incoming::User(text) => self.push(Verb::User, &text, Outcome::Done),
                Incoming::Message { from, text } => self.push(Verb::From(from.into()), text, Outcome::Done),
                Incoming::Report { from, text } => self.push(Verb::Report(from.into()), &text, Outcome::Done),
            }
        }
    }

    fn call(&mut self, block: &Block, record: &Record) {
        self.said.clear();
        let call = tool::call(&block.name, &block.input);
        match call.purpose() {
            Purpose::Work => self.excerpt.worked_at = record.timestamp.as_deref().and_then(time::parse_utc),
            Purpose::Checkpoint => self.excerpt.worked_at = None,
            Purpose::Bookkeeping => {}
        }
        let unknown = Outcome::Unknown(block.id.clone());
        match call {
            // The checkpoint's text is on the branch already.
            Call::Shell(line) if call.purpose() == Purpose::Checkpoint => {
                self.push(Verb::Ran, line.lines().next().unwrap_or(line), unknown);
            }
            Call::Shell(line) => self.push(Verb::Ran, line, unknown),
            Call::Edit(path) => self.push(Verb::Edited, &self.relative(path, record), unknown),
            Call::Message { to, text } => self.push(Verb::To(addressee(to).into()), text, unknown),
            Call::Spawn(spawn) => {
                let text = format!("{}, for {}", spawn.name.unwrap_or("a subagent"), spawn.description);
                self.push(Verb::Spawned, &text, unknown);
            }
            Call::Other(tool) if tool.starts_with("mcp__") => self.push(Verb::Called, tool, unknown),
            _ => {}
        }
    }

    /// The session may work in a linked worktree, whose top is then the nearest folder with a `.git`.
    fn relative(&self, path: &str, record: &Record) -> String {
        let cwd = Path::new(record.cwd.as_deref().unwrap_or_default());
        let top = cwd.ancestors().find(|dir| dir.is_absolute() && dir.join(".git").exists());
        let below = top.into_iter().chain([self.root]).find_map(|top| Path::new(path).strip_prefix(top).ok());
        below.map_or(path.into(), |below| below.to_string_lossy().into_owned())
    }
}

/// The name in an address, which may also be `name@team` or an agent id.
pub fn addressee(address: &str) -> &str {
    super::names::teammate_in_id(address).unwrap_or(address.split('@').next().unwrap_or(address))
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
        let mut records = Records::open(path, 0).ok()?;
        let record = std::iter::from_fn(|| records.next().ok().flatten())
            .take(PREAMBLE)
            .find(|record| matches!(record.kind, Kind::User | Kind::Assistant))?;
        let prompt = heard(&record).find_map(|incoming| match incoming {
            Incoming::Message { text, .. } => Some(text.to_owned()),
            _ => None,
        });
        Some(Self { prompt: prompt.unwrap_or_default(), teammate: record.agent_name.zip(record.team_name) })
    }
}

fn heard(record: &Record) -> impl Iterator<Item = Incoming<'_>> {
    let blocks = record.message.content.iter().filter(|_| record.kind == Kind::User);
    blocks.flat_map(|block| incoming::parse(&block.text))
}
