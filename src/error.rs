//! Failures that come with their remedy.

use std::fmt;

/// What went wrong, and what the reader can do about it.
#[derive(Debug)]
struct Refusal {
    what: String,
    hint: String,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.what)
    }
}

impl std::error::Error for Refusal {}

/// An error with a hint. The reader is often a model, which runs the hint as written.
pub fn refuse(what: impl Into<String>, hint: impl Into<String>) -> anyhow::Error {
    anyhow::Error::new(Refusal { what: what.into(), hint: hint.into() })
}

/// The remedy for an error, if atwz knows one.
pub fn hint(error: &anyhow::Error) -> Option<&str> {
    let refusal = error.chain().find_map(|cause| cause.downcast_ref::<Refusal>())?;
    Some(&refusal.hint)
}

/// The refusal of a file over the zone's size limit, which is in bytes.
pub fn too_large(file: impl fmt::Display, limit: u64) -> anyhow::Error {
    refuse(
        format!("{file} is over the size limit of {} MB", limit / 1_000_000),
        "keep large files outside the zone, or raise `max_file_mb` in atwz.yaml",
    )
}
