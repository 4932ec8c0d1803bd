//! One short session in each client's own format. The fuzzers start from the same files.

use std::fs;

use rusqlite::Connection;

use super::CLIENTS;
use crate::sandbox::{Sandbox, assert_says};

const TOKEN: &str = concat!("ghp", "_a1B2c3D4e5F6a1B2c3D4e5F6a1B2c3D4e5F6");
const OPENCODE_DATABASE: &str = ".local/share/opencode/opencode.db";
/// With its folders before it, this is as long as a secret, and as random.
const OPENCODE_SESSION: &str = "ses_d336cb45bffeF2YxOl6Bc9I2OO";
const STEPS: [&str; 6] = [
    "User: Make refunds idempotent",
    "Ran: deploy --token",
    "Edited: refunds.rs",
    "Half is done",
    "Now the tests",
    "Ran: cargo test",
];

/// Puts the first `records` of the session where the client keeps it.
fn leave_transcript(project: &Sandbox, client: &str, records: usize) {
    let root = project.dir.to_str().unwrap();
    let seed = fs::read_to_string(format!("{}/fixtures/fuzz/{client}/seed", env!("CARGO_MANIFEST_DIR")));
    let whole = seed.unwrap().replace("PROJECT", &root.replace('\\', "\\\\")).replace("TOKEN", TOKEN);
    let (text, home) = (String::from_iter(whole.split_inclusive('\n').take(records)), project.beside("home"));
    match client {
        "codex" => home.write(".codex/sessions/2027/02/03/rollout-one.jsonl", text),
        "gemini" => {
            home.write(".gemini/tmp/project/.project_root", root);
            home.write(".gemini/tmp/project/chats/session-one.jsonl", text);
        }
        _ => {
            home.write(OPENCODE_DATABASE, "");
            let database = Connection::open(home.dir.join(OPENCODE_DATABASE)).unwrap();
            let tables = "CREATE TABLE session (id, directory, parent_id);
                CREATE TABLE message (id, session_id, time_created, data);
                CREATE TABLE part (id, message_id, time_created, data)";
            database.execute_batch(tables).unwrap();
            database.execute("INSERT INTO session VALUES (?1, ?2, NULL)", [OPENCODE_SESSION, root]).unwrap();
            for (at, line) in (1_801_641_600_000_i64..).zip(text.lines()) {
                let ((message, part), id) = (line.split_once('\t').unwrap(), at.to_string());
                database
                    .execute(
                        "INSERT INTO message VALUES (?1, ?2, ?3, ?4)",
                        (&id, OPENCODE_SESSION, at, message),
                    )
                    .unwrap();
                database.execute("INSERT INTO part VALUES (?1, ?1, ?2, ?3)", (&id, at, part)).unwrap();
            }
        }
    }
}

fn journal_with_each_step_once(project: &Sandbox) -> String {
    let journal = project.recorded();

    assert_says(&journal, &STEPS);
    for step in STEPS {
        assert_eq!(journal.matches(step).count(), 1, "{step} in:\n{journal}");
    }
    journal
}

#[test]
fn a_transcript_gives_each_step_once_and_no_secret() {
    for client in CLIENTS {
        let project = Sandbox::new();
        leave_transcript(&project, client, usize::MAX);
        project.ok("import --sessions");
        let (journal, tip) = (journal_with_each_step_once(&project), project.record_tip());
        assert_says(&journal, &["deploy", "(failed)", "cargo test (outcome unknown)"]);
        assert!(!journal.contains("A brief"), "what a hook said passed for the user's words");
        assert!(!project.record_git("log -p").contains(TOKEN));
        assert_eq!(project.json("sessions")[0]["client"], client);
        assert_says(&project.ok("reactivate"), &["Your work so far", "Make refunds idempotent"]);

        project.ok("import --sessions");
        assert_eq!(project.record_tip(), tip);
    }
}

#[test]
fn a_transcript_that_is_read_as_it_grows_gives_each_step_once() {
    for client in CLIENTS {
        let project = Sandbox::new();
        for records in 1..=10 {
            leave_transcript(&project, client, records);
            project.ok("import --sessions");
        }
        journal_with_each_step_once(&project);
    }
}

#[test]
fn a_transcript_that_cannot_be_read_is_named_once_even_if_it_was_imported_before() {
    for is_known in [false, true] {
        let project = Sandbox::new();
        leave_transcript(&project, "opencode", 2);
        if is_known {
            project.ok("import --sessions");
        }
        let database = Connection::open(project.home().join(OPENCODE_DATABASE)).unwrap();
        database.execute_batch("DROP TABLE part").unwrap();

        let told = project.ok("import --sessions");
        assert_says(&told, &["left out: cannot read", "opencode.db"]);
        assert_eq!(told.matches("left out").count(), 1, "{told}");
    }
}

#[test]
fn another_projects_transcript_is_left_alone() {
    let project = Sandbox::new();
    for client in CLIENTS {
        leave_transcript(&project.beside("project-two"), client, usize::MAX);
    }
    let tip = project.tip();
    project.ok("import --sessions");
    assert_eq!(project.tip(), tip);
}
