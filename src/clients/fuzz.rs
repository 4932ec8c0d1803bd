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
    assert!(read(client, "one", file.path()).offset <= bytes.len() as u64);
    // The same bytes as a compressed rollout and as a chat in one document, which they seldom are.
    for suffix in [".jsonl.zst", ".json"] {
        let mut packed = tempfile::NamedTempFile::with_suffix(suffix).expect("a temporary file");
        packed.write_all(bytes).expect("room for the transcript");
        drop(client.read("one", packed.path(), Position::default()));
    }
    assert!(client.turn_start(file.path()).expect("an offset") <= bytes.len() as u64);
    client.first_message(file.path());
    client.has_compacted(file.path(), &mut 0);
}

/// Each line is a message of OpenCode's, a tab, and its part. With no tab it is a message of version 2.
///
/// The two sessions, `one` and `two`, may name each other as subagents.
pub fn database(bytes: &[u8]) {
    let file = tempfile::NamedTempFile::new().expect("a temporary file");
    let database = Connection::open(file.path()).expect("a database");
    let tables = "PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF; BEGIN;
        CREATE TABLE session (id);
        CREATE TABLE session_v2 (id);
        INSERT INTO session VALUES ('one');
        INSERT INTO session_v2 VALUES ('two');
        CREATE TABLE message (id, session_id, time_created, data);
        CREATE TABLE part (id, message_id, time_created, data);
        CREATE TABLE session_message (id, session_id, type, seq, time_created, data)";
    database.execute_batch(tables).expect("the tables");
    for (at, line) in (0..).zip(String::from_utf8_lossy(bytes).lines()) {
        let id = format!("{at}");
        let insert = |row: &str, data: &str| database.execute(row, (&id, at, data)).expect("a row");
        if let Some((message, part)) = line.split_once('\t') {
            insert("INSERT INTO message VALUES (?1, 'one', ?2, ?3)", message);
            insert("INSERT INTO part VALUES (?1, ?1, ?2, ?3)", part);
        } else {
            let kind = "CASE WHEN json_valid(?3) THEN CAST(coalesce(?3 ->> 'type', '') AS TEXT) ELSE '' END";
            insert(&format!("INSERT INTO session_message VALUES (?1, 'two', {kind}, ?2, ?2, ?3)"), line);
        }
    }
    database.execute_batch("COMMIT").expect("room for the rows");
    for session in ["one", "two"] {
        read(ALL.named(Some("opencode")).expect("a client"), session, file.path());
    }
}

/// A reader that comes again takes up where the last one stopped.
fn read(client: &dyn Client, session: &str, transcript: &Path) -> Position {
    let excerpt = client.read(session, transcript, Position::default()).expect("an excerpt");
    client.read(session, transcript, excerpt.next).expect("the next excerpt");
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
