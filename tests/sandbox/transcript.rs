//! Writes Claude Code's transcripts as the client does, with ids, parents and times, for `import` to find.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

#[derive(Clone)]
pub struct Transcript {
    pub id: String,
    pub path: PathBuf,
    cwd: PathBuf,
    /// The record that the next one goes on from. Setting it back rewinds the conversation.
    pub last: Value,
}

fn uuid() -> String {
    format!("{:08x}-0000-4000-8000-{:012x}", fastrand::u32(..), fastrand::u32(..))
}

impl Transcript {
    pub fn new(sandbox: &Sandbox) -> Self {
        Self::in_folder(sandbox, &sandbox.dir)
    }

    pub fn in_folder(sandbox: &Sandbox, cwd: &Path) -> Self {
        let (id, name) = (uuid(), cwd.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-"));
        let path = sandbox.home().join(format!(".claude/projects/{name}/{id}.jsonl"));
        Self { id, path, cwd: cwd.to_owned(), last: Value::Null }
    }

    /// A subagent's, at this path below the folder `subagents`.
    pub fn subagent(&self, path: &str) -> Self {
        let path = self.path.with_extension("").join("subagents").join(path);
        Self { path, last: Value::Null, ..self.clone() }
    }

    /// A copy under a new session's id.
    pub fn fork(&self) -> Self {
        // An import takes the older file for the origin.
        let earlier =
            fs::metadata(&self.path).unwrap().modified().unwrap() - std::time::Duration::from_secs(60);
        OpenOptions::new().append(true).open(&self.path).unwrap().set_modified(earlier).unwrap();
        let id = uuid();
        let path = self.path.with_file_name(format!("{id}.jsonl"));
        fs::write(&path, fs::read(&self.path).unwrap()).unwrap();
        Self { id, path, ..self.clone() }
    }

    pub fn append(&self, record: &Value) {
        fs::create_dir_all(self.path.parent().unwrap()).unwrap();
        writeln!(OpenOptions::new().create(true).append(true).open(&self.path).unwrap(), "{record}").unwrap();
    }

    /// `more` has further fields of the record.
    pub fn record(&mut self, kind: &str, content: Value, more: Value) -> &mut Self {
        let id = uuid();
        let usage = json!({ "output_tokens": if kind == "assistant" { 10 } else { 0 } });
        let mut record = json!({
            "parentUuid": self.last, "uuid": id, "type": kind, "cwd": self.cwd, "timestamp": "2027-02-03T08:00:00Z",
            "message": { "id": format!("msg_{id}"), "content": content, "usage": usage },
        });
        record.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
        self.append(&record);
        self.last = id.into();
        self
    }

    pub fn user(&mut self, text: &str) -> &mut Self {
        self.record("user", text.into(), Value::Null)
    }

    pub fn say(&mut self, text: &str) -> &mut Self {
        self.record("assistant", json!([{ "type": "text", "text": text }]), Value::Null)
    }

    pub fn turn(&mut self, request: &str) -> &mut Self {
        self.user(request).say("Done")
    }

    /// Returns the call's id.
    pub fn begin(&mut self, tool: &str, input: Value) -> String {
        let id = format!("toolu_{}", uuid());
        self.record(
            "assistant",
            json!([{ "type": "tool_use", "id": id, "name": tool, "input": input }]),
            Value::Null,
        );
        id
    }

    pub fn finish(&mut self, id: &str, result: Result<&str, &str>, details: Value) -> &mut Self {
        let (Ok(output) | Err(output)) = result;
        let block = json!({ "type": "tool_result", "tool_use_id": id, "content": output, "is_error": result.is_err() });
        self.record("user", json!([block]), json!({ "toolUseResult": details }))
    }

    pub fn ran(&mut self, command: &str, result: Result<&str, &str>) -> &mut Self {
        let id = self.begin("Bash", json!({ "command": command }));
        self.finish(&id, result, Value::Null)
    }

    pub fn wrote(&mut self, file: &Path, content: &str) -> &mut Self {
        let id = self.begin("Write", json!({ "file_path": file, "content": content }));
        self.finish(&id, Ok("Written"), Value::Null)
    }

    /// Runs the hook of this event, as the client of this transcript would.
    pub fn hook(&self, sandbox: &Sandbox, event: &str, mut fields: Value) -> String {
        (fields["hook_event_name"], fields["session_id"]) = (event.into(), self.id.clone().into());
        (fields["transcript_path"], fields["cwd"]) = (json!(self.path), json!(self.cwd));
        sandbox.ok_with("hook", fields.to_string())
    }

    /// The steps that the record has of this session, without the fingerprints of edits.
    pub fn steps(&self, sandbox: &Sandbox) -> Vec<String> {
        let is_page = |path: &String| path.contains(&format!("{}/journal/", self.id));
        let pages = sandbox.recorded_paths().into_iter().filter(is_page);
        let text: String =
            pages.map(|page| sandbox.record_git(&format!("show HEAD:{page}")) + "\n").collect();
        let steps = text.lines().filter_map(|line| line.strip_prefix("- "));
        steps.map(|step| step.split(" <!-- ").next().unwrap().to_owned()).collect()
    }

    pub fn card(&self, sandbox: &Sandbox) -> Value {
        let listed = sandbox.json("sessions");
        listed.as_array().unwrap().iter().find(|card| card["id"] == self.id).cloned().unwrap_or_default()
    }
}
