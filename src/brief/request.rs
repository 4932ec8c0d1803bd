//! What someone needs to carry on.

use anyhow::Result;

use super::{Brief, Briefer};
use crate::audit;
use crate::caller::Caller;
use crate::format::When;
use crate::format::time::Edge;
use crate::work::Work;

/// The named agent's or session's, or the caller's; now, or as it was `at` a commit or a time.
pub fn brief(caller: &Caller, whose: Option<&str>, at: Option<&str>, budget: usize) -> Result<Brief> {
    let zone = caller.zone()?;
    let tree = zone.snapshot()?;
    let work = Work::open(&tree)?;

    let mut line = match (whose, zone.plain_session()) {
        (Some(name), _) => crate::audit::sessions::line_named(&zone, &work, name)?,
        (None, Some(own)) => work.line(own)?,
        (None, None) => work.line_of_agent(&zone.acting_agent()?)?,
    };
    let Some(at) = at else { return super::brief(&zone, &line, budget) };
    let when = caller.when(at, Edge::End)?;
    let past = audit::snapshot_at(&zone, &when)?;
    let then = match (when, past.commit()) {
        (When::Time(time), _) => time,
        (When::Commit(_), Some(commit)) => zone.store().commit(commit)?.time,
        (When::Commit(_), None) => zone.now(),
    };
    line.agent = line.agent.map(|agent| zone.as_it_was(&agent, &past)).transpose()?;
    Briefer::of_the_past(&past, then)?.compose(&line, budget)
}
