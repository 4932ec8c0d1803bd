//! What someone needs to carry on.

use anyhow::Result;

use super::Caller;
use crate::audit;
use crate::model::When;
use crate::model::journal::Owner;
use crate::model::time::Edge;
pub use crate::zone::brief::BUDGET;
use crate::zone::brief::{Brief, Briefer};

/// The named agent's or session's, or the caller's; now, or as it was `at` a commit or a time.
pub fn brief(caller: &Caller, whose: Option<&str>, at: Option<&str>, budget: usize) -> Result<Brief> {
    let zone = caller.zone()?;
    let owner = match whose {
        Some(name) => super::sessions::owner(&zone, name)?,
        None => {
            let own = caller
                .session(zone.store().location())
                .filter(|_| caller.explicit_agent().is_none())
                .and_then(|it| it.owner());
            own.filter(|own| matches!(own, Owner::Session(_)))
                .map_or_else(|| zone.acting_agent().map(Owner::Agent), Ok)?
        }
    };
    let Some(at) = at else { return zone.brief(&owner, budget) };
    let when = caller.when(at, Edge::End)?;
    let past = audit::snapshot_at(&zone, &when)?;
    let then = match (when, past.commit()) {
        (When::Time(time), _) => time,
        (When::Commit(_), Some(commit)) => zone.store().commit(commit)?.time,
        (When::Commit(_), None) => zone.now(),
    };
    let owner = match owner {
        Owner::Agent(agent) => Owner::Agent(zone.as_it_was(&agent, &past)?),
        session => session,
    };
    Briefer::of_the_past(&past, then)?.compose(&owner, budget)
}
