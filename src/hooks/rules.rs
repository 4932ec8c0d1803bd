//! The rules between agents. Only those whom they bind are told, since every session pays for the installed rule.

use crate::format::Agent;

const EVERY_AGENT: &str = "Checkpoint after each task. Edit only your own workstation. Mail: `atwz inbox`.";
const SHARED_CHECKOUT: &str = "The checkout is shared: commit named paths only, and never stash.";
const CHAIN_OF_COMMAND: &str = "Ask the lead, not the user, and report by SendMessage.";

/// One line for this agent.
pub fn of(agent: &Agent) -> String {
    match agent {
        Agent::Solo(_) => format!("Rules: {EVERY_AGENT}"),
        Agent::Lead(_) => of_a_lead(),
        _ => of_a_teammate(),
    }
}

pub fn of_a_lead() -> String {
    format!("Rules: {EVERY_AGENT} {SHARED_CHECKOUT}")
}

pub fn of_a_teammate() -> String {
    format!("Rules: {EVERY_AGENT} {SHARED_CHECKOUT} {CHAIN_OF_COMMAND}")
}
