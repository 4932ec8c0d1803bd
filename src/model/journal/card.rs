//! `session.yaml`: what a list shows of a plain session, so that it reads no journal.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::model::Time;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Card {
    pub id: String,
    pub client: String,
    /// The start of its first request.
    pub title: String,
    pub started: Time,
    /// When its last recorded step happened.
    pub last: Time,
    pub branch: Option<String>,
    pub code: Option<String>,
    pub person: Option<String>,
    /// What its requests read and wrote, but for what they read from the provider's cache.
    pub tokens: u64,
    /// Whether its last recorded turn has no answer.
    pub mid_turn: bool,
    /// The folder of the session that it carries on from, whose journal its brief draws on too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub continues: Option<String>,
    /// The address of the agent that it was bound to, which took its journal along.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// The order of its last entry, by which the later of two machines' cards is known.
    pub order: i64,
}

impl Card {
    /// No card that atwz writes comes near this, and it bounds what YAML's aliases can cost.
    const LONGEST: usize = 4_000;

    /// A card is derived, so one that cannot be read counts as absent.
    pub fn parse(file: &str) -> Option<Self> {
        (file.len() <= Self::LONGEST).then(|| serde_yaml::from_str(file).ok())?
    }

    pub fn render(&self) -> Result<String> {
        Ok(serde_yaml::to_string(self)?)
    }
}
