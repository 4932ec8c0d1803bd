//! What the commands that write in a workstation print.

use super::checkpoint::SavedCheckpoint;
use super::decide::SavedDecision;
use super::promises::OwedPromise;
use super::tasks::AgentTask;
use crate::format::text;
use crate::page::{Page, Style};
use crate::zone::Saved;

pub fn checkpoint(saved: &Saved<SavedCheckpoint>) -> String {
    let SavedCheckpoint { id, agent, decisions, dropped } = &saved.value;
    let Some(commit) = id else { return format!("{agent}: checkpoint unchanged") };
    let mut line = format!("{agent}: checkpoint {}", commit.short());
    if !decisions.is_empty() {
        line += &format!(", {}", text::count(decisions.len(), "new decision"));
    }
    if !dropped.is_empty() {
        line += &format!("; dropped: {}", text::cut(&dropped.join(", "), 200));
    }
    line
}

pub fn decision(Saved { value, commit }: &Saved<SavedDecision>) -> String {
    let known = if commit.is_none() { " was already on record" } else { "" };
    format!("{}: decision {}{known}", value.agent, text::abbreviate(&value.decision.id))
}

/// `promise 3f2a9c1 of shop-api`.
pub fn promise(owed: &OwedPromise) -> String {
    format!("promise {} of {}", text::abbreviate(&owed.promise.id), owed.agent)
}

pub fn task(task: &AgentTask, state: &str) -> String {
    format!("task {} is {state}", text::abbreviate(&task.id))
}

pub fn tasks(page: &mut Page, open: &[AgentTask]) {
    let row = |task: &AgentTask| {
        vec![text::abbreviate(&task.id).to_owned(), task.agent.to_string(), task.text.clone()]
    };
    page.table(&[Style::Id, Style::Agent], &open.iter().map(row).collect::<Vec<_>>());
    if open.is_empty() {
        page.line("no open tasks");
    }
}
