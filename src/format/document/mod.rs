//! Documents: what agents send each other through the meeting room and the roundtables.

pub mod checklist;
mod draft;
pub mod edit;
pub mod file_name;
pub mod front_matter;
pub mod handoff;
#[cfg(test)]
mod tests;
mod vocabulary;

use chrono::FixedOffset;
use serde::Serialize;

use self::checklist::ChecklistRow;
pub use self::draft::DocumentDraft;
use self::file_name::FileName;
pub use self::file_name::id;
use self::front_matter::{FrontMatter, HeaderField};
pub use self::vocabulary::{DocumentStatus, Priority, kind};
use super::time::{self, Time};
use super::{ZonePath, markdown, text};

/// A block with any of these keys is a document's front matter.
const ADDRESS_KEYS: [&str; 3] = ["from", "to", "status"];

/// The most names that `to` or `cc` holds, and the most rows of a checklist.
pub const MOST_ADDRESSES: usize = 100;

/// Why a file could not be fully understood.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Flaw {
    /// Counted from 1.
    pub line: usize,
    pub what: String,
}

impl Flaw {
    /// The flaw as one line, with the file that has it.
    pub fn in_file(&self, path: &ZonePath) -> String {
        format!("{path}, line {}: {}", self.line, self.what)
    }
}

#[derive(Debug, Clone)]
pub struct DocumentFile {
    pub id: String,
    /// `TASK`, `DONE`, `ERR`, `STATUS`, `HANDOFF`, or whatever else its sender wrote, in upper case.
    pub kind: String,
    pub status: DocumentStatus,
    /// Addresses are as written. Who they reach depends on the zone.
    pub from: String,
    pub to: Vec<String>,
    /// The line of `to:`, counted from 1.
    pub to_line: usize,
    pub cc: Vec<String>,
    pub date: Option<Time>,
    pub priority: Priority,
    pub subject: String,
    /// The id, or the file name, of the document that this one answers.
    pub reply_to: Option<String>,
    pub checklist: Vec<ChecklistRow>,
    /// Everything below the front matter.
    pub body: String,
    /// The first thing that was not understood. The other fields hold what could be read.
    pub flaw: Option<Flaw>,
}

impl DocumentFile {
    /// Never fails, so that a bad document cannot vanish from a list. Dates without a zone are `local`.
    pub fn parse(file_name: &str, bytes: &[u8], local: FixedOffset) -> Self {
        let text = text::decode(bytes);
        let name = FileName::parse(file_name);
        let front = FrontMatter::find(&text, &ADDRESS_KEYS).unwrap_or_else(|| {
            let mut none = FrontMatter::default();
            none.flaw = Some(Flaw { line: 1, what: "no front matter with `from:` and `to:`".into() });
            none
        });
        let mut reader = Reader { flaw: front.flaw.clone(), front: &front };

        let status =
            reader.parsed("status", DocumentStatus::parse, "OPEN, IN_PROGRESS, RESOLVED or WITHDRAWN");
        let statuses = front.fields_named("status").filter_map(|field| DocumentStatus::parse(&field.word()));
        let priority = reader.parsed("priority", Priority::parse, "HIGH, MEDIUM or LOW");
        let from = reader.names("from").into_iter().next().or(name.sender).unwrap_or_default();
        let to = reader.names("to");
        for (key, missing) in [("from", from.is_empty()), ("to", to.is_empty())] {
            if missing {
                reader.flag(key, format!("`{key}:` names nobody"));
            }
        }
        // The name's digits settle a date that is ambiguous or misspelt.
        let named_date = name.time.and_then(|time| time.and_local_timezone(local).single());
        let date = match named_date {
            Some(_) => reader.word("date").and_then(|word| time::parse(&word, local)).or(named_date),
            None => reader.parsed(
                "date",
                |word| time::parse(word, local),
                "a clear date, such as 2027-02-03 09:15",
            ),
        };
        let subject = ["subject", "title"]
            .iter()
            .filter_map(|key| front.field(key))
            .map(HeaderField::text)
            .find(|subject| !subject.is_empty());
        let subject = subject.or_else(|| title(&text, &front)).unwrap_or(name.description);
        let kind = reader.word("kind").or_else(|| reader.word("type")).or(name.kind);

        Self {
            id: id(file_name),
            kind: kind.map_or_else(|| "STATUS".to_owned(), |kind| vocabulary::kind(&kind)),
            // Of two statuses the less advanced holds, so that the document stays on its readers' lists.
            status: status.and(statuses.min()).unwrap_or_default(),
            from,
            to,
            to_line: front.field("to").map_or(1, |field| field.line + 1),
            cc: reader.names("cc"),
            date,
            priority: priority.unwrap_or_default(),
            subject: text::one_line(&subject),
            reply_to: reader.word("reply_to"),
            checklist: checklist::rows(&text),
            body: text
                .split_inclusive('\n')
                .skip(front.end)
                .collect::<String>()
                .trim_matches('\n')
                .to_owned(),
            flaw: reader.flaw,
        }
    }

    /// Whether it is closed or fully ticked, as far as its text alone can tell.
    pub fn is_finished(&self) -> bool {
        let all_ticked = self.checklist.len() >= self.to.len() && self.checklist.iter().all(|row| row.done);
        self.status.is_closed() || (self.to.len() > 1 && all_ticked)
    }
}

/// Reads fields, and remembers the first that it could not.
struct Reader<'a> {
    front: &'a FrontMatter,
    flaw: Option<Flaw>,
}

impl Reader<'_> {
    fn word(&self, key: &str) -> Option<String> {
        self.front.field(key).map(HeaderField::word).filter(|word| !word.is_empty())
    }

    fn names(&mut self, key: &str) -> Vec<String> {
        let mut names = self.front.field(key).map(HeaderField::names).unwrap_or_default();
        if names.len() > MOST_ADDRESSES {
            self.flag(key, format!("`{key}:` has more than {MOST_ADDRESSES} names"));
            names.truncate(MOST_ADDRESSES);
        }
        names
    }

    fn parsed<T>(&mut self, key: &str, parse: impl Fn(&str) -> Option<T>, expected: &str) -> Option<T> {
        let word = self.word(key)?;
        let value = parse(&word);
        if value.is_none() {
            self.flag(key, format!("{key} `{}` is not {expected}", text::cut(&word, 40)));
        }
        value
    }

    fn flag(&mut self, key: &str, what: String) {
        let index = self.front.field(key).map_or(self.front.start(), |field| field.line);
        self.flaw.get_or_insert(Flaw { line: index + 1, what });
    }
}

/// The first heading, above the front matter or below it; a comment inside it is not one.
fn title(text: &str, front: &FrontMatter) -> Option<String> {
    let first_fence = text.lines().take(front.start()).position(|line| line.trim() == "---");
    let inside = first_fence.unwrap_or(front.start())..front.end;
    let headings = markdown::prose(text).filter(|(index, _)| !inside.contains(index));
    let headings = headings.filter_map(|(index, line)| Some((index, markdown::heading(line)?)));
    let (_, (_, title)) =
        headings.filter(|(_, (depth, _))| *depth == 1).min_by_key(|(index, _)| *index < front.end)?;
    Some(title.to_owned())
}
