//! Entry points for fuzzing the readers of the client's data. Each panics if an invariant breaks.

use std::io::Write;
use std::mem::discriminant;

use super::Claude;
use super::transcript::Opening;
use crate::model::journal::Line;
use crate::session::{Call, Client, Deed, Position, Transcripts, hook, shell};

pub fn transcript(bytes: &[u8]) {
    let mut file = tempfile::NamedTempFile::new().expect("a temporary file");
    file.write_all(bytes).expect("room for the transcript");
    let excerpt = Claude.read("one", file.path(), Position::default()).expect("an excerpt");
    assert!(excerpt.next.offset <= bytes.len() as u64);
    for step in excerpt.steps {
        if let Deed::Line(line) | Deed::Call { line: Some(line), .. } = step.deed {
            let stored = format!("{line:#}");
            assert_eq!(stored.lines().count(), 1);
            let read = Line::parse(&stored).expect("a line");
            assert_eq!((discriminant(&read.verb), read.outcome), (discriminant(&line.verb), line.outcome));
        }
    }
    assert!(Claude.turn_start(file.path()).expect("an offset") <= bytes.len() as u64);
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
