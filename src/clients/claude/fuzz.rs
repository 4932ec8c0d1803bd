//! Entry points for fuzzing the readers of the client's data. Each panics if an invariant breaks.

use std::io::Write;
use std::path::Path;

use super::Claude;
use super::transcript::Opening;
use crate::model::redact::Redactor;
use crate::session::{Call, Client, Transcripts, hook, shell};

pub fn transcript(bytes: &[u8]) {
    let mut file = tempfile::NamedTempFile::new().expect("a temporary file");
    file.write_all(bytes).expect("room for the transcript");
    let excerpt =
        Claude.read(file.path(), 0, Path::new("/"), &Redactor::new(Vec::new())).expect("an excerpt");
    assert!(excerpt.end <= bytes.len() as u64);
    let steps = excerpt.steps.render();
    assert!(steps.chars().count() <= 8_000);
    assert!(steps.lines().all(|line| line.starts_with("- ")));
    assert!(Claude.turn_start(file.path()).expect("an offset") <= excerpt.end);
    Opening::read(file.path());
}

pub fn hook_input(mut bytes: &[u8]) {
    let Ok(payload) = Claude.hear(&mut bytes, |_| None) else { return };
    let Ok(Some(event)) = payload.event() else { return };
    let _ = (event.calls[0].purpose(), hook::is_irrelevant(&event));
    if let Call::Shell(line) = event.calls[0]
        && let Some(signed) = shell::sign(line, "al")
    {
        assert!(signed.len() > line.len());
    }
}
