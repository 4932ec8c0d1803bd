//! What a document's file name says: `<Sender>_<TYPE>_<YYYYMMDD>_<HHMM>_<description>.md`.

use chrono::{NaiveDate, NaiveDateTime, NaiveTime};

use crate::format::text;
use crate::format::time::Time;

pub const MOST_DESCRIPTION_CHARS: usize = 40;

/// A document's id. It derives from the name alone, so it survives edits and the move to the archive.
pub fn id(file_name: &str) -> String {
    text::short_id(&[file_name])
}

/// The id of a thread's first document, which a reply carries in its name so that a thread can be
/// gathered from the archives without reading them. Any other document is its own root.
pub fn root(file_name: &str) -> String {
    FileName::parse(file_name).thread().map_or_else(|| id(file_name), str::to_owned)
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct FileName {
    pub sender: Option<String>,
    pub kind: Option<String>,
    pub time: Option<NaiveDateTime>,
    pub description: String,
}

impl FileName {
    /// Sender, type and description may all hold underscores, so the digits are the anchor.
    pub fn parse(file_name: &str) -> Self {
        let stem = file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem);
        let words: Vec<&str> = stem.split('_').collect();
        let day_of =
            |word: &str| (word.len() == 8).then(|| NaiveDate::parse_from_str(word, "%Y%m%d").ok())?;
        let Some((at, day)) = words.iter().enumerate().find_map(|(at, word)| Some((at, day_of(word)?)))
        else {
            return Self { description: words.join(" "), ..Self::default() };
        };
        let clock = words.get(at + 1).and_then(|word| NaiveTime::parse_from_str(word, "%H%M").ok());
        let kind_words = if words[..at].ends_with(&["PROJECT", "STATUS"]) { 2 } else { 1 };
        let (sender, kind) = words[..at].split_at(at.saturating_sub(kind_words));
        let joined = |words: &[&str]| (!words.is_empty()).then(|| words.join("_"));
        Self {
            sender: joined(sender),
            kind: joined(kind),
            time: Some(day.and_time(clock.unwrap_or_default())),
            description: words[at + 1 + usize::from(clock.is_some())..].join(" "),
        }
    }

    /// The id that a reply's name carries.
    pub fn thread(&self) -> Option<&str> {
        let id = self.description.strip_prefix("re-")?.split(' ').next()?;
        (id.len() >= 7 && id.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(id)
    }
}

/// A new name. Its random end keeps apart two documents sent in the same instant, on any machines.
pub fn compose(sender: &str, kind: &str, at: Time, description: &str) -> String {
    let suffix: String = std::iter::repeat_with(|| fastrand::digit(36)).take(6).collect();
    format!("{sender}_{kind}_{}_{}_{suffix}.md", at.format("%Y%m%d_%H%M"), slug(description))
}

/// Words as a part of a file name.
pub fn slug(words: &str) -> String {
    let lower = words.to_lowercase();
    let words: Vec<&str> =
        lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let slug: String = words.join("-").chars().take(MOST_DESCRIPTION_CHARS).collect();
    if slug.is_empty() { "untitled".to_owned() } else { slug.trim_end_matches('-').to_owned() }
}
