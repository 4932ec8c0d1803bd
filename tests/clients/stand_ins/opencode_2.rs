use std::path::Path;

use rusqlite::Connection;
use serde_json::{Value, json};

use super::opencode_1::database;
use super::{Ending, StandIn, moving_patch, pause, tick, with};
use crate::sandbox::Sandbox;

pub struct OpenCode {
    id: String,
    place: Sandbox,
    database: Connection,
    last_prompt: i64,
}

impl OpenCode {
    pub fn start(place: &Sandbox, parent: Option<&str>) -> Self {
        let tables = "CREATE TABLE IF NOT EXISTS session_v2 (id, parent_id, directory, time_updated);
            CREATE TABLE IF NOT EXISTS session_message (id, session_id, type, seq, time_created, data)";
        let (database, id) = (database(place, tables), format!("ses_{}", tick()));
        let row = (&id, parent, place.dir.to_str(), tick());
        database.execute("INSERT INTO session_v2 VALUES (?1, ?2, ?3, ?4)", row).unwrap();
        Self { id, place: place.clone(), database, last_prompt: 0 }
    }

    fn message(&self, kind: &str, fields: Value) -> i64 {
        let at = tick();
        let data = with(json!({ "time": { "created": at, "completed": at } }), fields);
        let row = (format!("msg_{at}"), &self.id, kind, at, data.to_string());
        self.database.execute("INSERT INTO session_message VALUES (?1, ?2, ?3, ?4, ?4, ?5)", row).unwrap();
        at
    }

    fn call(&self, tool: &str, input: Value, state: Value) {
        let state = with(json!({ "status": "completed", "input": input }), state);
        self.message(
            "assistant",
            json!({ "content": [{ "type": "tool", "id": "c1", "name": tool, "state": state }] }),
        );
    }
}

fn told(output: &str, metadata: Value) -> Value {
    json!({ "content": [{ "type": "text", "text": output }], "metadata": metadata })
}

impl StandIn for OpenCode {
    fn id(&self) -> String {
        self.id.clone()
    }

    fn prompt(&mut self, text: &str) {
        pause();
        self.last_prompt = self.message("user", json!({ "text": text }));
    }

    fn answer(&mut self, text: &str, tokens: u64) {
        let used = json!({ "input": tokens / 2, "reasoning": tokens - tokens / 2, "cache": { "read": 7 } });
        self.message(
            "assistant",
            json!({ "content": [{ "type": "text", "text": text }], "finish": "stop", "tokens": used }),
        );
        self.message("idle", json!({ "outcome": "succeeded" }));
    }

    fn prompt_from_editor(&mut self, text: &str, selection: &str) {
        self.nudge(selection);
        self.prompt(text);
    }

    fn nudge(&mut self, text: &str) {
        self.message("synthetic", json!({ "text": text }));
    }

    fn ask(&mut self, question: &str, reply: &str) {
        let input = json!({ "questions": [{ "question": question }] });
        self.call("question", input, told("Answered.", json!({ "answers": [[reply]] })));
    }

    fn run(&mut self, command: &str, ending: Ending<'_>) {
        let state = match ending {
            Ending::Exit(status, output) => told(output, json!({ "exit": status })),
            Ending::Killed => told("(no output)", json!({ "signal": "SIGKILL" })),
            Ending::TimedOut => told("(no output)", json!({ "timeout": true })),
            Ending::Background => told("Moved.", json!({ "status": "running", "shellID": "sh_1" })),
            Ending::Declined(reason) => {
                json!({ "status": "error", "error": { "type": "permission.rejected", "message": reason } })
            }
            Ending::Never => json!({ "status": "running" }),
        };
        self.call("shell", json!({ "command": command }), state);
    }

    fn run_as_user(&mut self, command: &str, output: &str) {
        let ran = json!({ "shellID": "sh_2", "command": command, "status": "exited", "exit": 0 });
        self.message("shell", with(ran, json!({ "output": { "output": output } })));
        let text = format!("<shell id=\"sh_2\">\n{output}\n</shell>");
        self.message(
            "synthetic",
            json!({ "text": text, "metadata": { "source": "shell", "shellID": "sh_2", "exit": 0 } }),
        );
    }

    fn create(&mut self, path: &Path, content: &str) {
        self.call("write", json!({ "path": path, "content": content }), Value::Null);
    }

    fn delegate(&mut self, path: &Path, content: &str, tokens: u64, report: &str) {
        let mut subagent = Self::start(&self.place, Some(&self.id));
        subagent.prompt("Help out.");
        subagent.create(path, content);
        subagent.answer(report, tokens);
        let output = format!("<subagent sessionID=\"{}\">\n{report}\n</subagent>", subagent.id);
        self.call(
            "subagent",
            json!({ "description": "Help" }),
            told(&output, json!({ "sessionID": subagent.id })),
        );
    }

    fn compact(&mut self, summary: &str) {
        self.message("compaction", json!({ "status": "completed", "summary": summary }));
    }

    fn rewind(&mut self) {
        let delete = "DELETE FROM session_message WHERE session_id = ?1 AND seq >= ?2";
        self.database.execute(delete, (&self.id, self.last_prompt)).unwrap();
    }

    fn write_unknown(&mut self, kind: &str) {
        self.message(kind, Value::Null);
    }

    fn set_goal(&mut self, objective: &str) {
        let text = format!("Work toward this.\n<untrusted_objective>\n{objective}\n</untrusted_objective>");
        let reminder = json!({ "text": text, "metadata": { "source": "goal" } });
        self.message(
            "synthetic",
            with(reminder.clone(), json!({ "description": format!("Goal: {objective}") })),
        );
        self.message("synthetic", reminder);
    }

    fn rename(&mut self, from: &Path, to: &Path, content: &str) {
        self.call("patch", json!({ "patchText": moving_patch(from, to, content) }), Value::Null);
    }

    fn fork(&mut self) -> Box<dyn StandIn> {
        let fork = Self::start(&self.place, None);
        let copy = "INSERT INTO session_message
            SELECT id || 'f', ?1, type, seq, time_created, data FROM session_message WHERE session_id = ?2";
        self.database.execute(copy, (&fork.id, &self.id)).unwrap();
        Box::new(fork)
    }
}
