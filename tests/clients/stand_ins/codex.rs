use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Ending, StandIn, added_lines, append, moving_patch, new_id, pause, timestamp, with};
use crate::sandbox::Sandbox;

#[derive(Clone)]
pub struct Codex {
    id: String,
    cwd: PathBuf,
    pub file: PathBuf,
    /// If not, the rollout is a legacy one.
    has_items: bool,
    total_tokens: u64,
    /// The `history_base` that leaves out the last prompt.
    before_last_prompt: Value,
}

impl Codex {
    pub fn start(place: &Sandbox, has_items: bool) -> Self {
        let file = place.home().join(".codex/sessions/2027/02/03/none");
        let (id, cwd) = (String::new(), place.dir.clone());
        Self { id, cwd, file, has_items, total_tokens: 0, before_last_prompt: Value::Null }.other(Value::Null)
    }

    /// Another thread in the same folder.
    fn other(&self, meta: Value) -> Self {
        let mut other = Self { id: new_id(), ..self.clone() };
        other.open(&other.id.clone(), meta);
        other
    }

    fn open(&mut self, ids: &str, meta: Value) {
        self.file.set_file_name(format!("rollout-2027-02-03T08-00-00-{ids}.jsonl"));
        let mode = if self.has_items { "paginated" } else { "legacy" };
        self.record(
            "session_meta",
            with(json!({ "id": self.id, "cwd": self.cwd, "history_mode": mode }), meta),
        );
    }

    fn base(&self) -> Value {
        let stem = self.file.file_stem().unwrap().to_str().unwrap();
        json!({ "thread_id": stem[stem.len() - self.id.len()..], "end_byte_offset": self.file.metadata().unwrap().len() })
    }

    pub fn record(&self, kind: &str, payload: Value) {
        append(&self.file, &json!({ "timestamp": timestamp(), "type": kind, "payload": payload }));
    }

    pub fn event(&self, kind: &str, fields: Value) {
        self.record("event_msg", with(json!({ "type": kind }), fields));
    }

    pub fn item(&self, kind: &str, fields: Value) {
        self.event(
            "item_completed",
            json!({ "item": with(json!({ "type": kind, "id": new_id() }), fields) }),
        );
    }

    pub fn call(&self, tool: &str, arguments: Value) -> String {
        let id = new_id();
        let call = json!({ "type": "function_call", "name": tool, "arguments": arguments.to_string(), "call_id": id });
        self.record("response_item", call);
        id
    }

    pub fn output(&self, id: &str, output: impl Into<Value>) {
        self.record(
            "response_item",
            json!({ "type": "function_call_output", "call_id": id, "output": output.into() }),
        );
    }

    fn custom_call(&self, tool: &str, input: &str) -> String {
        let id = new_id();
        self.record(
            "response_item",
            json!({ "type": "custom_tool_call", "name": tool, "input": input, "call_id": id }),
        );
        id
    }

    /// A script that runs one command.
    pub fn script(&self, command: &str) -> String {
        self.custom_call("exec", &format!("text(await tools.exec_command({{ cmd: {} }}))", json!(command)))
    }

    pub fn script_output(&self, id: &str, printed: Value) {
        let texts = ["Script completed\nOutput:\n".into(), printed.to_string()];
        self.output(id, Vec::from(texts.map(|text| json!({ "type": "input_text", "text": text }))));
    }

    pub fn executed(&self, command: &str, fields: Value) {
        self.item("CommandExecution", with(json!({ "command": ["/bin/bash", "-lc", command] }), fields));
    }

    /// What is sent to the model in the user's name.
    fn tell(&self, text: &str) {
        let content = json!([{ "type": "input_text", "text": text }]);
        self.record("response_item", json!({ "type": "message", "role": "user", "content": content }));
    }

    fn patch(&self, patch: &str, path: &Path, change: Value) {
        let id = self.custom_call("apply_patch", patch);
        let changes = json!({ path.to_str().unwrap(): change });
        if self.has_items {
            self.item("FileChange", json!({ "id": id, "changes": changes, "status": "completed" }));
        } else {
            self.event("patch_apply_end", json!({ "call_id": id, "changes": changes, "success": true }));
        }
        self.output(&id, "Success. Updated the following files:");
    }

    fn run_in_a_script(&self, command: &str, ending: Ending<'_>) {
        let id = self.script(command);
        let (status, output) = match ending {
            Ending::Exit(status, output) => (status, output),
            Ending::Killed => (137, ""),
            Ending::TimedOut => (124, ""),
            Ending::Background => return self.script_output(&id, json!({ "session_id": 71, "output": "" })),
            Ending::Declined(_) => {
                self.output(&id, "aborted by user after 0.4s");
                return self.executed(command, json!({ "status": "declined" }));
            }
            Ending::Never => return,
        };
        let word = if status == 0 { "completed" } else { "failed" };
        self.executed(command, json!({ "status": word, "exit_code": status, "aggregated_output": output }));
        self.script_output(&id, json!({ "exit_code": status, "output": output }));
    }

    fn run_directly(&self, command: &str, ending: Ending<'_>) {
        let id = self.call("exec_command", json!({ "cmd": command }));
        let told = match ending {
            Ending::Exit(status, output) => {
                format!("Wall time: 1\nProcess exited with code {status}\nOutput:\n{output}")
            }
            Ending::Killed => "aborted by user after 2.1s".into(),
            Ending::TimedOut => "Exit code: 124\nOutput:\ncommand timed out after 10000 milliseconds".into(),
            Ending::Background => "Wall time: 1\nProcess running with session ID 71\nOutput:\n".into(),
            Ending::Declined(_) => "exec command rejected by user".into(),
            Ending::Never => return,
        };
        self.output(&id, told);
    }
}

impl StandIn for Codex {
    fn id(&self) -> String {
        self.id.clone()
    }

    fn prompt(&mut self, text: &str) {
        pause();
        self.before_last_prompt = self.base();
        self.tell(text);
        if self.has_items {
            self.item("UserMessage", json!({ "content": [{ "type": "text", "text": text }] }));
        } else {
            self.event("user_message", json!({ "message": text }));
        }
    }

    fn answer(&mut self, text: &str, tokens: u64) {
        if self.has_items {
            self.item("AgentMessage", json!({ "content": [{ "type": "Text", "text": text }] }));
        } else {
            self.event("agent_message", json!({ "message": text }));
        }
        self.total_tokens += tokens + 7;
        let last = json!({ "input_tokens": tokens + 7, "cached_input_tokens": 7, "output_tokens": 0 });
        let info =
            json!({ "total_token_usage": { "total_tokens": self.total_tokens }, "last_token_usage": last });
        for _ in ["the count", "its repeat"] {
            self.event("token_count", json!({ "info": info }));
        }
        self.event("task_complete", Value::Null);
    }

    fn prompt_from_editor(&mut self, text: &str, selection: &str) {
        let context =
            format!("# Context from my IDE setup:\n\n## Active selection of the file:\n{selection}\n");
        self.prompt(&format!("{context}## My request for Codex:\n{text}\n"));
    }

    fn nudge(&mut self, text: &str) {
        self.tell(&format!("<environment_context>{text}</environment_context>"));
    }

    fn ask(&mut self, question: &str, reply: &str) {
        let id =
            self.call("request_user_input", json!({ "questions": [{ "id": "q", "question": question }] }));
        self.output(
            &id,
            json!({ "answers": { "q": { "answers": [format!("user_note: {reply}")] } } }).to_string(),
        );
    }

    fn run(&mut self, command: &str, ending: Ending<'_>) {
        if self.has_items {
            self.run_in_a_script(command, ending)
        } else {
            self.run_directly(command, ending)
        }
    }

    fn run_as_user(&mut self, command: &str, output: &str) {
        if self.has_items {
            let ended = json!({ "source": "user_shell", "status": "completed", "aggregated_output": output });
            self.executed(command, ended);
        }
        let result = format!("<result>\nExit code: 0\nOutput:\n{output}\n</result>");
        self.tell(&format!(
            "<user_shell_command>\n<command>\n{command}\n</command>\n{result}\n</user_shell_command>"
        ));
        self.event("task_complete", Value::Null);
    }

    fn create(&mut self, path: &Path, content: &str) {
        let patch = format!(
            "*** Begin Patch\n*** Add File: {}\n{}*** End Patch",
            path.display(),
            added_lines(content)
        );
        self.patch(&patch, path, json!({ "type": "add", "content": content }));
    }

    fn delegate(&mut self, path: &Path, content: &str, tokens: u64, report: &str) {
        let spawn = self.call("spawn_agent", json!({ "message": "Help out." }));
        let source = json!({ "subagent": { "thread_spawn": { "parent_thread_id": self.id } } });
        let mut subagent = Self { total_tokens: 0, ..self.other(json!({ "source": source })) };
        let activity =
            |kind| json!({ "kind": kind, "agent_thread_id": subagent.id, "agent_path": "/root/helper" });
        let (started, completed) = (activity("started"), activity("completed"));
        if self.has_items {
            self.item("SubAgentActivity", started);
            self.output(&spawn, "{}");
        } else {
            self.output(&spawn, json!({ "agent_id": subagent.id }).to_string());
        }
        subagent.prompt("Help out.");
        subagent.create(path, content);
        subagent.answer(report, tokens);
        if self.has_items {
            self.item("SubAgentActivity", completed);
            let content = json!([{ "text": format!("Message Type: FINAL_ANSWER\nPayload:\n{report}") }]);
            self.record(
                "response_item",
                json!({ "type": "agent_message", "author": "/root/helper", "content": content }),
            );
        } else {
            let (wait, status) = (self.call("wait", json!({})), json!({ "completed": report }));
            self.output(&wait, json!({ "status": { &subagent.id: status } }).to_string());
            let news = json!({ "agent_id": subagent.id, "status": status });
            self.tell(&format!("<subagent_notification>\n{news}\n</subagent_notification>"));
        }
    }

    fn compact(&mut self, summary: &str) {
        self.record("compacted", json!({ "message": summary }));
    }

    fn rewind(&mut self) {
        if self.has_items {
            self.open(
                &format!("{}_{}", self.id, new_id()),
                json!({ "history_base": self.before_last_prompt }),
            );
        } else {
            self.event("thread_rolled_back", json!({ "num_turns": 1 }));
        }
    }

    fn write_unknown(&mut self, kind: &str) {
        self.event(kind, Value::Null);
    }

    fn set_goal(&mut self, objective: &str) {
        for used in [0, 500] {
            self.event(
                "thread_goal_updated",
                json!({ "goal": { "objective": objective, "tokensUsed": used } }),
            );
        }
    }

    fn plan(&mut self, plan: &str) {
        self.item("Plan", json!({ "text": plan }));
    }

    fn rename(&mut self, from: &Path, to: &Path, content: &str) {
        let diff = format!("@@ -0,0 +1 @@\n{}", added_lines(content));
        let change = json!({ "type": "update", "unified_diff": diff, "move_path": to });
        self.patch(&moving_patch(from, to, content), from, change);
    }

    fn fork(&mut self) -> Box<dyn StandIn> {
        if self.has_items {
            return Box::new(self.other(json!({ "forked_from_id": self.id, "history_base": self.base() })));
        }
        let fork = self.other(json!({ "forked_from_id": self.id }));
        for line in fs::read_to_string(&self.file).unwrap().lines() {
            let record: Value = serde_json::from_str(line).unwrap();
            fork.record(record["type"].as_str().unwrap(), record["payload"].clone());
        }
        Box::new(fork)
    }
}
