//! `session.yaml`: what a list shows of a session, so that it reads no journal, and which line of work it is in.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::UnknownRecords;
use crate::format::Time;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Card {
    pub id: String,
    pub client: String,
    /// See [`title`](super::title).
    pub title: String,
    pub started: Time,
    /// When its last recorded step happened.
    pub last: Time,
    pub branch: Option<String>,
    pub code: Option<String>,
    pub person: Option<String>,
    /// What its requests read and wrote, but for what they read from the provider's cache.
    pub tokens: u64,
    /// Whether its last recorded turn has no answer.
    pub mid_turn: bool,
    /// The line of work that it joined. Without one it began its own, which has its id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<String>,
    /// The line of the agent that its whole line became, as by `onboard`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub becomes: Option<String>,
    /// Format 2 had the folder of the session before it, in place of `line`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub continues: Option<String>,
    /// The address that its agent had when it last worked as one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// The clone and the worktree, as `CLONE/WORKTREE`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
    /// The top of that worktree, on its machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worktree: Option<String>,
    /// How it ended, if that was seen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end: Option<Ending>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sharing: Option<Sharing>,
    /// What it inherits, if it is a fork.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fork: Option<Fork>,
    /// The edition of the readers that first recorded it. Release 0.2 gave none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edition: Option<u32>,
    /// Its entries up to this order were replaced, when a later edition read the transcript again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaced: Option<i64>,
    /// The version of the client, if its transcript says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// Whether it has steps and no prompt, which suggests that its reader has missed them.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unprompted: bool,
    #[serde(skip_serializing_if = "UnknownRecords::is_empty")]
    pub unknown_records: UnknownRecords,
    /// The order of its last entry, by which the later of two machines' cards is known.
    pub order: i64,
}

/// A fork begins a line of its own, which inherits the origin's line as it was.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fork {
    /// The id of the origin's folder.
    pub of: String,
    /// The order of the last entry that it inherits.
    pub order: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    /// Its process went away without a word.
    Killed,
    Closed,
}

/// What `share --always on` does with a session. Of two machines' words, the later variant holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sharing {
    /// It took steps while that was on, so each push shares it.
    Always,
    /// It was taken back, so only `share SESSION` shares it again.
    Revoked,
}

impl Card {
    /// No card that atwz writes comes near this, and it bounds what YAML's aliases can cost.
    const LONGEST: usize = 4_000;

    /// A card is derived, so one that cannot be read counts as absent.
    pub fn parse(file: &str) -> Option<Self> {
        (file.len() <= Self::LONGEST).then(|| serde_yaml::from_str(file).ok())?
    }

    pub fn render(&self) -> Result<String> {
        Ok(serde_yaml::to_string(self)?)
    }

    /// The line of work that it joined, in any format.
    pub fn joined(&self) -> Option<&str> {
        self.line.as_deref().or_else(|| self.continues.as_deref()?.rsplit('/').next())
    }

    /// Whether it stopped without its user's doing.
    pub fn was_interrupted(&self) -> bool {
        self.mid_turn || self.end == Some(Ending::Killed)
    }

    /// One card of two versions, whichever way round they are given.
    pub fn merged(self, other: Self) -> Self {
        let rank = |card: &Self| (card.order, card.end, card.render().ok());
        let (later, earlier) = if rank(&self) < rank(&other) { (other, self) } else { (self, other) };
        Self {
            line: later.line.or(earlier.line),
            becomes: later.becomes.or(earlier.becomes),
            replaced: later.replaced.max(earlier.replaced),
            sharing: later.sharing.max(earlier.sharing),
            ..later
        }
    }
}
