//! Stand-ins for the clients, which write a session where each client keeps it, in the shapes that it uses.

mod claude;
pub mod codex;
pub mod gemini;
mod opencode_1;
mod opencode_2;

use std::cell::Cell;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::Path;

use serde_json::Value;

use crate::sandbox::Sandbox;

/// A client, or one form of its transcripts. Each is a column of the table in `docs/clients.md`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Claude,
    Codex,
    CodexLegacy,
    Gemini,
    OpenCode1,
    OpenCode2,
}

impl Form {
    pub const ALL: [Self; 6] =
        [Self::Claude, Self::Codex, Self::CodexLegacy, Self::Gemini, Self::OpenCode1, Self::OpenCode2];

    /// Begins a session in the folder of `place`.
    pub fn start(self, place: &Sandbox) -> Box<dyn StandIn> {
        match self {
            Self::Claude => Box::new(claude::Claude::start(place)),
            Self::Codex => Box::new(codex::Codex::start(place, true)),
            Self::CodexLegacy => Box::new(codex::Codex::start(place, false)),
            Self::Gemini => Box::new(gemini::Gemini::start(place)),
            Self::OpenCode1 => Box::new(opencode_1::OpenCode::start(place, None)),
            Self::OpenCode2 => Box::new(opencode_2::OpenCode::start(place, None)),
        }
    }
}

/// How a command ends.
#[derive(Clone, Copy)]
pub enum Ending<'a> {
    /// With this status and this output.
    Exit(i32, &'a str),
    Killed,
    TimedOut,
    Background,
    /// The user declines it, with this reason where the client takes one.
    Declined(&'a str),
    /// The client is killed while it runs.
    Never,
}

/// What happens in a session. A method with a default is for what some clients cannot do.
pub trait StandIn {
    fn id(&self) -> String;
    fn prompt(&mut self, text: &str);
    /// The last words of a turn, from a request that used these tokens.
    fn answer(&mut self, text: &str, tokens: u64);
    /// A prompt that is sent from an editor, in which `selection` is selected.
    fn prompt_from_editor(&mut self, text: &str, selection: &str);
    /// Something that the client tells the model in the user's name.
    fn nudge(&mut self, text: &str);
    fn ask(&mut self, question: &str, reply: &str);
    fn run(&mut self, command: &str, ending: Ending<'_>);
    fn run_as_user(&mut self, command: &str, output: &str);
    /// Makes a file, by its absolute path.
    fn create(&mut self, path: &Path, content: &str);
    /// A subagent makes a file, uses these tokens, and reports.
    fn delegate(&mut self, path: &Path, content: &str, tokens: u64, report: &str);
    fn compact(&mut self, summary: &str);
    /// Takes back the last prompt. The caller goes on with another.
    fn rewind(&mut self);
    /// A record of a type that no version has had.
    fn write_unknown(&mut self, kind: &str);

    fn set_goal(&mut self, _objective: &str) {
        unimplemented!()
    }

    fn plan(&mut self, _plan: &str) {
        unimplemented!()
    }

    /// Moves a file with a patch that also adds `content`.
    fn rename(&mut self, _from: &Path, _to: &Path, _content: &str) {
        unimplemented!()
    }

    fn fork(&mut self) -> Box<dyn StandIn> {
        unimplemented!()
    }

    fn turn(&mut self, prompt: &str) {
        self.prompt(prompt);
        self.answer("Done.", 100);
    }
}

thread_local! {
    /// In milliseconds. It starts an hour before a sandbox's clock.
    static CLOCK: Cell<i64> = const { Cell::new(1_801_641_600_000) };
}

/// A later time at each call, in milliseconds.
fn tick() -> i64 {
    CLOCK.set(CLOCK.get() + 100);
    CLOCK.get()
}

/// Lets the time pass that a person needs to type.
fn pause() {
    CLOCK.set(CLOCK.get() + 10_000);
}

fn timestamp() -> String {
    chrono::DateTime::from_timestamp_millis(tick())
        .unwrap()
        .to_rfc3339_opts(chrono::SecondsFormat::Millis, true)
}

fn new_id() -> String {
    let serial = tick() / 100;
    format!("{:08x}-0000-7000-8000-{serial:012x}", serial as u32)
}

fn append(file: &Path, record: &Value) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    writeln!(OpenOptions::new().create(true).append(true).open(file).unwrap(), "{record}").unwrap();
}

fn with(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    object
}

fn added_lines(content: &str) -> String {
    content.lines().flat_map(|line| ["+", line, "\n"]).collect()
}

/// A patch in the format of `apply_patch`, which moves a file and adds to it.
fn moving_patch(from: &Path, to: &Path, content: &str) -> String {
    let (from, to, added) = (from.display(), to.display(), added_lines(content));
    format!("*** Begin Patch\n*** Update File: {from}\n*** Move to: {to}\n@@\n{added}*** End Patch")
}
