//! What the commands about teams print.

use super::remove::Departure;
use crate::caller::binding::Acting;
use crate::format::Agent;
use crate::page::Page;

/// Who the session acts as.
pub fn acting(acting: &Acting) -> String {
    match &acting.agent {
        Some(agent @ Agent::Solo(_)) => format!("You are {agent}."),
        Some(agent @ Agent::Lead(team)) => format!("You are {agent}, the lead of {team}."),
        Some(agent @ Agent::Member(team, _)) => format!("You are {agent}, a teammate in {team}."),
        Some(Agent::Person(..)) | None => "You act as the user: no agent is bound.".into(),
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
