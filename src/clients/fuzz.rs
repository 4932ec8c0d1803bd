//! Entry points for fuzzing the readers of the clients' data. Each panics if an invariant breaks.

use std::io::Write;
use std::mem::discriminant;
use std::path::Path;

use rusqlite::Connection;

use super::ALL;
use crate::format::journal::Line;
use crate::hooks;
use crate::recorder::client::{Activity, Answer, Call, Client, Payload, Position, shell};

pub fn transcript(client: &str, bytes: &[u8]) {
    let client = ALL.named(Some(client)).expect("a client");
    let mut file = tempfile::NamedTempFile::new().expect("a temporary file");
    file.write_all(bytes).expect("room for the transcript");
    assert!(read(client, file.path()).offset <= bytes.len() as u64);
    assert!(client.turn_start(file.path()).expect("an offset") <= bytes.len() as u64);
    client.first_message(file.path());
    client.has_compacted(file.path(), &mut 0);
}

/// Each line is a message of OpenCode's, a tab, and its part.
pub fn database(bytes: &[u8]) {
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    let database = Connection::open(file.path()).expect("a database");
    let tables = "PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF; BEGIN;
        CREATE TABLE message (id, session_id, time_created, data);
        CREATE TABLE part (id, message_id, time_created, data)";
    database.execute_batch(tables).expect("the tables");
    for (at, line) in (0..).zip(String::from_utf8_lossy(bytes).lines()) {
        let ((message, part), id) = (line.split_once('\t').unwrap_or((line, line)), format!("{at}"));
        database
            .execute("INSERT INTO message VALUES (?1, 'one', ?2, ?3)", (&id, at, message))
            .expect("a row");
        database.execute("INSERT INTO part VALUES (?1, ?1, ?2, ?3)", (&id, at, part)).expect("a row");
    }
    database.execute_batch("COMMIT").expect("room for the rows");
    read(ALL.named(Some("opencode")).expect("a client"), file.path());
}

fn read(client: &dyn Client, transcript: &Path) -> Position {
    let excerpt = client.read("one", transcript, Position::default()).expect("an excerpt");
    for step in excerpt.steps {
        if let Activity::Line(line) | Activity::Call { line: Some(line), .. } = step.activity {
            let stored = format!("{line:#}");
            assert_eq!(stored.lines().count(), 1);
            let read = Line::parse(&stored).expect("a line");
            assert_eq!((discriminant(&read.verb), read.outcome), (discriminant(&line.verb), line.outcome));
        }
    }
    excerpt.next
}

pub fn hook_input(bytes: &[u8]) {
    let Ok(payload) = Payload::parse(bytes) else { return };
    for client in ALL.0 {
        let Ok(Some(event)) = client.parse_event(&payload) else { continue };
        hooks::is_irrelevant(&event);
        client.render_answer(&payload, Answer::Sign("al".into()));
        for call in &event.calls {
            call.purpose();
            if let Call::Shell(line) = call
                && let Some(signed) = shell::sign(line, "al")
            {
                assert!(signed.len() > line.len());
                client.render_answer(&payload, Answer::Run(signed));
            }
        }
    }
}
