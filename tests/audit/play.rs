//! Plays sessions through the real hooks, for the questions that are asked of journals.

use std::fs;

use serde_json::json;

use crate::sandbox::Sandbox;
use crate::sandbox::claude::Client;

/// A project in which every session is recorded.
pub fn recording() -> Sandbox {
    let sandbox = Sandbox::with_team();
    sandbox.ok("install");
    sandbox.git("add -A");
    sandbox.git("commit -qm 'Install atwz'");
    sandbox
}

pub fn become_person(sandbox: &Sandbox, name: &str) {
    sandbox.git(&format!("config user.name {name}"));
    sandbox.git(&format!("config user.email {}@example.com", name.to_lowercase()));
}

/// Adds lines to the end of a file, as the client's tool does.
pub fn append(sandbox: &Sandbox, client: &Client, file: &str, lines: &str) {
    let path = sandbox.dir.join(file);
    let input = json!({ "file_path": path, "old_string": "", "new_string": lines });
    client.finish(&client.begin("Edit", input), false);
    sandbox.write(file, fs::read_to_string(&path).unwrap_or_default() + lines);
}

/// Commits everything from the client's shell, whose output the transcript has.
pub fn commit(sandbox: &Sandbox, client: &Client, options: &str) {
    let id = client.begin("Bash", json!({ "command": format!("git commit {options}") }));
    sandbox.git("add -A");
    let result = json!({ "type": "tool_result", "tool_use_id": id, "content": sandbox.git(&format!("commit {options}")) });
    client.append(&format!(
        "{}\n",
        json!({ "type": "user", "message": { "role": "user", "content": [result] } })
    ));
}

pub fn commit_by_hand(sandbox: &Sandbox, subject: &str) {
    sandbox.git("add -A");
    sandbox.git(&format!("commit -qm '{subject}'"));
}
