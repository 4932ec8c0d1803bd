//! `stamp.yaml`: when the last checkpoint was made, so that its age needs no walk and no mtime.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::time::{self, Time};

/// In bytes. No stamp comes near it, and it bounds what YAML's aliases can cost.
const LONGEST: usize = 1_000;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub at: Time,
    #[serde(default)]
    pub trigger: String,
    /// The code commit that the agent was on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    /// The order of the journal's last entry, which tells the later entries whatever the clocks said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<i64>,
    /// The numbers of the standard sections that were given blank, and so still say what they did before.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub blank: String,
}

impl Stamp {
    /// A stamp is derived, so one that cannot be read counts as absent.
    pub fn parse(file: &str) -> Option<Self> {
        (file.len() <= LONGEST).then(|| serde_yaml::from_str(file).ok())?
    }

    pub fn render(&self) -> Result<String> {
        let at = time::parse_utc(&time::stamp(self.at)).unwrap_or(self.at);
        Ok(serde_yaml::to_string(&Self { at, ..self.clone() })?)
    }
}
