//! Files of one JSON record on each line, as clients leave them: growing, torn, rewritten, with huge lines.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use serde::de::DeserializeOwned;

use crate::format::journal::UnknownRecords;
use crate::recorder::client::{Excerpt, LONGEST_PAYLOAD, Position, Step, json};

/// An excerpt should end once this many bytes are read, and must at eight times as many.
const BATCH: u64 = 1 << 20;
/// How many bytes before an offset vouch for it.
const CHECKED: u64 = 512;
/// How many places in a torn line are tried as the start of the next record.
const MOST_TRIES: usize = 64;

/// A file, or what one was unpacked to.
pub trait SeekableFile: Read + Seek {}

impl<T: Read + Seek> SeekableFile for T {}

/// Reads the records of one excerpt of a transcript.
pub struct Records {
    file: BufReader<Box<dyn SeekableFile>>,
    start: u64,
    offset: u64,
    rewritten: bool,
    line: Vec<u8>,
    /// The kind of each record that was not understood, with the offset at which it ends.
    unknown: Vec<(u64, String)>,
    version: Option<String>,
}

impl Records {
    /// From the position or, if the file no longer has it, from the start.
    pub fn open(path: &Path, from: Position) -> io::Result<Self> {
        Self::of(File::open(path)?, from)
    }

    /// The same for a transcript that had to be unpacked.
    pub fn of(source: impl SeekableFile + 'static, from: Position) -> io::Result<Self> {
        let mut file: Box<dyn SeekableFile> = Box::new(source);
        let rewritten = from.offset > file.seek(SeekFrom::End(0))?
            || (from.check.is_some() && from.check != checksum(&mut file, from.offset)?);
        let offset = if rewritten { 0 } else { from.offset };
        file.seek(SeekFrom::Start(offset))?;
        let file = BufReader::with_capacity(1 << 16, file);
        Ok(Self {
            file,
            start: offset,
            offset,
            rewritten,
            line: Vec::new(),
            unknown: Vec::new(),
            version: None,
        })
    }

    /// Counts the last record as one on which the reader has not decided. `kind` names its type.
    pub fn not_understood(&mut self, kind: &str) {
        self.unknown.push((self.offset, kind.into()));
    }

    /// Notes the version of the client that wrote a record.
    pub fn note_version(&mut self, version: &str) {
        if !version.is_empty() && self.version.as_deref() != Some(version) {
            self.version = Some(version.into());
        }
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
        self.next_with(|json| serde_json::from_str(json))
    }

    /// The same, with a parser of the reader's own.
    pub fn next_with<T>(&mut self, parse: impl Fn(&str) -> serde_json::Result<T>) -> io::Result<Option<T>> {
        loop {
            self.line.clear();
            let length = (&mut self.file).take(LONGEST_PAYLOAD).read_until(b'\n', &mut self.line)? as u64;
            if length == LONGEST_PAYLOAD && !self.line.ends_with(b"\n") {
                self.offset += length + self.file.skip_until(b'\n')? as u64;
                self.not_understood("longer than 32 MiB");
                continue;
            }
            let record = last_record_in(&json::well_formed(&self.line), &parse);
            if record.is_none() && !self.line.ends_with(b"\n") {
                return Ok(None);
            }
            self.offset += length;
            if record.is_some() {
                return Ok(record);
            }
            if !self.line.trim_ascii().is_empty() {
                self.not_understood("malformed");
            }
            // A file of nothing but such lines must not fill the memory.
            if self.is_enough(false) {
                return Ok(None);
            }
        }
    }

    /// Leaves the records from this earlier offset on to be read again by the next excerpt.
    pub fn give_back(&mut self, offset: u64) {
        self.offset = offset;
        self.unknown.retain(|(end, _)| *end <= offset);
    }

    pub fn excerpt(self, steps: Vec<Step>) -> io::Result<Excerpt> {
        let stopped_early = self.is_enough(true);
        let mut file = self.file.into_inner();
        let next = Position { offset: self.offset, check: checksum(&mut file, self.offset)? };
        let more = stopped_early && self.offset < file.seek(SeekFrom::End(0))?;
        let mut unknown = UnknownRecords::default();
        self.unknown.iter().for_each(|(_, kind)| unknown.add(kind));
        Ok(Excerpt { steps, next, more, rewritten: self.rewritten, unknown, version: self.version })
    }
}

fn checksum(file: &mut impl SeekableFile, end: u64) -> io::Result<Option<u32>> {
    let mut bytes = Vec::with_capacity(CHECKED as usize);
    file.seek(SeekFrom::Start(end.saturating_sub(CHECKED)))?;
    file.take(end.min(CHECKED)).read_to_end(&mut bytes)?;
    Ok((end > 0).then(|| crc32fast::hash(&bytes)))
}

/// The record that ends a line. That is all of the line, unless the client appended it to a record which a
/// full disk or a kill had cut short.
fn last_record_in<T>(line: &str, parse: impl Fn(&str) -> serde_json::Result<T>) -> Option<T> {
    let tries = if line.ends_with('\n') { MOST_TRIES } else { 0 };
    let later_starts = line.match_indices("{\"").map(|(at, _)| at).filter(|&at| at > 0).take(tries);
    [0].into_iter().chain(later_starts).find_map(|at| parse(&line[at..]).ok())
}
