//! An agent's tasks, promises and notes, and its team's rules.

use anyhow::Result;

use crate::model::{Actor, Agent};
use crate::store::Snapshot;
use crate::zone::Zone;
use crate::zone::staff::AddressBook;

/// The named agent, or else those that the actor is shown by default.
pub fn listed(
    zone: &Zone,
    tree: &Snapshot,
    named: Option<&str>,
    by_default: impl FnOnce(&AddressBook, &Actor) -> Vec<Agent>,
) -> Result<Vec<Agent>> {
    Ok(match named {
        Some(name) => vec![zone.find(name)?],
        None => by_default(&AddressBook::read(tree)?, &zone.actor()?),
    })
}
