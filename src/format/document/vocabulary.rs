//! A document's type, status and priority, in the spellings that people and models use.

use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

/// Ordered by how far along the document is.
#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    strum::Display,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum DocumentStatus {
    #[default]
    Open,
    InProgress,
    Withdrawn,
    Resolved,
}

impl DocumentStatus {
    pub fn parse(word: &str) -> Option<Self> {
        match letters(word).as_str() {
            "open" | "new" | "pending" | "todo" | "reopened" | "待处理" => Some(Self::Open),
            "inprogress" | "wip" | "started" | "进行中" => Some(Self::InProgress),
            "resolved" | "done" | "closed" | "complete" | "completed" | "已解决" | "已完成" => {
                Some(Self::Resolved)
            }
            "withdrawn" | "cancelled" | "canceled" | "已撤回" => Some(Self::Withdrawn),
            _ => None,
        }
    }

    pub fn as_str(self) -> &'static str {
        self.into()
    }

    pub fn is_closed(self) -> bool {
        self >= Self::Withdrawn
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Priority {
    High,
    #[default]
    Medium,
    Low,
}

impl Priority {
    pub fn parse(word: &str) -> Option<Self> {
        match letters(word).as_str() {
            "high" | "urgent" | "critical" | "p0" | "p1" | "高" => Some(Self::High),
            "medium" | "med" | "normal" | "p2" | "中" => Some(Self::Medium),
            "low" | "p3" | "低" => Some(Self::Low),
            _ => None,
        }
    }
}

/// A document's type as it is compared: `project status.` is `PROJECT_STATUS`.
pub fn kind(word: &str) -> String {
    let word: String = word.nfkc().collect();
    word.trim_matches(|c: char| !c.is_alphanumeric()).replace([' ', '-'], "_").to_uppercase()
}

/// The word's letters and digits in lower case, without a remark in brackets.
fn letters(word: &str) -> String {
    super::front_matter::name(word)
        .nfkc()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}
