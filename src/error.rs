//! Failures that come with their remedy.

use std::fmt;

use serde::Serialize;

/// The sort of a failure, for callers that handle some and not others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// There is no such zone, agent, file or id.
    NotFound,
    /// A name or an id fits several things.
    Ambiguous,
    /// The input is malformed, or too large.
    Invalid,
    /// Only someone else may do this.
    Forbidden,
    /// Another process is in the way, so a later try may succeed.
    Busy,
    /// The request does not fit the state that things are in.
    Refused,
    /// Something broke, such as the disk or the repository.
    Failed,
}

impl ErrorKind {
    /// An error of this kind, with a hint. The reader is often a model, which runs the hint as written.
    pub(crate) fn refuse(self, what: impl Into<String>, hint: impl Into<String>) -> anyhow::Error {
        anyhow::Error::new(Refusal { kind: self, what: what.into(), hint: hint.into() })
    }

    pub(crate) fn of(error: &anyhow::Error) -> Self {
        refusal(error).map_or(Self::Failed, |refusal| refusal.kind)
    }
}

/// What went wrong, and what the reader can do about it.
#[derive(Debug)]
struct Refusal {
    kind: ErrorKind,
    what: String,
    hint: String,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.what)
    }
}

impl std::error::Error for Refusal {}

/// An error of the kind [`ErrorKind::Refused`].
pub fn refuse(what: impl Into<String>, hint: impl Into<String>) -> anyhow::Error {
    ErrorKind::Refused.refuse(what, hint)
}

/// The remedy for an error, if atwz knows one.
pub fn hint(error: &anyhow::Error) -> Option<&str> {
    Some(&refusal(error)?.hint)
}

/// An error and its remedy, for a line of their own.
pub fn described(error: &anyhow::Error) -> String {
    format!("{error:#}{}", hint(error).map(|hint| format!("; {hint}")).unwrap_or_default())
}

fn refusal(error: &anyhow::Error) -> Option<&Refusal> {
    error.chain().find_map(|cause| cause.downcast_ref())
}

/// The refusal of a file over the zone's size limit, which is in bytes.
pub fn too_large(file: impl fmt::Display, limit: u64) -> anyhow::Error {
    ErrorKind::Invalid.refuse(
        format!("{file} is over the size limit of {} MB", limit / 1_000_000),
        "keep large files outside the zone, or raise `max_file_mb` in atwz.yaml",
    )
}
