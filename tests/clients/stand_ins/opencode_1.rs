use std::fs;
use std::path::Path;

use rusqlite::Connection;
use serde_json::{Value, json};

use super::{Ending, StandIn, moving_patch, pause, tick, with};
use crate::sandbox::Sandbox;

pub struct OpenCode {
    id: String,
    place: Sandbox,
    database: Connection,
    last_prompt: i64,
}

/// The client's database, with these tables in it.
pub fn database(place: &Sandbox, tables: &str) -> Connection {
    let folder = place.home().join(".local/share/opencode");
    fs::create_dir_all(&folder).unwrap();
    let database = Connection::open(folder.join("opencode.db")).unwrap();
    database.execute_batch(&format!("PRAGMA synchronous = OFF; {tables}")).unwrap();
    database
}

impl OpenCode {
    pub fn start(place: &Sandbox, parent: Option<&str>) -> Self {
        let tables = "CREATE TABLE IF NOT EXISTS session (id, parent_id, directory, time_updated, revert);
            CREATE TABLE IF NOT EXISTS message (id, session_id, time_created, data);
            CREATE TABLE IF NOT EXISTS part (id, message_id, session_id, time_created, data)";
        let (database, id) = (database(place, tables), format!("ses_{}", tick()));
        let row = (&id, parent, place.dir.to_str(), tick());
        database.execute("INSERT INTO session VALUES (?1, ?2, ?3, ?4, NULL)", row).unwrap();
        Self { id, place: place.clone(), database, last_prompt: 0 }
    }

    fn message(&self, fields: Value, parts: &[Value]) -> i64 {
        let at = tick();
        let (id, data) =
            (format!("msg_{at}"), with(json!({ "time": { "created": at, "completed": at } }), fields));
        let row = (&id, &self.id, at, data.to_string());
        self.database.execute("INSERT INTO message VALUES (?1, ?2, ?3, ?4)", row).unwrap();
        for (index, part) in parts.iter().enumerate() {
            let row = (format!("prt_{at}{index}"), &id, &self.id, at, part.to_string());
            self.database.execute("INSERT INTO part VALUES (?1, ?2, ?3, ?4, ?5)", row).unwrap();
        }
        at
    }

    fn user(&self, parts: &[Value]) -> i64 {
        self.message(json!({ "role": "user" }), parts)
    }

    fn call(&self, tool: &str, input: Value, state: Value) {
        let state = with(json!({ "status": "completed", "input": input }), state);
        self.message(
            json!({ "role": "assistant" }),
            &[json!({ "type": "tool", "tool": tool, "state": state })],
        );
    }
}

fn text(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

fn synthetic(text: &str) -> Value {
    json!({ "type": "text", "text": text, "synthetic": true })
}

impl StandIn for OpenCode {
    fn id(&self) -> String {
        self.id.clone()
    }

    fn prompt(&mut self, prompt: &str) {
        pause();
        self.last_prompt = self.user(&[text(prompt)]);
    }

    fn answer(&mut self, answer: &str, tokens: u64) {
        let used = json!({ "input": tokens / 2, "reasoning": tokens - tokens / 2, "cache": { "read": 7 } });
        let finish = json!({ "type": "step-finish", "reason": "stop", "tokens": used });
        self.message(
            json!({ "role": "assistant" }),
            &[json!({ "type": "step-start" }), text(answer), finish],
        );
    }

    fn prompt_from_editor(&mut self, prompt: &str, selection: &str) {
        self.user(&[synthetic(selection), text(prompt)]);
    }

    fn nudge(&mut self, nudge: &str) {
        self.user(&[synthetic(nudge)]);
    }

    fn ask(&mut self, question: &str, reply: &str) {
        let input = json!({ "questions": [{ "question": question }] });
        self.call("question", input, json!({ "metadata": { "answers": [[reply]] } }));
    }

    fn run(&mut self, command: &str, ending: Ending<'_>) {
        let stopped = |note: &str| json!({ "output": format!("(no output)\n\n<shell_metadata>\n{note}\n</shell_metadata>"), "metadata": { "exit": null } });
        let state = match ending {
            Ending::Exit(status, output) => json!({ "output": output, "metadata": { "exit": status } }),
            Ending::Killed => stopped("User aborted the command"),
            Ending::TimedOut => stopped("shell tool terminated command after exceeding timeout 500 ms."),
            Ending::Background => unimplemented!(),
            Ending::Declined(reason) => {
                let rejected = "The user rejected permission to use this specific tool call";
                json!({ "status": "error", "error": format!("{rejected} with the following feedback: {reason}") })
            }
            Ending::Never => json!({ "status": "running" }),
        };
        self.call("bash", json!({ "command": command }), state);
    }

    fn run_as_user(&mut self, command: &str, output: &str) {
        self.nudge("The following tool was executed by the user");
        self.call("bash", json!({ "command": command }), json!({ "output": output }));
    }

    fn create(&mut self, path: &Path, content: &str) {
        self.call("write", json!({ "filePath": path, "content": content }), Value::Null);
    }

    fn delegate(&mut self, path: &Path, content: &str, tokens: u64, report: &str) {
        let mut subagent = Self::start(&self.place, Some(&self.id));
        subagent.prompt("Help out.");
        subagent.create(path, content);
        subagent.answer(report, tokens);
        let output =
            format!("<task id=\"{}\">\n<task_result>\n{report}\n</task_result>\n</task>", subagent.id);
        let state = json!({ "output": output, "metadata": { "sessionId": subagent.id } });
        self.call("task", json!({ "description": "Help" }), state);
    }

    fn compact(&mut self, summary: &str) {
        self.user(&[json!({ "type": "compaction" })]);
        self.message(json!({ "role": "assistant", "summary": true }), &[text(summary)]);
    }

    fn rewind(&mut self) {
        for table in ["part", "message"] {
            let delete = format!("DELETE FROM {table} WHERE session_id = ?1 AND time_created >= ?2");
            self.database.execute(&delete, (&self.id, self.last_prompt)).unwrap();
        }
    }

    fn write_unknown(&mut self, kind: &str) {
        self.message(json!({ "role": "assistant" }), &[json!({ "type": kind })]);
    }

    fn plan(&mut self, plan: &str) {
        self.place.write(".opencode/plans/one.md", plan);
        self.nudge("The plan at .opencode/plans/one.md has been approved, you can now edit files.");
    }

    fn rename(&mut self, from: &Path, to: &Path, content: &str) {
        self.call("apply_patch", json!({ "patchText": moving_patch(from, to, content) }), Value::Null);
    }

    fn fork(&mut self) -> Box<dyn StandIn> {
        let fork = Self::start(&self.place, None);
        let copies = [
            "INSERT INTO message SELECT id || 'f', ?1, time_created, data FROM message WHERE session_id = ?2",
            "INSERT INTO part SELECT id || 'f', message_id || 'f', ?1, time_created, data FROM part WHERE session_id = ?2",
        ];
        for copy in copies {
            self.database.execute(copy, (&fork.id, &self.id)).unwrap();
        }
        Box::new(fork)
    }
}
