//! Stands in for Claude Code: sends the real client's payloads to `atwz hook`, and writes transcripts.

use std::cell::RefCell;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::rc::Rc;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, feed, stdout};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Lead,
    InProcess,
    Tmux,
}

pub const TEAMMATE_MODES: [Mode; 2] = [Mode::InProcess, Mode::Tmux];

/// A real process, whose life and death the hooks can see.
struct Process(Child);

impl Process {
    fn start() -> Rc<RefCell<Self>> {
        Rc::new(RefCell::new(Self(Command::new("cat").stdin(Stdio::piped()).spawn().unwrap())))
    }

    fn kill(&mut self) {
        let _ = self.0.kill();
        self.0.wait().unwrap();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// One conversation: a lead's, a solo agent's or a teammate's.
#[derive(Clone)]
pub struct Client<'a> {
    pub sandbox: &'a Sandbox,
    process: Rc<RefCell<Process>>,
    mode: Mode,
    pub session: String,
    name: String,
    team: String,
    pub transcript: PathBuf,
}

pub fn fixture(name: &str) -> Value {
    let payloads: Value = serde_json::from_str(include_str!("../../fixtures/claude/payloads.json")).unwrap();
    payloads.get(name).unwrap_or_else(|| panic!("no payload {name}")).clone()
}

fn merge(into: &mut Value, changes: Value) {
    match (into, changes) {
        (Value::Object(into), Value::Object(changes)) => {
            for (key, value) in changes {
                merge(into.entry(key).or_insert(Value::Null), value);
            }
        }
        (into, value) => *into = value,
    }
}

fn session_id() -> String {
    format!("{:08x}-0000-4000-8000-{:012x}", fastrand::u32(..), fastrand::u32(..))
}

impl<'a> Client<'a> {
    /// A session that no hook has seen yet.
    pub fn unseen(sandbox: &'a Sandbox) -> Self {
        let session = session_id();
        let team = format!("session-{}", &session[..8]);
        let (name, transcript) = Default::default();
        Self { sandbox, process: Process::start(), mode: Mode::Lead, session, name, team, transcript }
            .placed()
    }

    pub fn start(sandbox: &'a Sandbox) -> Self {
        let client = Self::unseen(sandbox);
        client.hook("SessionStart.startup.lead", json!({}));
        client
    }

    pub fn bound(sandbox: &'a Sandbox, agent: &str) -> Self {
        let client = Self::start(sandbox);
        client.user("Get going");
        client.ok(&format!("atwz use {agent}"));
        client
    }

    /// The same session in a new process.
    pub fn restarted(&self) -> Self {
        Self { process: Process::start(), ..self.clone() }
    }

    /// The same conversation after `/clear` has given its process the session id `session`.
    pub fn moved_to(&self, session: &str) -> Self {
        Self { session: session.into(), ..self.clone() }.placed()
    }

    fn placed(mut self) -> Self {
        self.transcript = match self.mode {
            Mode::InProcess => self
                .main_transcript()
                .with_extension("")
                .join(format!("subagents/agent-{}.jsonl", self.agent_id())),
            _ => self.main_transcript(),
        };
        fs::create_dir_all(self.transcript.parent().unwrap()).unwrap();
        self
    }

    fn main_transcript(&self) -> PathBuf {
        self.sandbox.home().join(format!(".claude/projects/project/{}.jsonl", self.session))
    }

    fn agent_id(&self) -> String {
        format!("a{}-205d539462fab5d3", self.name)
    }

    /// What its hooks carry as `agent_id`.
    pub fn id_within(&self) -> Option<String> {
        (self.mode == Mode::InProcess).then(|| self.agent_id())
    }

    pub fn kill(&self) {
        self.process.borrow_mut().kill();
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = self.sandbox.command(program);
        command
            .env("CLAUDE_CODE_SESSION_ID", &self.session)
            .env("CLAUDE_PID", self.process.borrow().0.id().to_string());
        command
    }

    /// A shell command in this session, which no hook sees.
    pub fn sh(&self, line: &str) -> Output {
        feed(self.command("sh").args(["-c", line]), "")
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        stdout(line, self.sh(line))
    }

    /// The fixture as this conversation would send it. `*` in its name stands for the mode.
    pub fn payload(&self, name: &str, changes: Value) -> Value {
        let mode = ["lead", "inprocess", "tmux"][self.mode as usize];
        let mut payload = fixture(&name.replace('*', mode));
        let own = json!({ "session_id": self.session, "transcript_path": self.main_transcript(), "cwd": self.sandbox.dir });
        merge(&mut payload, own);
        let if_present = [
            ("agent_id", json!(self.agent_id())),
            ("agent_type", json!(self.name)),
            ("agent_transcript_path", json!(self.transcript)),
            ("teammate_name", json!(self.name)),
            ("team_name", json!(self.team)),
        ];
        for (key, value) in if_present {
            if let Some(slot) = payload.get_mut(key).filter(|_| self.mode != Mode::Lead) {
                *slot = value;
            }
        }
        merge(&mut payload, changes);
        payload
    }

    pub fn raw_hook(&self, name: &str, changes: Value) -> Output {
        feed(self.command("atwz").arg("hook"), self.payload(name, changes).to_string())
    }

    /// The answer of a hook that must neither fail nor block: null if it says nothing.
    #[track_caller]
    pub fn hook(&self, name: &str, changes: Value) -> Value {
        let answer = stdout(name, self.raw_hook(name, changes));
        assert_eq!(hook_errors(self.sandbox), "", "after {name}");
        if answer.is_empty() { Value::Null } else { serde_json::from_str(&answer).unwrap() }
    }

    #[track_caller]
    pub fn context(&self, name: &str, changes: Value) -> String {
        self.hook(name, changes)["hookSpecificOutput"]["additionalContext"]
            .as_str()
            .unwrap_or_default()
            .into()
    }

    pub fn append(&self, text: &str) {
        let mut file = OpenOptions::new().create(true).append(true).open(&self.transcript).unwrap();
        file.write_all(text.as_bytes()).unwrap();
    }

    fn record(&self, kind: &str, content: Value) {
        let mut record = json!({ "type": kind, "message": { "role": kind, "content": content } });
        if self.mode == Mode::Tmux {
            merge(&mut record, json!({ "agentName": self.name, "teamName": self.team }));
        }
        self.append(&format!("{record}\n"));
    }

    pub fn user(&self, text: &str) {
        self.record("user", text.into());
    }

    pub fn hear(&self, from: &str, text: &str) {
        self.user(&format!("<teammate-message teammate_id=\"{from}\">\n{text}\n</teammate-message>"));
    }

    pub fn say(&self, text: &str) {
        self.record(
            "assistant",
            json!([{ "type": "thinking", "thinking": "PRIVATE" }, { "type": "text", "text": text }]),
        );
    }

    /// Writes a tool call to the transcript, and returns its id.
    pub fn begin(&self, tool: &str, input: Value) -> String {
        let id = format!("toolu_{}", fastrand::u32(..));
        self.record("assistant", json!([{ "type": "tool_use", "id": id, "name": tool, "input": input }]));
        id
    }

    pub fn finish(&self, id: &str, failed: bool) {
        self.record(
            "user",
            json!([{ "type": "tool_result", "tool_use_id": id, "content": "OUTPUT", "is_error": failed }]),
        );
    }

    /// A command that only the transcript knows of.
    pub fn ran(&self, command: &str) {
        self.finish(&self.begin("Bash", json!({ "command": command })), false);
    }

    /// Runs a command between its two hooks, and returns the answer of the second.
    #[track_caller]
    pub fn bash(&self, command: &str) -> Value {
        let input = json!({ "command": command });
        let id = self.begin("Bash", input.clone());
        let answer = self.hook("PreToolUse.Bash.*", json!({ "tool_input": input }));
        let input = answer["hookSpecificOutput"].get("updatedInput").unwrap_or(&input);
        self.ok(input["command"].as_str().unwrap());
        self.finish(&id, false);
        self.hook("PostToolUse.Bash.*", json!({ "tool_input": input }))
    }

    /// Writes a file between its two hooks, and returns the denial or the answer of the second.
    #[track_caller]
    pub fn write(&self, path: &Path, content: &str) -> Value {
        let input = json!({ "tool_input": { "file_path": path, "content": content } });
        let denial = self.hook("PreToolUse.Write.*", input.clone());
        if !denial.is_null() {
            return denial;
        }
        fs::write(path, content).unwrap();
        self.hook("PostToolUse.Write.*", input)
    }

    pub fn send(&self, to: &str, text: &str) {
        let input = json!({ "to": to, "message": text });
        self.finish(&self.begin("SendMessage", input.clone()), false);
        self.hook("PostToolUse.SendMessage.*", json!({ "tool_input": input }));
    }

    /// As in the real client, the hook runs before the answer reaches the transcript.
    #[track_caller]
    pub fn end_turn(&self, answer: &str) -> Value {
        let event = if self.mode == Mode::InProcess { "SubagentStop.*" } else { "Stop.*" };
        let reply = self.hook(event, json!({ "last_assistant_message": answer }));
        self.say(answer);
        reply
    }

    /// What the gate asks, if it blocks.
    pub fn idle(&self) -> Option<String> {
        let output = self.raw_hook("TeammateIdle.*", json!({}));
        assert_eq!(hook_errors(self.sandbox), "");
        match output.status.code() {
            Some(0) => None,
            Some(2) => Some(String::from_utf8(output.stderr).unwrap()),
            _ => panic!("{output:?}"),
        }
    }

    /// The context that follows a compaction.
    pub fn compact(&self) -> String {
        let (before, after) = match self.mode {
            Mode::InProcess => ("PreCompact.auto-at-wake.*", "SessionStart.compact-at-wake.*"),
            _ => ("PreCompact.auto.*", "SessionStart.compact.*"),
        };
        self.hook(before, json!({}));
        self.context(after, json!({}))
    }

    /// A teammate of this lead that no hook has seen yet.
    pub fn teammate(&self, mode: Mode, name: &str) -> Self {
        let mut teammate = Self { mode, name: name.into(), ..self.clone() };
        if mode == Mode::Tmux {
            (teammate.session, teammate.process) = (session_id(), Process::start());
        }
        teammate.placed()
    }

    /// Writes the file in which the client lists its team. Pane `%1` is the first teammate's.
    pub fn list_team(&self, teammates: &[&Client<'_>]) -> PathBuf {
        let pid = self.process.borrow().0.id();
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
        let member = |(index, teammate): (usize, &&Client<'_>)| json!({ "name": teammate.name, "model": "claude-haiku-5", "tmuxPaneId": format!("%{}", index + 1), "cwd": self.sandbox.dir });
        let config = json!({
            "name": self.team,
            "leadSessionId": self.session,
            "leadProcess": { "pid": pid, "procStart": stat.split(' ').nth(21) },
            "members": teammates.iter().enumerate().map(member).collect::<Vec<_>>(),
        });
        let folder = self.sandbox.home().join(".claude/teams").join(&self.team);
        fs::create_dir_all(folder.join("inboxes")).unwrap();
        fs::write(folder.join("config.json"), config.to_string()).unwrap();
        folder
    }

    /// Spawns a teammate, and returns it with the arguments that the Agent tool got.
    pub fn spawn_with(&self, mode: Mode, input: Value) -> (Self, Value) {
        let teammate = self.teammate(mode, input["name"].as_str().unwrap());
        let answer = self.hook("PreToolUse.Agent.lead", json!({ "tool_input": input }));
        let input = answer["hookSpecificOutput"].get("updatedInput").unwrap_or(&input).clone();
        let mut response = json!({ "name": teammate.name, "team_name": self.team });
        let (spawned, started) = if mode == Mode::Tmux {
            ("PostToolUse.Agent-tmux.lead", "SessionStart.startup.tmux")
        } else {
            response["agent_id"] = teammate.agent_id().into();
            ("PostToolUse.Agent.lead", "SubagentStart.inprocess")
        };
        self.hook(spawned, json!({ "tool_input": input, "tool_response": response }));
        teammate.hear("team-lead", input["prompt"].as_str().unwrap());
        teammate.hook(started, json!({}));
        (teammate, input)
    }

    pub fn spawn(&self, mode: Mode, name: &str) -> Self {
        self.spawn_with(mode, json!({ "name": name, "description": name, "prompt": format!("Be {name}") })).0
    }
}

pub fn hook_errors(sandbox: &Sandbox) -> String {
    fs::read_to_string(sandbox.dir.join(".git/atwz/hook-errors.log")).unwrap_or_default()
}

/// All of an agent's journal, by the path that names it.
pub fn journal(sandbox: &Sandbox, home: &str) -> String {
    sandbox.shown_below(&format!("{home}/journal"))
}

/// The journal's steps, without headings and cursors.
pub fn steps(sandbox: &Sandbox, home: &str) -> Vec<String> {
    journal(sandbox, home).lines().filter_map(|line| line.strip_prefix("- ")).map(String::from).collect()
}

/// A teammate's entry in its team's roster.
pub fn roster_entry(sandbox: &Sandbox, team: &str, name: &str) -> Value {
    let roster: Value = serde_json::from_str(&sandbox.stored(&format!("{team}/TEAMMATE_INFO.json"))).unwrap();
    let mut members = roster["active_teammates"].as_array().unwrap().iter();
    members.find(|member| member["name"] == name).cloned().unwrap_or_default()
}
