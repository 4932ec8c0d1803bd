//! Reads OpenCode's database, in which a session has messages and a message has parts, each as JSON.
//!
//! A position is the time of the first message that may still grow, in milliseconds.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};
use serde_json::Value;

use super::OpenCode;
use crate::format::journal::{Line, TaskState, Verb};
use crate::recorder::client::json::{items, text, well_formed};
use crate::recorder::client::{Activity, Excerpt, Position, Step, Transcript, Transcripts};
use crate::recorder::files;

impl Transcripts for OpenCode {
    fn read(&self, session: &str, path: &Path, from: Position) -> io::Result<Excerpt> {
        path.metadata()?;
        read(session, path, from).map_err(io::Error::other)
    }

    fn transcripts(&self, worktrees: &[PathBuf]) -> Vec<Transcript> {
        let list = |path: PathBuf| -> rusqlite::Result<Vec<Transcript>> {
            let database = open(&path)?;
            let mut query = database.prepare("SELECT id, directory FROM session WHERE parent_id IS NULL")?;
            let sessions = query.query_map([], |row| Ok((row.get(0)?, row.get::<_, String>(1)?)))?.flatten();
            Ok(sessions
                .filter(|(_, folder)| files::is_in(worktrees, Path::new(folder)))
                .map(|(session, _)| Transcript { session, path: path.clone() })
                .collect())
        };
        super::database().and_then(|path| list(path).ok()).unwrap_or_default()
    }
}

fn open(path: &Path) -> rusqlite::Result<Connection> {
    let database = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    database.busy_timeout(Duration::from_millis(500))?;
    Ok(database)
}

fn read(session: &str, path: &Path, from: Position) -> rusqlite::Result<Excerpt> {
    let database = open(path)?;
    let mut query = database.prepare(
        "SELECT message.time_created, message.data, part.id, part.time_created, part.data
         FROM message JOIN part ON part.message_id = message.id
         WHERE message.session_id = ?1 AND message.time_created >= ?2 ORDER BY message.time_created, message.id, part.id",
    )?;
    let mut rows = query.query((session, from.offset.cast_signed()))?;
    let (mut excerpt, mut is_open) = (Excerpt { next: from, ..Excerpt::default() }, false);
    while let Some(row) = rows.next()? {
        let json = |column| {
            row.get::<_, String>(column)
                .map(|data| serde_json::from_str::<Value>(&well_formed(data.as_bytes())).unwrap_or_default())
        };
        let (message, id, part) = (json(1)?, row.get::<_, String>(2)?, json(4)?);
        // The user may type on while the model's last message grows. One that a kill left open has a later one after it.
        is_open &= message["role"] == "user";
        if !is_open {
            excerpt.next.offset = row.get::<_, i64>(0)?.cast_unsigned();
        }
        is_open |= message["role"] == "assistant" && message["time"]["completed"].is_null();
        let at = chrono::DateTime::from_timestamp_millis(row.get(3)?).map(|at| at.fixed_offset());
        let step = |(index, activity)| Step {
            cwd: message["path"]["cwd"].as_str().map(PathBuf::from),
            ..Step::new(format!("{id} {index}"), at, activity)
        };
        excerpt.steps.extend(activities(&message, &id, &part).into_iter().enumerate().map(step));
    }
    Ok(excerpt)
}

fn activities(message: &Value, id: &str, part: &Value) -> Vec<Activity> {
    let said = text(&part["text"]);
    match (text(&message["role"]), text(&part["type"])) {
        (_, "text") if part["synthetic"] == true || part["ignored"] == true => Vec::new(),
        // `opencode run` puts quotes around a prompt of several words.
        ("user", "text") => vec![Activity::line(
            Verb::User,
            said.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(said),
        )],
        (_, "text") if part["time"]["end"].is_null() && message["time"]["completed"].is_null() => Vec::new(),
        (_, "text") => {
            vec![Activity::line(if message["summary"] == true { Verb::Summary } else { Verb::Said }, said)]
        }
        (_, "tool") if part["state"]["status"] != "pending" => tool(id, text(&part["tool"]), &part["state"]),
        (_, "step-finish") => {
            let used =
                [&part["tokens"]["input"], &part["tokens"]["output"], &part["tokens"]["cache"]["write"]];
            let tokens = Activity::Tokens(
                used.iter().filter_map(|tokens| tokens.as_u64()).fold(0, u64::saturating_add),
            );
            [tokens]
                .into_iter()
                .chain(
                    (part["reason"] == "stop" && message["summary"] != true).then_some(Activity::TurnEnded),
                )
                .collect()
        }
        _ => Vec::new(),
    }
}

fn tool(id: &str, tool: &str, state: &Value) -> Vec<Activity> {
    let input = &state["input"];
    let mut activities = vec![match tool {
        "write" => Activity::edit(id, text(&input["filePath"]), "", text(&input["content"])),
        "edit" => {
            Activity::edit(id, text(&input["filePath"]), text(&input["oldString"]), text(&input["newString"]))
        }
        "todowrite" => Activity::Line(Line::task_list(
            items(&input["todos"]).map(|it| (TaskState::named(text(&it["status"])), text(&it["content"]))),
        )),
        _ => Activity::call(id, super::call(tool, input)),
    }];
    match text(&state["status"]) {
        "completed" => {
            let failed = state["metadata"]["exit"].as_i64().is_some_and(|code| code != 0);
            activities.extend(Activity::result(
                id,
                failed,
                if tool == "bash" { text(&state["output"]) } else { "" },
            ));
            // One patch may change several files.
            for file in items(&state["metadata"]["files"]).filter_map(|file| file["filePath"].as_str()) {
                activities.push(Activity::line(Verb::Edited, file));
            }
        }
        "error" if text(&state["error"]).contains("rejected permission") => {
            activities.push(Activity::Refused { call: id.into() })
        }
        "error" => activities.extend(Activity::result(id, true, "")),
        _ => {}
    }
    activities
}
