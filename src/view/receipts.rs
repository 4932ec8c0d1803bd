//! What a write did, in a line.

use crate::model::{Agent, text};
use crate::ops::binding::Standing;
use crate::ops::work::Checkpoint;
use crate::zone::decide::Decided;
use crate::zone::lists::promises::Owed;
use crate::zone::lists::rules::Issued;
use crate::zone::lists::tasks::OpenTask;
use crate::zone::mail::Letter;
use crate::zone::mail::handoff::Handed;
use crate::zone::{Checkpointed, Saved};

/// `promise 3f2a9c1 of shop-api`.
pub fn promise(owed: &Owed) -> String {
    format!("promise {} of {}", text::abbreviate(&owed.promise.id), owed.agent)
}

pub fn awaiting(issued: &Issued) -> String {
    let names: Vec<String> = issued.awaiting.iter().map(ToString::to_string).collect();
    if names.is_empty() { String::new() } else { format!("; not yet acknowledged by {}", names.join(", ")) }
}

/// `3f2a9c1 is IN_PROGRESS, waiting on shop-ui`.
pub fn standing(letter: &Letter) -> String {
    let waiting = letter.waiting_names();
    let waiting = if waiting.is_empty() { waiting } else { format!(", waiting on {waiting}") };
    format!("{} is {}{waiting}", letter.short_id(), letter.status)
}

/// `sent 3f2a9c1 to shop-api`.
pub fn sent(letter: &Letter) -> String {
    format!("sent {} to {}", letter.short_id(), letter.recipient_names())
}

pub fn replied(reply: &Letter, answered: &Letter) -> String {
    format!("{}; {}", sent(reply), standing(answered))
}

pub fn given(Handed { letter, tasks }: &Handed) -> String {
    format!("{}, with {}", sent(letter), text::count(tasks.len(), "task"))
}

/// With the handoff's text, which the taker reads next.
pub fn taken(Handed { letter, tasks }: &Handed) -> String {
    format!("took {} from {}\n\n{}", text::count(tasks.len(), "task"), letter.sender, letter.body)
}

pub fn acting(standing: &Standing) -> String {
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
