//! What a write did, in a line.

use super::removal::Departure;
use super::work::Checkpoint;
use crate::caller::binding::Acting;
use crate::documents::Document;
use crate::documents::handoff::Handed;
use crate::documents::rules::Issued;
use crate::format::{Agent, text};
use crate::page::{Page, Style};
use crate::zone::Saved;
use crate::zone::workstation::checkpoint::Checkpointed;
use crate::zone::workstation::decide::Decided;
use crate::zone::workstation::promises::Owed;
use crate::zone::workstation::tasks::OpenTask;

/// `promise 3f2a9c1 of shop-api`.
pub fn promise(owed: &Owed) -> String {
    format!("promise {} of {}", text::abbreviate(&owed.promise.id), owed.agent)
}

pub fn awaiting(issued: &Issued) -> String {
    let names: Vec<String> = issued.awaiting.iter().map(ToString::to_string).collect();
    if names.is_empty() { String::new() } else { format!("; not yet acknowledged by {}", names.join(", ")) }
}

/// `3f2a9c1 is IN_PROGRESS, waiting on shop-ui`.
pub fn standing(document: &Document) -> String {
    let waiting = document.waiting_names();
    let waiting = if waiting.is_empty() { waiting } else { format!(", waiting on {waiting}") };
    format!("{} is {}{waiting}", document.short_id(), document.status)
}

/// `sent 3f2a9c1 to shop-api`.
pub fn sent(document: &Document) -> String {
    format!("sent {} to {}", document.short_id(), document.recipient_names())
}

pub fn replied(reply: &Document, answered: &Document) -> String {
    format!("{}; {}", sent(reply), standing(answered))
}

pub fn given(Handed { document, tasks }: &Handed) -> String {
    format!("{}, with {}", sent(document), text::count(tasks.len(), "task"))
}

/// With the handoff's text, which the taker reads next.
pub fn taken(Handed { document, tasks }: &Handed) -> String {
    format!("took {} from {}\n\n{}", text::count(tasks.len(), "task"), document.sender, document.body)
}

pub fn acting(standing: &Acting) -> String {
    match &standing.agent {
        Some(agent @ Agent::Solo(_)) => format!("You are {agent}."),
        Some(agent @ Agent::Lead(team)) => format!("You are {agent}, the lead of {team}."),
        Some(agent @ Agent::Member(team, _)) => format!("You are {agent}, a teammate in {team}."),
        Some(Agent::Person(..)) | None => "You act as the user: no agent is bound.".into(),
    }
}

pub fn checkpoint(checkpoint: &Checkpoint) -> String {
    let Checkpointed { agent, decisions, dropped } = &checkpoint.saved.value;
    let Some(commit) = checkpoint.id else { return format!("{agent}: checkpoint unchanged") };
    let mut line = format!("{agent}: checkpoint {}", commit.short());
    line.extend(
        (!decisions.is_empty()).then(|| format!(", {}", text::count(decisions.len(), "new decision"))),
    );
    line.extend((!dropped.is_empty()).then(|| format!("; dropped: {}", text::cut(&dropped.join(", "), 200))));
    line
}

pub fn decision(Saved { value, commit }: &Saved<Decided>) -> String {
    let known = if commit.is_none() { " was already on record" } else { "" };
    format!("{}: decision {}{known}", value.agent, text::abbreviate(&value.decision.id))
}

pub fn task(task: &OpenTask, state: &str) -> String {
    format!("task {} is {state}", text::abbreviate(&task.id))
}

pub fn tasks(page: &mut Page, open: &[OpenTask]) {
    let row = |task: &OpenTask| {
        vec![text::abbreviate(&task.id).to_owned(), task.agent.to_string(), task.text.clone()]
    };
    page.table(&[Style::Id, Style::Agent], &open.iter().map(row).collect::<Vec<_>>());
    if open.is_empty() {
        page.line("no open tasks");
    }
}

/// The work that a leaver had open, and what became of it.
pub fn departure(page: &mut Page, departure: &Departure) {
    let work = departure.open_work();
    if !work.is_empty() {
        page.line(departure.heir.as_ref().map_or("dropped:".to_owned(), |heir| format!("passed to {heir}:")));
    }
    work.iter().for_each(|line| page.line(format!("  {line}")));
}
