//! What a story is made of: messages, and the passages that they are split into.

use serde::{Deserialize, Serialize};

use super::clock::Moment;

/// Who speaks in a message, or what it reports.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Voice {
    User {
        /// The git identity.
        person: Option<String>,
        /// What the words respond to, such as `refusing an edit of a.rs`.
        occasion: Option<String>,
    },
    /// The agent, along the way.
    Remark,
    /// The agent, at the end of a turn.
    Answer,
    /// What the agent wrote into its journal on purpose.
    Note,
    Plan,
    Summary,
    /// Another agent, or a subagent.
    From(String),
    To(String),
    Commit,
    /// Of this command.
    Failure(String),
}

impl Voice {
    pub fn is_users(&self) -> bool {
        matches!(self, Self::User { .. })
    }

    pub fn is_agents(&self) -> bool {
        matches!(self, Self::Remark | Self::Answer)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct StoryMessage {
    pub voice: Voice,
    pub moment: Moment,
    /// How many requests the user had made, this one included.
    pub requests: usize,
    /// How many bytes the story had been given before it. This is the measure of its age.
    pub position: u64,
    /// For a short request such as "yes", the ids of the passages that it answers.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub answers: Vec<u64>,
    /// The id that a passage after its last would have.
    pub end: u64,
    /// Those that the story still holds. There is at least one.
    pub passages: Vec<StoryPassage>,
}

/// A sentence or two, a list's item or a table's row: the least that is told or left out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StoryPassage {
    /// Passages that follow each other with nothing left out have ids that do.
    pub id: u64,
    /// On one line.
    pub text: String,
    /// How many bytes of passages come before it in its message.
    pub offset: usize,
    #[serde(default, skip_serializing_if = "Form::is_statement")]
    pub form: Form,
    /// The passage without which it makes no sense: its heading, or the sentence that leads into its list.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lead_in: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Form {
    #[default]
    Statement,
    /// It gives a cause, a choice or a rule.
    Reasoning,
    Question,
    /// It says nothing alone, and is told only with what it leads into.
    Heading,
    /// "Let me look at the tests."
    Announcement,
    /// Code, or a line of a log.
    Pasted,
}

impl Form {
    fn is_statement(&self) -> bool {
        *self == Self::Statement
    }
}
