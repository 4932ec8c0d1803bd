use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Ending, StandIn, append, new_id, pause, timestamp, with};
use crate::sandbox::Sandbox;

#[derive(Clone)]
pub struct Claude {
    id: String,
    cwd: PathBuf,
    file: PathBuf,
    last: Option<String>,
    before_last_prompt: Option<String>,
}

impl Claude {
    pub fn start(place: &Sandbox) -> Self {
        let folder = place.dir.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let id = new_id();
        let file = place.home().join(format!(".claude/projects/{folder}/{id}.jsonl"));
        Self { id, cwd: place.dir.clone(), file, last: None, before_last_prompt: None }
    }

    fn record(&mut self, kind: &str, message: Value, more: Value) {
        let id = new_id();
        let record = json!({
            "type": kind, "uuid": id, "parentUuid": self.last.replace(id.clone()), "sessionId": self.id,
            "cwd": self.cwd, "timestamp": timestamp(), "message": with(json!({ "role": kind }), message),
        });
        append(&self.file, &with(record, more));
    }

    fn user(&mut self, content: Value) {
        pause();
        self.before_last_prompt = self.last.clone();
        self.record("user", json!({ "content": content }), Value::Null);
    }

    fn begin(&mut self, tool: &str, input: Value) -> String {
        let id = format!("toolu_{}", new_id());
        let call = json!({ "type": "tool_use", "id": id, "name": tool, "input": input });
        self.record("assistant", json!({ "content": [call] }), Value::Null);
        id
    }

    fn end(&mut self, id: &str, told: &str, is_error: bool, details: Value) {
        let result =
            json!({ "type": "tool_result", "tool_use_id": id, "content": told, "is_error": is_error });
        self.record("user", json!({ "content": [result] }), json!({ "toolUseResult": details }));
    }
}

impl StandIn for Claude {
    fn id(&self) -> String {
        self.id.clone()
    }

    fn prompt(&mut self, text: &str) {
        self.user(text.into());
    }

    fn answer(&mut self, text: &str, tokens: u64) {
        let usage = json!({ "input_tokens": tokens, "cache_read_input_tokens": 7, "output_tokens": 0 });
        let message =
            json!({ "id": new_id(), "content": [{ "type": "text", "text": text }], "usage": usage });
        self.record("assistant", message, Value::Null);
    }

    fn prompt_from_editor(&mut self, text: &str, selection: &str) {
        let selected = format!("<ide_selection>The user selected these lines:\n{selection}</ide_selection>");
        self.user(json!([{ "type": "text", "text": selected }, { "type": "text", "text": text }]));
    }

    fn nudge(&mut self, text: &str) {
        let reminder = format!("<system-reminder>{text}</system-reminder>");
        self.record("user", json!({ "content": reminder }), json!({ "isMeta": true }));
    }

    fn ask(&mut self, question: &str, reply: &str) {
        let questions = json!([{ "question": question }]);
        let id = self.begin("AskUserQuestion", json!({ "questions": questions }));
        self.end(&id, "Answered.", false, json!({ "questions": questions, "answers": { question: reply } }));
    }

    fn run(&mut self, command: &str, ending: Ending<'_>) {
        let id = self.begin("Bash", json!({ "command": command }));
        let error = match ending {
            Ending::Exit(0, output) => return self.end(&id, output, false, json!({ "stdout": output })),
            Ending::Background => {
                return self.end(&id, "Started.", false, json!({ "backgroundTaskId": "b1" }));
            }
            Ending::Never => return,
            Ending::Exit(status, output) => format!("Exit code {status}\n{output}"),
            Ending::Killed => "Exit code 137".into(),
            Ending::TimedOut => "Exit code 143\nCommand timed out after 2m 0s".into(),
            Ending::Declined(reason) => format!(
                "The user doesn't want to proceed with this tool use. The tool use was rejected. \
                 To tell you how to proceed, the user said:\n{reason}"
            ),
        };
        self.end(&id, &error, true, format!("Error: {error}").into());
    }

    fn run_as_user(&mut self, command: &str, output: &str) {
        let printed = format!("<bash-stdout>{output}</bash-stdout><bash-stderr></bash-stderr>");
        for content in [format!("<bash-input>{command}</bash-input>"), printed] {
            self.record("user", json!({ "content": content }), Value::Null);
        }
    }

    fn create(&mut self, path: &Path, content: &str) {
        let id = self.begin("Write", json!({ "file_path": path, "content": content }));
        self.end(&id, "Written.", false, Value::Null);
    }

    fn delegate(&mut self, path: &Path, content: &str, tokens: u64, report: &str) {
        let agent = "a0123456789abcdef";
        let id = self.begin("Agent", json!({ "description": "Help", "prompt": "Help out." }));
        let file = self.file.with_extension("").join(format!("subagents/agent-{agent}.jsonl"));
        let mut subagent = Self { file, last: None, ..self.clone() };
        subagent.prompt("Help out.");
        subagent.create(path, content);
        subagent.answer(report, tokens);
        let content = json!([{ "type": "text", "text": report }]);
        self.end(&id, report, false, json!({ "status": "completed", "agentId": agent, "content": content }));
    }

    fn compact(&mut self, summary: &str) {
        self.record("user", json!({ "content": summary }), json!({ "isCompactSummary": true }));
    }

    fn rewind(&mut self) {
        self.last = self.before_last_prompt.clone();
    }

    fn write_unknown(&mut self, kind: &str) {
        append(&self.file, &json!({ "type": kind }));
    }

    fn set_goal(&mut self, objective: &str) {
        self.prompt(&format!("<command-name>/goal</command-name>\n<command-args>{objective}</command-args>"));
    }

    fn plan(&mut self, plan: &str) {
        let id = self.begin("ExitPlanMode", json!({ "plan": plan }));
        self.end(&id, "User has approved your plan.", false, json!({ "plan": plan }));
    }

    fn fork(&mut self) -> Box<dyn StandIn> {
        let id = new_id();
        let file = self.file.with_file_name(format!("{id}.jsonl"));
        fs::copy(&self.file, &file).unwrap();
        Box::new(Self { id, file, ..self.clone() })
    }
}
