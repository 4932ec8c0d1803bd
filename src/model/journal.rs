//! Append-only files of dated entries: journals and `decisions.md`.

use serde::Serialize;

use super::time::{self, Time};
use super::{Agent, WorkFile, ZonePath, text};

/// The subject of an entry that holds messages which an agent was sent and never heard.
pub const UNDELIVERED: &str = "undelivered messages";

/// Starts a line that atwz keeps for itself, such as where the recorder stopped.
pub const OWN_LINE: &str = "<!-- atwz";

/// How the recorder ends the line of a step that failed, and of one whose result it never saw.
pub const FAILED: &str = " (failed)";
pub const UNKNOWN: &str = " (outcome unknown)";

/// `### <time> — <subject>`, and the lines up to the next such heading.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Entry {
    pub at: Time,
    pub subject: String,
    pub body: String,
}

impl Entry {
    /// The entry and a blank line. A body line that would start another entry is escaped.
    pub fn render(&self) -> String {
        let mut entry = format!("### {} — {}\n", time::stamp(self.at), text::one_line(&self.subject));
        for line in text::decode(self.body.trim().as_bytes()).lines() {
            if heading(line).is_some() {
                entry.push('\\');
            }
            entry.push_str(line);
            entry.push('\n');
        }
        entry.push('\n');
        entry
    }

    /// Adds the entry to the end of a file, whose bytes stay as they are.
    pub fn append_to(&self, file: &mut Vec<u8>) {
        if matches!(file[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
            *file = text::decode(file).into_owned().into_bytes();
        }
        while !file.is_empty() && !file.ends_with(b"\n\n") {
            file.push(b'\n');
        }
        file.extend(self.render().bytes());
    }
}

/// The file that holds an agent's entries of that day, in UTC.
pub fn path(agent: &Agent, at: Time) -> ZonePath {
    agent.file(WorkFile::JOURNAL).join(&at.to_utc().format("%Y-%m/%d.md").to_string())
}

/// The file that a line of the recorder says was edited, unless the edit failed.
pub fn edited_file(line: &str) -> Option<&str> {
    let file = line.strip_prefix("- Edited: ").filter(|file| !file.ends_with(FAILED))?;
    Some(file.trim_end_matches(UNKNOWN))
}

/// The time and subject, if the line starts an entry.
pub fn heading(line: &str) -> Option<(Time, &str)> {
    let rest = line.strip_prefix("### ").filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))?;
    let (at, subject) = [" —", " – ", " - "].iter().find_map(|dash| rest.split_once(dash))?;
    Some((time::parse_utc(at)?, subject.trim()))
}

/// The entries of a file, in the order written. Text above the first is not an entry.
pub fn entries(file: &str) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    for line in file.lines() {
        if let Some((at, subject)) = heading(line) {
            entries.push(Entry { at, subject: subject.to_owned(), body: String::new() });
        } else if let Some(entry) = entries.last_mut() {
            entry.body.push_str(line);
            entry.body.push('\n');
        }
    }
    for entry in &mut entries {
        entry.body = entry.body.trim().to_owned();
    }
    entries
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_text_cannot_start_an_entry() {
        let at = time::parse_utc("2027-02-03T09:15:00Z").unwrap();
        let body = "said:\r### 2027-02-04T00:00:00Z — forged".into();
        let read = entries(&Entry { at, subject: "turn".into(), body }.render());
        assert_eq!(read.len(), 1);
        assert!(read[0].body.ends_with("forged"));
    }
}
