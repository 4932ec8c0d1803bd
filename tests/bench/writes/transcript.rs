//! Claude Code's transcripts, of seeded turns.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::text::Writer;
use crate::measure::home;

pub struct Transcript {
    pub path: PathBuf,
    file: File,
    writer: Writer,
}

/// Where the client keeps the transcripts of the project in `dir`.
pub fn folder(dir: &Path) -> PathBuf {
    let name = dir.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    home(dir).join(".claude/projects").join(name)
}

/// Ids differ from their first digit on, as random ones do.
pub fn session_id(number: usize) -> String {
    format!("{:08x}-0000-4000-8000-{number:012x}", fastrand::Rng::with_seed(number as u64).u32(..))
}

impl Transcript {
    pub fn new(path: PathBuf, seed: u64) -> Self {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        Self { file: File::create(&path).unwrap(), path, writer: Writer::with_seed(seed) }
    }

    pub fn of_session(dir: &Path, number: usize) -> Self {
        Self::new(folder(dir).join(format!("{}.jsonl", session_id(number))), number as u64)
    }

    /// Adds a request, two commands with their output, and an answer. Returns their size, some 5 KB.
    pub fn add_turn(&mut self, now: &str) -> usize {
        let mut messages = vec![("user", json!(format!("Please {}", self.writer.words(20))))];
        for _ in 0..2 {
            let (id, command) =
                (format!("toolu_{:x}", fastrand::u64(..)), format!("cargo test {}", self.writer.words(2)));
            messages.extend([
                ("assistant", json!([{ "type": "tool_use", "id": id, "name": "Bash", "input": { "command": command } }])),
                ("user", json!([{ "type": "tool_result", "tool_use_id": id, "content": self.writer.words(300) }])),
            ]);
        }
        messages.push(("assistant", json!([{ "type": "text", "text": self.writer.words(40) }])));
        self.add(now, messages)
    }

    /// Adds a request and its answer, for records whose full turns would not fit on a disk.
    pub fn add_short_turn(&mut self, now: &str) -> usize {
        let request = json!(format!("Please {}", self.writer.words(8)));
        let answer = json!([{ "type": "text", "text": self.writer.words(12) }]);
        self.add(now, vec![("user", request), ("assistant", answer)])
    }

    fn add(&mut self, now: &str, messages: Vec<(&str, Value)>) -> usize {
        let turn: String =
            messages.into_iter().map(|(role, content)| Self::record(now, role, content)).collect();
        self.file.write_all(turn.as_bytes()).unwrap();
        turn.len()
    }

    /// A record whose id has been seen in any transcript of the project would be skipped.
    fn record(now: &str, role: &str, content: Value) -> String {
        let (uuid, message) =
            (format!("{:032x}", fastrand::u128(..)), json!({ "role": role, "content": content }));
        format!("{}\n", json!({ "type": role, "uuid": uuid, "timestamp": now, "message": message }))
    }
}
