//! A plain session, or an in-process teammate of a bound lead. Hooks run as `install` wrote them: with no shell.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use super::text::Writer;
use super::transcript::{self, Transcript, session_id};
use crate::measure::{Bench, Run, run};
use crate::zone::NOW;

/// The number of the lead's session.
const LEAD: usize = 0;

pub struct Session {
    /// Holds the program, the folder and the environment of every hook.
    hook: Command,
    dir: PathBuf,
    id: String,
    teammate: Option<String>,
    pub transcript: Transcript,
    pub now: String,
}

impl Session {
    /// The teammate's transcript already holds about `transcript_bytes` of earlier turns.
    pub fn start(bench: &Bench, dir: &Path, name: &str, transcript_bytes: usize) -> Self {
        run(bench.atwz(dir, &["install"]));
        let mut session = Self::plain(bench, dir, LEAD, NOW);
        let mut bind = bench.atwz(dir, &["use", "shop"]);
        bind.env("CLAUDE_CODE_SESSION_ID", &session.id).env("CLAUDE_PID", std::process::id().to_string());
        run(bind);

        let own = session
            .transcript
            .path
            .with_extension("")
            .join(format!("subagents/agent-{}.jsonl", agent_id(name)));
        session.transcript = Transcript::new(own, name.bytes().map(u64::from).sum());
        session.teammate = Some(name.to_owned());
        session.hook("SubagentStart", json!({})).seconds();
        let mut written = 0;
        while written < transcript_bytes {
            written += session.transcript.add_turn(NOW);
        }
        session.first_turn();
        let command = bench.atwz(dir, &["checkpoint", "--as", name]);
        Run { command, input: Writer::with_seed(written as u64).checkpoint().into() }.seconds();
        session.after_tool().seconds();
        session
    }

    /// A session that is bound to no agent, in a project where `install` has run.
    pub fn plain(bench: &Bench, dir: &Path, number: usize, now: &str) -> Self {
        let session = Self {
            hook: bench.atwz(dir, &["hook"]),
            dir: dir.to_owned(),
            id: session_id(number),
            teammate: None,
            transcript: Transcript::of_session(dir, number),
            now: now.into(),
        };
        session.hook("SessionStart", json!({ "source": "startup" })).seconds();
        session
    }

    /// Records a turn, and checks that: a session that recorded nothing would make every row look good.
    pub fn first_turn(&mut self) {
        let reference = self.dir.join(".git/atwz/record.git/refs/heads/main");
        let before = fs::read(&reference).ok();
        self.turn().seconds();
        assert_ne!(fs::read(&reference).ok(), before, "the turn was not recorded");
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
        self.hook(
            "TeammateIdle",
            json!({ "teammate_name": self.teammate, "team_name": format!("session-{:.8}", self.id) }),
        )
    }

    /// The start of the session, or of its lead, after a compaction, which is answered with its brief.
    pub fn after_compaction(&self) -> Run {
        self.hook("SessionStart", json!({ "source": "compact", "agent_id": null, "agent_type": null }))
    }

    /// Adds a turn to the transcript, and returns the hook that records it.
    pub fn turn(&mut self) -> Run {
        self.transcript.add_turn(&self.now);
        match self.teammate {
            Some(_) => self.hook("SubagentStop", json!({ "agent_transcript_path": self.transcript.path })),
            None => self.hook("Stop", json!({})),
        }
    }

    pub fn end(self) {
        self.hook("SessionEnd", json!({ "reason": "prompt_input_exit" })).seconds();
    }

    pub fn hook(&self, event: &str, fields: Value) -> Run {
        let mut payload = json!({
            "hook_event_name": event,
            "session_id": self.id,
            "transcript_path": transcript::folder(&self.dir).join(format!("{}.jsonl", self.id)),
            "cwd": self.dir,
            "agent_id": self.teammate.as_deref().map(agent_id),
            "agent_type": self.teammate,
        });
        let members = payload.as_object_mut().unwrap();
        members.extend(fields.as_object().unwrap().clone());
        members.retain(|_, value| !value.is_null());
        let mut command = Command::new(self.hook.get_program());
        command.args(self.hook.get_args()).current_dir(&self.dir).env_clear();
        command.envs(self.hook.get_envs().filter_map(|(name, value)| Some((name, value?))));
        command.env("ATWZ_NOW", &self.now).env("CLAUDE_PROJECT_DIR", &self.dir);
        command.env("CLAUDE_PID", std::process::id().to_string());
        Run { command, input: payload.to_string().into() }
    }
}

fn agent_id(name: &str) -> String {
    format!("a{name}-0123456789abcdef")
}
