//! The few fields of a transcript's records that matter.

use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeOwned, Deserializer, IgnoredAny, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::recorder::client::json::BoundedValue;

const MOST_BLOCKS: usize = 1_000;

/// The types of record that hold nothing for a journal: the client's settings, titles and bookkeeping, its
/// copies of files and of requests to the API, and the progress of calls whose results follow.
#[rustfmt::skip]
const LEFT_OUT: [&str; 29] = [
    "agent-color", "agent-name", "agent-setting", "ai-title", "api-request", "api-request-blob", "api-request-route",
    "api-request-shape", "atis-latch", "attribution-snapshot", "bridge-session", "content-replacement", "continued-in",
    "cost-state", "custom-title", "declined-call", "file-history-delta", "file-history-snapshot", "last-prompt", "mode",
    "permission-mode", "pr-link", "progress", "relocated", "summary", "tag", "task-summary", "tools-used",
    "worktree-state",
];

/// The same for the blocks of a message: thinking, pictures, and the calls that the API makes by itself.
const LEFT_OUT_BLOCKS: [&str; 5] = ["document", "image", "redacted_thinking", "server_tool_use", "thinking"];

/// One line of a transcript. A field whose type varies between versions of the client is a `Value`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    #[serde(rename = "type")]
    pub kind: RecordKind,
    pub subtype: Value,
    pub uuid: Option<String>,
    /// Null at the start of a conversation, and after a compaction.
    #[serde(deserialize_with = "present")]
    pub parent_uuid: Option<Value>,
    pub timestamp: Option<String>,
    pub cwd: Option<String>,
    pub git_branch: Option<String>,
    pub version: Value,
    pub message: Message,
    pub attachment: Attachment,
    pub tool_use_id: Value,
    pub tool_use_result: Unread,
    pub tool_denial_kind: Value,
    pub user_feedback: Value,
    /// The plan that the user approved, in a session that starts by carrying it out.
    pub plan_content: Value,
    /// Of the queue of what is typed while the agent is busy.
    pub operation: Value,
    pub reason: Value,
    pub content: Value,
    pub agent_name: Option<String>,
    pub team_name: Option<String>,
    pub origin: Value,
    pub prompt_source: Value,
    /// Only the clients that give a prompt an id also give every typed one an origin.
    pub prompt_id: Option<IgnoredAny>,
    pub is_meta: bool,
    pub is_sidechain: bool,
    pub is_compact_summary: bool,
    pub is_api_error_message: bool,
}

impl Record {
    /// Half of a transcript is bookkeeping that names its type first, and is only checked for being whole.
    pub fn parse(json: &str) -> serde_json::Result<Self> {
        match json.strip_prefix("{\"type\":\"").and_then(|rest| rest.split_once('"')) {
            Some((kind, _)) if LEFT_OUT.contains(&kind) => serde_json::from_str::<IgnoredAny>(json)
                .map(|_| Self { kind: RecordKind::Other(kind.into()), ..Self::default() }),
            _ => serde_json::from_str(json),
        }
    }

    /// Who the client says that a message is from.
    pub fn origin(&self) -> Option<&str> {
        self.origin["kind"].as_str().or(self.attachment.origin["kind"].as_str())
    }

    /// The name of its type, or of a type within it, on which the reader has not decided.
    pub fn unknown_kind(&self) -> Option<String> {
        if let RecordKind::Other(kind) = &self.kind {
            return (!LEFT_OUT.contains(&kind.as_str())).then(|| kind.clone());
        }
        if let Some(origin) =
            self.origin().filter(|it| !self.is_meta && !["human", "task-notification"].contains(it))
        {
            return Some(format!("message from {origin}"));
        }
        self.message.content.iter().find_map(|block| match &block.kind {
            BlockKind::Other(kind)
                if !LEFT_OUT_BLOCKS.contains(&kind.as_str()) && !kind.ends_with("_tool_result") =>
            {
                Some(format!("{kind} block"))
            }
            _ => None,
        })
    }
}

#[derive(Deserialize, PartialEq)]
#[serde(field_identifier, rename_all = "kebab-case")]
pub enum RecordKind {
    User,
    Assistant,
    /// Context that the client adds. Of these, only what was typed while the agent was busy is kept.
    Attachment,
    /// The client's remarks to the user. Of these, only the command that clears a goal is kept.
    System,
    QueueOperation,
    /// A call has been allowed, and runs.
    CallStarted,
    Other(String),
}

impl Default for RecordKind {
    fn default() -> Self {
        Self::Other("no type".into())
    }
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(field_identifier, rename_all = "snake_case")]
pub enum BlockKind {
    #[default]
    Text,
    ToolUse,
    ToolResult,
    Other(String),
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Message {
    pub id: Value,
    pub model: Value,
    #[serde(deserialize_with = "blocks")]
    pub content: Vec<Block>,
    pub usage: Option<Usage>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Usage {
    input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
}

impl Usage {
    /// Without what was read from the cache, which every request reads again.
    pub fn tokens(&self) -> u64 {
        let parts = [self.input_tokens, self.cache_creation_input_tokens, self.output_tokens];
        parts.into_iter().flatten().fold(0, u64::saturating_add)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Attachment {
    #[serde(rename = "type")]
    pub kind: Value,
    #[serde(deserialize_with = "blocks")]
    pub prompt: Vec<Block>,
    pub origin: Value,
}

/// Has no field for thinking, so that cannot reach a journal.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Block {
    #[serde(rename = "type")]
    pub kind: BlockKind,
    pub text: String,
    #[serde(alias = "tool_use_id")]
    pub id: String,
    pub name: String,
    pub input: Unread,
    content: Unread,
    pub is_error: Option<bool>,
}

impl Block {
    /// What a tool returned.
    pub fn output(&self) -> String {
        #[derive(Default, Deserialize)]
        struct Output(#[serde(deserialize_with = "blocks")] Vec<Block>);
        text_of(&self.content.read::<Output>().0)
    }
}

pub fn text_of(blocks: &[Block]) -> String {
    let texts = blocks.iter().filter(|block| block.kind == BlockKind::Text).map(|block| block.text.as_str());
    texts.collect::<Vec<_>>().join("\n")
}

/// JSON that most records' readers have no use for.
#[derive(Default, Deserialize)]
pub struct Unread(Option<Box<RawValue>>);

impl Unread {
    pub fn value(&self) -> Value {
        self.read::<BoundedValue>().0
    }

    /// The default, if it is absent or of another shape.
    fn read<T: DeserializeOwned + Default>(&self) -> T {
        self.0.as_ref().and_then(|json| serde_json::from_str(json.get()).ok()).unwrap_or_default()
    }
}

/// Tells a field that is null from one that is absent.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

/// Content is either a list of blocks or one bare text.
fn blocks<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Block>, D::Error> {
    struct Content;
    impl<'de> Visitor<'de> for Content {
        type Value = Vec<Block>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("text or a list of blocks")
        }

        fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
            Ok(vec![Block { text: text.to_owned(), ..Block::default() }])
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
            let blocks = std::iter::from_fn(|| list.next_element().transpose()).take(MOST_BLOCKS);
            let blocks = blocks.collect::<Result<Vec<Block>, _>>()?;
            if blocks.len() == MOST_BLOCKS {
                IgnoredAny.visit_seq(list)?;
            }
            Ok(blocks)
        }
    }
    deserializer.deserialize_any(Content)
}
