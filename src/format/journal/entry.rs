//! Append-only files of dated entries: journals and `decisions.md`.

use std::collections::HashSet;

use serde::Serialize;
use sha2::{Digest, Sha256};

use super::line::Line;
use super::{Mark, Verb};
use crate::format::text;
use crate::format::time::{self, Time};

/// The subject of an entry that holds messages which an agent was sent and never heard.
pub const UNDELIVERED: &str = "undelivered messages";

/// The subjects of entries after which their session takes no more steps: it ended, died, or was long over.
pub const LAST_WORDS: [&str; 3] = ["session ended", "recovered after an interruption", "imported"];

/// `### <time> — <subject>`, and the lines up to the next such heading.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Entry {
    pub at: Time,
    pub subject: String,
    pub body: String,
}

impl Entry {
    pub fn of_lines<'a>(at: Time, subject: &str, lines: impl IntoIterator<Item = &'a Line>) -> Self {
        let lines: Vec<String> = lines.into_iter().map(|line| format!("{line:#}")).collect();
        Self { at, subject: subject.into(), body: lines.join("\n") }
    }

    /// The steps that were recorded. An entry that an agent wrote has none, whatever its lines look like.
    pub fn lines(&self) -> impl Iterator<Item = Line> {
        let is_recorded =
            self.subject == UNDELIVERED || self.parts().1.is_none_or(|mark| !mark.session.is_empty());
        self.body.lines().filter(move |_| is_recorded).filter_map(Line::parse)
    }

    /// An entry of format 1 has its time for an order.
    pub fn mark(&self) -> Mark {
        let mark = self.parts().1.unwrap_or_default();
        Mark { order: if mark.order > 0 { mark.order } else { self.at.timestamp() }, ..mark }
    }

    /// Its place in the journal, which the clock alone does not decide.
    pub fn order(&self) -> i64 {
        self.mark().order
    }

    /// The key of the conversation that the recorder took it from. An entry that was written on purpose has none.
    pub fn conversation(&self) -> Option<String> {
        let session = self.mark().session;
        match session.is_empty() {
            true => (self.subject == UNDELIVERED).then(|| "undelivered".to_owned()),
            false => Some(session),
        }
    }

    /// Forty hex digits that are the same wherever the entry is stored, so that it counts once.
    pub fn id(&self) -> String {
        let mark = self.mark();
        let parts = format!("{} {} {}\n{}", mark.session, mark.order, self.at.timestamp(), self.text());
        Sha256::digest(parts)[..20].iter().map(|byte| format!("{byte:02x}")).collect()
    }

    /// Its last step, or else its subject.
    pub fn summary(&self) -> String {
        match self.lines().last() {
            Some(line) if line.verb == Verb::Answer => line.text,
            Some(line) => line.to_string().split_off("- ".len()),
            None => self.subject.clone(),
        }
    }

    /// The word for what prompted the recorder to write it.
    pub fn trigger(&self) -> Option<&'static str> {
        let words = [
            ("turn ended", "turn"),
            ("before compaction", "compaction"),
            ("turn stopped by an API failure", "failure"),
            ("turn under way", "command"),
            (LAST_WORDS[0], "exit"),
            (LAST_WORDS[1], "recovery"),
            (LAST_WORDS[2], "import"),
        ];
        words.into_iter().find(|(subject, _)| *subject == self.subject).map(|(_, word)| word)
    }

    /// The body without its mark.
    pub fn text(&self) -> &str {
        self.parts().0
    }

    pub fn marked(&self, mark: &Mark) -> Self {
        Self {
            at: self.at,
            subject: self.subject.clone(),
            body: format!("{}\n{}", self.text(), mark.render()),
        }
    }

    fn parts(&self) -> (&str, Option<Mark>) {
        let (text, last) = self.body.rsplit_once('\n').unwrap_or(("", &self.body));
        Mark::parse(last).map_or((&self.body, None), |mark| (text, Some(mark)))
    }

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
        if text::is_utf16(file) {
            *file = text::decode(file).into_owned().into_bytes();
        }
        while !file.is_empty() && !file.ends_with(b"\n\n") {
            file.push(b'\n');
        }
        file.extend(self.render().bytes());
    }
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

/// A page that holds these entries, each once and in their order.
pub fn page_of(mut entries: Vec<Entry>) -> String {
    let mut seen = HashSet::new();
    entries.retain(|entry| seen.insert(entry.id()));
    entries.sort_by_cached_key(Entry::order);
    entries.iter().map(Entry::render).collect()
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
