//! The last line of a journal's entry: its place in the order, and where it came from.

use serde::{Deserialize, Serialize};

use crate::format::{ZonePath, text};

/// Starts a line that atwz keeps for itself.
pub const OWN_LINE: &str = "<!-- atwz";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Mark {
    /// The entry's time in seconds, or one more than the entry before it has if that is higher.
    pub order: i64,
    /// The seconds from its first step to its last, which dates it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lasted: Option<i64>,
    /// The client's id of the conversation. Format 1 kept only a digest of it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub session: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub client: String,
    /// The workstation of the agent that it was working as, for an entry of the record.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<ZonePath>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// The code commit, which is known only of an entry that was recorded as it happened.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    /// The clone and the worktree, as `CLONE/WORKTREE`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    /// The git identity of the user.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub person: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cursor: Option<Cursor>,
}

/// How far a transcript has been recorded.
///
/// It is committed together with the steps, so a crash can neither lose nor repeat one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    pub offset: u64,
    /// A checksum of the bytes before the offset.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check: Option<u32>,
    /// A digest of the id of the last step, which finds the place again in a transcript that was rewritten.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub step: String,
    /// A digest of the id of the last request that stands, which a rewind goes back from.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub request: String,
    /// Whether the user has taken the rest of the session off the record.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub off: bool,
    /// A digest of the last answer, or nothing.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub answer: String,
    /// Whether that answer came from a hook's payload, and has yet to show up in the transcript.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ahead: bool,
}

impl Mark {
    pub fn parse(line: &str) -> Option<Self> {
        let fields = line.strip_prefix(OWN_LINE)?.strip_suffix("-->")?.trim();
        serde_json::from_str(fields).ok().or_else(|| Self::of_format_1(fields))
    }

    /// `SESSION OFFSET ANSWER`, and then `+` if the answer was ahead, else `.`.
    fn of_format_1(fields: &str) -> Option<Self> {
        let (session, rest) = fields.split_once(' ')?;
        let (offset, answer) = rest.split_once(' ')?;
        let cursor = Cursor {
            offset: offset.parse().ok()?,
            answer: answer.strip_suffix(['+', '.'])?.to_owned(),
            ahead: answer.ends_with('+'),
            ..Cursor::default()
        };
        Some(Self { session: session.into(), cursor: Some(cursor), ..Self::default() })
    }

    pub fn render(&self) -> String {
        // Nothing in a branch's name may end the comment.
        let fields = serde_json::to_string(self).unwrap_or_default().replace("-->", "--\\u003e");
        format!("{OWN_LINE} {fields} -->")
    }

    pub fn is_of(&self, session: &str) -> bool {
        self.session == session || (self.client.is_empty() && self.session == text::short_id(&[session]))
    }
}
