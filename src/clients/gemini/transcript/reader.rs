//! Turns a chat's records into steps.
//!
//! Kept are the messages of the types `user` and `gemini`, also in a `$set`, and `$rewindTo`. Left out are the
//! header, the client's notices, and a `$patch`, which only shortens or removes what was written before.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::words::{self, UserMessage};
use super::{calls, chat};
use crate::clients::steps::{DEEPEST_SUBAGENT, numbered, work_of_subagent};
use crate::format::journal::Verb;
use crate::format::{Time, time};
use crate::recorder::client::json::{BoundedValue, items, text};
use crate::recorder::client::{Activity, Excerpt, Position, Rewind, Step};

/// What the client says in the model's name.
const PLACEHOLDERS: [&str; 2] = [
    "[The previous response was interrupted before it completed.]",
    "Got it. Thanks for the additional context!",
];
/// The client writes a compressed conversation within this time of its summary.
const REPEATING_SECONDS: i64 = 1;

/// `depth` is 0 for a session, and one more for each level of subagents.
pub fn read(session: &str, path: &Path, from: Position, depth: usize) -> io::Result<Excerpt> {
    let mut records = chat::records(path, from)?;
    let mut reader = Reader::new(session, path, records.offset(), depth);
    let mut last_rest = records.offset();
    while !records.is_enough(!reader.is_repeating())
        && let Some(BoundedValue(record)) = records.next()?
    {
        reader.take(&record)?;
        reader.unknown.drain(..).for_each(|kind| records.not_understood(&kind));
        if !reader.is_repeating() {
            last_rest = records.offset();
        }
    }
    // The next reader must know that the rest of the repeats is still to come.
    if !records.is_enough(false) {
        records.give_back(last_rest);
    }
    // A spawn names its subagent only once that is done.
    if !reader.running_spawns.is_empty() {
        reader.take_subagents(|_| true);
    }
    let cwd = chat::project_of(path);
    records.excerpt(reader.steps.into_iter().map(|step| Step { cwd: cwd.clone(), ..step }).collect())
}

/// A message that a rewind may name.
struct SeenMessage {
    id: String,
    /// A checksum of its text, if it is a request.
    request: Option<u32>,
    is_repeat: bool,
}

/// The client starts the conversation again: in a new chat, or because it has shortened the conversation.
/// In the second case it writes the messages that it keeps under new ids, and then removes the old ones.
struct Restart {
    /// How many steps and messages came before.
    steps: usize,
    messages: usize,
    /// The time of the summary that it began with, which shows at once that repeats follow.
    summarised_at: Option<Time>,
}

struct Reader<'a> {
    session: &'a str,
    path: &'a Path,
    depth: usize,
    steps: Vec<Step>,
    unknown: Vec<String>,
    /// The messages that stand, from the offset `known_from` on.
    messages: Vec<SeenMessage>,
    known_from: u64,
    restart: Option<Restart>,
    running_spawns: HashSet<String>,
}

impl<'a> Reader<'a> {
    fn new(session: &'a str, path: &'a Path, offset: u64, depth: usize) -> Self {
        Self {
            session,
            path,
            depth,
            steps: Vec::new(),
            unknown: Vec::new(),
            messages: Vec::new(),
            known_from: offset,
            restart: None,
            running_spawns: HashSet::new(),
        }
    }

    fn is_repeating(&self) -> bool {
        self.restart.as_ref().is_some_and(|restart| restart.summarised_at.is_some())
    }

    fn take(&mut self, record: &Value) -> io::Result<()> {
        if let Some(id) = record["$rewindTo"].as_str() {
            self.rewind(id)?;
        } else if let Some(patch) = record.get("$patch") {
            self.remove(&patch["removeIds"]);
        } else if record.get("$set").is_some() || record.get("sessionId").is_some() {
            if let Some(batch) = record.get("$set").unwrap_or(record)["messages"].as_array() {
                batch.iter().for_each(|message| self.take_message(message));
                self.restart = None;
            }
        } else {
            self.take_message(record);
        }
        Ok(())
    }

    fn take_message(&mut self, message: &Value) {
        let id = format!("{} {}", self.session, text(&message["id"]));
        let at = time::parse_utc(text(&message["timestamp"]));
        let summarised_at = self.restart.as_ref().and_then(|restart| restart.summarised_at);
        let is_later =
            summarised_at.zip(at).is_some_and(|(since, at)| (at - since).num_seconds() > REPEATING_SECONDS);
        // Only what the model has just said comes with its name.
        if is_later || message["model"].is_string() && message["type"] == "gemini" && summarised_at.is_none()
        {
            self.restart = None;
        }
        let (earlier_steps, is_repeat) = (self.steps.len(), self.is_repeating());
        match text(&message["type"]) {
            "user" => self.take_users(&id, UserMessage::of(message), at),
            "gemini" if !is_repeat => self.take_models(&id, message, at),
            "gemini" | "info" | "warning" | "error" => {}
            "" => self.unknown.push("without a type".into()),
            kind => self.unknown.push(kind.into()),
        }
        let request = self.steps[earlier_steps..].iter().find_map(Step::request);
        let request = request.map(|line| crc32fast::hash(line.text.as_bytes()));
        if is_repeat {
            self.steps.truncate(earlier_steps);
        }
        if self.messages.last().is_none_or(|last| last.id != id) {
            self.messages.push(SeenMessage { id, request, is_repeat });
        }
    }

    fn take_users(&mut self, id: &str, message: UserMessage, at: Option<Time>) {
        match message {
            UserMessage::Prompt(prompt) => self.steps.push(Step::new(id, at, Activity::prompt(prompt))),
            UserMessage::SlashCommand(line) => {
                self.steps.push(Step::new(id, at, Activity::slash_command(line)))
            }
            UserMessage::Command { line, outcome, output } => {
                let ran =
                    [Activity::user_ran(id, &line)].into_iter().chain(Activity::ended(id, outcome, &output));
                self.steps.extend(numbered(id, at, ran));
            }
            UserMessage::Summary(_) | UserMessage::Opening if self.is_repeating() => {}
            UserMessage::Summary(summary) => {
                self.steps.push(Step::new(id, at, Activity::line(Verb::Summary, summary)));
                self.begin_again(at);
            }
            UserMessage::Opening => self.begin_again(None),
            UserMessage::Other => {}
        }
    }

    fn take_models(&mut self, id: &str, message: &Value, at: Option<Time>) {
        let said: String = words::texts(&message["content"]).collect();
        if !said.trim().is_empty() && !PLACEHOLDERS.contains(&said.as_str()) {
            self.steps.push(Step::new(id, at, Activity::line(Verb::Said, said)));
        }
        if let Some(total) = message["tokens"]["total"].as_u64() {
            let tokens = total.saturating_sub(message["tokens"]["cached"].as_u64().unwrap_or(0));
            self.steps.push(Step::new(format!("{id} tokens"), at, Activity::Tokens(tokens)));
        }
        for call in items(&message["toolCalls"]) {
            let id = format!("{id} {}", text(&call["id"]));
            let mut steps = numbered(&id, at, calls::activities(&id, call));
            let end = steps.split_off(1);
            self.steps.extend(steps);
            if let Some(subagent) = call["agentId"].as_str() {
                self.running_spawns.remove(&id);
                self.take_subagents(|chat| chat == subagent);
            } else if call["name"] == "invoke_agent" {
                self.running_spawns.insert(id);
            }
            self.steps.extend(end);
        }
    }

    /// Adds the work of the subagents whose ids are `wanted`.
    fn take_subagents(&mut self, wanted: impl Fn(&str) -> bool) {
        if self.depth >= DEEPEST_SUBAGENT {
            return;
        }
        let chats: Vec<PathBuf> = chat::subagents(self.session, self.path);
        for path in chats.iter().filter(|path| *path != self.path) {
            let subagent = path.file_stem().unwrap_or_default().to_string_lossy();
            if wanted(&subagent) {
                self.steps.extend(work_of_subagent(|from| read(&subagent, path, from, self.depth + 1)));
            }
        }
    }

    fn begin_again(&mut self, summarised_at: Option<Time>) {
        self.restart =
            Some(Restart { steps: self.steps.len(), messages: self.messages.len(), summarised_at });
    }

    /// What came since a restart was a repeat, if the client now removes only what came before it.
    fn remove(&mut self, ids: &Value) {
        let Some(restart) = self.restart.take_if(|_| ids.is_array()) else { return };
        let removed: HashSet<String> =
            items(ids).map(|id| format!("{} {}", self.session, text(id))).collect();
        let since = self.messages.get_mut(restart.messages..).unwrap_or_default();
        if !since.iter().any(|message| removed.contains(&message.id)) {
            since.iter_mut().for_each(|message| message.is_repeat = true);
            self.steps.truncate(restart.steps);
        }
    }

    /// Takes back the message `id` and all later ones. The client also does so with a call that was declined.
    fn rewind(&mut self, id: &str) -> io::Result<()> {
        let id = format!("{} {id}", self.session);
        let place = |messages: &[SeenMessage]| messages.iter().position(|message| message.id == id);
        if place(&self.messages).is_none_or(|index| self.messages[index].is_repeat) {
            self.recall_earlier_messages()?;
        }
        self.restart = None;
        let Some(index) = place(&self.messages) else { return Ok(()) };
        let withdrawn = self.messages.split_off(index);
        let Some(first) = withdrawn.iter().find(|message| message.request.is_some()) else { return Ok(()) };
        let is_original = |message: &&SeenMessage| !message.is_repeat && message.request == first.request;
        let request = if first.is_repeat { self.messages.iter().rfind(is_original) } else { Some(first) };
        let rewind = request.map(|request| Activity::Rewound(Rewind::Before(request.id.clone())));
        self.steps.extend(numbered(&format!("{id} rewound"), None, rewind));
        Ok(())
    }

    fn recall_earlier_messages(&mut self) -> io::Result<()> {
        let end = std::mem::take(&mut self.known_from);
        if end == 0 {
            return Ok(());
        }
        let mut records = chat::records(self.path, Position::default())?;
        let mut earlier = Reader::new(self.session, self.path, 0, DEEPEST_SUBAGENT);
        while records.offset() < end
            && let Some(BoundedValue(record)) = records.next()?
        {
            earlier.take(&record)?;
            earlier.steps.clear();
        }
        self.messages.splice(..0, earlier.messages);
        Ok(())
    }
}
