//! Subagents. Each is a thread with a rollout of its own, and works while its parent goes on.

use std::collections::{HashSet, VecDeque};

use serde_json::Value;

use crate::clients::steps::{numbered, report};
use crate::format::Time;
use crate::format::journal::Verb;
use crate::recorder::client::json::text;
use crate::recorder::client::{Activity, Step};

/// The work of the subagents that an excerpt names, which joins the parent's steps by its time.
#[derive(Default)]
pub struct SubagentWork {
    threads: HashSet<String>,
    waiting: Vec<VecDeque<Step>>,
}

impl SubagentWork {
    pub fn add(&mut self, thread: &str, read: impl FnOnce() -> Vec<Step>) {
        if self.threads.insert(thread.into()) {
            self.waiting.push(read().into());
        }
    }

    /// What was done by that time or, with none, all that is left.
    pub fn take_until(&mut self, until: Option<Time>) -> Vec<Step> {
        let mut due = Vec::new();
        for steps in &mut self.waiting {
            let count = steps.iter().take_while(|step| until.is_none() || step.at <= until).count();
            due.extend(steps.drain(..count));
        }
        self.waiting.retain(|steps| !steps.is_empty());
        due
    }
}

pub fn spawn(thread: &str, who: &str, at: Option<Time>) -> Vec<Step> {
    numbered(&format!("{thread} spawn"), at, [Activity::line(Verb::Spawned, who)])
}

/// The report in a subagent's status. An item, a tool's output and a notice may all repeat it.
pub fn report_in(thread: &str, status: &Value, at: Option<Time>) -> Vec<Step> {
    let said = status["completed"].as_str().unwrap_or(text(&status["errored"]));
    let id = format!("{thread} report {}", crc32fast::hash(said.as_bytes()));
    numbered(&id, at, (!said.is_empty()).then(|| report("", said)))
}

/// A message from the agent with the path `author`, such as `/root/alice`. The service may have encrypted it.
pub fn message(author: &str, message: &str) -> Option<Activity> {
    let name = author.rsplit('/').next().unwrap_or(author);
    let (head, body) = message.split_once("\nPayload:").unwrap_or(("", message));
    match body.trim() {
        "" => None,
        body if head.contains("FINAL_ANSWER") => Some(report(name, body)),
        body => Some(Activity::line(Verb::From(name.into()), body)),
    }
}
