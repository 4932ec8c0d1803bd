//! Files of one JSON record on each line, as clients leave them: growing, torn, rewritten, with huge lines.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use serde::de::DeserializeOwned;

use crate::recorder::client::{Excerpt, Position, Step};

/// Of a longer line, such as one with an image, only the start of each text is held.
const LONGEST_HELD: usize = 1 << 20;
const LONGEST_TEXT: usize = 1 << 17;
/// A longer line is passed over.
const LONGEST_READ: u64 = 32 << 20;

/// An excerpt should end once this many bytes are read, and must at eight times as many.
const BATCH: u64 = 1 << 20;
/// How many bytes before an offset vouch for it.
const CHECKED: u64 = 512;
/// How many places in a torn line are tried as the start of the next record.
const MOST_TRIES: usize = 64;

pub struct Records {
    file: BufReader<File>,
    start: u64,
    offset: u64,
    rewritten: bool,
    line: Vec<u8>,
}

impl Records {
    /// From the position or, if the file no longer has it, from the start.
    pub fn open(path: &Path, from: Position) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let rewritten = from.offset > file.metadata()?.len()
            || (from.check.is_some() && from.check != checksum(&mut file, from.offset)?);
        let offset = if rewritten { 0 } else { from.offset };
        file.seek(SeekFrom::Start(offset))?;
        let file = BufReader::with_capacity(1 << 16, file);
        Ok(Self { file, start: offset, offset, rewritten, line: Vec::new() })
    }

    /// Where the next record starts.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// An id for the last record, if it has none of its own: no other line of any transcript has it.
    pub fn stand_in_id(&self, session: &str) -> String {
        format!("{session} {} {}", self.offset, crc32fast::hash(&self.line))
    }

    /// Whether enough has been read for one excerpt. `at_rest` says that this is a good place to stop.
    pub fn is_enough(&self, at_rest: bool) -> bool {
        self.offset - self.start >= if at_rest { BATCH } else { 8 * BATCH }
    }

    /// The next record that reads as a `T`. A torn last line stays unread: the client may yet finish it.
    pub fn next<T: DeserializeOwned>(&mut self) -> io::Result<Option<T>> {
        loop {
            self.line.clear();
            let mut length =
                (&mut self.file).take(LONGEST_HELD as u64).read_until(b'\n', &mut self.line)? as u64;
            let mut whole = self.line.ends_with(b"\n");
            if !whole && self.line.len() == LONGEST_HELD {
                (length, whole) = self.abridge()?;
            }
            let record = parse(&self.line).ok().or_else(|| after_tear(&self.line).filter(|_| whole));
            if record.is_none() && !whole {
                return Ok(None);
            }
            self.offset += length;
            if record.is_some() {
                return Ok(record);
            }
        }
    }

    /// Reads a long line again with its texts cut short. Returns its length, and whether it has its end.
    fn abridge(&mut self) -> io::Result<(u64, bool)> {
        self.line.clear();
        self.file.seek(SeekFrom::Start(self.offset))?;
        let length = self.file.skip_until(b'\n')? as u64;
        let mut last = [0];
        self.file.seek_relative(-1)?;
        self.file.read_exact(&mut last)?;
        if length <= LONGEST_READ {
            self.file.seek(SeekFrom::Start(self.offset))?;
            abridge((&mut self.file).take(length), &mut self.line)?;
            self.file.seek(SeekFrom::Start(self.offset + length))?;
        }
        Ok((length, last == *b"\n"))
    }

    /// Leaves the records from this earlier offset on to be read again by the next excerpt.
    pub fn give_back(&mut self, offset: u64) {
        self.offset = offset;
    }

    pub fn excerpt(self, steps: Vec<Step>) -> io::Result<Excerpt> {
        let stopped_early = self.is_enough(true);
        let mut file = self.file.into_inner();
        let next = Position { offset: self.offset, check: checksum(&mut file, self.offset)? };
        let more = stopped_early && self.offset < file.metadata()?.len();
        Ok(Excerpt { steps, next, more, rewritten: self.rewritten })
    }
}

fn checksum(file: &mut File, end: u64) -> io::Result<Option<u32>> {
    let mut bytes = Vec::with_capacity(CHECKED as usize);
    file.seek(SeekFrom::Start(end.saturating_sub(CHECKED)))?;
    file.take(end.min(CHECKED)).read_to_end(&mut bytes)?;
    Ok((end > 0).then(|| crc32fast::hash(&bytes)))
}

/// Copies JSON, with each text ended at the first character or escape that starts beyond the limit.
fn abridge(json: impl BufRead, short: &mut Vec<u8>) -> io::Result<()> {
    let (mut in_text, mut escaped, mut since_escape, mut length, mut skipping) = (false, false, 0, 0, false);
    for byte in json.bytes() {
        let byte = byte?;
        if byte == b'"' && !escaped {
            (in_text, length, skipping) = (!in_text, 0, false);
        }
        length += usize::from(in_text);
        let starts_escape = byte == b'\\' && !escaped;
        skipping |= length > LONGEST_TEXT && (starts_escape || (since_escape >= 5 && byte & 0xc0 != 0x80));
        (escaped, since_escape) = (starts_escape, if starts_escape { 0 } else { since_escape + 1 });
        if !skipping && short.len() < LONGEST_HELD {
            short.push(byte);
        }
    }
    Ok(())
}

/// Reads JSON that a JavaScript program wrote, whose texts may hold half of a character.
pub fn parse<T: DeserializeOwned>(json: &[u8]) -> serde_json::Result<T> {
    serde_json::from_slice(json).or_else(|error| match error.is_syntax() {
        true => serde_json::from_str(&without_halves(&String::from_utf8_lossy(json))),
        false => Err(error),
    })
}

fn without_halves(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::with_capacity(json.len()), json);
    while let Some(at) = rest.find('\\') {
        mended.push_str(&rest[..at]);
        rest = &rest[at..];
        let (length, is_half) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, false),
            (Some(0xd800..0xe000), _) => (6, true),
            _ => (1 + usize::from(rest.starts_with("\\\\")), false),
        };
        mended.push_str(if is_half { "\u{fffd}" } else { &rest[..length] });
        rest = &rest[length..];
    }
    mended + rest
}

/// The record that was appended to one which a full disk or a kill had cut short.
fn after_tear<T: DeserializeOwned>(line: &[u8]) -> Option<T> {
    let mut starts = memchr::memmem::find_iter(line, b"{\"").filter(|&at| at > 0).take(MOST_TRIES);
    starts.find_map(|at| serde_json::from_slice(&line[at..]).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_character_does_not_spoil_a_record() {
        let texts: Vec<String> = parse(br#"["a\ud83d", "\ude00b", "\ud83d\ude00", "\\ud83d"]"#).unwrap();
        assert_eq!(texts, ["a\u{fffd}", "\u{fffd}b", "😀", "\\ud83d"]);
    }

    #[test]
    fn a_long_text_is_cut_between_its_characters() {
        for (padding, unit) in
            (0..6).flat_map(|padding| ["é", "\\u00e9", "\\\\", "\\\""].map(|it| (padding, it)))
        {
            let json = format!("[\"{}{}\", \"next\"]", "a".repeat(padding), unit.repeat(LONGEST_TEXT));
            let mut short = Vec::new();
            abridge(json.as_bytes(), &mut short).unwrap();
            let texts: Vec<String> = serde_json::from_slice(&short).unwrap();
            assert!(short.len() < LONGEST_TEXT + 30 && texts[1] == "next");
        }
    }
}
