//! Tells from the parents of records where each request goes on from.
//!
//! Nothing marks a rewind: the next request goes on from the record that the withdrawn one went on from. The
//! client may put records of its own before either, so a request counts as going on from all of those too.

use super::records::{BlockKind, Record, RecordKind};
use crate::recorder::client::json::text;
use crate::recorder::client::{Activity, Rewind, Step};

const LONGEST: usize = 32;

/// The records since the agent's last step or the last request, each of which is the parent of the next.
#[derive(Default)]
pub struct LeadIn {
    parents: Vec<String>,
    last: String,
    /// Whether an answer had no parent. Some other program wrote that, and the parents mean nothing.
    is_unchained: bool,
}

impl LeadIn {
    pub fn follow(&mut self, record: &Record) {
        let (Some(uuid), Some(parent)) = (&record.uuid, &record.parent_uuid) else { return };
        let is_agents_step = record.kind == RecordKind::Assistant
            || record.message.content.iter().any(|block| block.kind == BlockKind::ToolResult);
        self.is_unchained |= is_agents_step && parent.is_null();
        // A compaction starts a chain of its own, and withdraws nothing.
        let is_compaction = record.is_compact_summary || record.subtype == "compact_boundary";
        if is_agents_step || is_compaction || record.is_sidechain {
            self.parents.clear();
        } else {
            if text(parent) != self.last || self.parents.len() == LONGEST {
                self.parents.clear();
            }
            self.parents.push(format!("after {}", text(parent)));
        }
        self.last.clone_from(uuid);
    }

    /// What goes before the request of the last record.
    pub fn take(&mut self) -> Option<Activity> {
        let parents = std::mem::take(&mut self.parents);
        (!parents.is_empty()).then_some(Activity::Rewound(Rewind::To(parents)))
    }

    pub fn discard_if_unchained(&self, steps: &mut Vec<Step>) {
        if self.is_unchained {
            steps.retain(|step| !matches!(step.activity, Activity::Rewound(_)));
        }
    }
}
