//! Why an entry is being written.

#[derive(Clone, Copy)]
pub enum Occasion<'a> {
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

impl Occasion<'_> {
    /// The entry's subject, and the commit's trigger.
    pub(super) fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::TurnEnd(_) => ("turn ended", "turn"),
            Self::Compaction => ("before compaction", "compaction"),
            Self::ApiFailure => ("turn stopped by an API failure", "failure"),
            Self::Meanwhile => ("turn under way", "command"),
            Self::Exit => ("session ended", "exit"),
            Self::Recovery => ("recovered after an interruption", "recovery"),
            Self::Import => ("imported", "import"),
        }
    }

    /// Whether the steps have only just happened, in the worktree that atwz runs in.
    pub(super) fn is_live(self) -> bool {
        !matches!(self, Self::Recovery | Self::Import)
    }

    /// Whether every call is over, so that a missing result is only late.
    pub(super) fn may_lag(self) -> bool {
        !matches!(self, Self::Meanwhile)
    }

    /// Whether the session will take no more steps.
    pub(super) fn is_final(self) -> bool {
        matches!(self, Self::Exit | Self::Recovery | Self::Import)
    }
}
