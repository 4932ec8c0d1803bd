//! Why an entry is being written.

use crate::format::journal::LAST_WORDS;

#[derive(Clone, Copy)]
pub enum Trigger<'a> {
    /// With the final answer, which the transcript may not hold yet.
    TurnEnd(Option<&'a str>),
    Compaction,
    ApiFailure,
    /// In the middle of a turn, as when the session takes an agent's seat.
    Meanwhile,
    Exit,
    Recovery,
    Import,
}

impl Trigger<'_> {
    /// The subject of the last entry.
    pub fn subject(self) -> &'static str {
        match self {
            Self::TurnEnd(_) => "turn ended",
            Self::Compaction => "before compaction",
            Self::ApiFailure => "turn stopped by an API failure",
            Self::Meanwhile => "turn under way",
            Self::Exit => LAST_WORDS[0],
            Self::Recovery => LAST_WORDS[1],
            Self::Import => LAST_WORDS[2],
        }
    }

    /// Whether the steps have only just happened, in the worktree that atwz runs in.
    pub fn is_live(self) -> bool {
        !matches!(self, Self::Recovery | Self::Import)
    }

    /// Whether every call is over, so that a missing result is only late.
    pub fn may_lag(self) -> bool {
        !matches!(self, Self::Meanwhile)
    }

    /// Whether the session will take no more steps.
    pub fn is_final(self) -> bool {
        matches!(self, Self::Exit | Self::Recovery | Self::Import)
    }
}
