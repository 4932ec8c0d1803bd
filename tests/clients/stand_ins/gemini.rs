use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Ending, StandIn, append, new_id, pause, timestamp, with};
use crate::sandbox::Sandbox;

pub struct Gemini {
    id: String,
    pub file: PathBuf,
    /// The id and the text of each prompt that stands.
    prompts: Vec<(String, String)>,
}

impl Gemini {
    pub fn start(place: &Sandbox) -> Self {
        let folder = place.home().join(".gemini/tmp").join(place.dir.file_name().unwrap());
        let id = new_id();
        let file = folder.join(format!("chats/session-{id}.jsonl"));
        append(&file, &json!({ "sessionId": id, "kind": "main" }));
        fs::write(folder.join(".project_root"), place.dir.to_str().unwrap()).unwrap();
        Self { id, file, prompts: Vec::new() }
    }

    pub fn message(&self, kind: &str, fields: Value) -> String {
        let id = new_id();
        append(&self.file, &with(json!({ "id": id, "timestamp": timestamp(), "type": kind }), fields));
        append(&self.file, &json!({ "$set": { "lastUpdated": "2027-02-03T08:00:00.000Z" } }));
        id
    }

    pub fn user(&self, text: &str) -> String {
        self.message("user", json!({ "content": [{ "text": text }] }))
    }

    /// Writes the prompts again under new ids, as the client does with what it keeps of a conversation.
    pub fn repeat_the_conversation(&mut self) {
        let old = std::mem::take(&mut self.prompts);
        for (_, text) in &old {
            self.prompts.push((self.user(text), text.clone()));
            self.message("gemini", json!({ "content": [{ "text": "Done." }] }));
        }
        append(
            &self.file,
            &json!({ "$patch": { "removeIds": Vec::from_iter(old.iter().map(|(id, _)| id)) } }),
        );
    }

    /// The message is written when the call is scheduled, and again with its `end`.
    fn call(&self, tool: &str, arguments: Value, end: impl FnOnce() -> Option<Value>) {
        let message = json!({ "id": new_id(), "timestamp": timestamp(), "type": "gemini", "model": "m", "content": "" });
        let call = json!({ "id": "c1", "name": tool, "args": arguments, "status": "scheduled" });
        append(&self.file, &with(message.clone(), json!({ "toolCalls": [call] })));
        if let Some(end) = end() {
            self.message("user", json!({ "content": end["result"] }));
            append(&self.file, &with(message, json!({ "toolCalls": [with(call, end)] })));
        }
    }
}

fn success(output: &str) -> Option<Value> {
    Some(
        json!({ "status": "success", "result": [{ "functionResponse": { "response": { "output": output } } }] }),
    )
}

impl StandIn for Gemini {
    fn id(&self) -> String {
        self.id.clone()
    }

    fn prompt(&mut self, text: &str) {
        pause();
        let content = json!([{ "text": text }, { "text": "<hook_context>A brief</hook_context>" }]);
        let id = self.message("user", json!({ "content": content, "displayContent": [{ "text": text }] }));
        self.prompts.push((id, text.into()));
    }

    fn answer(&mut self, text: &str, tokens: u64) {
        let used = json!({ "total": tokens + 7, "cached": 7 });
        self.message("gemini", json!({ "model": "m", "content": text, "tokens": used }));
    }

    fn prompt_from_editor(&mut self, text: &str, selection: &str) {
        let context = json!({ "activeFile": { "selectedText": selection } });
        self.user(&format!(
            "Here is the user's editor context as a JSON object. For your information.\n{context}"
        ));
        self.prompt(text);
    }

    fn nudge(&mut self, text: &str) {
        self.user(&format!("System: Potential loop detected. Details: {text}"));
        let shown = self.prompts.last().map(|(_, prompt)| prompt);
        self.message("user", json!({ "content": [{ "text": text }], "displayContent": [{ "text": shown }] }));
    }

    fn ask(&mut self, question: &str, reply: &str) {
        let answers = json!({ "answers": { "0": reply } }).to_string();
        self.call("ask_user", json!({ "questions": [{ "question": question }] }), || success(&answers));
    }

    fn run(&mut self, command: &str, ending: Ending<'_>) {
        let wrapped = |told: &str| {
            success(&format!(
                "<untrusted_context>\nOutput: {told}\nProcess Group PGID: 48\n</untrusted_context>"
            ))
        };
        self.call("run_shell_command", json!({ "command": command }), || match ending {
            Ending::Exit(0, output) => wrapped(output),
            Ending::Exit(status, output) => wrapped(&format!("{output}\nExit Code: {status}")),
            Ending::Killed => wrapped("(empty)\nSignal: 9"),
            Ending::TimedOut => success("Command was automatically cancelled because it exceeded the timeout."),
            Ending::Background => success("Command moved to background (PID: 48). Output hidden."),
            Ending::Declined(_) => {
                let response = json!({ "error": "[Operation Cancelled] Reason: User denied execution." });
                Some(json!({ "status": "cancelled", "result": [{ "functionResponse": { "response": response } }] }))
            }
            Ending::Never => None,
        });
    }

    fn run_as_user(&mut self, command: &str, output: &str) {
        let ran = format!("I ran the following shell command:\n```sh\n{command}\n```");
        self.user(&format!("{ran}\n\nThis produced the following result:\n```\n{output}\n```"));
    }

    fn create(&mut self, path: &Path, content: &str) {
        self.call("write_file", json!({ "file_path": path, "content": content }), || success("Written."));
    }

    fn delegate(&mut self, path: &Path, content: &str, tokens: u64, report: &str) {
        self.call("invoke_agent", json!({ "agent_name": "generalist", "prompt": "Help out." }), || {
            let id = new_id();
            let file = self.file.with_file_name(format!("{}/{id}.jsonl", self.id));
            append(&file, &json!({ "sessionId": id, "kind": "subagent" }));
            let mut subagent = Self { id, file, prompts: Vec::new() };
            subagent.prompt("Help out.");
            subagent.create(path, content);
            subagent.answer(report, tokens);
            let told = format!("Subagent 'generalist' finished.\nResult:\n{}", json!({ "response": report }));
            Some(with(success(&told)?, json!({ "agentId": subagent.id })))
        });
    }

    fn compact(&mut self, summary: &str) {
        self.user(&format!("<state_snapshot>{summary}</state_snapshot>"));
        self.repeat_the_conversation();
    }

    fn rewind(&mut self) {
        append(&self.file, &json!({ "$rewindTo": self.prompts.pop().unwrap().0 }));
    }

    fn write_unknown(&mut self, kind: &str) {
        self.message(kind, Value::Null);
    }

    fn plan(&mut self, plan: &str) {
        let file = self.file.with_file_name("plan.md");
        fs::write(&file, plan).unwrap();
        let told = format!(
            "Plan approved.\n\nThe approved implementation plan is stored at: {}\nGo.",
            file.display()
        );
        self.call("exit_plan_mode", json!({ "plan_filename": "plan.md" }), || success(&told));
    }
}
