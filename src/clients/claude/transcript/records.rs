//! The few fields of a transcript's records that matter.

use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeOwned, Deserializer, IgnoredAny, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

const MOST_BLOCKS: usize = 1_000;

/// One line of a transcript. A field whose type varies between versions of the client is a `Value`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Record {
    #[serde(rename = "type")]
    pub kind: RecordKind,
    pub uuid: Option<String>,
    pub timestamp: Option<String>,
    pub cwd: Option<String>,
    pub git_branch: Option<String>,
    pub message: Message,
    pub attachment: Attachment,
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
    /// Only the clients that give a prompt an id also give every typed one an origin.
    pub prompt_id: Option<IgnoredAny>,
    pub is_meta: bool,
    pub is_compact_summary: bool,
    pub is_api_error_message: bool,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum RecordKind {
    User,
    Assistant,
    Attachment,
    #[serde(rename = "queue-operation")]
    QueueOperation,
    Text,
    ToolUse,
    ToolResult,
    /// What the user typed while the agent was busy.
    QueuedCommand,
    #[default]
    #[serde(other)]
    Other,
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
    pub kind: RecordKind,
    #[serde(deserialize_with = "blocks")]
    pub prompt: Vec<Block>,
    pub origin: Value,
}

/// Has no field for thinking, so that cannot reach a journal.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Block {
    #[serde(rename = "type")]
    pub kind: RecordKind,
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
        self.content.read::<Output>().0.into_iter().map(|block| block.text).collect()
    }
}

/// JSON that most records' readers have no use for.
#[derive(Default, Deserialize)]
pub struct Unread(Option<Box<RawValue>>);

impl Unread {
    /// The default, if it is absent or of another shape.
    pub fn read<T: DeserializeOwned + Default>(&self) -> T {
        self.0.as_ref().and_then(|json| serde_json::from_str(json.get()).ok()).unwrap_or_default()
    }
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
            Ok(vec![Block { kind: RecordKind::Text, text: text.to_owned(), ..Block::default() }])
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
