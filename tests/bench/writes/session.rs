//! An in-process teammate of a bound lead, whose hooks run by the command line that `install` wrote.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::text::Writer;
use crate::measure::{Bench, Run, run};
use crate::zone::NOW;

const LEAD: &str = "6a5b650c-0000-4000-8000-000000000001";

pub struct Session {
    dir: PathBuf,
    name: String,
    hook_line: String,
    search_path: OsString,
    transcript: File,
    writer: Writer,
    pub now: String,
}

impl Session {
    /// The teammate's transcript already holds about `transcript_bytes` of earlier turns.
    pub fn start(bench: &Bench, dir: &Path, name: &str, transcript_bytes: usize) -> Self {
        run(bench.atwz(dir, &["install"]));
        let settings: Value =
            serde_json::from_slice(&fs::read(dir.join(".claude/settings.json")).unwrap()).unwrap();
        fs::create_dir_all(transcript_of(dir, name).parent().unwrap()).unwrap();
        fs::write(lead_transcript(dir), record("user", json!("Carry on"))).unwrap();
        let mut session = Self {
            dir: dir.to_owned(),
            name: name.to_owned(),
            hook_line: settings["hooks"]["PostToolUse"][0]["hooks"][0]["command"]
                .as_str()
                .unwrap()
                .to_owned(),
            search_path: bench.search_path(),
            transcript: File::create(transcript_of(dir, name)).unwrap(),
            writer: Writer::with_seed(name.bytes().map(u64::from).sum()),
            now: NOW.into(),
        };
        let turn = session.records();
        (0..=transcript_bytes / turn.len())
            .for_each(|_| session.transcript.write_all(turn.as_bytes()).unwrap());
        session.transcript.sync_all().unwrap();

        session
            .hook("SessionStart", json!({ "source": "startup", "agent_id": null, "agent_type": null }))
            .seconds();
        let mut bind = bench.atwz(dir, &["use", "shop"]);
        bind.env("CLAUDE_CODE_SESSION_ID", LEAD).env("CLAUDE_PID", std::process::id().to_string());
        run(bind);
        session.hook("SubagentStart", json!({})).seconds();

        // A session that recorded nothing would make every row look good.
        let tip = || fs::read(dir.join(".git/refs/heads/atwz")).unwrap();
        let before = tip();
        session.turn().seconds();
        assert_ne!(tip(), before, "the turn was not recorded");
        let command = bench.atwz(dir, &["checkpoint", "--as", name]);
        Run { command, input: session.writer.checkpoint().into() }.seconds();
        session.after_tool().seconds();
        session
    }

    pub fn before_tool(&self) -> Run {
        self.hook("PreToolUse", json!({ "tool_name": "Bash", "tool_input": { "command": "cargo test" } }))
    }

    pub fn after_tool(&self) -> Run {
        let (input, response) = (json!({ "command": "cargo test" }), json!({ "stdout": "ok", "stderr": "" }));
        self.hook(
            "PostToolUse",
            json!({ "tool_name": "Bash", "tool_input": input, "tool_response": response }),
        )
    }

    /// The gate's question, from a teammate that has worked since its recent checkpoint.
    pub fn idle(&self) -> Run {
        self.hook("TeammateIdle", json!({ "teammate_name": self.name, "team_name": "session-6a5b650c" }))
    }

    /// The lead's start after a compaction, which is answered with its brief.
    pub fn after_compaction(&self) -> Run {
        self.hook("SessionStart", json!({ "source": "compact", "agent_id": null, "agent_type": null }))
    }

    /// Adds a turn to the transcript, and returns the hook that records it.
    pub fn turn(&mut self) -> Run {
        let records = self.records();
        self.transcript.write_all(records.as_bytes()).unwrap();
        self.hook("SubagentStop", json!({ "agent_transcript_path": transcript_of(&self.dir, &self.name) }))
    }

    /// A request, two commands with their output, and an answer.
    fn records(&mut self) -> String {
        let mut records = record("user", json!(self.writer.words(20)));
        for id in ["toolu_1", "toolu_2"] {
            let input = json!({ "command": format!("cargo test {}", self.writer.words(2)) });
            records += &record(
                "assistant",
                json!([{ "type": "tool_use", "id": id, "name": "Bash", "input": input }]),
            );
            let output = self.writer.words(300);
            records +=
                &record("user", json!([{ "type": "tool_result", "tool_use_id": id, "content": output }]));
        }
        records + &record("assistant", json!([{ "type": "text", "text": self.writer.words(40) }]))
    }

    fn hook(&self, event: &str, fields: Value) -> Run {
        let mut payload = json!({
            "hook_event_name": event,
            "session_id": LEAD,
            "transcript_path": lead_transcript(&self.dir),
            "cwd": self.dir,
            "agent_id": agent_id(&self.name),
            "agent_type": self.name,
        });
        let members = payload.as_object_mut().unwrap();
        members.extend(fields.as_object().unwrap().clone());
        members.retain(|_, value| !value.is_null());
        let mut command = super::shell(&self.dir, &self.hook_line);
        command
            .env("PATH", &self.search_path)
            .env("ATWZ_NOW", &self.now)
            .env("CLAUDE_PROJECT_DIR", &self.dir);
        command.env("CLAUDE_PID", std::process::id().to_string());
        Run { command, input: payload.to_string().into() }
    }
}

fn record(role: &str, content: Value) -> String {
    format!(
        "{}\n",
        json!({ "type": role, "timestamp": NOW, "message": { "role": role, "content": content } })
    )
}

fn agent_id(name: &str) -> String {
    format!("a{name}-0123456789abcdef")
}

fn lead_transcript(dir: &Path) -> PathBuf {
    dir.join(format!(".git/client/projects/bench/{LEAD}.jsonl"))
}

fn transcript_of(dir: &Path, name: &str) -> PathBuf {
    lead_transcript(dir).with_extension("").join(format!("subagents/agent-{}.jsonl", agent_id(name)))
}
