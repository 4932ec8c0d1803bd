//! `stamp.yaml`: when the last checkpoint was made, so that its age needs no walk and no mtime.

use anyhow::Result;
use serde::Serialize;

use super::time::{self, Time};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Stamp {
    pub at: Time,
    pub trigger: String,
    /// The code commit that the agent was on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    /// The order of the journal's last entry, which tells the later entries whatever the clocks said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<i64>,
    /// The numbers of the standard sections that were given blank, and so still say what they did before.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub blank: String,
}

impl Stamp {
    /// A stamp is derived, so one that cannot be read counts as absent.
    pub fn parse(file: &str) -> Option<Self> {
        let value = |key: &str| {
            let value = file.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))?;
            Some(value.trim().trim_matches(['\'', '"']))
        };
        Some(Self {
            at: time::parse_utc(value("at")?)?,
            trigger: value("trigger").unwrap_or_default().to_owned(),
            code: value("code").map(str::to_owned),
            after: value("after").and_then(|order| order.parse().ok()),
            blank: value("blank").unwrap_or_default().to_owned(),
        })
    }

    pub fn render(&self) -> Result<String> {
        let at = time::parse_utc(&time::stamp(self.at)).unwrap_or(self.at);
        Ok(serde_yaml::to_string(&Self { at, ..self.clone() })?)
    }
}
