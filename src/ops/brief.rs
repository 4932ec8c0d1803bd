//! What someone needs to carry on.

use anyhow::Result;

use super::Caller;
use crate::audit;
use crate::model::When;
use crate::model::time::Edge;
pub use crate::zone::brief::BUDGET;
use crate::zone::brief::{Brief, Briefer};

/// The named agent's or the caller's, now or as it was `at` a commit or a time.
pub fn brief(caller: &Caller, whose: Option<&str>, at: Option<&str>, budget: usize) -> Result<Brief> {
    let zone = caller.zone()?;
    let agent = whose.map_or_else(|| zone.acting_agent(), |name| zone.find(name))?;
    let Some(at) = at else { return zone.brief(&agent, budget) };
    let when = caller.when(at, Edge::End)?;
    let past = audit::snapshot_at(&zone, &when)?;
    let then = match (when, past.commit()) {
        (When::Time(time), _) => time,
        (When::Commit(_), Some(commit)) => zone.store().commit(commit)?.time,
        (When::Commit(_), None) => zone.now(),
    };
    Briefer::new(&past, then)?.compose(&zone.as_it_was(&agent, &past)?, budget)
}
